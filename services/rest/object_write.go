package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/softdelete"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// conflictLimit is how long a conflict is put down to a stale revision.
const conflictLimit = 30 * time.Second

// attempt sends one write, built from the object as it has just been read. A refusal that may be due to
// that read is returned as one that passes.
func (r *resource) attempt(ctx context.Context, c call, o object, build func(object) (request, error)) (*reply, error) {
	req, err := build(o)
	if err = cmp.Or(r.checkAddressed(c), err); err != nil {
		return nil, err
	}
	r.client.hasSentChange.Store(true)
	answer, err := r.send(ctx, req, r.objectVars(o))
	if err == nil {
		r.client.lastChange.Store(new(time.Now()))
	}
	if err == nil || apierr.ClassOf(err) != apierr.Refused || !c.uses(expr.Object, expr.Headers, expr.Patch) {
		return answer, err
	}
	// Not every API says "conflict": Vault answers an old version with 400, and Gitea an old name with a redirect.
	if status := statusOf(err); status != http.StatusConflict && status != http.StatusPreconditionFailed {
		fresh, readErr := wait.Retry(ctx, r.getOwn)
		if readErr != nil {
			return nil, err
		}
		if again, buildErr := build(fresh); buildErr != nil || again.identity() == req.identity() {
			return nil, err
		}
	}
	return nil, &apierr.Error{Class: apierr.Transient, RetryFor: conflictLimit, Err: err}
}

// readBeforeWrite sorts its failure as one of a write that was not sent.
func (r *resource) readBeforeWrite(ctx context.Context) (object, error) {
	o, err := once.Read(ctx, r.getOrGone)
	if err != nil && !apierr.IsNotFound(err) {
		return o, apierr.Permanent(err)
	}
	return o, err
}

// sendPlain reads the object, sends a delete, a disable or a revive, and follows its task.
func (r *resource) sendPlain(ctx context.Context, c call) error {
	buildFrom := func(body jsondoc.Value, o object) (request, error) {
		sender := r.withBody(body)
		return sender.prepare(c, sender.objectVars(o), sender.body)
	}
	build := func(o object) (request, error) { return buildFrom(r.bodyThatAddresses(c, o), o) }
	// A request that cannot be built is reported by the attempt.
	identity := func(built request, err error) string {
		if err != nil {
			return ""
		}
		return built.identity()
	}

	o, err := r.readBeforeWrite(ctx)
	// A stale read may show a name that the object has given up.
	if err == nil && identity(build(o)) != identity(buildFrom(r.applied, o)) {
		o, err = once.ReadUntilSteady(ctx, o, r.readBeforeWrite, func(a, b object) bool { return identity(build(a)) == identity(build(b)) })
	}
	if err != nil {
		return err
	}
	answer, err := r.attempt(ctx, c, o, build)
	if err != nil {
		return err
	}
	if err := r.waitForTask(ctx, answer, o.id); err != nil {
		if _, failed := errors.AsType[taskError](err); !failed {
			return answer.unjudged(err)
		}
		return err
	}
	return nil
}

// bodyThatAddresses is $body for a delete, a disable or a revive: the one that was last applied. But a delete or a disable
// that names the object by nothing else takes the object's own values, since its old name may be someone else's by now.
func (r *resource) bodyThatAddresses(c call, o object) jsondoc.Value {
	if c.block == r.revive.block || (!c.ownPath && !c.ownSend) || c.uses(expr.ID, expr.Object) || !r.applied.Present() {
		return r.applied
	}
	rules := r.rules()
	rules.Ignored = nil
	// A disabled object may show nothing of itself.
	return jsondoc.Merge(r.applied, rules.Project(r.applied, r.comparable(o)).WithoutNulls())
}

// toggle is the object's disable and revive.
func (r *resource) toggle() softdelete.Switch[object] {
	return softdelete.Switch[object]{
		Read: r.getOrGone,
		Lag:  r.op.Lag(),
		Position: func(o object) (softdelete.Position, error) {
			if o.disabled {
				return softdelete.Disabled, nil
			}
			return softdelete.Enabled, nil
		},
		Send: func(ctx context.Context, target softdelete.Position) error {
			if target == softdelete.Disabled {
				return r.sendPlain(ctx, r.disable)
			}
			return r.sendPlain(ctx, r.revive)
		},
	}
}

// reviveIfDue revives an object that is disabled although body does not ask for that.
func (r *resource) reviveIfDue(ctx context.Context, o object) (object, error) {
	if !o.disabled || !r.revive.given || r.asksDisabled(r.desired) {
		return o, nil
	}
	return r.toggle().Change(ctx, r.op.Entry, softdelete.Enabled)
}

func (r *resource) destroy(ctx context.Context) error {
	switch {
	case r.unconfigured:
		return apierr.Advise(errors.New("state holds only its ID, from an import or a move, and not how to reach it"),
			"Apply the resource's configuration once, which stores that, and then destroy it. To forget the object instead, "+
				"run `terraform state rm`.")
	case r.wasTakenOver(ctx):
		r.op.Warn("The object was not deleted", fmt.Sprintf("Another resource, or this one's replacement, took over an object with the ID %s "+
			"and the same values in this run, by another path or with other headers. Only the old entry was removed from state.", r.op.ID()))
		return nil
	case r.destroyDisables():
		return r.toggle().Disable(ctx, r.op.Entry)
	case r.disable.given:
		if err := r.toggle().Disable(ctx, r.op.Entry); err != nil {
			return err
		}
	}
	return r.deleteObject(ctx)
}

// wasTakenOver catches what the engine's claims cannot: one object that two entries reach by different
// requests, as through /v1 and /v2.
func (r *resource) wasTakenOver(ctx context.Context) bool {
	theirs, found := r.client.takenOver.Load(r.op.ID())
	if !found {
		return false
	}
	ours, err := once.Read(ctx, r.getOwn)
	return err == nil && !jsondoc.Rules{}.Contradicts(theirs.(jsondoc.Value), ours.document())
}

func (r *resource) deleteObject(ctx context.Context) error {
	// patience is how long a refused delete may yet be seen to have worked.
	var patience time.Duration
	accepted := false
	send := func(ctx context.Context) error {
		err := r.sendPlain(ctx, r.delete)
		accepted, r.started = err == nil, time.Now()
		switch class, status := apierr.ClassOf(err), statusOf(err); {
		case err == nil:
		case class == apierr.Unknown:
			patience = once.ShowsWithin
		// An object that is being deleted may refuse another delete, and stay readable for a while.
		case class == apierr.Refused && (status == http.StatusConflict || status == http.StatusNotFound):
			patience = max(patience, conflictLimit)
			if status == http.StatusNotFound {
				return apierr.Errorf(apierr.NotFound, "%w", err)
			}
		}
		return err
	}
	err := once.Delete(ctx, r.op.Entry, send, r.getOrGone)
	switch {
	case err == nil:
		return nil
	case accepted && ctx.Err() != nil:
		return apierr.Advise(err, "The API accepted the delete. If it only marks objects as deleted, describe that with a disable block.")
	case patience == 0 || ctx.Err() != nil || isMistake(err):
		return err
	}
	isGone := func(ctx context.Context) (bool, error) { return once.Gone(ctx, r.getOrGone) }
	if gone, _ := wait.Until(ctx, fmt.Sprintf("object %s to be gone", r.op.ID()), patience, isGone); !gone {
		return err
	}
	r.op.NoteDeleted()
	return nil
}
