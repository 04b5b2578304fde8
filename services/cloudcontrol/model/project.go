package model

import (
	"slices"
	"strings"
)

// Project is the configured document as the object now has it: the same but for what has drifted.
func (t *Type) Project(configured, live Value) Value { return t.root().project(configured, live) }

// Mirror is the whole object as a configuration would set it.
func (t *Type) Mirror(live Value) Value { return t.root().mirror(live) }

// KeepIgnored is desired with the values that prior has at the ignored paths.
func (t *Type) KeepIgnored(prior, desired Value) Value { return t.root().keepIgnored(prior, desired) }

func (p place) project(configured, live Value) Value {
	if p.covers(configured, live) {
		return configured
	}
	switch held := live.unquoted(); {
	case configured.kind == object && (held.kind == object || !held.Present()):
		projected := mapMembers(namesIn(configured), func(name string) Value {
			return p.member(name).project(configured.members[name], held.members[name])
		})
		if projected.isEmpty() && !held.Present() {
			return Value{}
		}
		return projected
	case configured.kind == array && held.kind == array:
		return p.projectItems(configured, p.ownItems(held))
	default:
		return p.mirror(live)
	}
}

// projectItems keeps the configured order where order means nothing, so that a plan shows only the drift.
func (p place) projectItems(configured, live Value) Value {
	partners := p.align(configured, live)
	var order []int
	if p.unordered() {
		order = slices.DeleteFunc(slices.Clone(partners), func(j int) bool { return j == unpaired })
	}
	for j := range live.items {
		if !slices.Contains(order, j) {
			order = append(order, j)
		}
	}
	var items []Value
	for _, j := range order {
		if i := slices.Index(partners, j); i != unpaired {
			items = append(items, p.item(i).project(configured.items[i], live.items[j]))
		} else {
			items = append(items, p.item(j).mirror(live.items[j]))
		}
	}
	return arrayOf(items)
}

func (p place) mirror(live Value) Value {
	switch {
	case p.is(readOnly | writeOnly):
		return Value{}
	case live.kind == object:
		live = mapMembers(slices.DeleteFunc(namesIn(live), func(name string) bool { return p.isSystemTagKey(name) || p.forbids(name) }),
			func(name string) Value { return live.members[name] })
	case live.isScalar():
		return p.asDeclared(live)
	}
	return p.mapChildren(p.ownItems(live), place.mirror)
}

// asDeclared gives a scalar the type that the schema names, where a service returned another.
func (p place) asDeclared(value Value) Value {
	numeric := p.allows("integer") || p.allows("number")
	switch lower := strings.ToLower(value.scalar); {
	case value.kind == text && p.allows("string"), value.kind == number && numeric, value.kind == boolean && p.allows("boolean"):
		return value
	case numeric && numeral.MatchString(value.scalar):
		return Value{kind: number, scalar: value.scalar}
	case p.allows("boolean") && (lower == "true" || lower == "false"):
		return Value{kind: boolean, scalar: lower}
	case p.allows("string"):
		return textOf(value.scalar)
	case p.allows("object"):
		return value.unquoted()
	default:
		return value
	}
}

func (p place) keepIgnored(prior, desired Value) Value {
	switch {
	// A write-only value that is left out of a patch may be wiped, so the only known one stays.
	case p.is(ignored) && p.is(writeOnly) && !prior.Present():
		return desired
	case p.is(ignored):
		return prior
	case p.below&ignored == 0:
		return desired
	case desired.kind == array:
		items := slices.Clone(desired.items)
		for i, j := range p.align(desired, prior) {
			if j != unpaired {
				items[i] = p.item(i).keepIgnored(prior.items[j], items[i])
			}
		}
		return arrayOf(items)
	case desired.kind == object, !desired.Present() && prior.kind == object:
		kept := mapMembers(namesIn(prior, desired), func(name string) Value { return p.member(name).keepIgnored(prior.members[name], desired.members[name]) })
		if kept.isEmpty() && !desired.Present() {
			return Value{}
		}
		return kept
	default:
		return desired
	}
}
