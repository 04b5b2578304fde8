package dli

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// longestOutage is how long a job is kept stopped for an edit that keeps failing.
const longestOutage = 2 * time.Minute

// editStopped edits a job that we have stopped, and gives up in time to start it again. Throttling starts
// that time anew: the start would be throttled too, so giving up would lose the edit and gain nothing.
func (u *jobUpdater) editStopped(ctx context.Context) (edited bool, err error) {
	limit := longestOutage
	if deadline, bounded := ctx.Deadline(); bounded {
		limit = min(limit, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("gave up after %s, so as not to keep the job stopped", limit.Round(time.Second)))
	})
	defer timer.Stop()

	u.project.onThrottled = func(retryAfter time.Duration) { timer.Reset(retryAfter + longestOutage) }
	defer func() { u.project.onThrottled = nil }()
	return u.edit(ctx, u.changes())
}

// edit sends the changes and reads them back. edited is true once the server has taken the request, with
// an error too. Nothing else is sent, since a running job refuses even a value that has not changed:
// https://github.com/huaweicloud/terraform-provider-huaweicloud/pull/8350
func (u *jobUpdater) edit(ctx context.Context, changes fields) (edited bool, err error) {
	if len(changes) == 0 {
		return false, nil
	}
	before := u.job
	patch := changes.patch(u.definition, before.Definition)
	// A value that the server has respelled is no longer the old one, so it counts as changed.
	stayed := func() fields {
		return changes.differing(u.definition, u.job.Definition).where(func(f field) bool {
			return !f.differs(u.job.Definition, before.Definition)
		})
	}
	check := func(holds func() bool) func(context.Context) (bool, error) {
		return func(ctx context.Context) (bool, error) {
			_, err := once.Read(ctx, u.read)
			return err == nil && holds(), err
		}
	}

	err = once.Do(ctx, once.Write{
		What:     "update job " + before.ID.String(),
		Send:     func(ctx context.Context) error { return u.project.updateJob(ctx, before.ID, patch) },
		Happened: check(func() bool { return len(stayed()) < len(changes) }),
	})
	if err != nil {
		failure := fmt.Errorf("the request to change %s failed: %w", changes, err)
		applied := check(func() bool { return len(changes.differing(u.definition, u.job.Definition)) == 0 })
		if err := u.entry.SucceedIfApplied(ctx, failure, once.AskTwice(applied)); err != nil {
			return false, err
		}
	}
	u.rerun = u.rerun || changes.needStop()

	changes = changes.binding(u.definition, before.Definition)
	shown, err := wait.Until(ctx, "the changes to read back", writeShowsWithin, check(func() bool { return len(stayed()) == 0 }))
	if err == nil && !shown {
		return true, apierr.Advise(fmt.Errorf("the server accepted the update, but kept the old value of %s", stayed()),
			"If it does not let that value be cleared or changed, put the value back in the configuration, "+
				"or make the job anew with -replace.")
	}
	return true, err
}

// binding leaves out the numbers of CUs where resource_config sizes the job, since the server may then rewrite them.
func (fs fields) binding(wanted, actual *definition) fields {
	if sizedBySpecs(wanted, actual) {
		return fs.without(countsCUs)
	}
	return fs
}
