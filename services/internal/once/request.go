package once

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// request sends the pending record's create and follows it to a verdict. unanswered says that an earlier
// run has sent it already. With an error, the entry keeps the record if anything may have been made.
func (c *creation[T]) request(ctx context.Context, unanswered bool) (verdict[T], error) {
	if !unanswered {
		if err := context.Cause(ctx); err != nil {
			return verdict[T]{}, err
		}
		c.pending.SentAt = c.now()
		if mark := c.entry.Mark(); mark != "" {
			c.pending.mark = digest(mark)
		}
	}
	// Finding out what a lost reply hid goes on for a moment after an interrupt.
	extended, cancel := wait.WithGrace(ctx)
	defer cancel()

	var backoff wait.Backoff
	for sendCtx := ctx; ; {
		reply, err := c.Send(sendCtx, Request{Token: c.pending.Token, Mark: c.entry.Mark(), Repeated: unanswered})
		if err == nil {
			return c.follow(ctx, reply)
		}
		if isUnanswered(ctx, c.what(), err) {
			unanswered = true
			c.noteEnded()
			c.remember()
		}
		if !unanswered || (c.TokenLife > 0 && errors.Is(err, errInvalid)) {
			return verdict[T]{answer: notMade, failure: err}, nil
		}

		if c.TokenLife > 0 {
			// Repeating the request is the only way to ask about a token.
			sendCtx = extended
			if err := pauseIfWorthRepeating(extended, &backoff, err); err != nil {
				return verdict[T]{}, unresolved(err)
			}
			continue
		}
		stop := pauseIfWorthRepeating(ctx, &backoff, err)
		found, lookErr := c.trace(extended, err)
		switch {
		case lookErr != nil:
			return verdict[T]{}, unresolved(fmt.Errorf("%w; %w", err, lookErr))
		case found.answer != notMade:
			return found, nil
		case stop != nil && (ctx.Err() != nil || apierr.ClassOf(stop) == apierr.BadReply):
			return verdict[T]{}, unresolved(stop)
		case stop != nil:
			return verdict[T]{answer: notMade, failure: stop}, nil
		}
		c.pending.repeated = true
	}
}

func (c *creation[T]) noteEnded() { c.pending.EndedAt, c.pending.endedHere = c.now(), time.Now() }

// trace looks for the object of an unanswered request. last is the answer to the latest try.
func (c *creation[T]) trace(ctx context.Context, last error) (verdict[T], error) {
	ending := Progress{Ended: true, Failure: last}
	// A refusal may be what the earlier request, landing late, has caused, so the wait for it starts anew.
	if class := apierr.ClassOf(last); class == apierr.Refused || class == apierr.NotFound {
		c.noteEnded()
	}
	if errors.Is(last, errTaken) {
		ending.Effect = AlreadyExists
	}
	return c.identify(ctx, ending, false)
}

// follow takes an accepted request to its end.
func (c *creation[T]) follow(ctx context.Context, reply Reply[T]) (verdict[T], error) {
	if reply.ID != "" && !reply.Replayed {
		return made(reply.ID, reply.Object), nil
	}
	c.pending.Request, c.pending.Identifier, c.pending.Replayed = reply.Request, reply.Identifier, reply.Replayed
	c.pending.EndedAt, c.pending.endedHere, c.pending.deferred = time.Time{}, time.Time{}, reply.Deferred
	if reply.Request == "" {
		return c.judgeEnd(ctx, Progress{Ended: true}, false)
	}
	c.pending.Token = ""
	c.remember()
	return c.await(ctx, true)
}

// await asks how the pending record's request stands, once or until it has ended, and judges the end.
func (c *creation[T]) await(ctx context.Context, untilEnded bool) (verdict[T], error) {
	spec := wait.Spec[Progress]{
		What:    fmt.Sprintf("request %s to %s", redact.Excerpt(c.pending.Request), c.what()),
		Absence: c.Settle,
		Poll:    func(ctx context.Context) (Progress, error) { return c.Await(ctx, c.pending) },
		Judge: func(latest Progress) wait.Verdict {
			c.pending.Identifier = cmp.Or(latest.Identifier, c.pending.Identifier)
			if latest.Ended || !untilEnded {
				return wait.Done(latest.Status)
			}
			return wait.Pending(latest.Status).NotBefore(latest.NextPoll)
		},
	}
	if c.now().Sub(c.pending.SentAt) > ShowsWithin {
		spec.Absence = secondReadAfter
	}
	latest, err := wait.For(ctx, spec)
	c.remember()
	switch {
	case apierr.IsNotFound(err):
		forgotten := fmt.Errorf("the API no longer knows request %s", redact.Excerpt(c.pending.Request))
		return c.judgeEnd(ctx, Progress{Ended: true, Failure: forgotten}, false)
	case err != nil:
		return verdict[T]{}, err
	case !latest.Ended:
		return verdict[T]{answer: open}, nil
	default:
		return c.judgeEnd(ctx, latest, latest.Failure != nil)
	}
}

// judgeEnd says what an ended request has made. reported is set if the API itself said that it failed.
func (c *creation[T]) judgeEnd(ctx context.Context, ending Progress, reported bool) (verdict[T], error) {
	if ending.Failure == nil && ending.ID != "" && !c.pending.Replayed {
		var unread T
		return made(ending.ID, unread), nil
	}
	if c.pending.EndedAt.IsZero() {
		c.noteEnded()
	}
	c.remember()
	v, err := c.identify(ctx, ending, reported)
	c.remember()
	if err != nil && ending.Failure != nil {
		err = fmt.Errorf("%w; checking what that left behind failed too: %w", ending.Failure, err)
	}
	return v, err
}
