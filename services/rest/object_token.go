package rest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// tokenLife is how long a server is relied on to remember idempotency_header. Each API has its own
	// limit, and a repeat after it would make a second object.
	tokenLife = time.Hour
	// If read and find were both wrong, every new object would pass for a dead one. This bounds the harm.
	maxDeadReplays = 3
)

// token has the form of a UUID, which some APIs insist on.
func (c *creation) token(generation int) string {
	seed := rand.Text()
	if c.idempotencyKey != "" {
		seed = fmt.Sprintf("%q %q %q %d", c.op.Owner, c.path, c.idempotencyKey, generation)
	}
	sum := sha256.Sum256([]byte(seed))
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// isReplay reports a reply that a server has repeated from an earlier run under the same
// idempotency_key. Its object may have been destroyed since.
func (c *creation) isReplay(ctx context.Context, answer *reply, id, task string, attempt once.Request) bool {
	if c.idempotencyKey == "" || c.resumed {
		return false
	}
	// https://docs.stripe.com/error-low-level#idempotency
	declared := strings.EqualFold(answer.Header.Get("Idempotent-Replayed"), "true") && !attempt.Repeated
	// An ID that comes again proves nothing by itself where the client chooses it, or the server reuses IDs.
	if declared || (c.op.Tracked(id) && c.objectID == "") {
		return true
	}
	if c.deadReplays == maxDeadReplays || !c.hasEnded(ctx, task, id) {
		return false
	}
	var disabled bool
	shown, err := wait.Until(ctx, "object "+id+" to be visible", readsLag, func(ctx context.Context) (bool, error) {
		o, err := c.get(ctx, id)
		if apierr.IsNotFound(err) {
			return false, nil
		}
		disabled = err == nil && c.countsAsGone(o)
		return true, err
	})
	switch {
	case err != nil || (shown && !disabled) || (!shown && c.accepted):
		return false
	// The reply shows it alive, so disable.when is not simply true of every new object.
	case disabled && (!c.rules().Holds(c.desired,
		object{value: answer.value}.document()) || c.asksDisabled(object{value: answer.value}.document())):
		return false
	case !shown && !c.op.Deleted(id) && !c.listingShowsItGone(ctx, id):
		return false
	}
	c.deadReplays++
	c.op.Warn("The API repeated an earlier reply for this idempotency_key",
		fmt.Sprintf("That reply named the object %s, which is gone, so a new request was sent.", id))
	return true
}

// listingShowsItGone is the second witness for a read block that has never shown this object. If the
// listing has other objects, the block must be able to show one of those.
func (c *creation) listingShowsItGone(ctx context.Context, id string) bool {
	listing, err := c.listItems(ctx, id, time.Now(), secondWitness)
	if err != nil || slices.ContainsFunc(listing.Value, func(listed item) bool { return listed.id == id || listed.id == "" }) {
		return false
	}
	if len(listing.Value) > 0 {
		_, err = wait.Retry(ctx, func(ctx context.Context) (object, error) { return c.get(ctx, listing.Value[0].id) })
	}
	return err == nil
}

// hasEnded reports a request that has no task, or one that is over.
func (c *creation) hasEnded(ctx context.Context, task, id string) bool {
	if task == "" {
		return true
	}
	progress, err := c.getTask(ctx, task, id)
	return err == nil && progress.Ended && progress.Failure == nil
}

// identifyReplayed returns the object of an earlier run's request, if it is alive and free.
func (c *creation) identifyReplayed(ctx context.Context, id string) (once.Sighting[object], error) {
	// The object that this one replaces is about to be deleted.
	if c.op.Tracked(id) || c.op.Deleted(id) {
		return once.Sighting[object]{Settled: true}, nil
	}
	o, err := once.Read(ctx, func(ctx context.Context) (object, error) { return c.get(ctx, id) })
	if apierr.IsNotFound(err) || (err == nil && o.disabled && c.destroyDisables() && !c.asksDisabled(c.desired)) {
		return once.Sighting[object]{Settled: true}, nil
	} else if err != nil {
		return once.Sighting[object]{}, err
	}
	candidates := c.withCandidate(nil, o)
	for i := range candidates {
		candidates[i].Proven = true
	}
	return once.Sighting[object]{Candidates: candidates, Settled: true}, nil
}
