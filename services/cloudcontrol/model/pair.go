package model

import "slices"

// unpaired is the index of an element that has no partner.
const unpaired = -1

type relation func(at place, a, b Value) bool

// allPaired reports whether two arrays are related element by element, in any order if that is allowed.
func (p place) allPaired(a, b Value, related relation) bool {
	if len(a.items) != len(b.items) {
		return false
	}
	if p.unordered() {
		return !slices.Contains(p.match(a, b, related), unpaired)
	}
	for i, item := range a.items {
		if !related(p.item(i), item, b.items[i]) {
			return false
		}
	}
	return true
}

// match gives as many elements of a as possible a related element of b, and returns their indexes.
// Taking the first that fits would not do: {A} fits {A, B}, which another element may need.
func (p place) match(a, b Value, related relation) []int {
	partners, holders := slices.Repeat([]int{unpaired}, len(a.items)), slices.Repeat([]int{unpaired}, len(b.items))
	places := make([]place, len(a.items))
	for i, item := range a.items {
		if places[i] = p.item(i); i < len(b.items) && related(places[i], item, b.items[i]) {
			partners[i], holders[i] = i, i
		}
	}

	var seat func(i int, tried []bool) bool
	seat = func(i int, tried []bool) bool {
		for _, displace := range []bool{false, true} {
			for j, candidate := range b.items {
				if tried[j] || (holders[j] != unpaired) != displace || !related(places[i], a.items[i], candidate) {
					continue
				}
				if tried[j] = true; !displace || seat(holders[j], tried) {
					partners[i], holders[j] = j, i
					return true
				}
			}
		}
		return false
	}
	for i := range a.items {
		if partners[i] == unpaired {
			seat(i, make([]bool, len(b.items)))
		}
	}
	return partners
}

// align finds, for each configured element, the live one that it stands for: one that covers it, or
// else the one that is most like it.
func (p place) align(desired, live Value) []int {
	if len(desired.items) == 1 && len(live.items) == 1 {
		return []int{0}
	}
	partners := p.match(desired, live, place.covers)
	taken := make([]bool, len(live.items))
	for _, j := range partners {
		if j != unpaired {
			taken[j] = true
		}
	}
	for i, item := range desired.items {
		if partners[i] != unpaired || item.kind != object {
			continue
		}
		best, element := 0, p.item(i)
		for j, candidate := range live.items {
			if taken[j] {
				continue
			}
			if agreeing, all := element.likeness(item, candidate); 2*agreeing >= all && (agreeing > best || (agreeing == best && best > 0 && j == i)) {
				best, partners[i] = agreeing, j
			}
		}
		if partners[i] != unpaired {
			taken[partners[i]] = true
		}
	}
	return partners
}

// likeness counts the values in desired, and those of them that live agrees with.
func (p place) likeness(desired, live Value) (agreeing, all int) {
	if desired.kind != object {
		if p.covers(desired, live) {
			return 1, 1
		}
		return 0, 1
	}
	for name, member := range desired.members {
		some, of := p.member(name).likeness(member, live.members[name])
		agreeing, all = agreeing+some, all+of
	}
	return agreeing, all
}
