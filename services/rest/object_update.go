package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

func (r *resource) update(ctx context.Context) error {
	switch {
	case r.unconfigured:
		return r.moveIn(ctx)
	case r.op.Adopted() || r.record.TakenOver:
		return r.takeOver(ctx)
	case r.op.Incomplete():
		if err := r.finishEarlierCreate(ctx); err != nil {
			return err
		}
	}

	rotates := r.op.Data.HasChange("sensitive_body_version")
	wasDisabled, _ := r.op.Data.GetChange("disabled")
	revives := wasDisabled.(bool) && r.revive.given && !r.asksDisabled(r.desired)
	changes := r.bodyChanges()
	if !changes && !r.movesRead() && !rotates && !revives && !r.op.Data.HasChange("owner_property") {
		return r.storeEdits(ctx)
	}

	o, err := r.readForUpdate(ctx)
	// A body that asked for a disabled object and no longer does is a change like any other.
	if err == nil && !r.asksDisabled(r.applied) {
		o, err = r.reviveIfDue(ctx, o)
	}
	change := jsondoc.Change{Rules: r.rules(), Prior: r.applied, Desired: r.desired}
	// The plan saw a difference, so it takes more than one read, which may be stale, to leave any of it unsent.
	if err == nil && changes && (!change.Needed(r.comparable(o)) || change.IsAhead(r.comparable(o), r.stored)) {
		o, err = once.RecheckAhead(ctx, o, r.getOrGone, func(a, b object) bool { return change.IsAhead(r.comparable(a), r.comparable(b)) })
	}
	if err != nil {
		return err
	}
	return r.converge(ctx, change, o, rotates)
}

// bodyChanges reports a difference, as the plan shows it, that may take a write.
func (e *entry) bodyChanges() bool {
	return e.desired.HasUnknown() || e.desired.Present() && !e.rules().Same(e.stored, e.desired)
}

func (r *resource) readForUpdate(ctx context.Context) (object, error) {
	o, err := once.Read(ctx, r.getOrGone)
	if apierr.IsNotFound(err) {
		return o, apierr.Advise(fmt.Errorf("it has gone since the plan: %w", err), "The next plan creates it anew.")
	}
	return o, err
}

// finishEarlierCreate does what is left of a create, by the body that it sent.
func (r *resource) finishEarlierCreate(ctx context.Context) error {
	earlier := *r.entry
	earlier.desired, earlier.api = r.applied, r.withBody(r.applied)
	c, err := (&resource{entry: &earlier, op: r.op, started: r.started}).newCreation()
	if err != nil {
		return err
	}
	c.resumed = true
	c.warnOfLostReply()
	_, err = c.settle(ctx)
	r.record = earlier.record
	return err
}

// storeEdits serves an update that changes only how the API is described. It writes nothing, and does
// not fail for a block that is still wrong: the edit may be the one that a destroy needs.
func (r *resource) storeEdits(ctx context.Context) error {
	edited := !r.proven()
	bounded, cancel := wait.Within(ctx, doubtfulReadLimit)
	defer cancel()
	o, err := once.Read(bounded, r.getOwn)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		r.warnOf("The read does not show object "+r.op.ID(), err, "The edit is stored all the same.")
		wasDisabled, _ := r.op.Data.GetChange("disabled")
		r.record.Applied = ""
		return errors.Join(r.op.Data.Set("disabled", wasDisabled), r.storeOutputs(nil), r.saveRecord())
	}
	// The baseline was taken through the old block, and may be of another part of the reply.
	if rules, live := r.rules(), r.comparable(o); edited && r.op.Data.HasChange("read") && len(rules.Mismatches(r.desired, live)) > 0 {
		r.record.Baseline = rules.Inherit(r.desired, live, live).String()
	}
	return r.storeApplied(o)
}

// takeOver brings an adopted or revived object to the configuration. Nobody knows which secrets it holds.
func (r *resource) takeOver(ctx context.Context) error {
	r.applied, r.record.Baseline = r.desired, ""
	o, err := r.readForUpdate(ctx)
	if err == nil {
		o, err = r.reviveIfDue(ctx, o)
	}
	if err != nil {
		return err
	}
	rules := r.rules()
	updatable := slices.ContainsFunc(r.secrets.Paths(), func(path jsondoc.Pointer) bool { return !rules.IsCreateOnly(path) })
	return r.converge(ctx, jsondoc.Change{Rules: rules, Desired: r.desired}, o, updatable)
}

// converge sends an update if the object needs one, and stores the result.
func (r *resource) converge(ctx context.Context, change jsondoc.Change, o object, sendsSecrets bool) (err error) {
	before := r.comparable(o)
	if paths := change.Immutable(before); len(paths) > 0 {
		return fmt.Errorf("it differs at %s, which replace_properties says cannot be updated", joinPaths(paths))
	}
	u := &updater{resource: r, change: change, before: before, sendsSecrets: sendsSecrets}
	movesMark := r.op.Data.HasChange("owner_property") && r.lacksMark(o) && !change.Rules.IsCreateOnly(r.markAt)
	written := change.Needed(before) || sendsSecrets || movesMark
	if err := u.checkNewPlace(ctx, o, written); err != nil {
		return err
	}
	if written {
		if o, err = u.run(ctx, o); err != nil {
			return err
		}
	}
	r.applied = r.desired
	if o, err = r.reviveIfDue(ctx, o); err != nil {
		return err
	}
	if o, err = r.waitForReady(ctx, o); err != nil {
		return err
	}

	if r.op.Adopted() || r.record.TakenOver {
		r.client.takenOver.Store(o.id, o.document())
	}
	after := r.comparable(o)
	change.Rules.Baseline = change.Settle(before, after)
	r.record.Baseline = change.Rules.Baseline.String()
	if paths := change.Rules.Mismatches(r.desired, after); len(paths) > 0 && r.op.Adopted() {
		return fmt.Errorf("the update did not change %s", joinPaths(paths))
	} else if len(paths) > 0 && written {
		r.op.Warn("The update did not change "+joinPaths(paths),
			"The API accepted it, but reads show the earlier value, so the change stays in the plan. "+
				"Check the update block. A value that cannot be updated belongs in replace_properties or ignore_properties.")
	} else if written && !change.ShowsIn(after) {
		r.op.Warn("The update did not remove what body no longer sets",
			"The object keeps that value. An API that merges an update into the object "+
				"may need a null for it, which send = \"$patch\" gives.")
	}
	return r.storeApplied(o)
}
