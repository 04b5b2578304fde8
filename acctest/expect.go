package acctest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
)

// Result is a command's result, with checks that can be chained.
type Result struct {
	cli.Result
	t testing.TB
}

// Says checks that the output holds each of the texts.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	return r.holds("the output", r.Output, texts)
}

// Warns checks that the warnings hold each of the texts.
func (r Result) Warns(texts ...string) Result {
	r.t.Helper()
	return r.holds("the warnings", r.Warnings, texts)
}

// NeverSays checks that the output holds none of the texts.
func (r Result) NeverSays(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Output, text) {
			r.t.Errorf("%q is in the output:\n%s", text, r.Output)
		}
	}
	return r
}

func (r Result) holds(name, part string, texts []string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(part, text) {
			r.t.Errorf("%q is missing from %s:\n%s", text, name, r.Output)
		}
	}
	return r
}

// Equal checks one value.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
