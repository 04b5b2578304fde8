package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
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
		if class := ClassOf(err); class != Passing && class != Unknown {
			return result, err
		}
		if err := backoff.Pause(ctx, err); err != nil {
			return result, err
		}
	}
}

// Backoff spaces out the tries of one call. Its zero value is ready.
type Backoff struct {
	ceiling      time.Duration
	patientSince time.Time
	lastTrouble  error
}

// Pause sleeps before the next try. It returns a final error, which names the trouble, if ctx ends
// or the trouble has outlasted its patience.
func (b *Backoff) Pause(ctx context.Context, trouble error) error {
	// A call that ctx cut short says less than the one before it.
	if ctx.Err() == nil || !errors.Is(trouble, context.Cause(ctx)) {
		b.lastTrouble = trouble
	}
	final := Unusable
	if ClassOf(trouble) == Passing {
		final = Refused
	}

	b.ceiling = min(max(firstBackoff, 2*b.ceiling), longestBackoff)
	pause := b.ceiling/2 + rand.N(b.ceiling/2)
	if failure, ok := errors.AsType[*Error](trouble); ok {
		pause = max(pause, failure.RetryAfter)
		if b.outOfPatience(failure.Patience) {
			return Errorf(final, "still failing after %s: %w", failure.Patience, trouble)
		}
	}

	if ctx.Err() == nil {
		tflog.Debug(ctx, Redact("trying again in "+pause.Round(time.Millisecond).String()+": "+trouble.Error()))
	}
	switch err := Sleep(ctx, pause); {
	case err == nil:
		return nil
	case b.lastTrouble == nil:
		return Errorf(final, "%w", trouble)
	default:
		return Errorf(final, "%w; the last try failed with: %w", err, b.lastTrouble)
	}
}

func (b *Backoff) outOfPatience(patience time.Duration) bool {
	if patience == 0 {
		return false
	}
	if b.patientSince.IsZero() {
		b.patientSince = time.Now()
	}
	return time.Since(b.patientSince) >= patience
}

// Within bounds a side errand. Unlike a plain time-out, it ends with a cause that is fit for an error.
func Within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("gave up after %s", limit))
}

// Sleep pauses for the duration, or returns the cause with which ctx ended.
func Sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		timer := time.NewTimer(duration)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
