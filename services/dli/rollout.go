package dli

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// rollout brings one job from wherever it is to an intent. Every step goes by what the job is now, so
// the next rollout finishes one that was cut short.
type rollout struct {
	intent
	project *project
	entry   *once.Entry
	// scope holds the fields that may be changed.
	scope fields
	// rerun is set while a finished job is due to run again.
	rerun bool
	// job is as it was last read.
	job job
}

func (r *rollout) read(ctx context.Context) (job, error) {
	seen, err := r.project.getJob(ctx, r.job.ID)
	if err == nil {
		r.job = seen
	}
	return seen, err
}

func (r *rollout) changes() fields { return r.scope.differing(r.definition, r.job.Definition) }

func (r *rollout) needsStop() bool {
	return r.job.Status.active() && (!r.running || r.changes().needStop())
}

// run stops the job if it must, edits it, and starts it if it should run.
func (r *rollout) run(ctx context.Context) error {
	if err := r.settle(ctx); err != nil {
		return err
	}
	if r.needsStop() {
		return r.runWithStop(ctx)
	}

	edited, editErr := r.edit(ctx, r.changes())
	if editErr != nil && !edited {
		if r.running && r.job.Status.atRest() {
			return once.Advise(editErr, fmt.Sprintf("The job is in %s, and was not started with its old definition. Correct or undo the change, and apply again.", r.job.Status))
		}
		return editErr
	}
	switch {
	case !r.running || !r.job.Status.atRest():
		return editErr
	case r.job.Status != statusFinished:
		return errors.Join(editErr, r.start(ctx, true))
	case r.rerun:
		return errors.Join(editErr, r.start(ctx, r.savepoint))
	default:
		return editErr
	}
}

func (r *rollout) runWithStop(ctx context.Context) error {
	if err := r.stop(ctx); err != nil {
		return once.Advise(err, "The job was not edited, and may still run. If it stops after all, the next apply carries on from there.")
	}
	if !r.running {
		_, err := r.edit(ctx, r.changes())
		return err
	}

	const leftStopped = "The job was stopped for this update, and may not be running now. The next apply starts it, from its savepoint if it has one."
	outage, cancel := limitOutage(ctx)
	edited, editErr := r.edit(outage, r.changes())
	cancel()
	if editErr != nil && ctx.Err() != nil {
		return once.Advise(editErr, leftStopped)
	}
	switch startErr := r.start(ctx, r.savepoint); {
	case startErr != nil:
		return once.Advise(errors.Join(editErr, startErr), leftStopped)
	case edited:
		return editErr
	case errors.Is(editErr, once.ErrUnresolved):
		return once.Advise(editErr, "The job was started again. The next plan shows whether it has the new definition.")
	default:
		return once.Advise(editErr, "The job was started again with its old definition. The change stays in the next plan.")
	}
}

// settle waits for a job that is on its way somewhere, whoever sent it.
func (r *rollout) settle(ctx context.Context) error {
	switch status := r.job.Status; {
	case status.steady():
		return nil
	case status == statusSubmitting && r.needsStop() && !r.savepoint:
		// It can be stopped as it is. A savepoint could be taken only once it runs.
		return nil
	}
	_, err := wait.For(ctx, wait.Spec[job]{
		What: "job " + r.job.ID.String() + " to settle",
		Poll: r.read,
		Judge: func(seen job) wait.Verdict {
			if seen.Status.steady() {
				return wait.Done(string(seen.Status))
			}
			return wait.Pending(string(seen.Status))
		},
	})
	return err
}

func (r *rollout) stop(ctx context.Context) error {
	// The savepoint goes to the bucket, so a first bucket has to be in place before it.
	if r.savepoint && valueOf(r.job.Definition.Bucket) == "" {
		if _, err := r.edit(ctx, r.changes().where(func(f field) bool { return f.argument == "obs_bucket" })); err != nil {
			return err
		}
	}
	t := &transition{verb: "stop", before: r.job, read: r.read, settle: once.SettleBriefly}
	send := func(ctx context.Context) error { return r.project.stopJob(ctx, r.job.ID, r.savepoint) }
	if err := t.request(ctx, send, t.stopUnderWay); err != nil {
		if r.job.Status == statusStopFailed {
			return fmt.Errorf("%w; an earlier stop ended in %s", err, r.job.condition())
		}
		return err
	}
	return t.await(ctx, t.judgeStop)
}

// start runs the job, from its savepoint if it has one and may use it.
func (r *rollout) start(ctx context.Context, mayResume bool) error {
	// A short job may be over while reads are still stale, and a second request would then run it again.
	t := &transition{verb: "start", before: r.job, read: r.read, settle: staleFor}
	resume := mayResume && r.job.HasSavepoint
	err := t.request(ctx, func(ctx context.Context) error { return r.project.runJob(ctx, r.job.ID, resume) }, t.startUnderWay)
	if err == nil || errors.Is(err, once.ErrUnresolved) {
		r.rerun = false
	}
	if transport.HasCode(err, codeNoQueue) {
		return once.Advise(err, "Set queue_name, or running = false to keep the job as a draft.")
	} else if err != nil {
		return err
	}
	r.warnOfStart(t.before, resume)
	return t.await(ctx, t.judgeStart)
}

func (r *rollout) warnOfStart(before job, resumed bool) {
	if before.Status.failed() {
		r.entry.Warn("The job had failed", fmt.Sprintf("Job %s is started again. It was in %s", before.ID, before.condition()))
	}
	// A draft has no state to lose. A job that failed to submit may have run before that.
	if resumed || before.Status == statusDraft {
		return
	}
	reason := "Set savepoint_on_update = true to carry its state across restarts."
	if r.savepoint {
		reason = "It had no savepoint to resume from. Savepoints are taken when a running job is stopped, and are kept in obs_bucket."
	}
	r.entry.Warn("The job starts afresh", fmt.Sprintf("Job %s is started without a savepoint, so it keeps only what its own checkpoints restore. %s", before.ID, reason))
}
