package tfe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	runType = "holdfast_tfe_workspace_run"
	// A run may wait for workers, for other runs and for people.
	runTimeout = 12 * time.Hour
)

func runResource(connector crud.Connector[*client]) *schema.Resource {
	return crud.Resource[*client]{
		Type:        runType,
		Noun:        "workspace run",
		Description: "Queues an apply run in an HCP Terraform or Terraform Enterprise workspace when it is created, and a destroy run when it is destroyed.",
		Connector:   connector,
		Schema:      runSchema(),
		Local:       []string{string(applyRun), string(destroyRun), "idempotency_key"},
		NoAdoption:  true,
		Timeouts:    crud.Timeouts{Create: runTimeout, Update: runTimeout, Delete: runTimeout},
		Plan:        planRun,
		Resolve:     resolveRun,
		Create:      createRun,
		Read:        readRun,
		Update:      finishRun,
		Delete:      deleteRun,
		Import:      importRun,
	}.Build()
}

func createRun(ctx context.Context, op *operation) error {
	if err := crud.Set(op.Data, blankRun()); err != nil {
		return err
	}
	d, wanted := newDriver(op, applyRun)
	if !wanted {
		return createWithoutRun(ctx, d)
	}
	if err := d.look(ctx); err != nil {
		return err
	}
	r, err := d.start(ctx)
	if err != nil {
		return err
	}
	return d.seeThrough(ctx, r)
}

func createWithoutRun(ctx context.Context, d *driver) error {
	organization := ""
	// A wrong ID should show now, and not when the workspace is to be destroyed.
	if _, armed := recipeOf(d.op.Data, destroyRun); armed {
		if err := d.look(ctx); err != nil {
			return err
		}
		organization = d.workspace.Organization.name()
	}
	return errors.Join(d.op.Data.Set("organization", organization), d.op.Own("no-run-"+newNonce()))
}

func planRun(_ context.Context, plan *crud.Plan[*client]) (err error) {
	if plan.Incomplete() {
		for _, name := range slices.Concat(runTexts, runCounts) {
			err = errors.Join(err, plan.Diff.SetNewComputed(name))
		}
	}
	return err
}

// finishRun completes a create that was interrupted or untainted. No other update gets this far.
func finishRun(ctx context.Context, op *operation) error {
	d, wanted := newDriver(op, applyRun)
	if err := d.look(ctx); err != nil {
		return err
	}
	r, err := d.stored(ctx)
	if err != nil {
		return err
	}
	// The block has changed since, so the run is no longer the one that it asks for.
	if r != nil && (!wanted || d.outdated(r)) {
		if r, err = d.stop(ctx, r, "the resource's apply block has changed"); err != nil {
			return err
		}
	}
	switch {
	case !wanted && r == nil:
		return op.Keep(blankRun())
	case !wanted:
		return d.record(ctx, r)
	case r == nil || r.failed():
		if r, err = d.start(ctx); err != nil {
			return err
		}
	}
	return d.seeThrough(ctx, r)
}

func deleteRun(ctx context.Context, op *operation) error {
	// A run that was not waited for may still be going, and must not pass as the replacement's own.
	if id := storedRunID(op); id != "" {
		op.Client.hold(id)
	}
	d, wanted := newDriver(op, destroyRun)
	if !wanted && !op.Incomplete() {
		return nil
	}
	if err := d.look(ctx); err != nil {
		if transport.IsNotFound(err) && workspaceIsGone(ctx, op) {
			return nil
		}
		return err
	}
	if op.Incomplete() {
		return dropIncomplete(ctx, d)
	}

	r, err := d.start(ctx)
	if err == nil {
		err = d.seeThrough(ctx, r)
	}
	if d.neverConfigured(err) {
		op.Warn("The workspace has nothing to destroy", fmt.Sprintf(
			"Workspace %s never had a configuration, so no destroy run can be queued. It holds %d resources.", d.workspace.Name, d.workspace.ResourceCount))
		return nil
	}
	return err
}

// dropIncomplete queues no destroy run. Terraform replaces a failed create by itself, and that must
// not destroy all that the workspace held before.
func dropIncomplete(ctx context.Context, d *driver) error {
	r, err := d.stored(ctx)
	if err != nil {
		return err
	}
	if r != nil {
		if _, err := d.stop(ctx, r, "its resource was destroyed or replaced"); err != nil {
			return err
		}
	}
	if err := d.look(ctx); err != nil {
		return err
	}
	// A finishing update that was killed leaves a run that state does not name.
	if d.abandoned(d.workspace.CurrentRun) {
		if r, _, err = d.outwait(ctx, d.workspace.CurrentRun); err == nil {
			_, err = d.awaitEnd(ctx, r)
		}
		if err = errors.Join(err, d.look(ctx)); err != nil {
			return err
		}
	}
	d.op.Warn("No destroy run was queued", fmt.Sprintf(
		"This resource's create never finished, so removing or replacing it destroys nothing. Workspace %s holds %d resources, which are left as they are.",
		d.workspace.Name, d.workspace.ResourceCount))
	return nil
}

func importRun(_ context.Context, op *operation) error {
	if !runIDPattern.MatchString(op.ID()) {
		return once.Advise(fmt.Errorf("%q is not a run's ID", op.ID()), "A run's ID, such as run-CZcmD7eagjhyX0vN, ends the address of its page.")
	}
	return nil
}
