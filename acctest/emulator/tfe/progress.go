package tfe

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	pending   = "pending"
	planning  = "planning"
	planned   = "planned"
	confirmed = "confirmed"
	applying  = "applying"
	applied   = "applied"
	errored   = "errored"
	discarded = "discarded"
	canceled  = "canceled"
	unchanged = "planned_and_finished"

	resourcesConfigured = 3
)

// progress is where a run is on its way.
type progress struct {
	// ahead are the statuses still to come, and errorsIn the one at whose end it errors instead.
	ahead    []string
	errorsIn string
	stamps   map[string]time.Time
	// since is when it could last be said to have moved, and shown how often it has been read in this status.
	since time.Time
	shown int
	// cleared is a person's or a client's leave to go on from a pause.
	cleared bool
	// order is an accepted action that takes effect at orderAt.
	order   string
	orderAt time.Time

	additions, changes, destructions int
}

// Final reports whether the run has ended.
func (r *Run) Final() bool {
	return slices.Contains([]string{applied, unchanged, errored, discarded, canceled, "force_canceled"}, r.Status)
}

// Succeeded reports whether the run has ended well.
func (r *Run) Succeeded() bool { return r.Status == applied || r.Status == unchanged }

func (r *Run) reached(status string) bool { return !r.stamps[status].IsZero() }

func (r *Run) confirmable() bool {
	return !r.Final() && len(r.ahead) > 0 && r.ahead[0] == confirmed && !r.AutoApply && !r.cleared && r.errorsIn != r.Status
}

func (r *Run) awaitsOverride() bool {
	return !r.cleared && (r.Status == "policy_override" || r.Status == "post_plan_awaiting_decision")
}

func (r *Run) paused() bool { return r.confirmable() || r.awaitsOverride() }

func (a *API) discardable(r *Run) bool {
	return r.paused() || (r.Status == pending && !a.options.PendingIsCancelable)
}

func (a *API) cancelable(r *Run) bool { return !r.Final() && !a.discardable(r) }

func (r *Run) enter(status string, at time.Time) {
	r.Status, r.since, r.shown, r.cleared = status, at, 0, false
	r.stamps[status] = at
}

func (a *API) add(r *Run) *Run {
	w := a.workspaces[r.Workspace]
	r.ID, r.home, r.stamps = cmp.Or(r.ID, newID("run")), w, map[string]time.Time{}
	if r.CreatedAt.IsZero() {
		r.CreatedAt = time.Now()
	}
	r.enter(cmp.Or(r.Status, pending), r.CreatedAt)
	a.runs, w.runs, a.runsByID[r.ID] = append(a.runs, r), append(w.runs, r), r
	if r.Final() || a.options.CurrentRunAtOnce {
		w.current = r
	}
	if !r.Final() {
		w.queue, a.active[w] = append(w.queue, r), true
	}
	return r
}

// begin settles what a run that has got its turn will do.
func (a *API) begin(r *Run) {
	w := r.home
	if !a.options.CurrentRunAtOnce {
		w.current = r
	}
	switch {
	case w.NoChanges:
	case r.Destroy:
		r.destructions = w.Resources
	case w.Resources < resourcesConfigured:
		r.additions = resourcesConfigured - w.Resources
	default:
		r.changes = 1 // so that a run too many is applied too, and cannot hide
	}
	ending := slices.Concat([]string{confirmed, "apply_queued", applying}, w.AfterApply, []string{applied})
	if !r.hasChanges() {
		ending = []string{unchanged}
	}
	r.ahead = slices.Concat(w.BeforePlan, []string{"plan_queued", planning, planned}, w.Checks, ending)
	if len(w.Errors) > 0 {
		r.errorsIn, w.Errors = w.Errors[0], w.Errors[1:]
	}
}

func (r *Run) hasChanges() bool { return r.additions+r.changes+r.destructions > 0 }

func (a *API) advance() {
	now := time.Now()
	for w := range a.active {
		// free is when the workspace's last run ended, so that the next one's time counts from then.
		var free time.Time
		for i, head := 0, true; i < len(w.queue); i++ {
			r := w.queue[i]
			if head && r.since.Before(free) {
				r.since = free
			}
			for a.step(r, head, now) {
			}
			head, free = head && r.Final(), r.since
		}
		if w.queue = slices.DeleteFunc(w.queue, (*Run).Final); len(w.queue) == 0 {
			delete(a.active, w)
		}
	}
}

// step moves a run on by one status, if that is due.
func (a *API) step(r *Run, head bool, now time.Time) bool {
	if r.Final() {
		return false
	}
	if r.order != "" && !now.Before(r.orderAt) {
		if r.order == confirmed {
			r.cleared, r.since = true, r.orderAt
		} else {
			r.enter(r.order, r.orderAt)
		}
		r.order = ""
		return true
	}

	takes := map[string]time.Duration{planning: a.options.PlanTime, applying: a.options.ApplyTime}
	duration, works := takes[r.Status]
	due := r.since.Add(duration)
	unseen := (works || a.options.EveryStatus) && r.shown < a.options.Reads && !r.cleared
	switch {
	case now.Before(due):
		return false
	case !head || unseen || r.paused() || a.held[r.Status] || (r.Status == pending && r.home.LockedBy != ""):
		// Whatever lets it go on, it has not done so yet.
		r.since = now.Add(-duration)
		return false
	case r.Status == pending:
		a.begin(r)
	case r.Status == r.errorsIn:
		r.enter(errored, due)
		return true
	case r.Status == applying:
		r.home.Resources += r.additions - r.destructions
	}
	r.enter(r.ahead[0], due)
	r.ahead = r.ahead[1:]
	return true
}

// stampName is a status as status-timestamps spells it.
func stampName(status string) string { return strings.ReplaceAll(status, "_", "-") + "-at" }
