package model

import (
	"slices"
	"strconv"
)

// Patch is the RFC 6902 document that makes the change to an object that has just read as live. It
// is absent if there is nothing to send. It never names a read-only or create-only path.
func (c Change) Patch(live Value) Value {
	root := c.Type.root()
	if !c.Unverifiable() && root.same(c.Outcome(live), live) {
		return Value{}
	}
	operations := root.operations(nil, live, complete.target(root, c.Prior, c.Desired, live))
	if len(operations) == 0 && c.Unverifiable() {
		operations = root.restate(live)
	}
	if len(operations) == 0 {
		return Value{}
	}
	return arrayOf(operations)
}

// operations uses add throughout. Unlike replace, it works whether or not the service's own read
// shows the path, and it is the only operation that a write-only path allows.
func (p place) operations(path Pointer, from, to Value) []Value {
	var operations []Value
	switch {
	case p.is(readOnly | createOnly):
	case !to.Present():
		if from.Present() && !p.is(writeOnly) {
			operations = append(operations, operation("remove", path, Value{}))
		}
	case p.is(writeOnly):
		operations = append(operations, operation("add", path, p.without(to, readOnly)))
	case from.kind == object && to.kind == object:
		for _, name := range namesIn(from, to) {
			operations = append(operations, p.member(name).operations(path.then(name), from.members[name], to.members[name])...)
		}
	case p.patchedByIndex(from, to):
		for i, item := range to.items {
			operations = append(operations, p.item(i).operations(path.then(strconv.Itoa(i)), from.items[i], item)...)
		}
	case !p.same(from, to) || (p.below&writeOnly != 0 && !p.same(to, p.without(to, writeOnly))):
		operations = append(operations, operation("add", path, p.without(to, readOnly)))
	}
	return operations
}

// patchedByIndex reports an array that is better not sent whole, because its elements hold what a
// patch must not name. An unordered one always is: the service may read it in another order than we did.
func (p place) patchedByIndex(from, to Value) bool {
	notObject := func(item Value) bool { return item.kind != object }
	return p.below&(readOnly|createOnly) != 0 && !p.unordered() && !p.item(unpaired).is(writeOnly) &&
		from.kind == array && to.kind == array && len(from.items) == len(to.items) &&
		!slices.ContainsFunc(from.items, notObject) && !slices.ContainsFunc(to.items, notObject) && !p.movesCreateOnly(from, to)
}

// movesCreateOnly reports elements that change places. Patched by index, each would keep the
// create-only values of the one that was there.
func (p place) movesCreateOnly(from, to Value) bool {
	fixed := func(part place) bool { return part.is(createOnly) && !part.is(readOnly|writeOnly) }
	for i, item := range to.items {
		if at := p.item(i); len(p.of.root().differing(at.collect(from.items[i], fixed), at.collect(item, fixed), true)) > 0 {
			return true
		}
	}
	return false
}

// restate sets one property to the value that it has. A write-only value is taken out by leaving it
// out of a patch, and that patch must not be empty.
func (p place) restate(live Value) []Value {
	for _, name := range namesIn(live) {
		if member := p.member(name); (member.traits|member.below)&inheritable == 0 {
			return []Value{operation("add", Pointer{name}, live.members[name])}
		}
	}
	return nil
}

func operation(name string, path Pointer, value Value) Value {
	return objectOf(map[string]Value{"op": textOf(name), "path": textOf(path.String()), "value": value})
}
