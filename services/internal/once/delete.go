package once

import (
	"context"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// Delete sends a delete and reads until the object is gone. One that is gone already is no error.
func Delete[T any](ctx context.Context, entry *Entry, send func(context.Context) error, read func(context.Context) (T, error)) (err error) {
	defer func() {
		if err == nil {
			entry.claims.deleted.Store(entry.qualify(entry.ID()), true)
		}
	}()
	what := entry.Noun + " " + entry.ID()
	gone := func(ctx context.Context) (bool, error) {
		_, err := transport.Retry(ctx, read)
		if transport.IsNotFound(err) {
			return true, nil
		}
		return false, err
	}
	if err := Do(ctx, Write{What: "delete " + what, Send: send, Happened: gone}); err != nil {
		// APIs differ in how they refuse to delete what is not there, so the read decides.
		if absent, _ := gone(ctx); absent {
			return nil
		}
		return transport.Errorf(transport.Refused, "%w", err)
	}
	return wait.Gone(ctx, what+" to be gone", read, func(T) wait.Verdict { return wait.Pending("still there") })
}

// Deleted reports whether Delete has removed the object in this run.
func (e *Entry) Deleted(id string) bool {
	_, deleted := e.claims.deleted.Load(e.qualify(id))
	return deleted
}
