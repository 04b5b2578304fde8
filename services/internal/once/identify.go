package once

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

var errReadsFlap = errors.New("reads come and go, and may show the one that was deleted")

// answer says what a request has made.
type answer int

const (
	// open means that the request, or the wait for absence to settle, has not ended.
	open answer = iota
	// notMade is the only answer that allows a new request.
	notMade
	ours
	foreign
	unsure
)

type verdict[T any] struct {
	answer answer
	// candidates are the objects that the answer is about.
	candidates []Candidate[T]
	// failure is how the request ended. reported is set if the API said so, and did not just stay silent.
	failure  error
	reported bool
	// doubt is the reason for being unsure.
	doubt error
}

func made[T any](id string, object T) verdict[T] {
	return verdict[T]{answer: ours, candidates: []Candidate[T]{{ID: id, Object: object}}}
}

// identify looks for what an ended request has made, until something shows or absence has settled.
func (c *creation[T]) identify(ctx context.Context, ending Progress, reported bool) (verdict[T], error) {
	needed := c.settlingTime(ending)
	left := min(needed, max(secondReadAfter, needed-c.pending.SinceEnded(c.now())))
	limit := left
	if c.entry.refreshing {
		limit = min(left, c.Settle) // a plan is not held up for minutes
	}

	var v verdict[T]
	var looked, shown, vanished bool
	var lastShown []Candidate[T]
	var lastShownAt time.Time
	looksSinceShown := 0
	decided, err := wait.Until(ctx, "a trace of the request to "+c.what(), limit, func(ctx context.Context) (bool, error) {
		seen, err := c.sight(ctx, ending)
		if err != nil {
			return false, err
		}
		v = c.judge(seen, ending)
		c.pending.missed = c.pending.missed || (!looked && ending.Effect == Refused && len(seen.Candidates) == 0)
		looked = true
		looksSinceShown++
		// Reads that flap may show what this run has deleted, under the very ID that its successor would have.
		if v.answer == ours && c.entry.Deleted(v.candidates[0].ID) && !v.candidates[0].Born.After(c.pending.SentAt) {
			if shown, lastShown, lastShownAt, looksSinceShown = true, v.candidates, time.Now(), 0; vanished {
				v.answer, v.doubt = unsure, errReadsFlap
			}
			return false, nil
		}
		vanished = shown
		return !c.mayChange(v.answer, ending) || seen.Settled || seen.Gap != nil, nil
	})
	v.failure, v.reported = cmp.Or(v.failure, ending.Failure), reported
	switch {
	case err != nil || decided:
	case limit < left:
		v.answer = open
	// The last reads may be the wrong ones, so absence that has only just begun has not settled.
	case v.answer == notMade && shown && (looksSinceShown <= 2 || time.Since(lastShownAt) < writeSettles):
		v.answer, v.candidates, v.doubt = unsure, lastShown, errReadsFlap
	case v.answer == notMade && ending.Failure == nil && !c.pending.Replayed:
		v.answer, v.doubt = unsure, errors.New("the API accepted the request, and no read shows its object")
	case v.answer == notMade && ending.Effect == AlreadyExists && c.pending.repeated:
		v.answer, v.doubt = unsure, errors.New("the API says that it exists, and no read shows it")
	}
	return v, err
}

// mayChange reports an answer that is worth a further look.
func (c *creation[T]) mayChange(sofar answer, ending Progress) bool {
	switch sofar {
	case foreign:
		// Where keys need not be unique, ours may yet show beside someone else's.
		return ending.Effect != AlreadyExists && !c.pending.Replayed
	case unsure:
		// What fits may be a sibling's, whose create has not ended yet.
		return c.Look == nil
	default:
		return sofar == notMade
	}
}

// namedByServer reports an identifier that the server has chosen. With no natural key to refuse it, a second
// request would make a second object.
func (c *creation[T]) namedByServer(ending Progress) bool {
	return c.Look == nil && c.pending.Identifier != "" && ending.Effect != AlreadyExists
}

// settlingTime is how long after the request's end its object may still show.
func (c *creation[T]) settlingTime(ending Progress) time.Duration {
	taken := ending.Effect == AlreadyExists
	switch {
	case c.pending.deferred:
		return DeferredShowsWithin
	case ending.Failure == nil, taken && c.pending.repeated, c.namedByServer(ending):
		return ShowsWithin
	case taken && !c.pending.Vacant, ending.Effect == Refused && c.Look == nil:
		return 0
	// A handler may be throttled or refused at its second call, after its first has made the object.
	case ending.Effect == Refused:
		return writeSettles
	default:
		return c.Settle
	}
}

func (c *creation[T]) sight(ctx context.Context, ending Progress) (Sighting[T], error) {
	switch {
	case c.Identify != nil:
		return c.Identify(ctx, c.pending, ending)
	case c.Look != nil:
		return c.Look(ctx, time.Now())
	case ending.Effect == InDoubt:
		return Sighting[T]{Gap: errors.New("it has no key to be found by")}, nil
	default:
		return Sighting[T]{}, nil
	}
}

// unsure is the error that stops a create whose result cannot be told, and says how to settle it.
func (c *creation[T]) unsure(v verdict[T]) error {
	question, id := "whether the request made the "+c.entry.Noun, "ID"
	if len(v.candidates) > 0 {
		question, id = "whether the request made "+strings.Join(idsOf(v.candidates), " or "), v.candidates[0].ID
	}
	err := fmt.Errorf("%w: it cannot be told %s: %w", ErrUnresolved, question, v.doubt)
	if v.failure != nil {
		err = fmt.Errorf("%w; the create ended in %w", err, v.failure)
	}

	advice := "Nothing was deleted, and no other request was sent. Look at what exists. "
	// What is made beside an entry has no place in state to be removed from or imported to.
	if _, beside := c.entry.record.(*looseRecord); beside {
		return apierr.Advise(err, strings.TrimSpace(advice))
	}
	switch {
	case c.pending.Replayed:
		advice += "If it is not this resource's, choose another idempotency_key. If it is, import it:"
	case c.adoptionSettles(v):
		advice += "If it is this resource's, run `terraform untaint` and apply with adopt_existing = true. " +
			"If it is not, run `terraform state rm` on this resource. After `state rm` you can also import it:"
	default:
		advice += "Then run `terraform state rm` on this resource and, if its object is there, import that:"
	}
	return apierr.Advise(err, advice+"\n\n"+c.entry.ImportBlock(id))
}

func idsOf[T any](candidates []Candidate[T]) []string {
	ids := make([]string, len(candidates))
	for i, found := range candidates {
		ids[i] = found.ID
	}
	return ids
}
