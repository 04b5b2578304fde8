package tfe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	gotfe "github.com/hashicorp/go-tfe"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// actionLag is how long an accepted confirmation, discard or cancel gets to show before it is sent again.
	actionLag = 15 * time.Second
	// refusalPause follows an action that the server found to come at the wrong time.
	refusalPause = time.Second
)

// driver takes the runs of one operation from the queue to their end.
type driver struct {
	recipe
	op     *operation
	client *client
	// workspace is as look last saw it.
	workspace *workspace
	// found is a run that this driver took over and did not queue.
	found string
	// repeated is set while the latest run's request was sent more than once, and so may have a twin.
	repeated bool
}

// newDriver also reports whether the resource has a block for that kind of run.
func newDriver(op *operation, k kind) (*driver, bool) {
	r, wanted := recipeOf(op.Data, k)
	return &driver{recipe: r, op: op, client: op.Client}, wanted
}

func (d *driver) look(ctx context.Context) error {
	w, err := transport.Retry(ctx, func(ctx context.Context) (*workspace, error) { return d.client.readWorkspace(ctx, d.workspaceID) })
	if err != nil {
		return fmt.Errorf("reading workspace %s: %w", d.workspaceID, err)
	}
	d.workspace = w
	return nil
}

// start takes over the run that a killed provider left, or else queues one, and records it.
func (d *driver) start(ctx context.Context) (*run, error) {
	// The platform confirms a run only for a creator who could. One who may not even queue it is told by the server.
	if rights := d.workspace.Rights; !d.manualConfirm && denied(rights.Apply) && (d.wait || !denied(rights.Queue)) {
		return nil, once.Advise(fmt.Errorf("the token lacks the right to apply runs in workspace %s", d.workspace.Name),
			"No run was queued, since one that can be neither confirmed nor discarded would block the workspace. "+
				"Use a user or team token with that right, as an organization token cannot have it, or set manual_confirm = true.")
	}
	r, err := d.leftover(ctx)
	if err != nil {
		return nil, err
	}
	if r != nil {
		d.found = r.ID
		d.op.Warn("Took over an earlier run", fmt.Sprintf(
			"Run %s was queued with this resource's settings, most likely by a provider that was stopped, so no other was queued: %s", r.ID, d.url(r)))
	} else if r, err = d.queue(ctx); err != nil {
		return nil, err
	}
	return r, d.record(ctx, r)
}

// seeThrough follows a run to its end, and queues another after each that errors, as often as allowed.
func (d *driver) seeThrough(ctx context.Context, r *run) (err error) {
	if !d.wait {
		d.sweepTwins(ctx, r)
		return d.record(ctx, r)
	}
	var errored []string
	for {
		r, err = d.follow(ctx, r)
		d.sweepTwins(ctx, r)
		switch err = errors.Join(err, d.record(ctx, r)); {
		case err != nil:
			return once.Advise(err, "The run is at "+d.url(r))
		case r.succeeded():
			if len(errored) > 0 {
				d.op.Warn("A run errored and was retried", fmt.Sprintf("Run %s succeeded after these had errored:\n\n  %s", r.ID, strings.Join(errored, "\n  ")))
			}
			return nil
		case r.Status != gotfe.RunErrored || len(errored) >= d.retries:
			return d.failure(ctx, r, len(errored))
		}

		errored = append(errored, d.url(r))
		pause := d.backoff(len(errored))
		tflog.Warn(ctx, fmt.Sprintf("run %s errored; retry %d of %d follows in %s", r.ID, len(errored), d.retries, pause.Round(time.Millisecond)))
		next, err := d.retry(ctx, pause)
		if err != nil {
			return errors.Join(fmt.Errorf("retrying: %w", err), d.failure(ctx, r, len(errored)-1))
		}
		r = next
	}
}

func (d *driver) retry(ctx context.Context, pause time.Duration) (*run, error) {
	if err := transport.Sleep(ctx, pause); err != nil {
		return nil, err
	}
	if err := d.look(ctx); err != nil {
		return nil, err
	}
	return d.start(ctx)
}

// follow waits for a run to end, and confirms it if that is ours to do. If it has to give up before
// then, it withdraws the run. It always returns the run as last seen.
func (d *driver) follow(ctx context.Context, r *run) (*run, error) {
	scout := &scout{driver: d}
	var confirmFrom time.Time
	var accepted bool
	var refusals int
	for !r.final() {
		var err error
		r, err = d.watch(ctx, r, "to finish", scout.look, func(seen *run) wait.Verdict {
			if !seen.confirmable() {
				confirmFrom, accepted, refusals = time.Time{}, false, 0
			}
			if seen.final() || (seen.confirmable() && d.weConfirm() && !time.Now().Before(confirmFrom)) {
				return wait.Done(string(seen.Status))
			}
			if refusals > 0 {
				return wait.Pending(describe(seen, "but the API refused to confirm it"))
			}
			return wait.Pending(scout.describe(seen))
		})
		if err == nil && !r.final() {
			accepted, err = d.act(ctx, "confirm", r.ID, d.client.confirmRun, func(now *run) bool { return !now.confirmable() })
			confirmFrom = time.Now().Add(min(pauseAfter(accepted)*time.Duration(refusals+1), actionLag))
			if refusals++; accepted {
				refusals = 0
			}
		}
		if err != nil {
			return d.giveUp(ctx, r, accepted, err)
		}
	}
	return r, nil
}

// watch polls a run until the verdict is final. each, if set, runs after every poll.
func (d *driver) watch(ctx context.Context, r *run, goal string, each func(context.Context, *run) error, judge func(*run) wait.Verdict) (*run, error) {
	id := r.ID
	_, err := wait.For(ctx, wait.Spec[*run]{
		What:    "run " + id + " " + goal,
		Absence: once.SettleBriefly * 2,
		Judge:   judge,
		Poll: func(ctx context.Context) (*run, error) {
			seen, err := d.client.readRun(ctx, id)
			if err != nil {
				return nil, err
			}
			if r = seen; each != nil {
				err = each(ctx, seen)
			}
			return seen, err
		},
	})
	return r, err
}

// act sends a confirmation, a discard or a cancel once. It returns false if the run had moved on, in
// which case the next read says where to.
func (d *driver) act(ctx context.Context, verb, id string, send func(context.Context, string) error, done func(*run) bool) (bool, error) {
	err := once.Do(ctx, once.Write{
		What: verb + " run " + id,
		Send: func(ctx context.Context) error { return send(ctx, id) },
		Happened: func(ctx context.Context) (bool, error) {
			now, err := d.client.readRun(ctx, id)
			return err == nil && done(now), err
		},
	})
	if err == nil || hasStatus(err, http.StatusConflict) {
		return err == nil, nil
	}
	return false, fmt.Errorf("trying to %s run %s: %w", verb, id, err)
}

func pauseAfter(accepted bool) time.Duration {
	if accepted {
		return actionLag
	}
	return refusalPause
}

func (d *driver) url(r *run) string {
	return d.client.runURL(d.workspace.Organization.name(), d.workspace.Name, r.ID)
}

// neverConfigured recognises the refusal to queue a run in a workspace that has no configuration.
func (d *driver) neverConfigured(err error) bool {
	if !errors.Is(err, errNotQueued) {
		return false
	}
	// OTF answers "not found", as others do for a missing right. It is believed only of a workspace that is plainly unused.
	unused := d.workspace.CurrentRun == nil && d.workspace.ResourceCount == 0 && !denied(d.workspace.Rights.Queue)
	return lacksConfiguration(err) || (hasStatus(err, http.StatusNotFound) && unused)
}
