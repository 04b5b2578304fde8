package cloudcontrol

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// standing is what an ended create has left behind. From broken on, the object is ours.
type standing int

const (
	nothing standing = iota
	// foreign is an object that cannot be told to be this request's.
	foreign
	// broken is one whose failure stands.
	broken
	// begun is one that an update can finish.
	begun
	// whole is one that is as configured, although the request failed.
	whole
	// made is that of a request that succeeded. It has not been read yet.
	made
)

type leftover struct {
	standing standing
	object   object
	failure  error
}

func (l leftover) isWhole(context.Context) (bool, error) { return l.standing == whole, nil }

// inspect checks an ended create against the object, by reads alone. After an error the matter is still open.
func (c *creation) inspect(ctx context.Context, final event, paper ticket) (leftover, error) {
	final.identifier = cmp.Or(final.identifier, c.name)
	taken := final.failedWith(types.HandlerErrorCodeAlreadyExists)
	switch {
	case final.succeeded() && final.identifier == "":
		return leftover{}, fmt.Errorf("request %s succeeded, but does not name what it made", final.request)
	case final.succeeded():
		return leftover{standing: made, object: object{identifier: final.identifier}}, nil
	case final.identifier == "" && taken:
		return leftover{failure: once.Advise(final.failure(), "The service did not say which object is in the way, and it was left as it is. "+
			"If it is yours, look up its identifier and import it:\n\n"+c.op.ImportBlock(joinID(c.typeName, "IDENTIFIER")))}, nil
	case final.identifier == "":
		return leftover{failure: final.failure()}, nil
	}

	found, err := c.read(ctx, final.identifier, c.patienceAfter(final, paper))
	switch {
	case err == nil:
		judged := c.judge(ctx, final, paper, found)
		// An interrupt may have cut the evidence short.
		return leftover{standing: judged, object: found, failure: final.failure()}, context.Cause(ctx)
	case transport.IsNotFound(err):
		return leftover{failure: final.failure()}, nil
	case transport.HasCode(err, handlerRefusals...), transport.HasCode(err, "ValidationException"), c.name != "" && !paper.vacant && ctx.Err() == nil:
		// In state, an identifier that cannot be read would break every later plan.
		return leftover{failure: once.Advise(final.failure(), fmt.Sprintf(
			"%s cannot be read either, so most likely it is no valid identifier and nothing was made: %s\n\nCheck its parts, for instance for an ID where an ARN belongs. "+
				"If the object does exist and is yours, import it:\n\n%s", final.identifier, err, c.op.ImportBlock(joinID(c.typeName, final.identifier))))}, nil
	default:
		return leftover{}, fmt.Errorf("%w; checking what that left behind failed too: %w", final.failure(), err)
	}
}

// patienceAfter waits for an object only if the request may well have made it, and it would be ours.
func (c *creation) patienceAfter(final event, paper ticket) patience {
	likely := final.inDoubt() || final.failedWith(types.HandlerErrorCodeNotStabilized) || (paper.vacant && final.failedWith(types.HandlerErrorCodeAlreadyExists))
	switch {
	case likely && c.op.Action == crud.Create:
		return patience{absence: once.SettleFully, refusal: once.ShowsWithin, fault: once.ShowsWithin}
	case likely:
		return patience{absence: once.SettleBriefly, refusal: once.SettleFully}
	// A second request for a name would be refused, but one without a name would make a second object.
	case c.name == "" && final.retriable():
		return patience{absence: once.SettleFully, refusal: once.SettleFully}
	case c.name == "":
		return patience{absence: once.SettleBriefly, refusal: once.SettleBriefly}
	default:
		return patience{refusal: once.SettleBriefly, fault: lookLimit}
	}
}

// judge says whose the object is that a failed create names. Nothing in the API tells, so it goes
// by the read before the create, by the object's content, and by the other requests for it.
func (c *creation) judge(ctx context.Context, final event, paper ticket, found object) standing {
	desired := c.desired()
	matches := len(c.kind.Mismatches(desired, found.properties)) == 0
	taken := final.failedWith(types.HandlerErrorCodeAlreadyExists)
	switch {
	case c.op.HeldByAnother(joinID(c.typeName, found.identifier)):
		return foreign
	case final.failedWith(types.HandlerErrorCodeNotStabilized):
		return broken
	case taken && (!paper.vacant || !matches):
		return foreign
	// The read before the create proved nothing about any other spelling of the name.
	case taken && final.identifier != c.name && found.identifier != c.name:
		return foreign
	case c.name != "" && !paper.vacant, c.kind.Contradicts(desired, found.properties), c.madeByRival(ctx, final, paper.lookedAt):
		return foreign
	case taken:
		return whole
	case matches && (final.inDoubt() || final.retriable()) && !c.kind.HasWriteOnly(desired):
		return whole
	case final.retriable() && len((model.Change{Type: c.kind, Desired: desired}).Immutable(found.properties)) == 0:
		return begun
	default:
		return broken
	}
}

// alreadyExists is the event for a create that was refused at once, and so made nothing.
func alreadyExists(refusal error) event {
	refused := event{status: types.OperationStatusFailed, code: types.HandlerErrorCodeAlreadyExists}
	if failure, ok := errors.AsType[*transport.Error](refusal); ok {
		refused.message, refused.request = failure.Message, failure.RequestID
	}
	return refused
}

// forgotten stands in for a request that is too old for the service to know how it ended.
func forgotten(paper ticket) event {
	return event{request: paper.request, status: "EXPIRED", message: "the request is no longer known"}
}
