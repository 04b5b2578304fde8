package cloudcontrol

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// converge patches the object until the change is made, and returns the read that follows, with its baseline.
func converge(ctx context.Context, op *operation, s config, identifier string, change jsondoc.Change) (object, error) {
	return (&updater{op: op, config: s, identifier: identifier, change: change}).converge(ctx)
}

func (u *updater) converge(ctx context.Context) (object, error) {
	op, s, change := u.op, u.config, u.change
	updated, err := u.run(ctx)
	if err != nil {
		return object{}, err
	}
	if len(u.sentPlain) > 0 {
		op.Warn("The update was sent with only the configured values", fmt.Sprintf(
			"The service refused its own read of %s as input: %s\n\nSo %s went without what the service or someone else had added there.",
			op.ID(), u.refusal, strings.Join(u.sentPlain, ", ")))
	}
	change.Prior, change.Desired = s.storable(change.Prior), s.storable(change.Desired)
	updated.baseline = change.Settle(s.storable(u.first), s.storable(updated.properties))
	return updated, nil
}

// updater is one update in progress.
type updater struct {
	config
	op         *operation
	identifier string
	change     jsondoc.Change
	// planned is the object as the plan read it, if that showed that the change takes a write.
	planned jsondoc.Value

	// first is the object as it read before the first patch.
	first jsondoc.Value
	// rechecked is set once a refusal has been checked against a new read, which reread holds until a patch is built on it.
	rechecked bool
	reread    *object
	// refusal is set once a patch has been refused as invalid, and sentPlain lists what the next one had otherwise.
	refusal   error
	sentPlain []string
}

// run builds each patch against a fresh read.
func (u *updater) run(ctx context.Context) (object, error) {
	var backoff wait.Backoff
	var retried error
	for {
		current, err := u.readForPatch(ctx)
		if err != nil {
			return object{}, err
		}
		if !u.first.Present() {
			u.first = current.properties
		}
		patch, err := u.patch(current.properties)
		switch {
		case err != nil:
			return object{}, err
		case retried != nil && (!patch.Present() || (!u.change.Unverifiable() && u.shows(current))):
			return current, u.op.SucceedIfApplied(ctx, retried, func(context.Context) (bool, error) { return true, nil })
		case !patch.Present():
			return current, nil
		}

		final, err := u.perform(ctx, "update "+u.op.ID(), func(ctx context.Context, token string) (event, error) {
			return u.update(ctx, u.identifier, u.keepMark(u.keepSpared(patch, current), current), token)
		})
		switch {
		case apierr.HasCode(err, concurrentOperation):
			err = u.waitForOtherRequest(ctx, &backoff, err)
		case apierr.HasCode(err, "NotUpdatableException"):
			err = apierr.Advise(err, replaceAdvice)
		case apierr.HasCode(err, "ValidationException") && u.patchWasStale(ctx, patch):
			err = nil
		case apierr.HasCode(err, "ValidationException", "InvalidRequestException") && u.mayTryPlain(current, err):
			err = nil
		case err != nil:
		case final.succeeded():
			updated, _, err := u.readUntil(ctx, u.identifier, u.shows)
			return updated, err
		case final.mayPass():
			retried = final.failureFor(ctx, u.op)
			err = backoff.Pause(ctx, retried)
		case final.failedWith(types.HandlerErrorCodeInvalidRequest, types.HandlerErrorCodeGeneralServiceException) &&
			u.mayTryPlain(current, final.failure()):
			retried = u.refusal
		default:
			return u.checkFailure(ctx, final)
		}
		if err != nil {
			return object{}, err
		}
	}
}

func (u *updater) readObject(ctx context.Context) (object, error) {
	return u.read(ctx, u.identifier, readLimits{absence: u.op.Lag(), refusal: once.ShowsWithin})
}

func (u *updater) readForPatch(ctx context.Context) (object, error) {
	if reread := u.reread; reread != nil {
		u.reread = nil
		return *reread, nil
	}
	found, err := u.readObject(ctx)
	if err != nil || !u.planned.Present() || u.first.Present() {
		return found, err
	}
	// A change that undoes the last one looks made already in a stale read, so it takes two to leave any of it unsent.
	if !u.change.Needed(found.properties) || u.change.IsAhead(found.properties, u.planned) {
		return once.RecheckAhead(ctx, found, u.readObject, func(a, b object) bool { return u.change.IsAhead(a.properties, b.properties) })
	}
	return found, nil
}

// patchWasStale reads once more after a refusal, and reports whether that calls for another patch. The service refuses
// one that removes a value which has gone already, as after an update whose end we did not see.
func (u *updater) patchWasStale(ctx context.Context, refused jsondoc.Value) bool {
	if u.rechecked {
		return false
	}
	u.rechecked = true
	found, err := once.ReadAgain(ctx, u.readObject)
	if err != nil {
		return false
	}
	if patch, err := u.patch(found.properties); err != nil || patch.String() == refused.String() {
		return false
	}
	u.reread = &found
	return true
}

func (u *updater) patch(live jsondoc.Value) (jsondoc.Value, error) {
	if paths := u.change.Immutable(live); len(paths) > 0 {
		return jsondoc.Value{}, immutableError(paths)
	}
	if u.refusal == nil {
		return u.kind.Patch(u.change, live), nil
	}
	patch, affected := u.kind.PlainPatch(u.change, live, apierr.Answer(u.refusal).Message)
	u.sentPlain = affected
	return patch, nil
}

// mayTryPlain allows one more try after a refusal, if the patched object held something that was not configured.
// A web ACL's read has SearchStringBase64 beside SearchString, for one, and its handler refuses a model with both.
func (u *updater) mayTryPlain(current object, refusal error) bool {
	if u.refusal != nil {
		return false
	}
	u.refusal = refusal
	_, affected := u.kind.PlainPatch(u.change, current.properties, apierr.Answer(refusal).Message)
	return len(affected) > 0
}

func (u *updater) shows(found object) bool { return u.change.ShowsSince(u.first, found.properties) }

const replaceAdvice = "The type allows some changes to this property in place, but not this one. Put the old value back, or apply with " +
	"-replace, which deletes the object with all the data in it and makes a new one."

// checkFailure forgives a failure if reads can show that all of the change was made.
func (u *updater) checkFailure(ctx context.Context, final event) (object, error) {
	failure := final.failure()
	switch {
	case final.failedWith(types.HandlerErrorCodeNotUpdatable):
		return object{}, apierr.Advise(failure, replaceAdvice)
	case final.status != types.OperationStatusFailed, u.change.Unverifiable(),
		final.failedWith(types.HandlerErrorCodeNotStabilized, types.HandlerErrorCodeNotFound):
		return object{}, failure
	}
	var updated object
	err := u.op.SucceedIfApplied(ctx, failure, func(ctx context.Context) (shows bool, err error) {
		updated, shows, err = u.readUntil(ctx, u.identifier, u.shows)
		return shows, err
	})
	return updated, err
}

// resumed sends the write-only values again after a create that did not finish, and may not have set them.
func resumed(op *operation, change jsondoc.Change) jsondoc.Change {
	if op.Incomplete() {
		change.Prior, change.Imported = change.Rules.Readable(change.Prior), true
	}
	return change
}

func immutableError(paths []string) error {
	return apierr.Advise(fmt.Errorf("%s cannot be changed in place", strings.Join(paths, ", ")),
		"Plan again: the change needs a replacement, which deletes the object with all the data in it.")
}
