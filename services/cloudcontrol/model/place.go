package model

import (
	"slices"
	"strconv"
	"strings"
)

// trait is something that holds for a path. The first four hold for everything below it too.
type trait uint8

const (
	readOnly trait = 1 << iota
	writeOnly
	createOnly
	ignored
	tags
	transformed

	inheritable = readOnly | writeOnly | createOnly | ignored
)

// mark is a node in a tree of the paths that have traits.
type mark struct {
	own, below trait
	habits     habit
	next       map[string]*mark
}

func (m *mark) add(pointer Pointer, added trait) *mark {
	for _, step := range pointer {
		if m.next == nil {
			m.next = map[string]*mark{}
		}
		if m.next[step] == nil {
			m.next[step] = &mark{}
		}
		m.below |= added
		m = m.next[step]
	}
	m.own |= added
	return m
}

// place is a position in a document, with all that the schema says about it. The zero place is
// outside any schema, as the inside of JSON text is.
type place struct {
	of *Type
	// path has a * for each array index.
	path          string
	traits, below trait
	habits        habit
	marks         []*mark
	// shapes are the subschemas that may describe the value.
	shapes []Value
}

func (t *Type) root() place {
	root := place{of: t, marks: []*mark{t.declared, t.ignored}, below: t.declared.below | t.ignored.below}
	root.shapes = t.expand(nil, t.schema, new([]string))
	if !t.Handles("update") {
		root.traits = createOnly
	}
	return root
}

// expand adds a subschema to shapes, with all that it refers to or combines.
func (t *Type) expand(shapes []Value, shape Value, followed *[]string) []Value {
	if shape.kind != object {
		return shapes
	}
	shapes = append(shapes, shape)
	if reference := shape.members["$ref"].scalar; strings.HasPrefix(reference, "#") && !slices.Contains(*followed, reference) {
		*followed = append(*followed, reference)
		shapes = t.expand(shapes, t.schema.at(splitPointer(reference)), followed)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range shape.members[keyword].items {
			shapes = t.expand(shapes, branch, followed)
		}
	}
	return shapes
}

func (p place) is(oneOf trait) bool { return p.traits&oneOf != 0 }

func (p place) member(name string) place {
	child := p.step(name, escaper.Replace(name))
	if name == "Tags" && p.of != nil {
		child.traits |= tags
	}
	var followed []string
	for _, shape := range p.shapes {
		if declared := shape.members["properties"].members[name]; declared.Present() {
			child.shapes = p.of.expand(child.shapes, declared, &followed)
			continue
		}
		for _, patterned := range shape.members["patternProperties"].members {
			child.shapes = p.of.expand(child.shapes, patterned, &followed)
		}
		child.shapes = p.of.expand(child.shapes, shape.members["additionalProperties"], &followed)
	}
	return child
}

func (p place) item(index int) place {
	child := p.step(strconv.Itoa(index), wildcard)
	var followed []string
	for _, shape := range p.shapes {
		child.shapes = p.of.expand(child.shapes, shape.members["items"], &followed)
	}
	return child
}

func (p place) step(name, label string) place {
	child := place{of: p.of, path: p.path + "/" + label, traits: p.traits & inheritable}
	for _, parent := range p.marks {
		for _, next := range []*mark{parent.next[name], parent.next[wildcard]} {
			if next != nil && !slices.Contains(child.marks, next) {
				child.marks = append(child.marks, next)
				child.traits, child.below, child.habits = child.traits|next.own, child.below|next.below, child.habits|next.habits
			}
		}
	}
	return child
}

func (p place) at(pointer Pointer) place {
	for _, step := range pointer {
		if index, err := strconv.Atoi(step); (err == nil || step == wildcard) && p.allows("array") {
			p = p.item(index)
		} else {
			p = p.member(step)
		}
	}
	return p
}

// unordered holds for tags whatever the schema says, since services return them in any order.
func (p place) unordered() bool {
	return p.is(tags) || slices.ContainsFunc(p.shapes, func(shape Value) bool { return shape.members["insertionOrder"].scalar == "false" })
}

// allows reports whether the schema names a JSON type for this place.
func (p place) allows(jsonType string) bool {
	named := func(declared Value) bool { return declared.scalar == jsonType }
	return slices.ContainsFunc(p.shapes, func(shape Value) bool {
		return named(shape.members["type"]) || slices.ContainsFunc(shape.members["type"].items, named)
	})
}

func (p place) memberNames() []string {
	var declared []Value
	for _, shape := range p.shapes {
		declared = append(declared, shape.members["properties"])
	}
	return namesIn(declared...)
}

// forbids reports a member that the schema does not allow.
func (p place) forbids(name string) bool {
	closed := slices.ContainsFunc(p.shapes, func(shape Value) bool { return shape.members["additionalProperties"].scalar == "false" })
	return closed && len(p.member(name).shapes) == 0
}

func (p place) isSystemTagKey(key string) bool { return p.is(tags) && strings.HasPrefix(key, "aws:") }

// splitTags sets apart the tags that AWS adds. Any other array has none.
func (p place) splitTags(list Value) (own, system Value) {
	if !p.is(tags) || list.kind != array {
		return list, Value{}
	}
	own.kind, system.kind = array, array
	for _, tag := range list.items {
		if slices.ContainsFunc([]string{"Key", "key", "TagKey"}, func(name string) bool { return p.isSystemTagKey(tag.members[name].scalar) }) {
			system.items = append(system.items, tag)
		} else {
			own.items = append(own.items, tag)
		}
	}
	return own, system
}

func (p place) ownItems(list Value) Value {
	own, _ := p.splitTags(list)
	return own
}

// collect gathers, by path, the outermost values at the places that pick accepts.
func (p place) collect(document Value, pick func(place) bool) map[string][]Value {
	found := map[string][]Value{}
	var walk func(place, Value)
	walk = func(p place, value Value) {
		if p.path != "" && pick(p) {
			found[p.path] = append(found[p.path], value)
			return
		}
		for name, member := range value.members {
			walk(p.member(name), member)
		}
		for i, item := range value.items {
			walk(p.item(i), item)
		}
	}
	walk(p, document)
	return found
}

// without drops the values at the places that have all of the given traits.
func (p place) without(value Value, all trait) Value {
	switch {
	case p.traits&all == all:
		return Value{}
	case (p.traits|p.below)&all != all:
		return value
	default:
		return p.mapChildren(value, func(child place, value Value) Value { return child.without(value, all) })
	}
}

// mapChildren rebuilds an object or an array. A member that this leaves empty is dropped.
func (p place) mapChildren(value Value, change func(place, Value) Value) Value {
	switch value.kind {
	case object:
		return mapMembers(namesIn(value), func(name string) Value {
			return change(p.member(name), value.members[name]).unlessEmptied(value.members[name])
		})
	case array:
		items := make([]Value, len(value.items))
		for i, item := range value.items {
			items[i] = change(p.item(i), item)
		}
		return arrayOf(items)
	default:
		return value
	}
}
