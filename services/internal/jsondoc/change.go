package jsondoc

import (
	"maps"
	"slices"
)

// Change is a step from one configuration to the next.
type Change struct {
	Rules Rules
	// Prior is what was configured before, with or without drift projected into it. It is absent for an object that was
	// made elsewhere.
	Prior, Desired Value
	// Imported means that the object may hold write-only values that Prior does not.
	Imported bool
}

// Needed reports whether the change takes a write: the object does not hold it, or no read could tell.
func (c Change) Needed(live Value) bool {
	return c.Unverifiable() || !c.Rules.Same(c.Outcome(live), live)
}

// IsHeld reports a change that is none: the object holds all of it already, and no write-only value differs.
func (c Change) IsHeld(live Value) bool {
	root := c.Rules.root()
	hidden := func(p place) bool { return p.is(writeOnly) && !p.is(readOnly|ignored) }
	return len(root.differing(root.collect(c.Prior, hidden), root.collect(c.Desired, hidden), false)) == 0 && !c.Needed(live)
}

// IsAhead reports a read that shows some part of the change as made, which an earlier read showed as still to do.
func (c Change) IsAhead(live, earlier Value) bool {
	left := c.stillToDo(live)
	return slices.ContainsFunc(c.stillToDo(earlier), func(path string) bool { return !slices.Contains(left, path) })
}

// stillToDo lists the paths that the change would set or remove.
func (c Change) stillToDo(live Value) []string {
	outcome := c.Outcome(live)
	return slices.Concat(c.Rules.Mismatches(outcome, live), c.Rules.Mismatches(live, outcome))
}

// Outcome is the object as it should read once the change is made.
func (c Change) Outcome(live Value) Value {
	return c.builder(visible).target(c.Rules.root(), c.Prior, c.Desired, live)
}

// Preview is Outcome with the write-only values as well.
func (c Change) Preview(live Value) Value {
	root := c.Rules.root()
	unsent := Except(c.Desired, root.without(c.Desired, writeOnly|createOnly))
	return Merge(unsent, c.builder(complete).target(root, c.Prior, c.Desired, live))
}

// Replacement is a create-only path whose value would have to change. Below an array, the values are lists.
type Replacement struct {
	Path     string
	From, To Value
}

// Replacements lists what would have to change and no update can change.
func (c Change) Replacements(live Value) []Replacement {
	root := c.Rules.root()
	var replacements []Replacement
	add := func(path string, from, to collection) {
		replacements = append(replacements, Replacement{Path: path, From: from.value(path), To: to.value(path)})
	}

	shown := func(p place) bool { return p.is(createOnly) && !p.is(readOnly|writeOnly|ignored) }
	now, then := root.collect(live, shown), root.collect(c.Outcome(live), shown)
	for _, path := range root.differing(now, then, true) {
		add(path, now, then)
	}

	hidden := func(p place) bool { return p.is(createOnly) && p.is(writeOnly) && !p.is(readOnly|ignored) }
	before, after := root.collect(c.Prior, hidden), root.collect(c.Desired, hidden)
	for _, path := range root.differing(before, after, true) {
		if !c.Imported || len(before[path]) > 0 {
			add(path, before, after)
		}
	}
	return replacements
}

func (c collection) value(path string) Value {
	if values := c[path]; len(values) > 1 {
		return Value{kind: Array, items: values}
	}
	return Value{items: c[path]}.Item(0)
}

// Immutable lists the paths of the Replacements.
func (c Change) Immutable(live Value) []string {
	var paths []string
	for _, replacement := range c.Replacements(live) {
		paths = append(paths, replacement.Path)
	}
	return paths
}

// Assumed lists the create-only paths that call for no replacement only because a difference was taken for the
// server's doing, on weak evidence: an imported object lacks a value or has a surplus element, or inherited state spells
// a value in another way than the configuration now does.
func (c Change) Assumed(live Value) []string {
	lenient := c.Immutable(live)
	switch c.builder(visible).origin {
	case written:
		return nil
	case found:
		c.Rules.Baseline.origin = inherited
	case inherited:
		c.Rules.Baseline.origin = written
	}
	return slices.DeleteFunc(c.Immutable(live), func(path string) bool { return slices.Contains(lenient, path) })
}

// Unverifiable reports a change of which no read can tell whether it was made: one to a write-only value, or the removal
// of a value that the server leaves out.
func (c Change) Unverifiable() bool {
	c = c.withoutSent()
	root := c.Rules.root()
	hidden := func(p place) bool { return p.is(writeOnly) && !p.is(createOnly|readOnly|ignored) }
	before, after := root.collect(c.Prior, hidden), root.collect(c.Desired, hidden)
	if len(root.differing(before, after, false)) > 0 || c.withdrawsOmitted() {
		return true
	}
	// The same values in the same order may belong to other elements now.
	prior, desired := root.without(c.Prior, writeOnly|createOnly), root.without(c.Desired, writeOnly|createOnly)
	return len(after) > 0 && !root.same(prior, desired) && root.same(c.Rules.Readable(prior), c.Rules.Readable(desired))
}

func (c Change) withdrawsOmitted() bool {
	if !c.Rules.Baseline.hasRecords() {
		return false
	}
	root := c.Rules.root()
	omitted := func(p place, value Value) bool {
		return !p.is(createOnly|ignored) && p.becameAtBaseline(value, Value{})
	}
	before := root.collectValues(c.Prior, omitted)
	return len(root.differing(before, root.collectValues(c.Desired, omitted), true)) > 0 && len(before) > 0
}

// withoutSent leaves out, on both sides, the values that are sent only once and have not changed.
func (c Change) withoutSent() Change {
	root := c.Rules.root()
	once := func(p place) bool { return p.is(sentOnce) && p.is(writeOnly) }
	before, after := root.collect(c.Prior, once), root.collect(c.Desired, once)
	changed := root.differing(before, after, false)
	var drop func(place, Value) Value
	drop = func(p place, value Value) Value {
		switch {
		case once(p) && (!slices.Contains(changed, p.path) || (c.Imported && len(before[p.path]) == 0)):
			return Value{}
		case once(p) || (p.traits|p.below)&sentOnce == 0:
			return value
		default:
			return p.mapChildren(value, drop)
		}
	}
	c.Prior, c.Desired = drop(root, c.Prior), drop(root, c.Desired)
	return c
}

// ShowsIn reports whether all of the change that a read can show is there. A property that was taken out counts as gone
// once it has another value, since the server may have filled in its default.
func (c Change) ShowsIn(live Value) bool {
	root := c.Rules.root().tolerating(reorderings)
	c.Prior = root.lingering(c.Prior, live)
	return c.Rules.Same(c.Outcome(live), live)
}

// ShowsSince is ShowsIn for when the read before the update is at hand, so that the server may respell the new values.
func (c Change) ShowsSince(before, after Value) bool {
	if c.ShowsIn(after) {
		return true
	}
	if c.Rules.SameRead(before, after) || !c.Rules.Holds(c.Desired, after) {
		return false
	}
	c.Rules.Baseline = c.Settle(before, after)
	return c.ShowsIn(after)
}

// lingering is the part of prior that live still holds.
func (p place) lingering(prior, live Value) Value {
	switch {
	case prior.kind == Object && live.kind == Object:
		return BuildObject(Names(prior), func(name string) Value {
			return p.member(name).lingering(prior.members[name], live.members[name])
		}).unlessEmptied(prior)
	case prior.kind == Array && live.kind == Array:
		items := make([]Value, len(prior.items))
		for i, j := range p.align(prior.items, live.items).partners {
			items[i] = p.item(i).lingering(prior.items[i], live.Item(j))
			if p.facts().Filled && !p.item(i).covers(prior.items[i], live.Item(j)) {
				items[i] = Value{}
			}
		}
		return ArrayOf(items)
	case p.covers(prior, live):
		return prior
	default:
		return Value{}
	}
}

// differing lists the paths at which two collections differ.
func (p place) differing(a, b collection, anyOrder bool) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	return slices.DeleteFunc(all.paths(), func(path string) bool {
		at := p.at(SplitPointer(path))
		if len(a[path]) != len(b[path]) || !anyOrder {
			return slices.EqualFunc(a[path], b[path], at.same)
		}
		return Rules{}.root().match(a[path], b[path], func(_ place, x, y Value) bool { return at.same(x, y) }).complete()
	})
}
