package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// How long a read before the create may fail before the create goes ahead without its answer.
const lookLimit = 30 * time.Second

// creation makes one object. Its methods return that object once it is the entry's.
type creation struct {
	subject
	op *operation
	// name is the identifier, if the configuration decides it.
	name string
	// unfinished is set if the object may not be as configured yet.
	unfinished bool
	// recovered is set if an earlier run made the object from the same request.
	recovered bool
}

func newCreation(op *operation, s subject) *creation {
	if s.region != s.defaultRegion {
		op.ImportPrefix = s.region + "/"
	}
	return &creation{subject: s, op: op, name: s.kind.Name(s.desired())}
}

// run looks, then sends requests until one has made the object or has failed for good.
func (c *creation) run(ctx context.Context) (object, error) {
	var backoff transport.Backoff
	generation := 0
	existing, paper, err := c.look(ctx)
	for err == nil && existing == nil {
		paper.token = c.token(generation)
		found, failure := c.attempt(ctx, paper, false)
		switch {
		case failure == nil || c.op.ID() != "":
			return found, failure
		case errors.Is(failure, errSpent) && generation < maxGenerations:
			generation++
		case transport.HasCode(failure, concurrentOperation):
			if err = c.makeWay(ctx, &backoff, failure); err == nil {
				existing, paper, err = c.look(ctx)
			}
		case transport.ClassOf(failure) == transport.Passing:
			generation++
			err = backoff.Pause(ctx, failure)
		default:
			return object{}, failure
		}
	}
	if err != nil {
		return object{}, err
	}
	return c.adopt(*existing)
}

// look reads the object that the configuration names, if it names one. Some handlers cannot answer
// for an object that does not exist, so a failure only leaves the name's vacancy unproven.
func (c *creation) look(ctx context.Context) (*object, ticket, error) {
	paper := ticket{lookedAt: time.Now()}
	if c.name == "" {
		return nil, paper, nil
	}
	var found object
	var err error
	// Reads may go on showing the object that this one replaces.
	if _, waitErr := wait.Until(ctx, "the deleted object to go", once.SettleFully, func(ctx context.Context) (bool, error) {
		found, err = c.read(ctx, c.name, patience{refusal: once.SettleBriefly, fault: lookLimit})
		// A failed read is an answer here, and is judged below.
		lingers := err == nil && c.op.Deleted(joinID(c.typeName, found.identifier))
		return !lingers, nil
	}); waitErr != nil {
		err = waitErr
	}
	switch {
	case err == nil:
		return &found, paper, nil
	case ctx.Err() != nil:
		return nil, paper, fmt.Errorf("looking for an existing %s: %w", c.typeName, err)
	default:
		paper.vacant = transport.IsNotFound(err)
		return nil, paper, nil
	}
}

// attempt sends one request and follows it to its end. Until then the entry holds the ticket.
func (c *creation) attempt(ctx context.Context, paper ticket, resent bool) (object, error) {
	earlier, err := c.earlierRequests(ctx)
	if err != nil {
		return object{}, err
	}
	sentAt := time.Now()
	write := request{what: c.what(), unanswered: resent, send: func(ctx context.Context) (event, error) { return c.create(ctx, c.desired(), paper.token) }}
	accepted, err := write.submit(ctx)
	switch {
	case errors.Is(err, once.ErrUnresolved):
		c.op.Data.SetId(paper.id())
		return object{}, err
	case transport.HasCode(err, "AlreadyExistsException"):
		return c.conclude(ctx, alreadyExists(err), ticket{})
	case err != nil:
		c.op.Disown()
		return object{}, err
	}

	if earlier != nil {
		replayed := earlier.predates(accepted, sentAt) || (!earlier.complete && c.hasSucceeded(ctx, accepted))
		// A conflict has been seen in answer to a plain repeat, so that of a new request is ours.
		different := write.conflicted && (replayed || !write.unanswered || !earlier.complete)
		earlier.record(accepted)
		if replayed || different {
			return c.revisit(ctx, accepted, paper, different)
		}
	}
	paper.token, paper.request, paper.identifier = "", accepted.request, accepted.identifier
	return c.follow(ctx, paper)
}

func (c *creation) what() string { return "create the " + c.typeName }

func (c *creation) follow(ctx context.Context, paper ticket) (object, error) {
	c.op.Data.SetId(paper.id())
	final, err := c.await(ctx, c.what(), event{request: paper.request, identifier: paper.identifier})
	paper.identifier = final.identifier
	c.op.Data.SetId(paper.id())
	if err != nil {
		return object{}, err
	}
	return c.conclude(ctx, final, paper)
}

// conclude gives the entry the object that an ended request made, or nothing.
func (c *creation) conclude(ctx context.Context, final event, paper ticket) (object, error) {
	left, err := c.inspect(ctx, final, paper)
	if err != nil {
		return object{}, err
	}
	c.op.Disown()
	switch left.standing {
	case nothing:
		return object{}, left.failure
	case foreign:
		adopted, err := c.adopt(left.object)
		if err != nil {
			err = fmt.Errorf("%w; the create ended in %w", err, left.failure)
		}
		return adopted, err
	}

	if err := c.own(left.object.identifier); err != nil {
		return object{}, err
	}
	switch left.standing {
	case made:
		return c.read(ctx, left.object.identifier, patience{absence: once.ShowsWithin, refusal: once.ShowsWithin})
	case begun:
		c.unfinished = true
		return left.object, nil
	default:
		return left.object, c.op.Forgive(ctx, left.failure, left.isWhole)
	}
}

func (c *creation) own(identifier string) error {
	if err := c.op.Own(joinID(c.typeName, identifier)); err != nil {
		return err
	}
	return c.op.Data.Set("identifier", identifier)
}

// adopt takes over an object that was there before, or refuses to.
func (c *creation) adopt(existing object) (object, error) {
	var objection error
	if paths := (model.Change{Type: c.ignoring(), Desired: c.desired(), Imported: true}).Immutable(existing.properties); len(paths) > 0 {
		objection = fmt.Errorf("it differs in %s, which cannot be changed", strings.Join(paths, ", "))
	}
	c.unfinished = true
	return existing, c.op.Adopt(joinID(c.typeName, existing.identifier), objection)
}
