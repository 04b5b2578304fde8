package databricks

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/softdelete"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const deliveryType = "holdfast_databricks_log_delivery"

func deliveryResource() *schema.Resource {
	return crud.Resource[*client]{
		Type:        deliveryType,
		Noun:        "log delivery",
		Description: "Delivers a Databricks account's billable usage logs or audit logs to an S3 bucket.",
		Connector:   connector,
		Schema:      deliverySchema(),
		Local:       []string{"revive_disabled"},
		Validate:    []schema.ValidateRawResourceConfigFunc{validatePairing},
		Plan:        planDelivery,
		Key:         deliveryKey,
		Resolve:     resolveDelivery,
		Create:      createDelivery,
		Read:        readDelivery,
		Update:      updateDelivery,
		Delete:      deleteDelivery,
		Import:      deliveryIDs.importID,
	}.Build()
}

func createDelivery(ctx context.Context, op *operation) error {
	wanted, err := wantedDelivery(op)
	if err != nil {
		return err
	}
	creation := softdelete.Creation[delivery]{
		Creation: deliveryCreation(op, wanted),
		Switch:   func(found delivery) softdelete.Switch[delivery] { return deliverySwitch(op, found) },
		Target:   positionOf(wanted.Status),
		Revive:   crud.Get[bool](op.Data, "revive_disabled"),
	}
	if _, err := creation.Create(ctx, op.Entry); err != nil {
		return err
	}
	return updateDelivery(ctx, op)
}

func readDelivery(ctx context.Context, op *operation) error {
	stored, err := storedDelivery(op)
	if err != nil {
		return err
	}
	found, err := deliverySwitch(op, stored).Read(ctx)
	if err != nil {
		return err
	}
	return storeDelivery(op, found)
}

// updateDelivery brings the status, which is all that can change, to the configured one.
func updateDelivery(ctx context.Context, op *operation) error {
	stored, err := storedDelivery(op)
	if err != nil {
		return err
	}
	found, err := deliverySwitch(op, stored).Set(ctx, op.Entry, positionOf(stored.Status))
	if err != nil {
		return err
	}
	return storeDelivery(op, found)
}

func deleteDelivery(ctx context.Context, op *operation) error {
	stored, err := storedDelivery(op)
	if err != nil {
		return err
	}
	return deliverySwitch(op, stored).Disable(ctx, op.Entry)
}

func deliveryKey(_ context.Context, op *operation) (string, error) {
	wanted, err := wantedDelivery(op)
	return wanted.key(), err
}

func resolveDelivery(ctx context.Context, op *operation) (string, error) {
	wanted, err := wantedDelivery(op)
	if err != nil {
		return "", err
	}
	return deliveryCreation(op, wanted).Resolve(ctx, op.Entry)
}

func wantedDelivery(op *operation) (delivery, error) {
	account, err := pinAccount(op)
	return expandDelivery(op.Data, account), err
}

func storedDelivery(op *operation) (delivery, error) {
	account, id, err := deliveryIDs.split(op.ID())
	stored := expandDelivery(op.Data, account)
	stored.ID = id
	return stored, err
}

func storeDelivery(op *operation, found delivery) error {
	values := flattenDelivery(found)
	// Whatever the API returns as an audit delivery's month means nothing, and must not replace it.
	if found.LogType == auditLogs {
		values["delivery_start_time"] = op.Data.Get("delivery_start_time")
	}
	if attempt := found.LastAttempt; attempt != nil && attempt.Status == "USER_FAILURE" && found.Status != statusDisabled {
		op.Warn("Databricks cannot deliver the logs", fmt.Sprintf(
			"The last attempt of log delivery %s ended in USER_FAILURE: %s\n\nCheck the IAM role's rights and the bucket's policy.", found.stateID(), transport.Excerpt(attempt.Message)))
	}
	return crud.Set(op.Data, values)
}

func deliveryCreation(op *operation, wanted delivery) once.Creation[delivery] {
	c := op.Client
	limit := &limitGuard{op: op, subject: wanted}
	list := func(ctx context.Context) ([]delivery, error) {
		return c.listDeliveries(ctx, wanted.Account, url.Values{"credentials_id": {wanted.CredentialsID}})
	}
	return once.Creation[delivery]{
		ID:        delivery.stateID,
		CreatedAt: func(d delivery) time.Time { return time.UnixMilli(d.CreatedAt) },
		Find: func(ctx context.Context) ([]delivery, error) {
			listed, err := list(ctx)
			if err != nil {
				return nil, err
			}
			return c.twinsOf(ctx, wanted, listed)
		},
		FindRecent: func(ctx context.Context) ([]delivery, error) {
			listed, err := c.deliveries.recent(ctx, wanted.Account+" "+wanted.CredentialsID, list)
			if err != nil {
				return nil, err
			}
			return c.twinsOf(ctx, wanted, listed)
		},
		Send: func(ctx context.Context) (made delivery, err error) {
			err = limit.send(ctx, wanted.Status, func() (err error) {
				made, err = c.createDelivery(ctx, wanted)
				return err
			})
			return made, err
		},
	}
}

// twinsOf picks the deliveries that satisfy wanted, the latest changed first. It reads each one,
// since its status decides whether it is revived, and a listing may lag.
func (c *client) twinsOf(ctx context.Context, wanted delivery, listed []delivery) ([]delivery, error) {
	var twins []delivery
	for _, candidate := range listed {
		if !candidate.satisfies(wanted) {
			continue
		}
		twin, err := c.getDelivery(ctx, candidate.Account, candidate.ID)
		if err != nil {
			return nil, err
		}
		twins = append(twins, twin)
	}
	slices.SortStableFunc(twins, func(a, b delivery) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return twins, nil
}

func deliverySwitch(op *operation, d delivery) softdelete.Switch[delivery] {
	limit := &limitGuard{op: op, subject: d}
	return softdelete.Switch[delivery]{
		Lag:      op.Lag(),
		Read:     func(ctx context.Context) (delivery, error) { return op.Client.getDelivery(ctx, d.Account, d.ID) },
		Position: func(found delivery) (softdelete.Position, error) { return positionOf(found.Status), nil },
		Send: func(ctx context.Context, target softdelete.Position) error {
			status := statusEnabled
			if target == softdelete.Disabled {
				status = statusDisabled
			}
			return limit.send(ctx, status, func() error { return op.Client.setDeliveryStatus(ctx, d.Account, d.ID, status) })
		},
	}
}

func positionOf(status string) softdelete.Position {
	switch status {
	case statusEnabled:
		return softdelete.Enabled
	case statusDisabled:
		return softdelete.Disabled
	default:
		return softdelete.Moving
	}
}
