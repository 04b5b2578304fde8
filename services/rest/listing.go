package rest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

const (
	// Someone's deletes beside a listing shift its pages for as long as they go on. A single page cannot shift,
	// although its count can be taken a moment apart.
	shiftingPagesLimit = time.Minute
	shortPageLimit     = 2 * time.Second
)

// proof says what a listing is needed for.
type proof string

const (
	// secondWitness is a listing that only backs up a read's "not found".
	secondWitness proof = "second witness"
	// onlyWitness is one on whose word alone an object counts as absent.
	onlyWitness proof = "only witness"
)

// list returns every item, or an error: only a complete listing proves an object absent.
//
// An item that leaves between two pages pulls a later one back onto a page that was read already. Few servers give a
// count that shows it, and a create beside the delete makes the count right again. So while this run's own changes
// may be taking effect, an only witness is read twice, and the second pass must still have all the items of the first.
func (a *api) list(ctx context.Context, first request, vars expr.Vars, need proof) ([]object, error) {
	return wait.Retry(ctx, func(ctx context.Context) ([]object, error) {
		items, earlier, err := a.readPages(ctx, first, vars)
		if err != nil || need == secondWitness || !earlier.mayHaveShifted(once.ShowsWithin) {
			return items, err
		}
		items, later, err := a.readPages(ctx, first, vars)
		if err == nil && !later.showsAllOf(earlier) {
			return nil, apierr.Errorf(apierr.Transient, "find: items keep leaving the listing at %s while its pages are read", first)
		}
		return items, err
	})
}

func (a *api) readPages(ctx context.Context, first request, vars expr.Vars) ([]object, *listing, error) {
	l := &listing{
		api: a, vars: vars, request: first, began: time.Now(), total: -1,
		requests: map[string]bool{}, shown: map[string]bool{}, lasting: map[string]bool{},
	}
	items, err := transport.AllPages(ctx, l.readPage)
	switch {
	case err == nil:
		return items, l, l.checkComplete(first)
	// A delete of ours may have taken away the last page after the one before had linked to it.
	case errors.Is(err, errMissingPage) && l.mayHaveShifted(readsLag):
		return nil, l, &apierr.Error{Class: apierr.Transient, Err: err}
	default:
		return nil, l, err
	}
}

// mayHaveShifted reports a pass of several pages beside which, or within lag before which, this run changed an object.
func (l *listing) mayHaveShifted(lag time.Duration) bool {
	changed := l.client.lastChange.Load()
	return len(l.requests) > 1 && changed != nil && changed.Add(lag).After(l.began)
}

func (l *listing) showsAllOf(other *listing) bool {
	for name := range other.lasting {
		if !l.lasting[name] {
			return false
		}
	}
	return true
}

func (l *listing) checkComplete(first request) error {
	doubt := &apierr.Error{Class: apierr.Transient, RetryFor: shiftingPagesLimit}
	switch {
	case l.repeats:
		doubt.Err = fmt.Errorf("find: the listing at %s repeats itself on page %d", first, l.pages)
	case l.unfiltered < l.total:
		doubt.Err = fmt.Errorf("find: the listing at %s gave %d items, but its X-Total-Count is %d", first, l.unfiltered, l.total)
	default:
		return nil
	}
	switch {
	// A second page that adds nothing shows a server that ignores our way of paging.
	case l.pages == 1 || (l.pages == 2 && l.repeats && len(l.shown)*2 <= l.count):
		doubt.RetryFor = shortPageLimit
	// Our own changes come to an end, so they are waited out however many there are.
	case l.mayHaveShifted(readsLag):
		doubt.RetryFor = 0
	}
	return apierr.Advise(mistakeError{doubt},
		"Such a listing cannot prove that an object is absent. Check how find.next asks for the next page.")
}
