package dli

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// longestOutage is how long a job is kept stopped for an edit that does not go through.
const longestOutage = 2 * time.Minute

// limitOutage bounds the edit of a job that we stopped, so that there is time left to start it again.
func limitOutage(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := longestOutage
	if deadline, bounded := ctx.Deadline(); bounded {
		limit = min(limit, time.Until(deadline)/2)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("gave up after %s, so as not to keep the job stopped", limit.Round(time.Second)))
}

// edit sends the changes and nothing else, since a running job refuses even an unchanged value, and
// reads them back. edited is true once the server has taken the request, with an error too.
func (r *rollout) edit(ctx context.Context, changes fields) (edited bool, err error) {
	if len(changes) == 0 {
		return false, nil
	}
	before := r.job
	patch := changes.patch(r.definition, before.Definition)
	// A value that the server has respelled is no longer the old one, so it counts as changed.
	stayed := func() fields {
		return changes.differing(r.definition, r.job.Definition).where(func(f field) bool {
			return !f.differs(r.job.Definition, before.Definition)
		})
	}
	check := func(holds func() bool) func(context.Context) (bool, error) {
		return func(ctx context.Context) (bool, error) {
			_, err := transport.Retry(ctx, r.read)
			return err == nil && holds(), err
		}
	}

	err = once.Do(ctx, once.Write{
		What:     "update job " + before.ID.String(),
		Send:     func(ctx context.Context) error { return r.project.updateJob(ctx, before.ID, patch) },
		Happened: check(func() bool { return len(stayed()) < len(changes) }),
	})
	if err != nil {
		failure := fmt.Errorf("the request to change %s failed: %w", changes, err)
		if err := r.entry.Forgive(ctx, failure, check(func() bool { return len(changes.differing(r.definition, r.job.Definition)) == 0 })); err != nil {
			return false, err
		}
	}
	r.rerun = r.rerun || changes.needStop()

	changes = changes.binding(r.definition, before.Definition)
	shown, err := wait.Until(ctx, "the changes to read back", once.SettleBriefly, check(func() bool { return len(stayed()) == 0 }))
	if err == nil && !shown {
		return true, once.Advise(fmt.Errorf("the server accepted the update, but kept the old value of %s", stayed()),
			"If it does not let that value be cleared or changed, put the value back in the configuration, or make the job anew with -replace.")
	}
	return true, err
}

// binding leaves out the fields whose values the server need not keep.
func (fs fields) binding(wanted, actual *definition) fields {
	if sizedBySpecs(wanted, actual) {
		return fs.without(countsCUs)
	}
	return fs
}
