package tfe

import (
	"slices"

	gotfe "github.com/hashicorp/go-tfe"
)

// The platform keeps adding statuses. Each list here says what is known of a few; a run in any other is waited for.
var (
	successes = []gotfe.RunStatus{gotfe.RunApplied, gotfe.RunPlannedAndFinished}
	failures  = []gotfe.RunStatus{gotfe.RunErrored, gotfe.RunDiscarded, gotfe.RunCanceled, "force_canceled", gotfe.RunPolicySoftFailed}

	beforeConfirmation = []gotfe.RunStatus{
		gotfe.RunPending, gotfe.RunFetching, gotfe.RunFetchingCompleted, gotfe.RunPrePlanRunning, gotfe.RunPrePlanCompleted,
		gotfe.RunQueuing, gotfe.RunPlanQueued, gotfe.RunPlanning, gotfe.RunPostPlanRunning, gotfe.RunCostEstimating, gotfe.RunPolicyChecking,
	}
	afterConfirmation = []gotfe.RunStatus{
		gotfe.RunConfirmed, gotfe.RunPreApplyRunning, gotfe.RunPreApplyCompleted, gotfe.RunQueuingApply, gotfe.RunApplyQueued,
		gotfe.RunApplying, "post_apply_running", "post_apply_completed", gotfe.RunApplied,
	}

	awaitingOverride = []gotfe.RunStatus{gotfe.RunPolicyOverride, gotfe.RunPostPlanAwaitingDecision}
	awaitingWorker   = []gotfe.RunStatus{gotfe.RunQueuing, gotfe.RunPlanQueued, gotfe.RunQueuingApply, gotfe.RunApplyQueued}
	runningTasks     = []gotfe.RunStatus{gotfe.RunPrePlanRunning, gotfe.RunPostPlanRunning, gotfe.RunPreApplyRunning}
)

func (r *run) in(statuses []gotfe.RunStatus) bool { return slices.Contains(statuses, r.Status) }

func (r *run) succeeded() bool { return r.in(successes) }
func (r *run) failed() bool    { return r.in(failures) }
func (r *run) final() bool     { return r.succeeded() || r.failed() }

// confirmable goes by the run's own flag: a run passes through "planned" on its way to further checks.
func (r *run) confirmable() bool {
	return r.Actions.IsConfirmable && !r.final() && !r.in(awaitingOverride)
}

// confirmed reports a run that is applying, or may begin to at any moment.
func (r *run) confirmed() bool {
	if r.Actions.IsConfirmable || r.in(beforeConfirmation) {
		return false
	}
	applyBegun := r.Apply != nil && slices.Contains([]string{"queued", "running", "finished", "errored"}, r.Apply.Status)
	return r.in(afterConfirmation) || applyBegun || !r.Stamps.Confirmed.IsZero() || !r.Stamps.Applying.IsZero()
}

// safeToCancel wants proof that the apply has not begun, since canceling one leaves things half built.
func (r *run) safeToCancel() bool {
	applyPending := r.Apply != nil && r.Apply.Status == "pending"
	return r.Actions.IsCancelable && !r.confirmed() && (r.in(beforeConfirmation) || applyPending)
}

// busy reports whether an unfinished run can be in the workspace's queue.
func (w *workspace) busy() bool { return w.Locked || (w.CurrentRun != nil && !w.CurrentRun.final()) }
