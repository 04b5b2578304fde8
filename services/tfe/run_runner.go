package tfe

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	gotfe "github.com/hashicorp/go-tfe"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// runner takes the runs of one operation from the queue to their end.
type runner struct {
	runSettings
	op     *operation
	client *client
	// namesEntry is set if the entry takes its ID from the runs. Once it has one it keeps it, since other
	// resources' plans hold it.
	namesEntry bool
	// entry is that part of the runs' markers.
	entry string

	workspace       *workspace
	workspaceReadAt time.Time
	// unattended is an abandoned run that has been confirmed with nobody seen to look after it.
	unattended *run
	// found is a run that this runner took over and did not queue.
	found string
	// repeated is set while the latest run's request was sent more than once, and so may have a duplicate.
	repeated bool
}

// newRunner also reports whether the resource has a block for that kind of run.
func newRunner(op *operation, k kind) (*runner, bool) {
	settings, wanted := settingsOf(op.Data, k)
	settings.owner = op.Owner
	rn := &runner{runSettings: settings, op: op, client: op.Client, namesEntry: op.ID() == ""}
	switch {
	case k == destroyRun:
		rn.entry = digestOf(op.ID())
	case !rn.namesEntry:
		rn.entry = updateDigest(op)
	}
	return rn, wanted
}

// updateDigest stands for the entry as state has it before an update. It changes with each run that is stored.
func updateDigest(op *operation) string { return digestOf(op.ID(), storedRunID(op)) }

func (rn *runner) readWorkspace(ctx context.Context) error {
	asked := time.Now()
	w, err := rn.client.findWorkspace(ctx, rn.workspaceID)
	if err != nil {
		return fmt.Errorf("reading workspace %s: %w", rn.workspaceID, err)
	}
	rn.workspace, rn.workspaceReadAt = w, asked
	return nil
}

// readRun asks twice before it takes "not found" for an answer. Outside a wait, no later poll would correct it.
func (rn *runner) readRun(ctx context.Context, id string) (*run, error) {
	return once.Read(ctx, func(ctx context.Context) (*run, error) { return rn.client.readRun(ctx, id) })
}

// start clears the way of what a killed provider left, and then gets a run going.
func (rn *runner) start(ctx context.Context) (*run, error) {
	// The platform confirms a run only for a creator who could. One who may not even queue it is told by the server.
	if rights := rn.workspace.Rights; !rn.manualConfirm && denied(rights.Apply) && (rn.wait || !denied(rights.Queue)) {
		return nil, apierr.Advise(fmt.Errorf("the token lacks the right to apply runs in workspace %s", rn.workspace.Name),
			"No run was queued, since one that can be neither confirmed nor discarded would block the workspace. "+
				"Use a user or team token with that right, as an organization token cannot have it, or set manual_confirm = true.")
	}
	if err := rn.recheckAbandonedHead(ctx); err != nil {
		return nil, err
	}
	if rn.unattended = nil; rn.abandoned(rn.workspace.CurrentRun) {
		r, unattended, err := rn.waitForAbandonedRun(ctx, rn.workspace.CurrentRun)
		if err != nil {
			return nil, err
		}
		if unattended && !r.failed() {
			rn.unattended = r
		}
	}
	return rn.queue(ctx)
}

// runWithRetries follows a run to its end, and queues another after each that errors, as often as allowed.
func (rn *runner) runWithRetries(ctx context.Context, r *run) (err error) {
	if !rn.wait {
		rn.withdrawDuplicates(ctx, r)
		return rn.record(ctx, r)
	}
	var errored []string
	for {
		r, err = rn.waitForRun(ctx, r)
		rn.withdrawDuplicates(ctx, r)
		switch err = errors.Join(err, rn.record(ctx, r)); {
		case err != nil:
			return apierr.Advise(err, "The run is at "+rn.url(r))
		case r.succeeded():
			if len(errored) > 0 {
				rn.op.Warn("A run errored and was retried",
					fmt.Sprintf("Run %s succeeded after these had errored:\n\n  %s", r.ID, strings.Join(errored, "\n  ")))
			}
			return nil
		case r.Status != gotfe.RunErrored || len(errored) >= rn.retries:
			return rn.failure(ctx, r, len(errored))
		}

		errored = append(errored, rn.url(r))
		pause := rn.backoff(len(errored))
		tflog.Warn(ctx, fmt.Sprintf("run %s errored; retry %d of %d follows in %s",
			r.ID, len(errored), rn.retries, pause.Round(time.Millisecond)))
		next, err := rn.retry(ctx, pause)
		if err != nil {
			return errors.Join(fmt.Errorf("retrying: %w", err), rn.failure(ctx, r, len(errored)-1))
		}
		r = next
	}
}

func (rn *runner) retry(ctx context.Context, pause time.Duration) (*run, error) {
	if err := wait.Sleep(ctx, pause); err != nil {
		return nil, err
	}
	if err := rn.readWorkspace(ctx); err != nil {
		return nil, err
	}
	return rn.start(ctx)
}

func (rn *runner) url(r *run) string {
	return rn.client.runURL(rn.workspace.Organization.name(), rn.workspace.Name, r.ID)
}
