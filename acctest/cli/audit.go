package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

const provisionalPrefix = "pending:"

// Provisional reports an entry that stands for a create whose outcome is not known yet.
func (e Entry) Provisional() bool { return strings.HasPrefix(e.ID(), provisionalPrefix) }

// awaitsAnswer also reports an update that has asked for a run and got no answer. That entry keeps its ID,
// which other resources' plans hold, and has the provisional one beside it.
func (e Entry) awaitsAnswer() bool {
	return e.Provisional() || strings.HasPrefix(e.Attr("unfinished_run"), provisionalPrefix)
}

// Tracks reports whether an entry stands for the object.
func (e Entry) Tracks(object emulator.Object) bool {
	return !e.Data && e.Type == object.Type && e.ID() == object.ID
}

func (e Entry) covers(object emulator.Object) bool {
	via := object.Via
	return e.Tracks(object) || (via.Attribute != "" && e.Type == object.Type && e.Attr(via.Attribute) == via.Value)
}

// Covers checks that no live object of ours is missing from state. An entry that awaits an answer
// covers one object of its type.
func (s State) Covers(ledger []emulator.Object) error {
	spare := map[string]int{}
	for _, entry := range s {
		if entry.awaitsAnswer() {
			spare[entry.Type]++
		}
	}
	var problems []error
	for _, object := range ledger {
		if object.Foreign || !object.Live || slices.ContainsFunc(s, func(e Entry) bool { return e.covers(object) }) {
			continue
		}
		if spare[object.Type]--; spare[object.Type] < 0 {
			problems = append(problems, fmt.Errorf("orphan: %s %s (%s) is not in state", object.Type, object.ID, object.Summary))
		}
	}
	return errors.Join(problems...)
}

// Matches checks that state is settled and agrees with the ledger: each entry is sound and has an
// object to itself, and each live object of ours has an entry.
func (s State) Matches(ledger []emulator.Object) error {
	problems := []error{s.Covers(ledger)}
	holders := map[[2]string]string{}
	for _, entry := range s {
		if entry.Data || !strings.HasPrefix(entry.Type, "holdfast_") {
			continue
		}
		object := [2]string{entry.Type, entry.ID()}
		switch {
		case entry.Tainted || entry.Deposed || entry.Attr("incomplete") == "true":
			problems = append(problems, fmt.Errorf("%s is tainted, deposed or incomplete", entry.Address))
		case entry.awaitsAnswer():
			problems = append(problems, fmt.Errorf("%s still holds a provisional ID", entry.Address))
		case !slices.ContainsFunc(ledger, entry.Tracks):
			problems = append(problems, fmt.Errorf("%s has the ID %s, which does not exist", entry.Address, entry.ID()))
		case holders[object] != "":
			problems = append(problems, fmt.Errorf("%s and %s both have the ID %s", holders[object], entry.Address, entry.ID()))
		}
		holders[object] = entry.Address
	}
	return errors.Join(problems...)
}
