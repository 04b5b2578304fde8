package cloudcontrol

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// converge patches the object until the change is made. Each patch is built against a fresh read.
func converge(ctx context.Context, op *operation, s subject, identifier string, change model.Change) (object, error) {
	var backoff transport.Backoff
	var retried error
	for {
		current, err := s.read(ctx, identifier, patience{absence: op.Lag(), refusal: once.ShowsWithin})
		if err != nil {
			return object{}, err
		}
		if paths := change.Immutable(current.properties); len(paths) > 0 {
			return object{}, immutableError(paths)
		}
		patch := change.Patch(current.properties)
		switch {
		case patch.Present():
		case retried != nil:
			return current, op.Forgive(ctx, retried, func(context.Context) (bool, error) { return true, nil })
		default:
			return current, nil
		}

		final, err := s.perform(ctx, "update "+op.ID(), func(ctx context.Context, token string) (event, error) { return s.update(ctx, identifier, patch, token) })
		switch {
		case transport.HasCode(err, concurrentOperation):
			err = s.makeWay(ctx, &backoff, err)
		case transport.HasCode(err, "NotUpdatableException"):
			err = once.Advise(err, replaceAdvice)
		case err != nil:
		case final.succeeded():
			updated, _, err := s.readUntil(ctx, identifier, func(found object) bool { return len(s.unlike(found)) == 0 })
			return updated, err
		case final.retriable():
			retried = final.failure()
			err = backoff.Pause(ctx, retried)
		default:
			return checkFailedUpdate(ctx, op, s.handlers, identifier, change, final)
		}
		if err != nil {
			return object{}, err
		}
	}
}

const replaceAdvice = "The type allows some changes to this property in place, but not this one. Apply with -replace to make the object anew."

// checkFailedUpdate forgives a failure if reads can show that all of the change was made.
func checkFailedUpdate(ctx context.Context, op *operation, h handlers, identifier string, change model.Change, final event) (object, error) {
	failure := final.failure()
	switch {
	case final.failedWith(types.HandlerErrorCodeNotUpdatable):
		return object{}, once.Advise(failure, replaceAdvice)
	case final.status != types.OperationStatusFailed, final.failedWith(types.HandlerErrorCodeNotStabilized, types.HandlerErrorCodeNotFound), change.Unverifiable():
		return object{}, failure
	}
	var updated object
	err := op.Forgive(ctx, failure, func(ctx context.Context) (shows bool, err error) {
		updated, shows, err = h.readUntil(ctx, identifier, func(found object) bool { return change.ShowsIn(found.properties) })
		return shows, err
	})
	return updated, err
}

// resumed sends the write-only values again after a create that did not finish, and may not have set them.
func resumed(op *operation, change model.Change) model.Change {
	if op.Incomplete() {
		change.Prior, change.Imported = change.Type.Readable(change.Prior), true
	}
	return change
}

func immutableError(paths []string) error {
	return once.Advise(fmt.Errorf("%s cannot be changed in place", strings.Join(paths, ", ")), "Plan again: the change needs a replacement.")
}
