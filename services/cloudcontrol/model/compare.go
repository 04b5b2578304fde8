package model

import (
	"math/big"
	"slices"
	"strings"
)

// Same reports whether two documents of the same kind, configured or read, say the same.
func (t *Type) Same(a, b Value) bool { return t.root().same(a, b) }

// Equivalent is Same for when no schema is at hand.
func Equivalent(a, b Value, ignore []Pointer) bool {
	return (&Type{declared: &mark{}}).Ignoring(ignore).Same(a, b)
}

// Mismatches lists the paths at which an object does not read back as desired.
func (t *Type) Mismatches(desired, live Value) []string { return t.root().mismatches(desired, live) }

// Contradicts reports whether an object holds something other than what was desired. One that merely
// lacks something may be the half-done work of a request for it.
func (t *Type) Contradicts(desired, live Value) bool { return t.root().contradicts(desired, live) }

func (p place) same(a, b Value) bool {
	switch {
	case p.is(ignored):
		return true
	case a.kind == text && b.kind == text && a.scalar == b.scalar:
		return true
	case a.kind == object && b.kind == object:
		return !slices.ContainsFunc(namesIn(a, b), func(name string) bool { return !p.member(name).same(a.members[name], b.members[name]) })
	case a.kind == array && b.kind == array:
		return p.allPaired(a, b, place.same)
	case !a.Present() || !b.Present():
		return a.Present() == b.Present() || (p.below&ignored != 0 && !p.holdsUnignored(a) && !p.holdsUnignored(b))
	}
	if heldA, heldB := a.unquoted(), b.unquoted(); heldA.kind != a.kind || heldB.kind != b.kind {
		return heldA.kind == heldB.kind && p.insideText().same(heldA, heldB)
	}
	return a.isScalar() && b.isScalar() && p.sameScalar(a, b)
}

func (p place) holdsUnignored(value Value) bool { return !p.without(value, ignored).isEmpty() }

// insideText is the place for the JSON that a string holds, where only the user's own marks apply.
func (p place) insideText() place { return place{marks: p.marks, below: p.below & ignored} }

func (p place) sameScalar(a, b Value) bool {
	switch {
	case a.scalar == b.scalar:
		return true
	case a.kind == boolean || b.kind == boolean:
		return strings.EqualFold(a.scalar, b.scalar)
	// Two strings are never compared as numbers: version "1.10" is not version "1.1".
	case a.kind == number || b.kind == number:
		return numeral.MatchString(a.scalar) && numeral.MatchString(b.scalar) && exactly(a.scalar) == exactly(b.scalar)
	default:
		return p.habits&changesCase != 0 && strings.EqualFold(a.scalar, b.scalar)
	}
}

func exactly(numeral string) string {
	if value, ok := new(big.Rat).SetString(numeral); ok {
		return value.String()
	}
	return numeral
}

// covers reports whether live holds all that can be checked of desired. It may hold more.
func (p place) covers(desired, live Value) bool {
	if !desired.Present() || p.is(readOnly|writeOnly|ignored) || p.normalised(desired, live) {
		return true
	}
	if desired.isScalar() {
		return (desired.isEmpty() && !live.Present()) || p.same(desired, live)
	}
	live = live.unquoted()
	switch {
	case live.Present() && live.kind != desired.kind:
		return false
	case desired.kind == object:
		for name, member := range desired.members {
			if !p.member(name).covers(member, live.members[name]) {
				return false
			}
		}
		return true
	case live.isEmpty():
		return !slices.ContainsFunc(p.ownItems(desired).items, func(item Value) bool { return !p.item(unpaired).covers(item, Value{}) })
	default:
		return p.allPaired(p.ownItems(desired), p.ownItems(live), place.covers)
	}
}

func (p place) mismatches(desired, live Value) []string {
	if p.covers(desired, live) {
		return nil
	}
	if desired.kind != object || live.kind != object {
		return []string{p.path}
	}
	var paths []string
	for _, name := range namesIn(desired) {
		paths = append(paths, p.member(name).mismatches(desired.members[name], live.members[name])...)
	}
	return paths
}

func (p place) contradicts(desired, live Value) bool {
	switch {
	case live.isEmpty() || p.covers(desired, live):
		return false
	case desired.kind == object && live.kind == object:
		return slices.ContainsFunc(namesIn(desired), func(name string) bool { return p.member(name).contradicts(desired.members[name], live.members[name]) })
	case desired.kind == array && live.kind == array:
		element := p.item(unpaired)
		return slices.ContainsFunc(p.ownItems(live).items, func(found Value) bool {
			return !slices.ContainsFunc(desired.items, func(wanted Value) bool { return !element.contradicts(wanted, found) })
		})
	default:
		return true
	}
}
