package tfe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

const (
	// settleTime is how long the run of an unanswered request must stay unseen before another is sent.
	// How soon a new run shows in lists is not documented.
	settleTime = 15 * time.Second
	// secondListAfter is when to list again, since a list that lags most often does so only for a moment.
	secondListAfter = 3 * time.Second
	// clockSlack allows for a server whose parts disagree about the time.
	clockSlack = 2 * time.Second
)

var errNotQueued = errors.New("queuing a run")

// steps queue one run. The API has no idempotency key, so the token is a nonce in the run's marker.
func (rn *runner) steps() once.Steps[*run] {
	return once.Steps[*run]{
		Look:     rn.look,
		Send:     rn.send,
		Identify: (&search{runner: rn}).identify,
		Token:    func(int) string { return newNonce() },
		Now:      rn.client.clock.Now,
		// Lists may have to wait their turn, so the search itself says when absence has settled.
		Settle: once.ShowsWithin,
	}
}

// queue queues one run, whatever becomes of the replies, or takes over the one that a killed provider left.
func (rn *runner) queue(ctx context.Context) (*run, error) {
	turn, err := rn.client.takeTurn(ctx, rn.workspaceID)
	if err != nil {
		return nil, err
	}
	defer turn.Unlock()
	if rn.kind == destroyRun && turn.applied {
		return nil, errJustApplied
	}

	entry := rn.op.Entry
	if !rn.namesEntry {
		entry = entry.Beside("")
	}
	queued, err := rn.steps().Create(ctx, entry)
	unanswered := once.IsProvisional(entry.ID())
	if err == nil || unanswered {
		turn.applied, turn.destroyed = turn.applied || rn.kind == applyRun, turn.destroyed || rn.kind == destroyRun
	}
	if err != nil {
		err = fmt.Errorf("%w in workspace %s: %w", errNotQueued, rn.workspace.Name, err)
		if unanswered {
			err = errors.Join(err, rn.recordUnanswered(entry.ID()))
		}
		return nil, err
	}
	if r := queued.Object; queued.Unfinished {
		rn.found = r.ID
		rn.warnOfTakeover(r)
	}
	return queued.Object, nil
}

func (rn *runner) look(ctx context.Context, notOlderThan time.Time) (seen once.Sighting[*run], err error) {
	if rn.workspaceReadAt.Before(notOlderThan) {
		if err := rn.readWorkspace(ctx); err != nil {
			return seen, err
		}
	}
	switch abandoned, err := rn.findAbandonedRun(ctx); {
	case err != nil:
		return seen, err
	case abandoned != nil:
		seen.Candidates = []once.Candidate[*run]{{ID: abandoned.ID, Object: abandoned, Abandoned: true}}
	case rn.workspace.CurrentRun != nil:
		// It is in no new run's way. Naming it keeps it from being suspected later of being ours.
		seen.Candidates = []once.Candidate[*run]{{ID: rn.workspace.CurrentRun.ID, Disabled: true}}
	}
	return seen, nil
}

func (rn *runner) send(ctx context.Context, request once.Request) (once.Reply[*run], error) {
	mark := marker{digest: rn.digest(), nonce: request.Token, entry: rn.entry, triggers: rn.triggers}
	options := rn.request(mark)
	if rn.client.dropsMessages(rn.workspace) {
		options.Variables = append(options.Variables, mark.asVariable())
	}
	rn.repeated = request.Repeated
	rn.client.nonces.Store(mark.nonce, true)

	made, err := rn.client.createRun(ctx, options)
	if err != nil {
		return once.Reply[*run]{}, err
	}
	return once.Reply[*run]{ID: made.ID, Object: made}, nil
}

// search looks for the run of an unanswered request. The workspace is read each time. Its runs, which
// can be listed only 30 times a minute, are listed at once, a moment later, and when absence has settled.
type search struct {
	runner  *runner
	endedAt time.Time
	listsAt []time.Time
}

func (s *search) identify(ctx context.Context, sent once.Pending, _ once.Progress) (seen once.Sighting[*run], err error) {
	c, now := s.runner.client, time.Now()
	if !sent.EndedAt.Equal(s.endedAt) {
		// Even long after the request, it takes two lists to say that it queued nothing.
		settlesIn := min(max(settleTime-sent.SinceEnded(c.clock.Now()), time.Second), settleTime)
		s.endedAt, s.listsAt = sent.EndedAt, []time.Time{now, now.Add(min(secondListAfter, settlesIn)), now.Add(settlesIn)}
	}

	w, err := c.findWorkspace(ctx, s.runner.workspaceID)
	if err != nil {
		return seen, err
	}
	var runs []*run
	if w.CurrentRun != nil {
		runs = append(runs, w.CurrentRun)
	}
	if seen.Candidates = s.candidates(runs, sent); len(seen.Candidates) > 0 && seen.Candidates[0].Proven {
		return seen, nil
	}
	if len(seen.Candidates) > 0 || (len(s.listsAt) > 0 && !now.Before(s.listsAt[0])) {
		listed, err := c.runsSince(ctx, s.runner.workspaceID, sent.SentAt.Add(-clockSlack))
		if err != nil {
			return seen, err
		}
		s.listsAt = slices.DeleteFunc(s.listsAt, func(at time.Time) bool { return !now.Before(at) })
		seen.Candidates = s.candidates(append(listed, runs...), sent)
	}
	seen.Settled = len(s.listsAt) == 0
	return seen, nil
}

// candidates returns the run with the request's nonce, finished or not, or else one that may have lost it.
func (s *search) candidates(runs []*run, sent once.Pending) []once.Candidate[*run] {
	ours := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return sent.Token == "" || r.marker().nonce != sent.Token })
	if len(ours) > 0 {
		// A request that was sent twice may have queued two. One that is applying has to be the one. Otherwise
		// it is the newest, whose wait then withdraws the one ahead of it.
		slices.SortStableFunc(ours, newestFirst)
		r := ours[max(0, slices.IndexFunc(ours, (*run).confirmed))]
		return []once.Candidate[*run]{{ID: r.ID, Object: r, Proven: true}}
	}
	// A server that has kept another run's marker in a variable would have kept ours.
	if slices.ContainsFunc(runs, func(r *run) bool { return r.Message == "" && !r.anonymous() }) {
		return nil
	}
	if at := slices.IndexFunc(runs, func(r *run) bool { return s.mayBeOf(r, sent) }); at >= 0 {
		doubt := apierr.Advise(errors.New("the server keeps no run messages, and that run has appeared since"),
			"If the run has not been confirmed, it is enough to discard it and try again: "+s.runner.url(runs[at]))
		return []once.Candidate[*run]{{ID: runs[at].ID, Object: runs[at], Doubt: doubt}}
	}
	return nil
}

// mayBeOf reports a run with no marker that fits the request. One that has failed does not count, since
// another would have to follow it whoever queued it.
func (s *search) mayBeOf(r *run, sent once.Pending) bool {
	tooOld, tooNew := r.CreatedAt.Before(sent.SentAt.Add(-clockSlack)), r.CreatedAt.After(sent.EndedAt.Add(once.ShowsWithin))
	timely := r.CreatedAt.IsZero() || (!tooOld && !tooNew)
	return r.anonymous() && r.queuedByAPI() && timely && !r.failed() && !sent.SawBefore(r.ID) &&
		r.IsDestroy == (s.runner.kind == destroyRun) && s.runner.unclaimed(r)
}

// resumeRun rebuilds the search for the run behind a provisional ID.
func resumeRun(ctx context.Context, op *operation) (once.Resumer, error) {
	rn, _ := newRunner(op, applyRun)
	err := rn.readWorkspace(ctx)
	if apierr.IsNotFound(err) && workspaceIsGone(ctx, op) {
		return once.Steps[*run]{Identify: func(context.Context, once.Pending, once.Progress) (once.Sighting[*run], error) {
			return once.Sighting[*run]{Settled: true}, nil // runs go with their workspace
		}}, nil
	}
	return rn.steps(), err
}
