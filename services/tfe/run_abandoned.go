package tfe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// abandonedAfter is how long a run must stay confirmable to show that its provider is dead. A living
// one polls at least every ten seconds.
const abandonedAfter = 30 * time.Second

// maybeAbandonedAfter is the same for a run that may as well be a colleague's, who is reading its plan.
const maybeAbandonedAfter = 2 * time.Minute

// findAbandonedRun returns the run of a killed create or destroy that this one should take over, or nil.
func (rn *runner) findAbandonedRun(ctx context.Context) (*run, error) {
	if head := rn.workspace.CurrentRun; !rn.workspace.busy() {
		// A destroy that was killed has not stored its run. If that is the workspace's last, and succeeded, the work is done.
		if head != nil && rn.kind == destroyRun && head.succeeded() && head.marker().entry == rn.entry {
			return head, nil
		}
		return nil, nil
	}
	var candidate *run
	switch {
	case rn.kind == applyRun && !rn.namesEntry:
		return nil, nil // an update has looked for its own already
	case rn.unattended != nil && rn.ours(rn.unattended):
		candidate = rn.unattended
	case rn.weConfirm():
		return nil, nil // a run further back is dealt with when it gets to the head, which needs no list
	}

	queue, err := rn.client.unfinishedRuns(ctx, rn.workspaceID)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(queue, rn.ours); candidate == nil && at >= 0 {
		candidate = queue[at]
	}
	if candidate == nil || undone(candidate, queue) {
		return nil, nil
	}
	return candidate, nil
}

func (rn *runner) warnOfTakeover(r *run) {
	rn.op.Warn("Took over an earlier run", fmt.Sprintf(
		"Run %s was queued with this resource's settings, most likely by a provider that was stopped, so no other was queued: %s",
		r.ID, rn.url(r)))
}

// ours reports a run that this runner would have queued just so, and that belongs to no entry.
func (rn *runner) ours(r *run) bool {
	mark := r.marker()
	sameRequest := mark.digest == rn.digest() && mark.triggers == rn.triggers && (r.IsDestroy || mark.entry == rn.entry)
	return sameRequest && r.IsDestroy == (rn.kind == destroyRun) && rn.unclaimed(r)
}

// attended reports a run that a resource in this process has queued or taken over.
func (rn *runner) attended(r *run) bool {
	_, sent := rn.client.nonces.Load(r.marker().nonce)
	return sent || rn.op.HeldByAnother(r.ID)
}

func (rn *runner) unclaimed(r *run) bool { return !rn.attended(r) && !rn.op.Tracked(r.ID) }

// undone reports a run whose work a later one will reverse, as when a resource that waits for
// neither is created, destroyed and created again.
func undone(r *run, queue []*run) bool {
	return slices.ContainsFunc(queue, func(other *run) bool {
		return other.IsDestroy != r.IsDestroy && !other.CreatedAt.Before(r.CreatedAt) && other.marker() != marker{}
	})
}

// abandoned reports an unfinished run that an update of this entry queued, or that this resource would
// have confirmed, and that nobody in this process looks after. Its provider may yet be alive. Triggers do
// not count here: the pipeline after a killed one often has new ones, and must not hang behind the old run.
func (rn *runner) abandoned(r *run) bool {
	if r == nil || r.final() || r.AutoApply || rn.attended(r) {
		return false
	}
	return r.marker().entry == updateDigest(rn.op) || rn.wouldConfirm(r, rn.owner)
}

// recheckAbandonedHead reads the workspace until it is sure which run heads it, if that looks abandoned. A stale
// read may show a run that ended long ago, and has been undone since. Taken over, it would stand in for one that is due.
func (rn *runner) recheckAbandonedHead(ctx context.Context) error {
	first := rn.workspace
	if !rn.abandoned(first.CurrentRun) {
		return nil
	}
	read := func(ctx context.Context) (*workspace, error) { return rn.client.findWorkspace(ctx, rn.workspaceID) }
	steady, err := once.ReadUntilSteady(ctx, first, read, (*workspace).hasHeadOf)
	if err != nil {
		return fmt.Errorf("reading workspace %s: %w", rn.workspaceID, err)
	}
	// The same run may have ended meanwhile, and can be taken over only as one that was found unfinished.
	// If it had ended before the first read, that read was stale.
	firstReadAt := rn.client.clock.Now().Add(-time.Since(rn.workspaceReadAt))
	if !steady.hasHeadOf(first) || steady.CurrentRun.Stamps.succeededBefore(firstReadAt.Add(-clockSlack)) {
		rn.workspace = steady
	}
	return nil
}

func (w *workspace) hasHeadOf(other *workspace) bool {
	if w.CurrentRun == nil || other.CurrentRun == nil {
		return w.CurrentRun == other.CurrentRun
	}
	return w.CurrentRun.ID == other.CurrentRun.ID
}

// wouldConfirm reports a run that either of the resource's blocks asks for under this owner, for us to confirm.
func (rn *runner) wouldConfirm(r *run, owner string) bool {
	return slices.ContainsFunc([]kind{applyRun, destroyRun}, func(k kind) bool {
		settings, present := settingsOf(rn.op.Data, k)
		settings.owner = owner
		return present && settings.weConfirm() && settings.digest() == r.marker().digest
	})
}

// waitForAbandonedRun watches a run until it is confirmed or has ended, and discards it if it stays
// confirmable. The run is unattended unless it was seen to get from planning to a confirmation,
// which shows that somebody else is looking after it.
func (rn *runner) waitForAbandonedRun(ctx context.Context, r *run) (_ *run, unattended bool, err error) {
	unattended = r.confirmed() || r.mayAwaitConfirmation()
	var since unconfirmedSince
	for !r.final() && !r.confirmed() {
		r, err = rn.pollRun(ctx, r, "of an earlier apply or destroy to move on", nil, func(seen *run) wait.Verdict {
			if since.lasted(seen) >= abandonedAfter || seen.final() || seen.confirmed() {
				return wait.Done(string(seen.Status))
			}
			return wait.Pending(describe(seen, ""))
		})
		if err == nil && r.mayAwaitConfirmation() {
			r, err = rn.discardAbandoned(ctx, r)
		}
		if err != nil {
			return r, false, err
		}
	}
	return r, unattended, nil
}

// discardAbandoned does not confirm the run, because its plan may be stale.
func (rn *runner) discardAbandoned(ctx context.Context, r *run) (*run, error) {
	r, err := rn.withdraw(ctx, r, "the provider that queued it is gone")
	if err == nil && r.failed() {
		rn.op.Warn("Discarded a run that blocked the workspace", fmt.Sprintf(
			"Run %s was queued with this resource's settings, and nobody confirmed it for %s, so its provider was most likely killed: %s",
			r.ID, abandonedAfter, rn.url(r)))
	}
	return r, err
}

// unconfirmedSince times how long one run has been seen to wait for its confirmation. It goes by our
// own sightings, since no timestamp of the server's says when a run became confirmable.
type unconfirmedSince struct {
	id string
	at time.Time
}

// lasted takes in a sighting of the run. It is zero unless the run is waiting for its confirmation.
func (c *unconfirmedSince) lasted(r *run) time.Duration {
	switch {
	case !r.mayAwaitConfirmation():
		*c = unconfirmedSince{}
		return 0
	case c.id != r.ID:
		*c = unconfirmedSince{id: r.ID, at: time.Now()}
	}
	return time.Since(c.at)
}

// blocker returns the run ahead of ours if waiting will not clear it: a duplicate of our request, or a
// run that a killed provider left further back in the queue, and that has now come to its head.
func (rn *runner) blocker(ours *run, reason *waitReason, since *unconfirmedSince) *run {
	switch ahead := reason.ahead; {
	case ahead == nil || ahead.ID == ours.ID:
	case ahead.duplicates(ours) && !ahead.final() && !ahead.confirmed():
		return ahead
	case rn.abandoned(ahead):
		if reason.updateSoon(); since.lasted(ahead) >= abandonedAfter {
			return ahead
		}
	case rn.mayBeAbandoned(ahead):
		if since.lasted(ahead) >= maybeAbandonedAfter {
			return ahead
		}
	}
	return nil
}

// mayBeAbandoned reports a run that cannot be shown to be ours, but that nobody will ever confirm if it
// is: the server has kept no marker of it, or it has our settings and was queued before owner was set.
func (rn *runner) mayBeAbandoned(r *run) bool {
	if r == nil || r.AutoApply || rn.attended(r) {
		return false
	}
	return rn.wouldConfirm(r, "") || (r.anonymous() && r.queuedByAPI() && rn.client.server() != hashiCorpServer && rn.weConfirm())
}

func (rn *runner) clearBlocker(ctx context.Context, blocker, ours *run) error {
	if blocker.duplicates(ours) {
		return rn.withdrawDuplicate(ctx, blocker)
	}
	if !rn.abandoned(blocker) {
		return apierr.Advise(fmt.Errorf("run %s blocks the workspace, and nobody has confirmed it for %s", blocker.ID, maybeAbandonedAfter),
			"It may be a colleague's, or one that a killed provider left, and no marker tells which. It was left as it is. "+
				"Discard it if it is yours, and try again: "+rn.url(blocker))
	}
	_, err := rn.discardAbandoned(ctx, blocker)
	return err
}
