package tfe

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	pageSize = 100
	// Lists are so scarce that the transport's own limit on pages would take an hour to reach.
	mostPages = 20
)

func get[T any](ctx context.Context, c *client, query url.Values, path ...string) (*T, error) {
	request, err := c.api.NewRequestWithAdditionalQueryParams(http.MethodGet, "."+transport.Path(path...), nil, query)
	if err != nil {
		return nil, err
	}
	model := new(T)
	return model, c.call(ctx, func(ctx context.Context) error { return request.Do(ctx, model) })
}

// retryBriefly is for a read that the work can do without. It gives up soon, since a server that lacks the route may
// answer with a lasting 5xx.
func retryBriefly[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	ctx, cancel := wait.Within(ctx, 2*lookupTimeout)
	defer cancel()
	return wait.Retry(ctx, read)
}

func getOptional[T any](ctx context.Context, c *client, path ...string) (*T, error) {
	return retryBriefly(ctx, func(ctx context.Context) (*T, error) { return get[T](ctx, c, nil, path...) })
}

// getWith asks for related objects in the same call. A server may refuse or ignore that.
func getWith[T any](ctx context.Context, c *client, include string, path ...string) (*T, error) {
	if !c.includesRefused.Load() {
		model, err := get[T](ctx, c, url.Values{"include": {include}}, path...)
		if !hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity) {
			return model, err
		}
		c.includesRefused.Store(true)
	}
	return get[T](ctx, c, nil, path...)
}

func garbled() error {
	return (&transport.Reply{Status: http.StatusOK}).Garbled(transport.ErrNotWhole)
}

// readRun is one poll: a single call.
func (c *client) readRun(ctx context.Context, id string) (*run, error) {
	return c.readRunWith(ctx, id, "plan,apply")
}

func (c *client) readRunWith(ctx context.Context, id, include string) (*run, error) {
	r, err := getWith[run](ctx, c, include, "runs", id)
	if err == nil && (r.ID != id || r.Status == "") {
		err = garbled()
	}
	return r, err
}

func (c *client) createRun(ctx context.Context, options gotfe.RunCreateOptions) (*run, error) {
	request, err := c.api.NewRequest(http.MethodPost, "runs", &options)
	if err != nil {
		return nil, err
	}
	made := new(run)
	return made, c.call(ctx, func(ctx context.Context) error {
		if err := request.Do(ctx, made); err != nil || made.ID != "" {
			return err
		}
		return transport.ErrNotWhole
	})
}

func (c *client) confirmRun(ctx context.Context, id string) error {
	return c.call(ctx, func(ctx context.Context) error {
		return c.api.Runs.Apply(ctx, id, gotfe.RunApplyOptions{Comment: new("Confirmed by the Holdfast provider.")})
	})
}

func (c *client) discardRun(ctx context.Context, id, reason string) error {
	return c.call(ctx, func(ctx context.Context) error {
		return c.api.Runs.Discard(ctx, id, gotfe.RunDiscardOptions{Comment: new("Discarded by the Holdfast provider: " + reason + ".")})
	})
}

func (c *client) cancelRun(ctx context.Context, id, reason string) error {
	return c.call(ctx, func(ctx context.Context) error {
		return c.api.Runs.Cancel(ctx, id, gotfe.RunCancelOptions{Comment: new("Canceled by the Holdfast provider: " + reason + ".")})
	})
}

// runsSince lists at least those runs of a workspace that were created since a time.
func (c *client) runsSince(ctx context.Context, workspaceID string, since time.Time) ([]*run, error) {
	seen := map[string]bool{}
	return transport.AllPages(ctx, func(ctx context.Context, earlier int) (page transport.Page[*run, int], err error) {
		listed, err := c.listRuns(ctx, workspaceID, url.Values{"page[number]": {strconv.Itoa(earlier + 1)}})
		if err != nil {
			return page, err
		}
		page.Items = listed.Items
		known := len(seen)
		for _, r := range page.Items {
			seen[r.ID] = true
		}
		switch {
		case listed.Pagination == nil || listed.NextPage == 0 || reachesBack(page.Items, since):
		case len(seen) == known || earlier+1 >= mostPages:
			return page, apierr.Errorf(apierr.BadReply, "the listing's paging never ends: gave up after %d pages of runs", earlier+1)
		default:
			page.Next = earlier + 1
		}
		return page, nil
	})
}

// reachesBack reports a page that runs from new to old, which the API does not promise, and ends before a time.
func reachesBack(page []*run, since time.Time) bool {
	if len(page) == 0 {
		return false
	}
	first, last := page[0].CreatedAt, page[len(page)-1].CreatedAt
	return first.After(last) && last.Before(since) && slices.IsSortedFunc(page, newestFirst)
}

func newestFirst(a, b *run) int { return b.CreatedAt.Compare(a.CreatedAt) }

// unfinishedRuns returns the workspace's queue, newest first.
func (c *client) unfinishedRuns(ctx context.Context, workspaceID string) ([]*run, error) {
	listed, err := wait.Retry(ctx, func(ctx context.Context) (*list[run], error) {
		return c.listRuns(ctx, workspaceID, url.Values{"filter[status_group]": {"non_final"}})
	})
	if err != nil {
		return nil, err
	}
	// Not every server applies the filter.
	return slices.SortedStableFunc(slices.Values(slices.DeleteFunc(listed.Items, (*run).final)), newestFirst), nil
}

// listRunsBriefly returns the first page of a workspace's runs.
func (c *client) listRunsBriefly(ctx context.Context, workspaceID string) (*list[run], error) {
	return retryBriefly(ctx, func(ctx context.Context) (*list[run], error) { return c.listRuns(ctx, workspaceID, url.Values{}) })
}

func (c *client) listRuns(ctx context.Context, workspaceID string, query url.Values) (*list[run], error) {
	if err := c.lists.take(ctx); err != nil {
		return nil, err
	}
	query.Set("page[size]", strconv.Itoa(pageSize))
	return get[list[run]](ctx, c, query, "workspaces", workspaceID, "runs")
}

// planOf returns a run's plan, which costs a call only if the server did not include it.
func (c *client) planOf(ctx context.Context, r *run) (*planPhase, error) {
	switch {
	case r.Plan == nil:
		return &planPhase{}, nil
	case r.Plan.Status != "":
		return r.Plan, nil
	}
	return wait.Retry(ctx, func(ctx context.Context) (*planPhase, error) { return get[planPhase](ctx, c, nil, "plans", r.Plan.ID) })
}

func (c *client) applyOf(ctx context.Context, r *run) (*applyPhase, error) {
	switch {
	case r.Apply == nil:
		return &applyPhase{}, nil
	case r.Apply.Status != "":
		return r.Apply, nil
	}
	return wait.Retry(ctx, func(ctx context.Context) (*applyPhase, error) {
		return get[applyPhase](ctx, c, nil, "applies", r.Apply.ID)
	})
}
