package once

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

const (
	// The parts of one server may disagree about the time by birthSlack, and a server with us by clockSkew.
	birthSlack = 2 * time.Second
	clockSkew  = 5 * time.Minute
	// An object that first shows this long after an unanswered request is someone else's.
	latestBirth = 10 * time.Minute
)

// judge weighs all that one look shows.
func (c *creation[T]) judge(seen Sighting[T], ending Progress) verdict[T] {
	sorted := map[answer][]Candidate[T]{}
	var doubt error
	for _, found := range seen.Candidates {
		if c.pending.SawBefore(found.ID) && !found.Proven {
			continue
		}
		whose, reason := c.whose(found, ending)
		// Without a natural key, someone else's object is in the way only if the API or a token says so.
		if whose != foreign || (!found.Disabled && (c.underKey(ending) || ending.Effect == AlreadyExists)) {
			sorted[whose], doubt = append(sorted[whose], found), cmp.Or(doubt, reason)
		}
	}
	switch {
	case len(sorted[ours]) == 1:
		return verdict[T]{answer: ours, candidates: sorted[ours]}
	case len(sorted[ours]) > 1:
		return verdict[T]{answer: unsure, candidates: sorted[ours], doubt: errors.New("more than one new object fits it")}
	case len(sorted[unsure]) > 0:
		return verdict[T]{answer: unsure, candidates: sorted[unsure], doubt: doubt}
	case len(sorted[foreign]) > 0:
		return verdict[T]{answer: foreign, candidates: sorted[foreign]}
	case seen.Gap == nil:
		return verdict[T]{answer: notMade}
	case ending.Effect == InDoubt || c.pending.repeated || c.namedByServer(ending):
		return verdict[T]{answer: unsure, doubt: seen.Gap}
	default:
		return verdict[T]{answer: notMade, failure: fmt.Errorf("%w; %w", ending.Failure, seen.Gap)}
	}
}

// whose weighs the evidence about one object. What it contains counts for little either way: a sparse
// configuration matches any namesake, and a healthy object often differs from its request.
func (c *creation[T]) whose(found Candidate[T], ending Progress) (answer, error) {
	taken := ending.Effect == AlreadyExists
	marked := c.entry.isOurs(found.Mark) || digest(found.Mark) == c.pending.mark
	// Work that was only accepted may have failed unseen, and someone else may have taken the key since.
	overdue := c.pending.deferred && c.pending.SinceEnded(c.now()) > ShowsWithin
	switch {
	case found.Rival, found.Mark != "" && !marked, c.entry.HeldByAnother(found.ID), c.entry.Tracked(found.ID), c.bornElsewhen(found):
		return foreign, nil
	case found.Proven, c.underKey(ending) && marked:
		return ours, nil
	case ending.Failure == nil && c.pending.Vacant && !c.pending.Replayed && (found.Doubt == nil || !overdue):
		return ours, nil
	}

	var doubt error
	switch {
	case found.Doubt != nil:
		doubt = found.Doubt
	case c.Look == nil:
		doubt = errors.New("it fits the request, but so would anyone's with the same values")
	case !c.pending.Vacant:
		doubt = errors.New("it may have been there before, since the look before the request got no answer")
	case c.pending.takenSince, c.tokenExpired && found.Born.IsZero():
		return unsure, errors.New("the request may never have arrived, and someone else made it since")
	// A colleague is as likely as a slow read. Calling it foreign would orphan it if it is ours.
	case c.pending.missed && !found.Confirmed:
		doubt = errors.New("it showed only a while after the request was turned down, and nothing but its key is known to match")
	// A look can be stale, so a name alone does not outweigh the API's word that it was taken.
	case taken && !found.Confirmed:
		doubt = errors.New("nothing but its key is known to match")
	default:
		return ours, nil
	}
	if taken && !c.pending.repeated {
		return foreign, nil
	}
	return unsure, doubt
}

// underKey reports whether what is sighted is under the natural key or was named for our fixed token. Only
// there does a mark count: it names a state, and so is on the objects of all its resources.
func (c *creation[T]) underKey(ending Progress) bool {
	return c.Look != nil || (c.pending.Replayed && (c.pending.Identifier != "" || ending.Failure == nil))
}

// bornElsewhen reports an object that is older than our request, or much younger than an unanswered one.
func (c *creation[T]) bornElsewhen(found Candidate[T]) bool {
	if found.Born.IsZero() || found.Proven || c.pending.Replayed {
		return false
	}
	earliest := c.pending.SentAt.Truncate(time.Millisecond)
	switch {
	case c.Now == nil:
		earliest = earliest.Add(-clockSkew)
	case !c.pending.sharedLook:
		earliest = earliest.Add(-birthSlack)
	// A shared listing cannot have shown what was made since, so only the time tells, as finely as the server gives it.
	case found.Born.Nanosecond() == 0:
		earliest = earliest.Truncate(time.Second)
	}
	return found.Born.Before(earliest) || found.Born.After(c.pending.EndedAt.Add(latestBirth))
}
