package cloudcontrol

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// A token replays its request for 36 hours, even after that failed or its object was deleted. So a
// key stands for a row of tokens, and a create takes the first that is new or whose object lives.
const maxGenerations = 1000

var errSpent = errors.New("the requests made under idempotency_key have left nothing alive, and are too many to step past; choose another key")

func (c *creation) token(generation int) string {
	if c.key == "" {
		return newToken()
	}
	// Later releases must derive the same tokens, or they will not find what this one made.
	return fmt.Sprintf("holdfast-%x-%d", sha256.Sum256([]byte(c.key)), generation)
}

// earlierRequests is nil without a key, since a random token replays nothing.
func (c *creation) earlierRequests(ctx context.Context) (*journal, error) {
	if c.key == "" {
		return nil, nil
	}
	return c.journal(ctx)
}

// hasSucceeded is the sign of a replay where requests cannot be listed: a new one would still be running.
func (c *creation) hasSucceeded(ctx context.Context, accepted event) bool {
	latest, err := transport.Retry(ctx, func(ctx context.Context) (event, error) { return c.status(ctx, accepted.request) })
	return err == nil && latest.succeeded()
}

// revisit deals with a request that was made under the key before. It is different if it asked for
// something else than this one does.
func (c *creation) revisit(ctx context.Context, earlier event, paper ticket, different bool) (object, error) {
	latest, err := transport.Retry(ctx, func(ctx context.Context) (event, error) { return c.status(ctx, earlier.request) })
	switch {
	case err != nil:
		return object{}, fmt.Errorf("reading an earlier request under idempotency_key: %w", err)
	case latest.ended():
	case different:
		if latest, err = c.await(ctx, "release idempotency_key", latest); err != nil {
			return object{}, err
		}
	default:
		// No run has seen it end, so this one takes its place.
		paper.token, paper.request, paper.identifier = "", latest.request, latest.identifier
		return c.follow(ctx, paper)
	}

	found, err := c.survivor(ctx, latest, paper)
	if err != nil && !errors.Is(err, errSpent) {
		return object{}, fmt.Errorf("looking for what an earlier request under idempotency_key made: %w", err)
	}
	c.op.Disown()
	switch {
	case err != nil:
		return object{}, err
	case latest.typeName != "" && latest.typeName != c.typeName:
		return object{}, once.Advise(fmt.Errorf("idempotency_key is in use for %s", joinID(latest.typeName, found.identifier)), keyAdvice)
	case !different && (latest.succeeded() || ((latest.inDoubt() || latest.retriable()) && !c.kind.Contradicts(c.desired(), found.properties))):
		// It is ours, but it may be in use, as the one being replaced is. An adoption is never tainted.
		c.op.MayAdopt, c.recovered = true, true
	}
	adopted, err := c.adopt(found)
	return adopted, once.Advise(err, keyAdvice)
}

const keyAdvice = "An earlier request under the same idempotency_key made that object. Keys hold across the account for 36 hours, " +
	"so give this resource another key if it is to have an object of its own, as a replacement under create_before_destroy is."

// survivor reads the object of an earlier create, or returns errSpent if it has none.
func (c *creation) survivor(ctx context.Context, earlier event, paper ticket) (object, error) {
	requests, err := c.journal(ctx)
	if err != nil {
		return object{}, err
	}
	other := c.handlers
	if earlier.typeName != "" && earlier.typeName != c.typeName {
		other.typeName, other.version = earlier.typeName, ""
	}
	surelyUndone, probablyUndone := requests.undone(earlier)
	justDeleted := c.op.Deleted(joinID(other.typeName, earlier.identifier))
	justSeenVacant := paper.vacant && other.typeName == c.typeName && earlier.identifier == c.name
	if earlier.identifier == "" || earlier.failedWith(types.HandlerErrorCodeAlreadyExists) || surelyUndone || justDeleted || justSeenVacant {
		return object{}, errSpent
	}

	limits := patience{refusal: once.SettleBriefly}
	if earlier.succeeded() && !probablyUndone && time.Since(earlier.at) < once.ShowsWithin+clockSkew {
		// Taking one that is not visible yet for dead would make a second.
		limits.absence = once.SettleFully
	}
	found, err := other.read(ctx, earlier.identifier, limits)
	if transport.IsNotFound(err) || (!earlier.succeeded() && (transport.HasCode(err, handlerRefusals...) || transport.HasCode(err, "ValidationException"))) {
		return object{}, errSpent
	}
	return found, err
}
