package cloudcontrol

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const resourceType = "holdfast_cloudcontrol_resource"

func resource() *schema.Resource {
	return crud.Resource[*client]{
		Type:           resourceType,
		Noun:           "Cloud Control resource",
		Description:    "Manages an object of any type that AWS Cloud Control serves, and checks a reported failure against the object before believing it.",
		Connector:      connector,
		Schema:         resourceSchema(),
		Local:          []string{"role_arn", "type_version_id", givenSchema, ignoreProperties, idempotencyKey, skipValidation},
		DefaultTimeout: handlerTimeout,
		Scope:          func(op *operation) string { return arguments(op.Data.Get).handlers(op.Client).region },
		Key:            lockKey,
		Resolve:        resolveResource,
		Plan:           planResource,
		Create:         createResource,
		Read:           readResource,
		Update:         updateResource,
		Delete:         deleteResource,
		Import:         importResource,
	}.Build()
}

func createResource(ctx context.Context, op *operation) error {
	s, err := subjectOf(ctx, op)
	if err != nil {
		return err
	}
	if err := crud.Set(op.Data, crud.Values{"region": s.region, imported: false, mirrored: false}); err != nil {
		return err
	}
	creation := newCreation(op, s)
	found, err := creation.run(ctx)
	if err != nil {
		return err
	}
	if creation.unfinished {
		if found, err = converge(ctx, op, s, found.identifier, model.Change{Type: s.ignoring(), Desired: s.desired(), Imported: true}); err != nil {
			return err
		}
	}
	if err := op.Data.Set(imported, op.Adopted() && !creation.recovered); err != nil {
		return err
	}
	return storeWritten(op, s, found)
}

func readResource(ctx context.Context, op *operation) error {
	_, identifier, err := splitID(op.ID())
	if err != nil {
		return err
	}
	s, err := subjectOf(ctx, op)
	if err != nil {
		return err
	}
	found, err := s.read(ctx, identifier, patience{refusal: once.SettleFully})
	if transport.HasCode(err, handlerRefusals...) {
		return once.Advise(err, "The type's read handler keeps failing. If the object is gone or never existed, remove it with `terraform state rm`.")
	}
	if err != nil {
		return err
	}
	return storeRefreshed(op, s, found)
}

func updateResource(ctx context.Context, op *operation) error {
	if once.IsProvisional(op.ID()) {
		if done, err := finishCreate(ctx, op); done || err != nil {
			return err
		}
	}
	_, identifier, err := splitID(op.ID())
	if err != nil {
		return err
	}
	s, err := configuredSubject(ctx, op)
	if err != nil {
		return err
	}
	change, _, err := s.revision(before(op.Data))
	if err != nil {
		return err
	}
	found, err := converge(ctx, op, s, identifier, resumed(op, change))
	if err != nil {
		return keepSecretPaths(op, s, err)
	}
	return storeUpdated(op, s, found)
}

// finishCreate settles a create whose outcome was open. It is done if it had to make the object anew.
func finishCreate(ctx context.Context, op *operation) (done bool, err error) {
	creation, err := openCreation(ctx, op)
	if err != nil {
		return false, err
	}
	err = creation.resume(ctx)
	if op.ID() == "" && ctx.Err() == nil {
		done, err = true, createResource(ctx, op)
		if !op.Adopted() {
			return done, err
		}
	}
	if err != nil && op.ID() != "" && !once.IsProvisional(op.ID()) {
		// With its real ID in state, an object that never became ready would pass as finished next time.
		op.Disown()
		return done, once.Advise(err, "To make the object anew, apply with -replace.")
	}
	return done, err
}

func deleteResource(ctx context.Context, op *operation) error {
	if once.IsProvisional(op.ID()) {
		creation, err := openCreation(ctx, op)
		if err != nil {
			return err
		}
		// Only what this create made is to be deleted, however it ended.
		op.MayAdopt = false
		if err := creation.resume(ctx); once.IsProvisional(op.ID()) {
			return err
		}
		if op.ID() == "" {
			return nil
		}
	}
	_, identifier, err := splitID(op.ID())
	if err != nil {
		return err
	}
	s, err := subjectOf(ctx, op)
	if err != nil {
		return err
	}
	if err := remove(ctx, op, s.handlers, identifier); err != nil {
		return err
	}
	// Settling an unfinished create has claimed the name, which its replacement needs.
	op.Disown()
	return nil
}

func importResource(_ context.Context, op *operation) error {
	region, id := cutRegion(op.ID())
	typeName, identifier, err := splitID(id)
	if err != nil {
		return err
	}
	op.Data.SetId(joinID(typeName, strings.TrimSpace(identifier)))
	return crud.Set(op.Data, crud.Values{"type_name": typeName, "region": region, imported: true, mirrored: true})
}

func resolveResource(ctx context.Context, op *operation) (string, error) {
	creation, err := openCreation(ctx, op)
	if err != nil {
		return "", err
	}
	return creation.resolve(ctx)
}

// openCreation rebuilds the create that state stands for. Sent again, it must be the same request.
func openCreation(ctx context.Context, op *operation) (*creation, error) {
	s, err := before(op.Data).subject(ctx, op.Client, schemaOf(op.Data))
	if err != nil {
		return nil, err
	}
	return newCreation(op, s), nil
}

func handlerTimeout(ctx context.Context, op *operation, action crud.Action) (time.Duration, error) {
	kind, err := arguments(op.Data.Get).handlers(op.Client).loadType(ctx, schemaOf(op.Data))
	if err != nil {
		return 0, err
	}
	if op.Incomplete() && action == crud.Update {
		return max(kind.Timeout(string(crud.Create)), kind.Timeout(string(action))), nil
	}
	return kind.Timeout(string(action)), nil
}

func lockKey(ctx context.Context, op *operation) (string, error) {
	s, err := subjectOf(ctx, op)
	if err != nil {
		return "", err
	}
	return s.lockKey(), nil
}
