// Package softdelete serves APIs that cannot delete: destroy switches the object off, and a create, through
// once.Steps.Revive, switches a matching one on again rather than add to the pile.
package softdelete

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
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
	// Send asks for Enabled or Disabled, once. Resend, if set, stands in for it as in once.Write.
	Send, Resend func(context.Context, Position) error
	// Lag is how long a new object may go unseen before it counts as gone.
	Lag time.Duration
}

// Disable is the object's destroy. One that is disabled or gone already is no error, if a second read
// agrees: on the word of one stale read, a live object would leave state.
func (s Switch[T]) Disable(ctx context.Context, entry *once.Entry) error {
	object, err := wait.Visible(ctx, entry.Noun+" "+entry.ID(), s.Lag, s.Read)
	if apierr.IsNotFound(err) || (err == nil && s.isAt(object, Disabled)) {
		object, err = once.ReadAgain(ctx, s.Read)
	}
	if err == nil {
		_, err = s.move(ctx, entry, object, Disabled)
	}
	if apierr.IsNotFound(err) {
		return nil
	}
	return err
}

// Set brings the object to a position, and returns it as read back there. It writes only if it must.
func (s Switch[T]) Set(ctx context.Context, entry *once.Entry, target Position) (T, error) {
	object, err := wait.Visible(ctx, entry.Noun+" "+entry.ID(), s.Lag, s.Read)
	if err != nil {
		return object, err
	}
	return s.move(ctx, entry, object, target)
}

// Change is Set for an object that was last seen at another position. A stale read may show it at the target from
// an earlier time, so it takes two to send nothing.
func (s Switch[T]) Change(ctx context.Context, entry *once.Entry, target Position) (T, error) {
	object, err := wait.Visible(ctx, entry.Noun+" "+entry.ID(), s.Lag, s.Read)
	if err == nil && s.isAt(object, target) {
		object, err = once.Recheck(ctx, s.Read)
	}
	if err != nil {
		return object, err
	}
	return s.move(ctx, entry, object, target)
}

// isAt takes a failed status for no position, since a request may be the way out of it.
func (s Switch[T]) isAt(object T, target Position) bool {
	position, _ := s.Position(object)
	return position == target
}

func (s Switch[T]) move(ctx context.Context, entry *once.Entry, object T, target Position) (_ T, err error) {
	if s.isAt(object, target) {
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
			object, err := once.Read(ctx, s.Read)
			if err != nil {
				if target == Disabled && apierr.IsNotFound(err) {
					return true, nil
				}
				return false, err
			}
			position, _ := s.Position(object)
			return position == target || (allowMoving && position == Moving), nil
		}
	}
	write := once.Write{
		What:     fmt.Sprintf("make %s %s %s", entry.Noun, entry.ID(), target),
		Send:     func(ctx context.Context) error { return s.Send(ctx, target) },
		Happened: reached(true),
	}
	if s.Resend != nil {
		write.Resend = func(ctx context.Context) error { return s.Resend(ctx, target) }
	}
	err := once.Do(ctx, write)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// Only a read may say that the object is gone, lest a refusal pass for a finished destroy.
	return entry.SucceedIfApplied(ctx, apierr.Permanent(err), once.AskTwice(reached(false)))
}

func (s Switch[T]) waitFor(ctx context.Context, entry *once.Entry, target Position) (T, error) {
	// An object may go once it is disabled. One that is being enabled is more likely hidden by a wrong read.
	var absence time.Duration
	if target == Enabled {
		absence = showsWithin
	}
	return wait.For(ctx, wait.Spec[T]{
		Absence: absence,
		What:    fmt.Sprintf("%s %s to be %s", entry.Noun, entry.ID(), target),
		Poll:    s.Read,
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
