// Package softdelete serves APIs that cannot delete: destroy switches the object off, and create
// switches an identical leftover on again rather than add to the pile.
package softdelete

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// A request that was accepted and still does not show after showsWithin is sent again, up to maxSends in all.
const (
	showsWithin = 10 * time.Second
	maxSends    = 3
)

// Position is where an object's switch stands.
type Position string

// The positions. Any status that is not known to be one of the first two is Moving.
const (
	Enabled  Position = "enabled"
	Disabled Position = "disabled"
	Moving   Position = "changing"
)

// Switch describes one object that can be enabled and disabled.
type Switch[T any] struct {
	// Read fetches the object.
	Read func(context.Context) (T, error)
	// Position sorts the object's status. An error ends the wait for a change.
	Position func(T) (Position, error)
	// Send asks for Enabled or Disabled, once.
	Send func(context.Context, Position) error
	// Lag is how long a new object may go unseen before it counts as gone.
	Lag time.Duration
}

// Disable is the object's destroy. One that is disabled or gone already is no error.
func (s Switch[T]) Disable(ctx context.Context, entry *once.Entry) error {
	if _, err := s.Set(ctx, entry, Disabled); !transport.IsNotFound(err) {
		return err
	}
	return nil
}

// Set brings the object to a position, and returns it as read back there. It writes only if it must.
func (s Switch[T]) Set(ctx context.Context, entry *once.Entry, target Position) (T, error) {
	object, err := wait.Visible(ctx, entry.Noun+" "+entry.ID(), s.Lag, s.Read)
	if err != nil {
		return object, err
	}
	// A failed status is no reason not to try: the request may be the way out of it.
	if position, _ := s.Position(object); position == target {
		return object, nil
	}

	for sends := 1; ; sends++ {
		if err := s.send(ctx, entry, target); err != nil {
			return object, err
		}
		object, err = s.waitFor(ctx, entry, target)
		switch {
		case err == nil:
			return object, nil
		case errors.Is(err, wait.ErrStuck) && sends < maxSends:
		case errors.Is(err, wait.ErrStuck):
			return object, fmt.Errorf("%w: the API accepted it %d times, but: %w", once.ErrUnresolved, sends, err)
		default:
			return object, fmt.Errorf("%w: the API accepted it, but: %w", once.ErrUnresolved, err)
		}
	}
}

func (s Switch[T]) send(ctx context.Context, entry *once.Entry, target Position) error {
	reached := func(allowMoving bool) func(context.Context) (bool, error) {
		return func(ctx context.Context) (bool, error) {
			object, err := transport.Retry(ctx, s.Read)
			if err != nil {
				if target == Disabled && transport.IsNotFound(err) {
					return true, nil
				}
				return false, err
			}
			position, _ := s.Position(object)
			return position == target || (allowMoving && position == Moving), nil
		}
	}
	err := once.Do(ctx, once.Write{
		What:     fmt.Sprintf("make %s %s %s", entry.Noun, entry.ID(), target),
		Send:     func(ctx context.Context) error { return s.Send(ctx, target) },
		Happened: reached(true),
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	// Only a read may say that the object is gone, lest a refusal pass for a finished destroy.
	return entry.Forgive(ctx, transport.Final(err), reached(false))
}

func (s Switch[T]) waitFor(ctx context.Context, entry *once.Entry, target Position) (T, error) {
	return wait.For(ctx, wait.Spec[T]{
		What: fmt.Sprintf("%s %s to be %s", entry.Noun, entry.ID(), target),
		Poll: s.Read,
		Judge: func(object T) wait.Verdict {
			switch position, err := s.Position(object); {
			case err != nil:
				return wait.Failed("failed", err)
			case position == target:
				return wait.Done(string(position))
			case position == Moving:
				return wait.Pending(string(position))
			default:
				return wait.Pending(string(position)).AtMost(showsWithin)
			}
		},
	})
}
