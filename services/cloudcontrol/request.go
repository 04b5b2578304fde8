package cloudcontrol

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// RetryAfter is a time on the server's clock, so one that is far off says more about ours.
const longestRetryAfter = 5 * time.Minute

// request is a write under a client token, by which the service knows a repeat.
type request struct {
	what string
	send func(context.Context) (event, error)
	// unanswered is set once a copy has been sent whose fate is unknown.
	unanswered bool
	// conflicted is set if the service said that the token belongs to another request.
	conflicted bool
}

func newToken() string { return rand.Text() }

// submit sends the request until the service names the one that its token stands for.
func (r *request) submit(ctx context.Context) (event, error) {
	if ctx.Err() != nil && !r.unanswered {
		return event{}, context.Cause(ctx)
	}
	var accepted event
	var last error
	err := once.Do(ctx, once.Write{What: r.what, Send: func(ctx context.Context) error {
		accepted, last = r.send(ctx)
		switch {
		case last == nil:
		case transport.HasCode(last, tokenConflict) && requestNamedIn(last) != "":
			accepted, r.conflicted = event{request: requestNamedIn(last)}, true
			return nil
		case transport.HasCode(last, concurrentOperation) && r.unanswered:
			// The other operation may be our own earlier copy, which only the same token can find.
			return transport.Errorf(transport.Passing, "%w", last)
		case transport.ClassOf(last) == transport.Unknown || transport.ClassOf(last) == transport.Unusable:
			r.unanswered = true
		}
		return last
	}})
	switch {
	case err == nil:
		return accepted, nil
	case transport.HasCode(last, requestRefusals...):
		return event{}, last
	case r.unanswered && !errors.Is(err, once.ErrUnresolved):
		return event{}, fmt.Errorf("%w: %w", once.ErrUnresolved, err)
	default:
		return event{}, err
	}
}

// await polls a request to its end, which may be a failure. It always polls: the reply to a repeated
// write may be that of the first. With an error it returns what it last knew.
func (h handlers) await(ctx context.Context, what string, known event) (event, error) {
	_, err := wait.For(ctx, wait.Spec[event]{
		What:    fmt.Sprintf("request %s to %s", transport.Excerpt(known.request), what),
		Absence: once.SettleFully,
		Poll:    func(ctx context.Context) (event, error) { return h.status(ctx, known.request) },
		Judge: func(latest event) wait.Verdict {
			latest.identifier = cmp.Or(latest.identifier, known.identifier)
			if known = latest; latest.ended() {
				return wait.Done(string(latest.status))
			}
			return wait.Pending(string(latest.status)).NotBefore(time.Now().Add(min(time.Until(latest.retryAfter), longestRetryAfter)))
		},
	})
	return known, err
}

// perform sends an update or a delete under a new token, and waits for its end.
func (h handlers) perform(ctx context.Context, what string, send func(ctx context.Context, token string) (event, error)) (event, error) {
	token := newToken()
	write := request{what: what, send: func(ctx context.Context) (event, error) { return send(ctx, token) }}
	accepted, err := write.submit(ctx)
	if err != nil {
		return event{}, err
	}
	return h.await(ctx, what, accepted)
}

// makeWay waits for the operation that a ConcurrentOperationException was about.
func (h handlers) makeWay(ctx context.Context, backoff *transport.Backoff, refusal error) error {
	if other := requestNamedIn(refusal); other != "" {
		// A request that we may not poll is waited for blindly, like one that is not named.
		if _, err := h.await(ctx, "make way", event{request: other}); err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w; %w", refusal, err)
		}
	}
	return backoff.Pause(ctx, transport.Errorf(transport.Passing, "%w", refusal))
}

// patience is how long reads may say no before that is believed.
type patience struct {
	// absence is for "not found", and refusal for the other failures of a type's read handler.
	absence, refusal time.Duration
	// fault is for server faults, which zero waits out until the deadline. Throttling always is.
	fault time.Duration
}

// read waits out passing trouble until ctx ends, and a handler's other answers for a while.
func (h handlers) read(ctx context.Context, identifier string, limits patience) (object, error) {
	// Giving up in time leaves the caller a refusal to act on, and not a time-out.
	if deadline, ok := ctx.Deadline(); ok {
		spare := time.Until(deadline) * 4 / 5
		limits.absence, limits.refusal = min(limits.absence, spare), min(limits.refusal, spare)
	}
	type answer struct {
		found object
		err   error
	}
	started := time.Now()
	last, err := wait.For(ctx, wait.Spec[answer]{
		What: "a read of " + transport.Excerpt(identifier),
		Poll: func(ctx context.Context) (answer, error) {
			found, err := h.get(ctx, identifier)
			if class := transport.ClassOf(err); class == transport.Passing || (class == transport.Unknown && (limits.fault == 0 || time.Since(started) < limits.fault)) {
				return answer{}, err
			}
			return answer{found, err}, nil
		},
		Judge: func(last answer) wait.Verdict {
			switch waited := time.Since(started); {
			case transport.IsNotFound(last.err) && waited < limits.absence:
				return wait.Pending("not visible")
			case transport.HasCode(last.err, handlerRefusals...) && waited < limits.refusal:
				return wait.Pending("not readable: " + last.err.Error())
			default:
				return wait.Done("answered")
			}
		},
	})
	if err != nil {
		return object{}, err
	}
	return last.found, last.err
}

// readUntil gives reads a moment to catch up with a write, and reports whether they did.
func (h handlers) readUntil(ctx context.Context, identifier string, shows func(object) bool) (last object, shown bool, err error) {
	shown, err = wait.Until(ctx, "the change to show", once.SettleBriefly, func(ctx context.Context) (_ bool, err error) {
		last, err = h.read(ctx, identifier, patience{absence: once.SettleFully, refusal: once.ShowsWithin})
		return err == nil && shows(last), err
	})
	return last, shown, err
}
