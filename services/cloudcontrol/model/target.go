package model

import "slices"

// aim says how much of the configuration a target holds.
type aim bool

const (
	// visible is what a read would show afterwards, so it equals the live object if nothing needs doing.
	visible aim = false
	// complete is what the update handler must be given: write-only and empty values as well.
	complete aim = true
)

// target is what live should become. What neither prior nor desired sets is left as it is.
func (a aim) target(p place, prior, desired, live Value) Value {
	switch {
	case p.is(readOnly):
		return live
	case p.is(writeOnly):
		if a == visible {
			return live
		}
		return p.without(desired, writeOnly|createOnly)
	case !desired.Present():
		return a.withdraw(p, prior, live)
	case p.is(ignored) && (a == visible || p.below&writeOnly == 0 || desired.isScalar()):
		return live
	case a == visible && p.covers(desired, live) && p.same(prior, desired):
		return live
	case a == visible && !live.Present() && p.showsNothing(desired) && !p.switchesOn(desired):
		return live
	case p.is(transformed) && live.Present() && p.keepsSpelling(prior, desired, live):
		return live
	case desired.kind == object:
		return a.members(p, prior, desired, live.unquoted())
	case desired.kind == array:
		return a.items(p, prior, desired, live.unquoted())
	default:
		return desired
	}
}

// showsNothing reports a value that a read may leave out altogether. What the object held earlier
// is no guide to that, since it was not made from this value.
func (p place) showsNothing(desired Value) bool {
	unsettled := *p.of
	unsettled.settled, p.of = nil, &unsettled
	return p.covers(desired, Value{})
}

// switchesOn reports an empty object that is worth sending when it is new: some, such as a firewall
// rule's Allow, mean something by being there.
func (p place) switchesOn(desired Value) bool {
	if desired.kind != object || p.is(createOnly|writeOnly) {
		return false
	}
	return desired.isEmpty() || slices.ContainsFunc(namesIn(desired), func(name string) bool { return p.member(name).switchesOn(desired.members[name]) })
}

// keepsSpelling reports whether live is the service's form of a value that the user has not changed.
func (p place) keepsSpelling(prior, desired, live Value) bool {
	if !prior.Present() {
		return p.resembles(desired, live)
	}
	return p.same(prior, desired) && p.normalised(desired, live)
}

// withdraw is the target for a value that is not configured. It goes only if it was.
func (a aim) withdraw(p place, prior, live Value) Value {
	if !prior.Present() || p.is(ignored) || (live.isEmpty() && (live.kind != object || !prior.isEmpty())) {
		return live
	}
	if _, system := p.splitTags(live); !system.isEmpty() {
		return system
	}
	if live.kind == object && (p.holdsFixed(live) || slices.ContainsFunc(namesIn(live), p.isSystemTagKey)) {
		return a.members(p, prior, Value{}, live).unlessEmptied(live)
	}
	return Value{}
}

// holdsFixed reports an object that cannot go as a whole, because part of it must stay.
func (p place) holdsFixed(live Value) bool {
	return p.below&(createOnly|ignored) != 0 && len(p.collect(live, func(part place) bool { return part.is(createOnly | ignored) })) > 0
}

func (a aim) members(p place, prior, desired, live Value) Value {
	prior = prior.unquoted()
	built := mapMembers(namesIn(desired, live), func(name string) Value {
		return a.target(p.member(name), prior.members[name], desired.members[name], live.members[name])
	})
	if !live.Present() {
		return built.unlessEmptied(desired)
	}
	return built
}

func (a aim) items(p place, prior, desired, live Value) Value {
	prior, desired = p.ownItems(prior), p.ownItems(desired)
	own, system := p.splitTags(live)
	partners, earlier := p.align(desired, own), p.align(prior, own)
	change := func(i, j int) Value {
		return a.target(p.item(i), prior.item(slices.Index(earlier, j)), desired.item(i), own.items[j])
	}

	var items []Value
	if p.is(ignored) {
		for j := range own.items {
			items = append(items, change(slices.Index(partners, j), j))
		}
		return arrayOf(append(items, system.items...)).unlessEmptied(desired)
	}
	for i, j := range partners {
		switch {
		case j != unpaired:
			items = append(items, change(i, j))
		case a == visible:
			items = append(items, p.item(i).without(desired.items[i], writeOnly))
		default:
			items = append(items, p.item(i).without(desired.items[i], writeOnly|createOnly))
		}
	}
	return arrayOf(append(items, system.items...))
}
