package cloudcontrol

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// resume takes up the create that the entry's provisional ID stands for. The entry is left with the
// object's ID, or with none if nothing was made, or as it was if that is still open.
func (c *creation) resume(ctx context.Context) error {
	paper, err := parseTicket(c.op.ID())
	if err != nil {
		return err
	}
	if paper.request == "" {
		_, err = c.attempt(ctx, paper, true)
	} else {
		_, err = c.follow(ctx, paper)
	}
	return err
}

// resolve is resume by reads alone. It returns the ID that the entry should have.
func (c *creation) resolve(ctx context.Context) (string, error) {
	paper, err := parseTicket(c.op.ID())
	if err != nil {
		return "", err
	}
	if paper.request == "" {
		if time.Since(paper.lookedAt) < tokenLife {
			return c.op.ID(), nil
		}
		return c.forget(), nil
	}

	latest, err := transport.Retry(ctx, func(ctx context.Context) (event, error) { return c.status(ctx, paper.request) })
	expired := transport.IsNotFound(err) && time.Since(paper.lookedAt) > once.ShowsWithin
	switch {
	case expired:
		latest = forgotten(paper)
	case err != nil && !transport.IsNotFound(err):
		return "", err
	case !latest.ended():
		return c.op.ID(), nil
	}
	latest.identifier = cmp.Or(latest.identifier, paper.identifier)
	left, err := c.inspect(ctx, latest, paper)
	switch {
	case err != nil:
		return "", err
	case left.standing <= foreign && expired:
		return c.forget(), nil
	case left.standing <= foreign:
		return "", nil
	case left.standing == broken && !expired:
		// The failure has not been reported yet. The apply does that.
		return c.op.ID(), nil
	case left.standing == whole:
		err = c.op.Forgive(ctx, left.failure, left.isWhole)
	}
	return joinID(c.typeName, left.object.identifier), err
}

func (c *creation) forget() string {
	c.op.Warn("An unfinished create can no longer be traced", fmt.Sprintf(
		"Cloud Control has forgotten the request to %s, so it is treated as never made. If the object exists, import it before you apply.", c.what()))
	return ""
}
