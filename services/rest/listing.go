package rest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

const (
	// Someone's deletes beside a listing shift its pages for as long as they go on. A single page cannot shift,
	// although its count can be taken a moment apart.
	shiftingPagesLimit = time.Minute
	shortPageLimit     = 2 * time.Second
	// To be missed by every pass, an item would have to cross from one page to another during each.
	mostPasses = 5
)

// proof says what a listing is needed for.
type proof string

const (
	// secondWitness is a listing that only backs up what a read has said.
	secondWitness proof = "second witness"
	// onlyWitness is one on whose word alone an object counts as absent.
	onlyWitness proof = "only witness"
)

// list returns every item, or an error: only a complete listing proves an object absent.
//
// An item that leaves between two pages pulls a later one back onto a page that was read already. Few servers give a
// count that shows it, and a create beside the delete makes the count right again. So once this run has begun to change
// objects, an only witness is read until a pass still has all the items of the one before.
func (a *api) list(ctx context.Context, first request, vars expr.Vars, need proof) ([]object, error) {
	latest, err := a.readPages(ctx, first, vars)
	if err != nil {
		return nil, err
	}
	if need == secondWitness || !latest.mayHaveShifted() {
		return latest.objects, nil
	}
	everShown := map[string]object{}
	for range mostPasses - 1 {
		earlier := latest
		if latest, err = a.readPages(ctx, first, vars); err != nil {
			return nil, err
		}
		if len(latest.lacksOf(earlier.named)) == 0 {
			return latest.objects, nil
		}
		maps.Copy(everShown, earlier.named)
	}
	// A busy collection never holds still, so whatever any pass has shown counts as being there.
	return append(latest.objects, latest.lacksOf(everShown)...), nil
}

// readPages makes one pass, and starts it again if the pages themselves show that it is not complete.
func (a *api) readPages(ctx context.Context, first request, vars expr.Vars) (*listing, error) {
	return wait.Retry(ctx, func(ctx context.Context) (_ *listing, err error) {
		l := &listing{
			api: a, vars: vars, request: first, began: time.Now(), total: -1,
			requests: map[string]bool{}, shown: map[string]bool{}, named: map[string]object{},
		}
		switch l.objects, err = transport.AllPages(ctx, l.readPage); {
		case err == nil:
			return l, l.checkComplete(first)
		// A delete of ours may have taken away the last page after the one before had linked to it.
		case errors.Is(err, errMissingPage) && l.mayHaveShifted():
			return nil, &apierr.Error{Class: apierr.Transient, RetryFor: l.unlessChanging(shortPageLimit), Err: err}
		default:
			return nil, err
		}
	})
}

// mayHaveShifted has no time limit, since an accepted delete may take effect many minutes later.
func (l *listing) mayHaveShifted() bool { return len(l.requests) > 1 && l.client.hasSentChange.Load() }

// unlessChanging lifts a limit on retries while this run's changes keep landing. However many they are, they come to an end.
func (l *listing) unlessChanging(limit time.Duration) time.Duration {
	if last := l.client.lastChange.Load(); last != nil && last.Add(readsLag).After(l.began) {
		return 0
	}
	return limit
}

// lacksOf returns those of another pass's items that this one has not shown.
func (l *listing) lacksOf(named map[string]object) (lacking []object) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if _, shown := l.named[name]; !shown {
			lacking = append(lacking, named[name])
		}
	}
	return lacking
}

func (l *listing) checkComplete(first request) error {
	doubt := &apierr.Error{Class: apierr.Transient, RetryFor: l.unlessChanging(shiftingPagesLimit)}
	switch {
	case l.repeats:
		doubt.Err = fmt.Errorf("find: the listing at %s repeats itself on page %d", first, l.pages)
	case l.unfiltered < l.total:
		doubt.Err = fmt.Errorf("find: the listing at %s gave %d items, but its X-Total-Count is %d", first, l.unfiltered, l.total)
	default:
		return nil
	}
	// A second page that adds nothing shows a server that ignores our way of paging.
	if l.pages == 1 || (l.pages == 2 && l.repeats && len(l.shown)*2 <= l.count) {
		doubt.RetryFor = shortPageLimit
	}
	return apierr.Advise(mistakeError{doubt},
		"Such a listing cannot prove that an object is absent. Check how find.next asks for the next page.")
}
