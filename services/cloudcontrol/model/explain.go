package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/santhosh-tekuri/jsonschema/v6"
	failed "github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// explainer turns the validator's tree of failures into problems that name their remedy.
type explainer struct {
	root   place
	secret Value
	loose  bool
}

func (e explainer) explain(failure *jsonschema.ValidationError) []Problem {
	path := Pointer(failure.InstanceLocation)
	switch cause := failure.ErrorKind.(type) {
	case *failed.AdditionalProperties:
		var problems []Problem
		for _, name := range cause.Properties {
			problems = append(problems, e.problem(path.then(name), unknownProperty(e.root.at(path), name)))
		}
		return problems
	case *failed.Required:
		var problems []Problem
		for _, name := range cause.Missing {
			problems = append(problems, e.problem(path.then(name), "it is required"))
		}
		return problems
	case *failed.OneOf:
		if len(cause.Subschemas) == 0 {
			return e.nearestBranch(failure)
		}
		if e.loose {
			return nil
		}
		return []Problem{e.problem(path, "it mixes alternatives of which only one may be set")}
	case *failed.AnyOf:
		return e.nearestBranch(failure)
	case *failed.RefCycle:
		return nil // the schema's fault, not the document's
	}
	if len(failure.Causes) == 0 {
		return []Problem{e.problem(path, e.reason(path, failure.ErrorKind))}
	}
	var problems []Problem
	for _, cause := range failure.Causes {
		problems = append(problems, e.explain(cause)...)
	}
	return problems
}

// nearestBranch explains the alternative that the document comes closest to.
func (e explainer) nearestBranch(failure *jsonschema.ValidationError) []Problem {
	var nearest []Problem
	for i, branch := range failure.Causes {
		if problems := e.explain(branch); i == 0 || len(problems) < len(nearest) {
			nearest = problems
		}
	}
	for i := range nearest {
		if note := " (or use another of the forms that the schema allows)"; !strings.HasSuffix(nearest[i].Reason, note) {
			nearest[i].Reason += note
		}
	}
	return nearest
}

func (e explainer) problem(path Pointer, reason string) Problem {
	return Problem{Path: path, Reason: reason, Secret: e.secret.at(path).Present() && len(path) > 0}
}

func (e explainer) reason(path Pointer, cause jsonschema.ErrorKind) string {
	secret := e.secret.at(path).Present()
	switch cause := cause.(type) {
	case *failed.Type:
		return fmt.Sprintf("it must be of type %s, not %s", strings.Join(cause.Want, " or "), cause.Got)
	case *failed.Pattern:
		return "it must match the pattern " + cause.Want
	case *failed.Enum:
		var allowed []string
		for _, value := range cause.Want {
			allowed = append(allowed, fmt.Sprint(value))
		}
		given := fmt.Sprint(cause.Got)
		if i := slices.IndexFunc(allowed, func(value string) bool { return value != given && strings.EqualFold(value, given) }); i >= 0 && !secret {
			return fmt.Sprintf("%q must be written %q", given, allowed[i])
		}
		return "it must be one of " + strings.Join(allowed, ", ")
	}
	if secret {
		return "it breaks the schema's rule " + strings.Join(cause.KeywordPath(), "/")
	}
	return cause.LocalizedString(message.NewPrinter(language.English))
}

func unknownProperty(parent place, name string) string {
	names := parent.memberNames()
	if len(names) == 0 {
		return "the schema allows no such name here"
	}
	distance := func(candidate string) int {
		return levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
	}
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	return fmt.Sprintf("there is no such property; the nearest is %q", nearest)
}
