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
			entry.NoteDeleted()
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
		return transport.Final(err)
	}
	return wait.Gone(ctx, what+" to be gone", read, func(T) wait.Verdict { return wait.Pending("still there") })
}

// NoteDeleted records that the entry's object is gone, although lagging reads may still show it.
func (e *Entry) NoteDeleted() { e.claims.deleted.Store(e.qualify(e.ID()), true) }

// Deleted reports whether the object has been removed in this run.
func (e *Entry) Deleted(id string) bool {
	_, deleted := e.claims.deleted.Load(e.qualify(id))
	return deleted
}
