package model

import "slices"

// Merge lays one document over another. Objects are merged, and any other value replaces the one below.
func Merge(below, over Value) Value {
	switch {
	case !over.Present():
		return below
	case below.kind == object && over.kind == object:
		return mapMembers(namesIn(below, over), func(name string) Value { return Merge(below.members[name], over.members[name]) })
	default:
		return over
	}
}

// Except is a document without the paths that another sets.
func Except(document, other Value) Value {
	switch {
	case !other.Present() || (other.kind == object && other.isEmpty()):
		return document
	case document.kind == object && other.kind == object:
		return mapMembers(namesIn(document), func(name string) Value {
			return Except(document.members[name], other.members[name]).unlessEmptied(document.members[name])
		})
	default:
		return Value{}
	}
}

// Paths lists the paths that a document sets, down to its scalars and arrays.
func (v Value) Paths() []Pointer {
	var paths []Pointer
	for name, member := range v.members {
		if member.kind != object {
			paths = append(paths, Pointer{name})
		}
		for _, below := range member.Paths() {
			paths = append(paths, append(Pointer{name}, below...))
		}
	}
	return paths
}

// Placeholders is a document with the same paths, which all hold the given text.
func (v Value) Placeholders(placeholder string) Value {
	switch v.kind {
	case absent:
		return v
	case object:
		return mapMembers(namesIn(v), func(name string) Value { return v.members[name].Placeholders(placeholder) })
	default:
		return textOf(placeholder)
	}
}

// Texts lists a document's strings and numbers, and those of any JSON that its strings hold.
func (v Value) Texts() []string {
	var texts []string
	if v.kind == text || v.kind == number {
		texts = append(texts, v.scalar)
	}
	held := v.unquoted()
	for _, item := range held.items {
		texts = append(texts, item.Texts()...)
	}
	for _, member := range held.members {
		texts = append(texts, member.Texts()...)
	}
	return texts
}

// Masked is a document with a placeholder for each string that is one of the given.
func (v Value) Masked(texts []string, placeholder string) Value {
	if v.kind == text && slices.Contains(texts, v.scalar) {
		return textOf(placeholder)
	}
	return place{}.mapChildren(v, func(_ place, child Value) Value { return child.Masked(texts, placeholder) })
}
