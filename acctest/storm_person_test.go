package acctest_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// answerFailures does what the manual tells a person to do about each error, and counts it. An error
// for which the manual has no such advice is a finding.
func (s *storm) answerFailures(applied outcome) (failed []*sequence, err error) {
	if !applied.OK() && len(applied.Failures) == 0 {
		return nil, fmt.Errorf("the apply failed with no error:\n%s", applied.Output)
	}
	var problems []error
	for _, failure := range applied.Failures {
		switch q := s.sequenceOf(failure); {
		case q == nil:
			problems = append(problems, fmt.Errorf("the apply failed: %s", failure.Text))
		case !slices.Contains(failed, q):
			failed = append(failed, q)
			problems = append(problems, s.answer(q, failure.Text, applied.misled[q.name] || applied.denied[q.name]))
		}
	}
	return failed, errors.Join(problems...)
}

// sequenceOf goes by the ID in an error that has no address. One such as "7" is part of many others, so the
// ID that the error gives as its subject comes first, and then the longest that it mentions.
func (s *storm) sequenceOf(failure cli.Failure) (mentioned *sequence) {
	for _, q := range s.sequences {
		switch {
		case failure.Address == q.address() || failure.Address == q.oldAddress:
			return q
		case failure.Address != "" || q.oldID == "":
		case strings.Contains(failure.Text, " ("+q.oldID+"): "):
			return q
		case strings.Contains(failure.Text, q.oldID) && (mentioned == nil || len(q.oldID) > len(mentioned.oldID)):
			mentioned = q
		}
	}
	return mentioned
}

var importBlock = regexp.MustCompile(`(?s)import \{.*?id\s+= "([^"]+)"`)

func (s *storm) answer(q *sequence, failure string, misled bool) error {
	state := s.Entries()
	current, found := state.Find(q.address())
	old, hasOld := q.predecessor(state)
	var offered string
	if block := importBlock.FindStringSubmatch(failure); block != nil {
		offered = block[1]
	}

	switch {
	case q.removeNamesake != nil:
		s.help(q, "cleared a colleague's namesake away")
		return s.dismissNamesake(q)
	case hasOld && found && old.Deposed && q.Runs != nil && old.ID() != current.ID():
		s.help(q, "changed the triggers of a workspace run whose deposed predecessor an apply had not reached")
		q.triggers, q.rerun = q.triggers+1, true
	case hasOld && found && (old.ID() == current.ID() || q.Runs != nil):
		s.help(q, "ran state rm on a predecessor that an unfinished takeover left beside its successor")
		if s.Must("state", "rm", old.Address); old.Deposed {
			q.importFrom(current.ID())
		}
	case hasOld && !found && old.Deposed && s.signals > 0:
		s.help(q, "ran state rm and import on an object that an interrupt left deposed")
		s.Must("state", "rm", old.Address)
		q.importFrom(old.ID())
	case s.kills > 0 && hasOld && !found && q.Remade != nil && q.Remade(old) &&
		(offered == old.ID() || strings.Contains(failure, "enabled anew")):
		s.help(q, "ran state rm and import on a renamed backup whose disable and new enable SIGKILL had kept out of state")
		s.Must("state", "rm", old.Address)
		q.importFrom(old.ID())
	case s.kills > 0 && !q.Marked && !q.adopts && s.isUntracked(q, offered):
		s.help(q, "imported an object that bears no mark after SIGKILL")
		q.importFrom(offered)
	case misled && current.Provisional() && !hasOld && s.isUntracked(q, offered):
		s.help(q, "ran state rm and import on a create that a failure and wrong reads together left unsure")
		s.Must("state", "rm", q.address())
		q.importFrom(offered)
	case !q.collides || q.Runs != nil || (!q.named() && !q.adopts):
		return q.failed("the apply failed: %s", failure)
	case q.createFirst:
		s.help(q, "took create_before_destroy off a resource whose key cannot be held twice")
	case q.refusals == 0:
		q.refusals++
		q.tell("refused")
		s.tally.add("renames without moved that took a second apply", 1)
	default:
		return q.failed("the apply failed again: %s", failure)
	}
	q.replace, q.createFirst = false, false
	return nil
}

func (s *storm) help(q *sequence, what string) {
	s.helped = true
	q.tell("a person %s", what)
	s.tally.add("NEEDED A PERSON, who "+what, 1)
}

// predecessor returns the entry that a rename or a replacement has yet to destroy.
func (q *sequence) predecessor(state cli.State) (cli.Entry, bool) {
	for _, entry := range state {
		if entry.Address == q.oldAddress && (entry.Deposed || (q.move == "rename" && entry.Address != q.address())) {
			return entry, true
		}
	}
	return cli.Entry{}, false
}

func (s *storm) isUntracked(q *sequence, id string) bool {
	ledger := emulator.Ours(q.API.Ledger())
	at := slices.IndexFunc(ledger, func(object emulator.Object) bool { return object.ID == id })
	return at >= 0 && !slices.ContainsFunc(s.Entries(), func(entry cli.Entry) bool { return entry.Tracks(ledger[at]) })
}

// removeUnrecorded follows the manual on a property that is taken out of the configuration, and that only empty plans
// have seen there: after an import, or after an interrupted update had set it. An empty plan stores nothing.
func (s *storm) removeUnrecorded() {
	for _, q := range s.sequences {
		if q.move == "edit" && q.RemoveUnset != nil && q.RemoveUnset(q.oldEntry, q.n, q.edition) {
			s.help(q, "removed by hand a property that state had never recorded as configured")
		}
	}
}

// dismissNamesake has the colleague remove an object, which must be as they left it.
func (s *storm) dismissNamesake(q *sequence) error {
	err := emulator.Untouched(s.theirs, s.ledger())
	q.removeNamesake()
	q.removeNamesake, s.theirs = nil, s.ledger()
	return err
}

// dismissNamesakes removes those that were in nobody's way.
func (s *storm) dismissNamesakes() error {
	var problems []error
	for _, q := range s.sequences {
		if q.removeNamesake != nil {
			problems = append(problems, s.dismissNamesake(q))
		}
	}
	return errors.Join(problems...)
}
