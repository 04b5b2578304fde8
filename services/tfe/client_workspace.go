package tfe

import (
	"context"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// readWorkspace returns the workspace with the whole of its current run.
func (c *client) readWorkspace(ctx context.Context, id string) (*workspace, error) {
	w, err := getWith[workspace](ctx, c, "current_run", "workspaces", id)
	switch {
	case err != nil:
		return nil, err
	case w.ID == "":
		return nil, garbled()
	}
	// The run that holds the lock heads the queue, whichever run the server calls current.
	if w.LockedBy != nil && w.LockedBy.Run != nil {
		w.CurrentRun = w.LockedBy.Run
	}
	if w.CurrentRun != nil && w.CurrentRun.Status == "" {
		w.CurrentRun, err = c.readHead(ctx, w.CurrentRun.ID)
	}
	return w, err
}

// findWorkspace is readWorkspace for a caller that cannot go on without it. Two resources that share a workspace may
// take turns at reads that flap, and one get all the wrong answers, so "not found" is also checked against a list.
func (c *client) findWorkspace(ctx context.Context, id string) (*workspace, error) {
	read := func(ctx context.Context) (*workspace, error) { return c.readWorkspace(ctx, id) }
	w, err := once.Read(ctx, read)
	if !apierr.IsNotFound(err) {
		return w, err
	}
	if _, listErr := c.listRunsBriefly(ctx, id); listErr != nil {
		return nil, err
	}
	return wait.Visible(ctx, "workspace "+id, absenceLimit, read)
}

// readHead returns nil for a run that is gone. That takes two reads, since its workspace then looks idle.
func (c *client) readHead(ctx context.Context, id string) (*run, error) {
	read := func(ctx context.Context) (*run, error) { return c.readRun(ctx, id) }
	head, err := read(ctx)
	if apierr.IsNotFound(err) {
		head, err = once.ReadAgain(ctx, read)
	}
	if apierr.IsNotFound(err) {
		return nil, nil
	}
	return head, err
}
