package wait

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
)

const (
	firstBackoff   = 400 * time.Millisecond
	longestBackoff = 10 * time.Second
)

// Retry repeats a read through passing trouble, until ctx ends. An error that it returns is final,
// so one Retry inside another does not multiply the tries.
func Retry[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	var backoff Backoff
	for {
		result, err := read(ctx)
		if err == nil {
			return result, nil
		}
		if class := apierr.ClassOf(err); class != apierr.Transient && class != apierr.Unknown {
			return result, err
		}
		if err := backoff.Pause(ctx, err); err != nil {
			return result, err
		}
	}
}

// Backoff spaces out the tries of one call. Its zero value is ready.
type Backoff struct {
	ceiling time.Duration
	// limitedSince has a start for each limit, so that a short one is not used up by an earlier trouble of another kind.
	limitedSince map[time.Duration]time.Time
	lastTrouble  error
}

// Pause sleeps before the next try. It returns a final error, which names the trouble, if ctx ends
// or the trouble has outlasted its RetryFor.
func (b *Backoff) Pause(ctx context.Context, trouble error) error {
	// A call that ctx cut short says less than the one before it.
	if ctx.Err() == nil || !errors.Is(trouble, context.Cause(ctx)) {
		b.lastTrouble = trouble
	}
	final := apierr.BadReply
	if apierr.ClassOf(trouble) == apierr.Transient {
		final = apierr.Refused
	}

	b.ceiling = min(max(firstBackoff, 2*b.ceiling), longestBackoff)
	pause := b.ceiling/2 + rand.N(b.ceiling/2)
	if failure, ok := errors.AsType[*apierr.Error](trouble); ok {
		pause = max(pause, failure.RetryAfter)
		if b.outlasted(failure.RetryFor) {
			return apierr.Errorf(final, "still failing after %s: %w", failure.RetryFor, trouble)
		}
	}

	if ctx.Err() == nil {
		tflog.Debug(ctx, redact.Text("trying again in "+pause.Round(time.Millisecond).String()+": "+trouble.Error()))
	}
	switch err := Sleep(ctx, pause); {
	case err == nil:
		return nil
	case b.lastTrouble == nil:
		return apierr.Errorf(final, "%w", trouble)
	default:
		return apierr.Errorf(final, "%w; the last try failed with: %w", err, b.lastTrouble)
	}
}

func (b *Backoff) outlasted(limit time.Duration) bool {
	if limit == 0 {
		return false
	}
	if b.limitedSince == nil {
		b.limitedSince = map[time.Duration]time.Time{}
	}
	if b.limitedSince[limit].IsZero() {
		b.limitedSince[limit] = time.Now()
	}
	return time.Since(b.limitedSince[limit]) >= limit
}
