package tfe

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// withdrawLimit bounds the tidying after a failure that is neither an interrupt nor a time-out.
const withdrawLimit = 30 * time.Second

// giveUp ends a wait that failed. A run that nobody is left to confirm would block the workspace, so
// it is withdrawn. The wait counts as a success after all if the run turns out to be one.
func (rn *runner) giveUp(ctx context.Context, r *run, confirmed bool, cause error) (*run, error) {
	// A run that was found waiting for a person may be someone's who is still waiting with it.
	if !confirmed && !r.confirmed() && r.ID != rn.found {
		extended, done := wait.WithGrace(ctx)
		defer done()
		extended, cancel := wait.Within(extended, withdrawLimit)
		defer cancel()

		var err error
		if r, err = rn.withdraw(extended, r, "it stopped waiting for the run"); err != nil {
			// The warning after an interrupt shows an error's text, and not its advice.
			return r, apierr.Advise(fmt.Errorf("%w; the run could not be withdrawn, and may block the workspace", cause), fmt.Sprintf(
				"The next apply or destroy clears run %s away, or someone can discard it. Withdrawing it failed: %s", r.ID, err))
		}
	}
	switch {
	case r.succeeded():
		return r, nil
	case r.failed():
		return r, fmt.Errorf("%w; the run is now %s, and does not block the workspace", cause, r.Status)
	default:
		return r, fmt.Errorf("%w; the run goes on", cause)
	}
}

// withdraw discards or cancels a run. It returns once the run has ended, or has been confirmed.
func (rn *runner) withdraw(ctx context.Context, r *run, reason string) (*run, error) {
	discard := &withdrawal{verb: "discard", send: rn.client.discardRun, allowed: (*run).safeToDiscard}
	cancel := &withdrawal{verb: "cancel", send: rn.client.cancelRun, allowed: (*run).safeToCancel}
	for {
		var next *withdrawal
		var err error
		r, err = rn.pollRun(ctx, r, "to be withdrawn", nil, func(seen *run) wait.Verdict {
			switch {
			case seen.final() || seen.confirmed():
			case discard.due(seen):
				next = discard
			case cancel.due(seen) && !discard.allowed(seen):
				next = cancel
			default:
				return wait.Pending(string(seen.Status))
			}
			return wait.Done(string(seen.Status))
		})
		if err != nil || next == nil {
			return r, err
		}
		if err := next.request(ctx, rn, r.ID, reason); err != nil {
			return r, err
		}
	}
}

// withdrawal is one way to end a run. Its effect may lag, so it is not sent again at once.
type withdrawal struct {
	verb      string
	send      func(ctx context.Context, id, reason string) error
	allowed   func(*run) bool
	sent      bool
	notBefore time.Time
}

func (m *withdrawal) due(r *run) bool { return m.allowed(r) && !time.Now().Before(m.notBefore) }

func (m *withdrawal) request(ctx context.Context, rn *runner, id, reason string) error {
	// Whoever repeats this reads the run first: by then it may be applying, and a cancel would interrupt that.
	skipped := false
	accepted, err := rn.act(ctx, m.verb, id, func(ctx context.Context, id string) error {
		if m.sent {
			if now, err := rn.readRun(ctx, id); err != nil || !m.allowed(now) {
				skipped = true
				return err
			}
		}
		m.sent = true
		return m.send(ctx, id, reason)
	}, func(now *run) bool { return now.final() || !m.allowed(now) })
	// The read that stood in for a repeat may have been stale, and an interrupt leaves only seconds for another try.
	m.notBefore = time.Now().Add(pauseAfter(accepted && !skipped))
	return err
}

// stop brings a run to its end: it withdraws one that has not begun to apply, and waits for one that has.
func (rn *runner) stop(ctx context.Context, r *run, reason string) (_ *run, err error) {
	if !r.final() && !r.confirmed() {
		if r, err = rn.withdraw(ctx, r, reason); err != nil {
			return r, err
		}
	}
	return rn.waitForEnd(ctx, r)
}
