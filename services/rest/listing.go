package rest

import (
	"context"
	"fmt"
	"sync"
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
)

// list returns every item, or an error: only a complete listing proves an object absent.
//
// An item that goes between two pages pulls a later one back onto a page that was read already. Few servers give a
// count that shows it, and a create beside the delete makes the count right again. So beside this run's own destroys
// the pages are read twice, and the second pass must still have all the items of the first.
func (a *api) list(ctx context.Context, first request, vars expr.Vars) ([]object, error) {
	return wait.Retry(ctx, func(ctx context.Context) ([]object, error) {
		items, earlier, err := a.readPages(ctx, first, vars)
		if err != nil || !earlier.besideDestroy {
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
	began := time.Now()
	l := &listing{api: a, vars: vars, request: first, total: -1, requests: map[string]bool{}, shown: map[string]bool{}}
	items, err := transport.AllPages(ctx, l.readPage)
	if err != nil {
		return nil, l, err
	}
	// A listing may let go of an object later than the read does.
	l.besideDestroy = len(l.requests) > 1 && a.client.destroys.ranSince(began.Add(-readsLag))
	return items, l, l.checkComplete(first)
}

func (l *listing) showsAllOf(other *listing) bool {
	for name := range other.shown {
		if !l.shown[name] {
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
	// Our own destroys come to an end, so they are waited out however many there are.
	case l.besideDestroy:
		doubt.RetryFor = 0
	}
	return apierr.Advise(mistakeError{doubt},
		"Such a listing cannot prove that an object is absent. Check how find.next asks for the next page.")
}

// destroys records when this run was destroying objects. Its zero value is ready.
type destroys struct {
	mu        sync.Mutex
	running   int
	lastEnded time.Time
}

// begin counts a destroy as running until end is called.
func (d *destroys) begin() (end func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running++
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.running, d.lastEnded = d.running-1, time.Now()
	}
}

func (d *destroys) ranSince(moment time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.running > 0 || d.lastEnded.After(moment)
}
