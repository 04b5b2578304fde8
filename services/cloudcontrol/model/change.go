package model

import (
	"maps"
	"slices"
)

// Change is a step from one configuration to the next.
type Change struct {
	Type *Type
	// Prior is what was configured before. It is absent for an object that was made elsewhere.
	Prior, Desired Value
	// Imported means that the object may hold write-only values that Prior does not.
	Imported bool
}

// Outcome is the object as it should read once the change is made.
func (c Change) Outcome(live Value) Value {
	return visible.target(c.Type.root(), c.Prior, c.Desired, live)
}

// Preview is Outcome with the write-only values as well.
func (c Change) Preview(live Value) Value {
	root := c.Type.root()
	unsent := Except(c.Desired, root.without(c.Desired, writeOnly|createOnly))
	return Merge(unsent, complete.target(root, c.Prior, c.Desired, live))
}

// Immutable lists the paths that would have to change and that no update can change.
func (c Change) Immutable(live Value) []string {
	root := c.Type.root()
	shown := func(p place) bool { return p.is(createOnly) && !p.is(readOnly|writeOnly|ignored) }
	paths := root.differing(root.collect(live, shown), root.collect(c.Outcome(live), shown), true)

	hidden := func(p place) bool { return p.is(createOnly) && p.is(writeOnly) && !p.is(readOnly|ignored) }
	before := root.collect(c.Prior, hidden)
	for _, path := range root.differing(before, root.collect(c.Desired, hidden), true) {
		if !c.Imported || len(before[path]) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// Unverifiable reports a change to a write-only value, of which no read can tell whether it was made.
func (c Change) Unverifiable() bool {
	root := c.Type.root()
	hidden := func(p place) bool { return p.is(writeOnly) && !p.is(createOnly|readOnly|ignored) }
	before, after := root.collect(c.Prior, hidden), root.collect(c.Desired, hidden)
	if len(root.differing(before, after, false)) > 0 {
		return true
	}
	// The same values in the same order may belong to other elements now.
	prior, desired := root.without(c.Prior, writeOnly|createOnly), root.without(c.Desired, writeOnly|createOnly)
	return len(after) > 0 && !root.same(prior, desired) && root.same(c.Type.Readable(prior), c.Type.Readable(desired))
}

// ShowsIn reports whether all of the change that a read can show is there. A property that was taken
// out counts as gone once it has another value, since the service may have filled in its default.
func (c Change) ShowsIn(live Value) bool {
	root := c.Type.root()
	c.Prior = root.lingering(c.Prior, live)
	return root.covers(c.Desired, live) && root.same(c.Outcome(live), live)
}

// lingering is the part of prior that live still holds.
func (p place) lingering(prior, live Value) Value {
	switch {
	case prior.kind == object && live.kind == object:
		return mapMembers(namesIn(prior), func(name string) Value {
			return p.member(name).lingering(prior.members[name], live.members[name])
		}).unlessEmptied(prior)
	case prior.kind == array || p.covers(prior, live):
		return prior
	default:
		return Value{}
	}
}

// differing lists the paths at which two results of collect differ.
func (p place) differing(a, b map[string][]Value, anyOrder bool) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool {
		at := p.at(splitPointer(path))
		if len(a[path]) != len(b[path]) || !anyOrder {
			return slices.EqualFunc(a[path], b[path], at.same)
		}
		same := func(_ place, x, y Value) bool { return at.same(x, y) }
		return !slices.Contains(place{}.match(Value{items: a[path]}, Value{items: b[path]}, same), unpaired)
	})
}
