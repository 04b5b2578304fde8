package tfe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// prior reads an attribute as state has it, whatever the plan says.
func prior(op *operation, name string) string {
	before, _ := op.Data.GetChange(name)
	return before.(string)
}

// storedRunID is empty if the resource has no run.
func storedRunID(op *operation) string {
	if id := prior(op, "run_id"); id != "" || !strings.HasPrefix(op.ID(), "run-") {
		return id
	}
	// The entry was just imported, or its provisional ID resolved.
	return op.ID()
}

func readRun(ctx context.Context, op *operation) error {
	id := storedRunID(op)
	if id == "" {
		return learnOrganization(ctx, op)
	}
	imported := prior(op, "workspace_id") == ""
	r, err := op.Client.readRunWith(ctx, id, "plan,workspace")
	switch {
	case transport.IsNotFound(err) && imported:
		return transport.Final(err)
	case transport.IsNotFound(err):
		return missingRun(ctx, op, id, err)
	case err != nil:
		return err
	case r.Workspace == nil:
		return garbled()
	case r.IsDestroy && imported:
		return errors.New("it is a destroy run, and only an apply run can be imported")
	}

	values := crud.Values{"run_id": r.ID, "status": string(r.Status)}
	if imported {
		values["workspace_id"] = r.Workspace.ID
	}
	// What the server did not include is asked for only while state lacks it.
	home := r.Workspace
	if home.Name == "" && prior(op, "url") == "" {
		if home, err = get[workspaceName](ctx, op.Client, nil, "workspaces", home.ID); err != nil {
			return notProofOfAbsence(err)
		}
	}
	if home.Name != "" {
		values["organization"], values["url"] = home.Organization.name(), op.Client.runURL(home.Organization.name(), home.Name, r.ID)
	}
	if string(r.Status) != prior(op, "status") || (r.Plan != nil && r.Plan.Status != "") {
		addCounts(ctx, op.Client, r, values)
	}
	return crud.Set(op.Data, values)
}

// learnOrganization serves a resource with no run that was moved in, or got its destroy block later.
// Without the name, a destroy could never tell that the workspace is gone.
func learnOrganization(ctx context.Context, op *operation) error {
	if _, armed := recipeOf(op.Data, destroyRun); !armed || prior(op, "organization") != "" {
		return nil
	}
	if home, err := getOptional[workspaceName](ctx, op.Client, "workspaces", prior(op, "workspace_id")); err == nil {
		return op.Data.Set("organization", home.Organization.name())
	}
	return nil
}

func notProofOfAbsence(err error) error {
	if transport.IsNotFound(err) {
		return transport.Final(err)
	}
	return err
}

// addCounts leaves zeros if the plan cannot be read, which is no reason to fail a run.
func addCounts(ctx context.Context, c *client, r *run, values crud.Values) {
	ctx, cancel := transport.Within(ctx, lookupTimeout)
	defer cancel()
	plan, err := c.planOf(ctx, r)
	if err != nil {
		plan = &planPhase{}
	}
	values["resource_additions"], values["resource_changes"], values["resource_destructions"] = plan.Additions, plan.Changes, plan.Destructions
}

// missingRun decides on a run that was not found. Runs go only with their workspace, and forgetting
// one wrongly would queue another and lose the destroy block.
func missingRun(ctx context.Context, op *operation, id string, notFound error) error {
	workspaceID := prior(op, "workspace_id")
	_, err := get[workspaceName](ctx, op.Client, nil, "workspaces", workspaceID)
	switch {
	case err != nil && !transport.IsNotFound(err):
		return err
	case err != nil && workspaceIsGone(ctx, op):
		return notFound
	}
	op.Warn("The workspace run cannot be read", fmt.Sprintf(
		"The API does not show run %s, but workspace %s is not known to be gone: \"not found\" also means that the token lacks a right. "+
			"The resource stays in state. If the workspace was deleted, remove it with `terraform state rm`.", id, workspaceID))
	return nil
}

// workspaceIsGone judges a workspace that was not found. That proves it gone only if the token would
// see it otherwise, which is so if it has rights over the whole organization.
func workspaceIsGone(ctx context.Context, op *operation) bool {
	name := prior(op, "organization")
	if name == "" {
		return false
	}
	org, err := getOptional[organization](ctx, op.Client, "organizations", name)
	if err == nil && org.Rights.CreateWorkspace != nil {
		return *org.Rights.CreateWorkspace
	}
	// A token that is confined to some workspaces is not shown the organization's capacity.
	_, err = getOptional[gotfe.Capacity](ctx, op.Client, "organizations", name, "capacity")
	return err == nil
}

// record stores an apply run as the resource's latest. State has no place for a destroy run.
func (d *driver) record(ctx context.Context, r *run) error {
	if d.op.Action == crud.Delete {
		return nil
	}
	// A finishing update keeps the ID, which other resources' plans already hold.
	if d.op.Action == crud.Create || d.op.ID() == "" {
		if err := d.op.Own(r.ID); err != nil {
			return err
		}
	}
	values := blankRun()
	values["run_id"], values["status"], values["url"], values["organization"] = r.ID, string(r.Status), d.url(r), d.workspace.Organization.name()
	if r.final() {
		addCounts(ctx, d.client, r, values)
	}
	return d.op.Keep(values)
}

// recordOpen stores a request whose outcome is not known.
func (d *driver) recordOpen(sent request) error {
	if d.op.Action == crud.Delete {
		return nil
	}
	d.op.Data.SetId(sent.provisionalID())
	values := blankRun()
	values["organization"] = d.workspace.Organization.name()
	return d.op.Keep(values)
}

// stored reads the run that an unfinished create left in state. It is nil if there is none.
func (d *driver) stored(ctx context.Context) (*run, error) {
	if once.IsProvisional(d.op.ID()) {
		return nil, d.stillOpen(ctx)
	}
	id := storedRunID(d.op)
	if id == "" {
		return nil, nil
	}
	d.client.hold(id)
	r, err := transport.Retry(ctx, func(ctx context.Context) (*run, error) { return d.client.readRun(ctx, id) })
	switch {
	case transport.IsNotFound(err) && d.op.Action == crud.Delete:
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading run %s: %w", id, err)
	default:
		return r, nil
	}
}
