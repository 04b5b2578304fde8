package tfe

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// clockSlack allows for a server whose parts disagree about the time.
const clockSlack = 2 * time.Second

var (
	errNotQueued = errors.New("queuing a run")
	errUnmarked  = errors.New("the server keeps no run messages, so it cannot be told whether this resource queued the run that has appeared since its request")
)

// request is what it takes to recognise the run that an unanswered request may have queued.
type request struct {
	nonce string
	// sent and ended are by the server's clock.
	sent, ended time.Time
	// earlier is the workspace's current run beforehand, if it had one.
	earlier string
}

// queue makes one run, whatever becomes of the replies.
func (d *driver) queue(ctx context.Context) (*run, error) {
	sent := request{nonce: newNonce(), sent: d.client.serverTime()}
	if d.workspace.CurrentRun != nil {
		sent.earlier = d.workspace.CurrentRun.ID
	}
	mark := marker{digest: d.digest(), nonce: sent.nonce}
	if d.kind == destroyRun {
		mark.entry = d.entryDigest()
	}
	d.client.hold(sent.nonce)

	var made *run
	search := search{driver: d, request: &sent}
	err := once.Do(ctx, once.Write{
		What:   "queue a run",
		Settle: once.SettleFully,
		Send: func(ctx context.Context) (err error) {
			d.repeated = !sent.ended.IsZero()
			made, err = d.client.createRun(ctx, d.request(mark))
			if class := transport.ClassOf(err); class == transport.Unknown || class == transport.Unusable {
				sent.ended = d.client.serverTime()
				search.begin()
			}
			return err
		},
		Happened: func(ctx context.Context) (found bool, err error) {
			made, err = search.step(ctx)
			return made != nil, err
		},
	})
	if err == nil {
		d.client.hold(made.ID)
		return made, nil
	}
	err = fmt.Errorf("%w in workspace %s: %w", errNotQueued, d.workspace.Name, err)
	if errors.Is(err, once.ErrUnresolved) {
		err = errors.Join(err, d.recordOpen(sent))
	}
	return nil, err
}

// twinOf reports another run of the same request: one that showed only after the request had been repeated.
func (r *run) twinOf(ours *run) bool {
	nonce := markerIn(ours.Message).nonce
	return r != nil && r.ID != ours.ID && nonce != "" && markerIn(r.Message).nonce == nonce
}

// sweepTwins withdraws the twins that are still queued, which nobody would confirm. The run that we
// followed has done its work, so a failure here is only a warning.
func (d *driver) sweepTwins(ctx context.Context, ours *run) {
	if !d.repeated || ctx.Err() != nil || markerIn(ours.Message).nonce == "" {
		return
	}
	ctx, cancel := transport.Within(ctx, withdrawLimit)
	defer cancel()
	queue, _ := d.client.unfinishedRuns(ctx, d.workspaceID) // most likely there is no twin
	for _, r := range queue {
		if !r.twinOf(ours) {
			continue
		}
		if err := d.withdrawTwin(ctx, r); err != nil {
			d.op.Warn("A run was queued twice", fmt.Sprintf("The spare one may block the workspace until someone discards it at %s: %s", d.url(r), err))
		}
	}
}

func (d *driver) withdrawTwin(ctx context.Context, twin *run) error {
	if twin.final() || twin.confirmed() {
		return nil
	}
	twin, err := d.withdraw(ctx, twin, "it was queued twice")
	if err == nil {
		d.op.Warn("A run was queued twice", fmt.Sprintf(
			"A request that got no answer took effect after it had been sent again. The spare run is now %s: %s", twin.Status, d.url(twin)))
	}
	return err
}

// search looks for the run of an unanswered request. The workspace is read each time, but its runs
// are listed only at the start, a moment later in case lists lag, and before the request is repeated.
type search struct {
	*driver
	request *request
	listsAt []time.Time
}

func (s *search) begin() {
	now := time.Now()
	s.listsAt = []time.Time{now, now.Add(once.SettleBriefly), now.Add(once.SettleFully)}
}

func (s *search) step(ctx context.Context) (*run, error) {
	w, err := s.client.readWorkspace(ctx, s.workspaceID)
	if err != nil {
		return nil, err
	}
	if w.CurrentRun != nil && markerIn(w.CurrentRun.Message).nonce == s.request.nonce {
		return w.CurrentRun, nil
	}
	due, now := 0, time.Now()
	for due < len(s.listsAt) && !now.Before(s.listsAt[due]) {
		due++
	}
	if due == 0 {
		return nil, nil
	}
	made, suspect, err := s.findRun(ctx, *s.request)
	if s.listsAt = s.listsAt[due:]; suspect != nil {
		return nil, s.unmarked(suspect)
	}
	return made, err
}

// findRun lists the workspace's runs. It returns the one with the request's nonce, finished or not,
// or else one that has lost its message and may be that one.
func (d *driver) findRun(ctx context.Context, sent request) (made, suspect *run, err error) {
	since, until := sent.sent.Add(-clockSlack), sent.ended.Add(once.ShowsWithin)
	runs, err := d.client.runsSince(ctx, d.workspaceID, since)
	for _, r := range runs {
		if markerIn(r.Message).nonce == sent.nonce {
			return r, nil, nil
		}
		recent := r.CreatedAt.IsZero() || (!r.CreatedAt.Before(since) && r.CreatedAt.Before(until))
		if r.Message == "" && recent && r.ID != sent.earlier && r.IsDestroy == (d.kind == destroyRun) && !d.client.holds(r) && (suspect == nil || suspect.final()) {
			suspect = r
		}
	}
	return nil, suspect, err
}

func (d *driver) unmarked(suspect *run) error {
	return once.Advise(fmt.Errorf("%w: %s", errUnmarked, suspect.ID), fmt.Sprintf(
		"No other run was queued, and that unmarked one was left as it is. Look at it, and confirm or discard it; once it has ended, try again: %s", d.url(suspect)))
}

// resolveRun finds out what became of the request behind a provisional ID.
func resolveRun(ctx context.Context, op *operation) (string, error) {
	d, _ := newDriver(op, applyRun)
	if err := d.look(ctx); transport.IsNotFound(err) && workspaceIsGone(ctx, op) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	made, suspect, err := d.findOpen(ctx)
	switch {
	case made != nil:
		return made.ID, nil
	case suspect != nil && !suspect.final():
		return op.ID(), nil
	default:
		return "", err
	}
}

func (d *driver) findOpen(ctx context.Context) (made, suspect *run, err error) {
	sent, err := parseRequest(d.op.ID())
	if err != nil {
		return nil, nil, err
	}
	unsettled := min(once.SettleFully, sent.ended.Add(once.SettleFully).Sub(d.client.serverTime()))
	if made, suspect, err = d.findRun(ctx, sent); made != nil || suspect != nil || err != nil || unsettled <= 0 {
		return made, suspect, err
	}
	if err := transport.Sleep(ctx, unsettled); err != nil {
		return nil, nil, err
	}
	return d.findRun(ctx, sent)
}

// stillOpen is the error for a provisional ID that an unmarked run keeps from being resolved.
func (d *driver) stillOpen(ctx context.Context) error {
	d, _ = newDriver(d.op, applyRun)
	if err := d.look(ctx); err != nil {
		return err
	}
	_, suspect, err := d.findOpen(ctx)
	if suspect != nil {
		return d.unmarked(suspect)
	}
	return errors.Join(err, errUnmarked)
}

func (r request) provisionalID() string {
	return once.Provisional(fmt.Sprintf("%s.%d.%d.%s", r.nonce, r.sent.Unix(), r.ended.Unix(), r.earlier))
}

func parseRequest(id string) (request, error) {
	clue, _ := once.Clue(id)
	if parts := strings.SplitN(clue, ".", 4); len(parts) == 4 && parts[0] != "" {
		sent, sentErr := strconv.ParseInt(parts[1], 10, 64)
		ended, endedErr := strconv.ParseInt(parts[2], 10, 64)
		if sentErr == nil && endedErr == nil {
			return request{nonce: parts[0], sent: time.Unix(sent, 0), ended: time.Unix(ended, 0), earlier: parts[3]}, nil
		}
	}
	return request{}, once.Damaged(id)
}
