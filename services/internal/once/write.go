// Package once makes each write happen once, and gives each remote object one owner: it looks before
// it creates, asks what became of a write that got no answer, and refuses what is not ours.
package once

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// Grace is how long the provider works on after an interrupt or a time-out, to learn what a write
	// did. CI systems kill a job some seven to ten seconds after they interrupt it.
	Grace = 5 * time.Second
	// SettleBriefly suits a write that the server would refuse or ignore if it came twice.
	SettleBriefly = 3 * time.Second
	// SettleFully suits a write that would make a second object if it came twice.
	SettleFully = 15 * time.Second
	// ShowsWithin is how long an object that the API says it made may go unseen before it counts as gone.
	ShowsWithin = 2 * time.Minute
)

// ErrUnresolved marks a write that may or may not have happened.
var ErrUnresolved = errors.New("it is not known whether the request took effect")

// Write describes one change to a remote object.
type Write struct {
	// What names the request, as in "stop job 12".
	What string
	// Send makes the call, once.
	Send func(context.Context) error
	// Happened finds out, by reads alone, whether a Send that got no answer took effect. Leave it
	// nil only if the server recognises a repeat, as it does by a client token.
	Happened func(context.Context) (bool, error)
	// Settle is how long Happened must say no before Send is repeated. Zero means SettleBriefly.
	Settle time.Duration
}

// Do sends a write until it is done or refused, or ctx ends. An error that wraps ErrUnresolved leaves
// the outcome open; any other means that the write had no effect.
func Do(ctx context.Context, write Write) error {
	patient, cancel := Outlive(ctx)
	defer cancel()

	var backoff transport.Backoff
	var unanswered error
	for sendCtx := ctx; ; {
		err := write.Send(sendCtx)
		if err == nil {
			return nil
		}
		class := transport.ClassOf(err)
		if class == transport.Unknown || class == transport.Unusable {
			unanswered = err
			tflog.Warn(ctx, transport.Redact(fmt.Sprintf("no usable answer to the request to %s: %s", write.What, err)))
		}

		switch {
		case unanswered == nil:
		case write.Happened == nil:
			// Repeating the request is the only way to ask about it, so that outlives an interrupt too.
			sendCtx = patient
		default:
			// A refusal is asked about as well: the earlier request may be what this one ran into.
			settle := cmp.Or(write.Settle, SettleBriefly)
			if class == transport.Passing {
				settle = 0 // the earlier request has had its time
			}
			happened, lookErr := awaitTrace(patient, write.What, settle, write.Happened)
			if happened {
				return nil
			}
			if lookErr != nil {
				return unresolved(fmt.Errorf("%w; %w", err, lookErr))
			}
		}

		if class == transport.Passing || class == transport.Unknown {
			if err = backoff.Pause(sendCtx, err); err == nil {
				continue
			}
		}
		if unanswered != nil {
			return unresolved(err)
		}
		return err
	}
}

// awaitTrace asks happened until it says yes, or has said no for the settling time.
func awaitTrace(ctx context.Context, what string, settle time.Duration, happened func(context.Context) (bool, error)) (bool, error) {
	return wait.Until(ctx, "a trace of the request to "+what, settle, happened)
}

func unresolved(cause error) error { return fmt.Errorf("%w: %w", ErrUnresolved, cause) }

// Outlive returns a context that ends Grace after ctx does, with the same cause.
func Outlive(ctx context.Context) (context.Context, context.CancelFunc) {
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = transport.Sleep(patient, Grace) // cut short only when the caller is done with it
		cancel(context.Cause(ctx))
	})
	return patient, func() {
		stop()
		cancel(nil)
	}
}
