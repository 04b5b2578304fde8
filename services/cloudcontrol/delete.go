package cloudcontrol

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// remove sends deletes until the object is gone, or one fails for good.
func remove(ctx context.Context, op *operation, h handlers, identifier string) error {
	gone := func(ctx context.Context) (bool, error) {
		_, err := h.read(ctx, identifier, patience{})
		if transport.IsNotFound(err) {
			return true, nil
		}
		return false, err
	}
	var backoff transport.Backoff
	for {
		final, err := h.perform(ctx, "delete "+op.ID(), func(ctx context.Context, token string) (event, error) { return h.delete(ctx, identifier, token) })
		switch {
		case transport.HasCode(err, concurrentOperation):
			err = h.makeWay(ctx, &backoff, err)
		case transport.HasCode(err, "ResourceNotFoundException"), err == nil && (final.succeeded() || final.failedWith(types.HandlerErrorCodeNotFound)):
			op.NoteDeleted()
			return nil
		case err != nil:
		case final.retriable():
			err = backoff.Pause(ctx, final.failure())
		default:
			return op.Forgive(ctx, final.failure(), gone)
		}
		if err != nil {
			return err
		}
	}
}
