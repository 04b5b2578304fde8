package model

import (
	"regexp"
	"slices"
	"strings"
)

// habit is a common way in which a service rewrites a value.
//
// A propertyTransform is a JSONata program. It is not run: what the object held straight after a
// write says what the service made of the value. Habits stand in where there is no such read, as
// after an import, and are told from the functions that the program uses.
type habit uint8

const (
	changesCase habit = 1 << iota
	swapsARN
	changesEnding
	// The last two are loose, so they are assumed only of a program that shows none of the others.
	addsAffix
	respells
)

var habitSigns = map[habit]*regexp.Regexp{
	changesCase:   regexp.MustCompile(`\$(lowercase|uppercase)\(`),
	swapsARN:      regexp.MustCompile(`arn:|\$(split|substringAfter)\(`),
	changesEnding: regexp.MustCompile(`"\.0?"|'\.0?'|\\\.\$|\\s\+\$|\$trim\(`),
}

func habitsOf(expression string) habit {
	var habits habit
	for candidate, sign := range habitSigns {
		if sign.MatchString(expression) {
			habits |= candidate
		}
	}
	switch {
	case habits != 0:
		return habits
	case strings.Contains(expression, "$replace("):
		return respells
	case strings.Contains(expression, "$join("), strings.Contains(expression, " & "):
		return addsAffix
	default:
		return 0
	}
}

// normalised reports whether live can be taken for the service's spelling of desired.
func (p place) normalised(desired, live Value) bool {
	if !p.is(transformed) {
		return false
	}
	if p.resembles(desired, live) {
		return true
	}
	settled := p.of.settled[p.path]
	if !live.Present() {
		return p.of.settled != nil && len(settled) == 0
	}
	return slices.ContainsFunc(settled, func(earlier Value) bool { return p.same(earlier, live) })
}

func (p place) resembles(desired, live Value) bool {
	if p.habits == 0 || desired.kind != text || live.kind != text {
		return false
	}
	a, b := p.fold(desired.scalar), p.fold(live.scalar)
	return a == b || (p.habits&swapsARN != 0 && (isARNOf(a, b) || isARNOf(b, a))) || (p.habits&addsAffix != 0 && holdsWord(b, a))
}

func (p place) fold(value string) string {
	if p.habits&changesCase != 0 {
		value = strings.ToLower(value)
	}
	if p.habits&changesEnding != 0 {
		value = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(value), ".0"), ".")
	}
	if p.habits&respells != 0 {
		value = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(value)), "-", "_")
	}
	return value
}

// holdsWord finds version 16 in 16.4 and name in custom:name, but not 16 in 160 or 9.16.
func holdsWord(whole, word string) bool {
	before, after, found := strings.Cut(whole, word)
	return found && word != "" && (before == "" || strings.ContainsAny(before[len(before)-1:], ": ")) && (after == "" || strings.ContainsAny(after[:1], ".: \n"))
}

func isARNOf(arn, id string) bool {
	return id != "" && strings.HasPrefix(arn, "arn:") &&
		(strings.HasSuffix(arn, "/"+id) || strings.HasSuffix(arn, ":"+id) || strings.HasSuffix(arn, ":"+id+":root"))
}
