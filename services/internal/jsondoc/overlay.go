package jsondoc

import "slices"

// Merge lays one document over another. Objects are merged, and any other value replaces the one below.
func Merge(below, over Value) Value {
	switch {
	case !over.Present():
		return below
	case below.kind == Object && over.kind == Object:
		return BuildObject(Names(below, over), func(name string) Value { return Merge(below.members[name], over.members[name]) })
	default:
		return over
	}
}

// Except is a document without the paths that another sets.
func Except(document, other Value) Value {
	switch {
	case !other.Present() || (other.kind == Object && other.IsEmpty()):
		return document
	case document.kind == Object && other.kind == Object:
		return BuildObject(Names(document), func(name string) Value {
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
		if member.kind != Object {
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
	case Absent:
		return v
	case Object:
		return BuildObject(Names(v), func(name string) Value { return v.members[name].Placeholders(placeholder) })
	default:
		return TextOf(placeholder)
	}
}

// Texts lists a document's strings and numbers, and those of any JSON that its strings hold.
func (v Value) Texts() []string {
	var texts []string
	if v.kind == Text || v.kind == Number {
		texts = append(texts, v.scalar)
	}
	held := v.Unquoted()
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
	if v.kind == Text && slices.Contains(texts, v.scalar) {
		return TextOf(placeholder)
	}
	return v.Map(func(child Value) Value { return child.Masked(texts, placeholder) })
}

// MergePatch is the RFC 7386 document that turns from into to. Between equal objects it is {}.
func MergePatch(from, to Value) Value {
	if from.kind != Object || to.kind != Object {
		return to
	}
	return BuildObject(Names(from, to), func(name string) Value {
		switch was, is := from.members[name], to.members[name]; {
		case was.String() == is.String():
			return Value{}
		case !is.Present():
			return NullValue
		default:
			return MergePatch(was, is)
		}
	})
}
