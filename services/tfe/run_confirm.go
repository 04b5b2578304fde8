package tfe

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

const (
	// actionLag is how long an accepted confirmation, discard or cancel gets to show before it is sent again.
	actionLag = 15 * time.Second
	// refusalPause follows an action that the server found to come at the wrong time.
	refusalPause = time.Second
	// unflaggedPause is how long a run that is not marked as confirmable must stand still before a
	// confirmation is tried. One that comes too early is refused, and does no harm.
	unflaggedPause = 5 * time.Second
)

// confirmation times the confirmations of one run. The API accepts one with 202 and acts on it later,
// and refuses one with 409 if the run has moved on, so either may have to be followed by another.
type confirmation struct {
	since     unconfirmedSince
	notBefore time.Time
	accepted  bool
	refusals  int
}

// due takes in each poll, and reports whether to send a confirmation now.
func (c *confirmation) due(r *run) bool {
	if !r.mayAwaitConfirmation() {
		*c = confirmation{}
		return false
	}
	return (c.since.lasted(r) >= unflaggedPause || r.confirmable()) && !time.Now().Before(c.notBefore)
}

func (c *confirmation) send(ctx context.Context, rn *runner, r *run) (err error) {
	c.accepted, err = rn.act(ctx, "confirm", r.ID, rn.client.confirmRun, func(now *run) bool { return !now.mayAwaitConfirmation() })
	c.notBefore = time.Now().Add(min(pauseAfter(c.accepted)*time.Duration(c.refusals+1), actionLag))
	if c.refusals++; c.accepted {
		c.refusals = 0
	}
	return err
}

// act sends a confirmation, a discard or a cancel once. It returns false if the run had moved on, in
// which case the next read says where to.
func (rn *runner) act(ctx context.Context, verb, id string, send func(context.Context, string) error, done func(*run) bool) (bool, error) {
	err := once.Do(ctx, once.Write{
		What: verb + " run " + id,
		Send: func(ctx context.Context) error { return send(ctx, id) },
		Happened: func(ctx context.Context) (bool, error) {
			now, err := rn.readRun(ctx, id)
			return err == nil && done(now), err
		},
	})
	if err == nil || hasStatus(err, http.StatusConflict) {
		return err == nil, nil
	}
	return false, fmt.Errorf("trying to %s run %s: %w", verb, id, err)
}

func pauseAfter(accepted bool) time.Duration {
	if accepted {
		return actionLag
	}
	return refusalPause
}
