package tfe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// abandonedAfter is how long a run must stay confirmable to show that its provider is dead. A living
// one polls at least every ten seconds.
const abandonedAfter = 30 * time.Second

// leftover deals with what a killed provider left in the workspace, and returns the run to take
// over, if there is one.
func (d *driver) leftover(ctx context.Context) (*run, error) {
	head := d.workspace.CurrentRun
	if !d.workspace.busy() {
		// A destroy cannot store its run. If that is the workspace's last, and succeeded, the work is done.
		if head != nil && d.kind == destroyRun && head.succeeded() && markerIn(head.Message).entry == d.entryDigest() {
			return head, nil
		}
		return nil, nil
	}

	var candidate *run
	if d.abandoned(head) {
		r, unattended, err := d.outwait(ctx, head)
		if err != nil {
			return nil, err
		}
		if unattended && !r.failed() && d.ours(r) {
			candidate = r
		}
	}
	// A run of ours further back in the queue is dealt with when it gets to the head, which needs no list.
	if d.weConfirm() && candidate == nil {
		return nil, nil
	}

	queue, err := d.client.unfinishedRuns(ctx, d.workspaceID)
	if err != nil {
		return nil, fmt.Errorf("looking for an unfinished run of this resource: %w", err)
	}
	if at := slices.IndexFunc(queue, d.ours); candidate == nil && at >= 0 {
		candidate = queue[at]
	}
	if candidate == nil || undone(candidate, queue) || !d.client.hold(candidate.ID) {
		return nil, nil
	}
	return candidate, nil
}

// ours reports a run with this driver's digest that no resource in this process holds.
func (d *driver) ours(r *run) bool {
	return markerIn(r.Message).digest == d.digest() && r.IsDestroy == (d.kind == destroyRun) && !d.client.holds(r)
}

// undone reports a run whose work a later one will reverse, as when a resource that waits for
// neither is created, destroyed and created again.
func undone(r *run, queue []*run) bool {
	return slices.ContainsFunc(queue, func(other *run) bool {
		return other.IsDestroy != r.IsDestroy && !other.CreatedAt.Before(r.CreatedAt) && markerIn(other.Message) != marker{}
	})
}

// outdated reports a run that was queued under other settings.
func (d *driver) outdated(r *run) bool {
	digest := markerIn(r.Message).digest
	return digest != "" && digest != d.digest()
}

// abandoned reports an unfinished run that this resource, by either of its blocks, would have
// confirmed, and that no resource in this process holds. Its provider may yet be alive.
func (d *driver) abandoned(r *run) bool {
	if r == nil || r.final() || r.AutoApply || d.client.holds(r) {
		return false
	}
	return slices.ContainsFunc([]kind{applyRun, destroyRun}, func(k kind) bool {
		block, present := recipeOf(d.op.Data, k)
		return present && block.weConfirm() && block.digest() == markerIn(r.Message).digest
	})
}

// outwait watches an abandoned run until it is confirmed or has ended, and discards it if it stays
// confirmable. The run is unattended unless it was seen to get from planning to a confirmation,
// which shows that somebody else is looking after it.
func (d *driver) outwait(ctx context.Context, r *run) (_ *run, unattended bool, err error) {
	unattended = r.confirmed() || r.confirmable()
	var patience confirmableSince
	for !r.final() && !r.confirmed() {
		r, err = d.watch(ctx, r, "of an earlier apply or destroy to move on", nil, func(seen *run) wait.Verdict {
			if patience.outlasted(seen) || seen.final() || seen.confirmed() {
				return wait.Done(string(seen.Status))
			}
			return wait.Pending(describe(seen, ""))
		})
		if err == nil && r.confirmable() {
			r, err = d.discardAbandoned(ctx, r)
		}
		if err != nil {
			return r, false, err
		}
	}
	return r, unattended, nil
}

// discardAbandoned does not confirm the run, because its plan may be stale.
func (d *driver) discardAbandoned(ctx context.Context, r *run) (*run, error) {
	r, err := d.withdraw(ctx, r, "the provider that queued it is gone")
	if err == nil && r.failed() {
		d.op.Warn("Discarded a run that blocked the workspace", fmt.Sprintf(
			"Run %s was queued with this resource's settings, and nobody confirmed it for %s, so its provider was most likely killed: %s", r.ID, abandonedAfter, d.url(r)))
	}
	return r, err
}

func (d *driver) entryDigest() string { return digestOf(d.op.ID()) }

// confirmableSince times how long one run has been seen to wait for its confirmation. It goes by our
// own sightings, since no timestamp of the server's says when a run became confirmable.
type confirmableSince struct {
	id string
	at time.Time
}

func (c *confirmableSince) outlasted(r *run) bool {
	switch {
	case !r.confirmable():
		*c = confirmableSince{}
		return false
	case c.id != r.ID:
		*c = confirmableSince{id: r.ID, at: time.Now()}
	}
	return time.Since(c.at) >= abandonedAfter
}
