package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

// Patch is the patch for a change, which also removes what the read holds that the schema does not allow.
// Cloud Control applies a patch to its own read of the object, and validates all of the result.
func (t *Type) Patch(change jsondoc.Change, live jsondoc.Value) jsondoc.Value {
	return change.PatchTo(live, t.withoutInvalid(change, change.Target(live)))
}

// PlainPatch is the patch to try once Patch has been refused. It has the configured values in place of what the service
// added or respelt, and none of the blank values that the refusal names. It also lists the properties that this affects,
// of which there may be none.
func (t *Type) PlainPatch(change jsondoc.Change, live jsondoc.Value, refusal string) (patch jsondoc.Value, affected []string) {
	first, plain := t.withoutInvalid(change, change.Target(live)), t.withoutInvalid(change, change.PlainTarget(live))
	named := map[string]bool{}
	for _, word := range words.FindAllString(strings.ToLower(refusal), -1) {
		named[word] = true
	}

	// Every other property keeps what someone may have set in it by hand, if the refusal points at some.
	target := first
	for _, name := range jsondoc.Names(first) {
		kept, keptTexts := memberNamesIn(plain.Member(name)), plain.Member(name).Texts()
		byName := func(member string) bool { return named[strings.ToLower(member)] && !slices.Contains(kept, member) }
		byValue := func(text string) bool {
			return len(text) >= shortestTelling && strings.Contains(refusal, text) && !slices.Contains(keptTexts, text)
		}
		if slices.ContainsFunc(memberNamesIn(first.Member(name)), byName) || slices.ContainsFunc(first.Member(name).Texts(), byValue) {
			target = target.With(jsondoc.Pointer{name}, plain.Member(name))
		}
	}
	// A blank value may break a pattern that Go cannot compile, which only the refusal shows.
	for _, path := range target.Paths() {
		if named[strings.ToLower(path[len(path)-1])] && t.isDispensable(change, target, path) {
			target = target.With(path, jsondoc.Value{})
		}
	}
	if target.String() == first.String() {
		// Nothing is rolled back, and a handler resets the attributes that it is not sent, deletion protection among them.
		// So on a refusal that may be about something else, those stay.
		target = jsondoc.BuildObject(jsondoc.Names(first, plain), func(name string) jsondoc.Value {
			if t.root.member(name).facts.Filled {
				return first.Member(name)
			}
			return plain.Member(name)
		})
	}

	for _, name := range jsondoc.Names(first, target) {
		if !change.Rules.Same(first.Only(name), target.Only(name)) {
			affected = append(affected, jsondoc.Pointer{name}.String())
		}
	}
	return change.PatchTo(live, target), affected
}

// shortestTelling is the length below which a value may be in a message by chance.
const shortestTelling = 8

var words = regexp.MustCompile(`[a-z0-9]+`)

// memberNamesIn lists the names of members at any depth.
func memberNamesIn(value jsondoc.Value) []string {
	names := jsondoc.Names(value)
	for _, name := range jsondoc.Names(value) {
		names = append(names, memberNamesIn(value.Member(name))...)
	}
	for _, item := range value.Items() {
		names = append(names, memberNamesIn(item)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withoutInvalid takes out the values that break the schema, if they were never configured and say nothing.
// That may leave their parent blank and invalid in turn.
func (t *Type) withoutInvalid(change jsondoc.Change, target jsondoc.Value) jsondoc.Value {
	compiled, err := t.validator()
	if err != nil {
		return target
	}
	for removed := true; removed; {
		removed = false
		// From the end, since taking out an element moves those behind it.
		problems := t.check(compiled, target, jsondoc.Value{})
		slices.SortFunc(problems, func(a, b Problem) int { return slices.Compare(b.Path, a.Path) })
		for _, problem := range problems {
			path := problem.Path
			if len(path) > 0 && !target.At(path).Present() {
				path = path[:len(path)-1] // it lacks a required member
			}
			if t.isDispensable(change, target, path) {
				target, removed = target.With(path, jsondoc.Value{}), true
			}
		}
	}
	return target
}

func (t *Type) isDispensable(change jsondoc.Change, target jsondoc.Value, path jsondoc.Pointer) bool {
	value := target.At(path)
	if len(path) == 0 || !value.Present() || !t.IsRemovable(path, value) || isConfigured(change.Desired, path, value) {
		return false
	}
	return isBlank(value) || t.root.at(path).facts.Forbidden
}

// isConfigured reports whether a document has such a value at the path, in any element of the arrays on the way.
func isConfigured(document jsondoc.Value, path jsondoc.Pointer, value jsondoc.Value) bool {
	switch {
	case len(path) == 0:
		return document.Present() && isBlank(document) == isBlank(value)
	case document.Kind() == jsondoc.Array:
		return slices.ContainsFunc(document.Items(), func(item jsondoc.Value) bool { return isConfigured(item, path[1:], value) })
	default:
		return isConfigured(document.Member(path[0]), path[1:], value)
	}
}

// isBlank reports what a handler returns for a value that is not set: "", 0, or a collection of nothing else.
func isBlank(value jsondoc.Value) bool {
	if value.IsScalar() {
		return value.Scalar() == "" || (value.Kind() == jsondoc.Number && value.Scalar() == "0")
	}
	return value.Map(func(child jsondoc.Value) jsondoc.Value {
		if isBlank(child) {
			return jsondoc.Value{}
		}
		return child
	}).IsEmpty()
}
