package cloudcontrol

import (
	"context"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

const resourceType = "holdfast_cloudcontrol_resource"

func resource() *crud.Built {
	return crud.Resource[*client]{
		Type: resourceType,
		Noun: "Cloud Control resource",
		Description: "Manages an object of any type that AWS Cloud Control serves, " +
			"and checks a reported failure against the object before believing it.",
		Connector:      connector,
		Schema:         resourceSchema(),
		Local:          []string{"role_arn", "type_version_id", givenSchema, ignoreProperties, idempotencyKey, skipValidation},
		DefaultTimeout: handlerTimeout,
		Region:         func(op *operation) string { return arguments(op.Data.Get).handlers(op.Client).region },
		Scope:          accountScope,
		Marks:          marks,
		Key:            naturalKey,
		KeyName:        "type and identifier",
		KeyArguments:   []string{"type_name", "type_version_id", "region", givenSchema},
		RequestKey:     idempotencyKey,
		Resume:         resumeCreate,
		Plan:           planResource,
		Create:         createResource,
		Read:           readResource,
		Update:         updateResource,
		Delete:         deleteResource,
		Import:         importResource,
	}.Build()
}

func createResource(ctx context.Context, op *operation) error {
	s, err := configOf(ctx, op)
	if err != nil {
		return err
	}
	if err := attr.Set(op.Data, attr.Values{"region": s.region, imported: false, mirrored: false}); err != nil {
		return err
	}
	if !s.defaults.values.IsEmpty() && !s.own().At(s.defaults.Path).Present() {
		s.spareOthersTags(defaultTags{})
	}
	creation := newCreation(op, s)
	made, err := creation.steps().Create(ctx, op.Entry)
	if err != nil {
		return err
	}
	found, err := creation.finish(ctx, made)
	if err != nil {
		return err
	}
	// What was taken back got its write-only values from this very configuration.
	if err := op.Data.Set(imported, op.Adopted() && !op.TakenBack()); err != nil {
		return err
	}
	op.SawMark(found.mark)
	return storeWritten(op, s, found)
}

// resumeCreate rebuilds the create that state stands for. Sent again, it must be the same request.
func resumeCreate(ctx context.Context, op *operation) (once.Resumer, error) {
	state := before(op.Data)
	if state.text(sensitiveProperties) != "" {
		state = state.with(attr.Values{sensitiveBody: current(op.Data).text(sensitiveBody)})
	}
	s, err := state.config(ctx, op.Client, schemaOf(op.Data))
	if err != nil {
		return nil, err
	}
	steps := newCreation(op, s).steps()
	// A refresh and a destroy are not given sensitive_body, so they can only look for what the request made.
	if s.lacksSecrets() {
		steps.TokenLife = 0
	}
	return steps, nil
}

func readResource(ctx context.Context, op *operation) error {
	s, identifier, err := locate(ctx, op)
	if err != nil {
		return err
	}
	// An import does not set identifier. What it does not find, Terraform reports by itself. A move from awscc
	// leaves the object unread, and one from version 5 of the AWS provider leaves no region.
	state, limits := arguments(op.Data.Get), readLimits{refusal: aWhile}
	moved := state.text("identifier") != "" && (state.isUnread() || state.text("region") == "")
	if moved {
		limits.absence = briefly
	}
	read := func(ctx context.Context) (object, error) { return s.read(ctx, identifier, limits) }
	found, err := read(ctx)
	if err == nil && s.losesPath(state, found) {
		found, err = once.ReadUntilSteady(ctx, found, read, func(a, b object) bool { return s.losesPath(state, a) == s.losesPath(state, b) })
	}
	if moved {
		err = s.explainMissingMoved(err)
	}
	if apierr.HasCode(err, handlerRefusals...) {
		return apierr.Advise(err, "The type's read handler keeps failing. "+
			"If the object is gone or never existed, remove it with `terraform state rm`.")
	}
	if err != nil {
		return err
	}
	op.SawMark(found.mark)
	values, err := s.refreshed(state, found)
	if err != nil {
		return err
	}
	// An import may name the object in another way, and two entries for one object must have one ID.
	if state.isUnread() {
		if err := op.Rename(joinID(s.typeName, found.identifier)); err != nil {
			return err
		}
	}
	return storeObject(op, values)
}

func updateResource(ctx context.Context, op *operation) error {
	_, identifier, err := splitID(op.ID())
	if err != nil {
		return err
	}
	r, err := plannedRevision(ctx, op)
	if err != nil {
		return err
	}
	u := updater{op: op, config: r.config, identifier: identifier, change: resumed(op, r.change)}
	if !op.Incomplete() && r.change.Needed(r.lastRead) {
		u.planned = r.lastRead
	}
	found, err := u.converge(ctx)
	if err != nil {
		return keepSecretPaths(op, r, err)
	}
	op.SawMark(found.mark)
	return storeUpdated(op, r, found)
}

func deleteResource(ctx context.Context, op *operation) error {
	s, identifier, err := locate(ctx, op)
	if err != nil {
		return err
	}
	return remove(ctx, op, s.handlers, identifier)
}

func importResource(_ context.Context, op *operation) error {
	id, native := strings.CutPrefix(op.ID(), intoBody)
	region, id := cutRegion(id)
	typeName, identifier, err := splitID(id)
	if err != nil {
		return err
	}
	op.Data.SetId(joinID(typeName, strings.TrimSpace(identifier)))
	values := attr.Values{"type_name": typeName, "region": region, imported: true, mirrored: true}
	if native {
		values[body] = unreadBody
	}
	return attr.Set(op.Data, values)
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

// naturalKey is the ID that the object will have, if the configuration decides that.
func naturalKey(ctx context.Context, op *operation) (string, error) {
	s, err := configOf(ctx, op)
	if err != nil || s.kind.Name(s.desired()) == "" {
		return "", err
	}
	return joinID(s.typeName, s.kind.Name(s.desired())), nil
}

// locate returns an existing entry's configuration and identifier.
func locate(ctx context.Context, op *operation) (config, string, error) {
	_, identifier, err := splitID(op.ID())
	if err != nil {
		return config{}, "", err
	}
	s, err := configOf(ctx, op)
	return s, identifier, err
}
