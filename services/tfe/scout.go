package tfe

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	// lookupTimeout keeps a call that is only nice to have from holding up a confirmation.
	lookupTimeout = 5 * time.Second

	shortestLookupGap = 5 * time.Second
	longestLookupGap  = time.Minute
	orgQueueReuse     = 15 * time.Second
)

// scout finds out what a run is waiting for. Its look-ups are rare, and none has to succeed.
type scout struct {
	*driver
	status      gotfe.RunStatus
	since, next time.Time
	obstacle    string
	noTasks     bool
	patience    confirmableSince
}

// look runs after each poll. Its only error is the failure to discard a leftover or a twin that is in the way.
func (s *scout) look(ctx context.Context, r *run) error {
	now := time.Now()
	// Most statuses pass before the next poll, and so cost no look-up.
	if r.Status != s.status {
		s.status, s.since, s.next, s.obstacle = r.Status, now, now, ""
		return nil
	}
	if now.Before(s.next) {
		return nil
	}
	s.next = now.Add(min(max(shortestLookupGap, now.Sub(s.since)/2), longestLookupGap))

	brief, cancel := transport.Within(ctx, lookupTimeout)
	defer cancel()
	switch {
	case r.Status == gotfe.RunPending:
		if w, err := s.client.readWorkspace(brief, s.workspaceID); err == nil {
			s.obstacle = inTheWay(w, r)
			if w.CurrentRun.twinOf(r) {
				return s.withdrawTwin(ctx, w.CurrentRun)
			}
			return s.clear(ctx, w.CurrentRun)
		}
	case r.in(awaitingWorker):
		if place := s.client.queues.of(s.workspace.Organization.name()).placeOf(brief, s.client, r.ID); ctx.Err() == nil {
			s.obstacle = place
		}
	case r.in(runningTasks) && !s.noTasks:
		stages, err := get[list[taskStage]](brief, s.client, nil, "runs", r.ID, "task-stages")
		if s.noTasks = transport.IsNotFound(err); err == nil {
			s.obstacle = overrideIn(stages.Items)
		}
	}
	return nil
}

// clear discards a leftover of this resource that has come to the head of the queue, ahead of our run.
func (s *scout) clear(ctx context.Context, head *run) error {
	if !s.abandoned(head) {
		return nil
	}
	s.next = time.Now().Add(shortestLookupGap)
	if !s.patience.outlasted(head) {
		return nil
	}
	_, err := s.discardAbandoned(ctx, head)
	return err
}

func (s *scout) describe(r *run) string {
	if r.confirmable() && s.manualConfirm {
		return describe(r, "awaiting a person to confirm it")
	}
	return describe(r, s.obstacle)
}

func describe(r *run, obstacle string) string {
	switch {
	case r.in(awaitingOverride):
		return string(r.Status) + ", awaiting a person to override a failed check"
	case obstacle != "":
		return string(r.Status) + ", " + obstacle
	case r.confirmable():
		return string(r.Status) + ", not confirmed yet"
	case r.in(awaitingWorker):
		return string(r.Status) + ", awaiting a worker in the organization's queue"
	default:
		return string(r.Status)
	}
}

func inTheWay(w *workspace, waiting *run) string {
	var reasons []string
	head := w.CurrentRun
	if head != nil && head.ID != waiting.ID && !head.final() {
		reasons = append(reasons, fmt.Sprintf("behind run %s in the workspace's queue (%s)", head.ID, describe(head, "")))
	}
	switch holder := w.LockedBy; {
	case !w.Locked:
	case holder != nil && holder.User != nil:
		reasons = append(reasons, "the workspace is locked by user "+holder.User.ID)
	case holder != nil && holder.Team != nil:
		reasons = append(reasons, "the workspace is locked by team "+holder.Team.ID)
	case len(reasons) == 0 && (holder == nil || holder.Run == nil):
		reasons = append(reasons, "the workspace is locked")
	}
	return strings.Join(reasons, ", and ")
}

func overrideIn(stages []*taskStage) string {
	for _, stage := range stages {
		if stage.Status == gotfe.TaskStageAwaitingOverride {
			return "awaiting a person to override a failed " + stage.Stage + " task"
		}
	}
	return ""
}

// orgQueues shares one view of each organization's queue among all waits. Its zero value is ready.
type orgQueues struct{ byName sync.Map }

func (q *orgQueues) of(name string) *orgQueue {
	queue, _ := q.byName.LoadOrStore(name, &orgQueue{name: name})
	return queue.(*orgQueue)
}

type orgQueue struct {
	name string

	loading              transport.Mutex
	loadedAt             time.Time
	noPlaces, noCapacity bool
	places               map[string]int
	load                 string
}

func (q *orgQueue) placeOf(ctx context.Context, c *client, id string) string {
	if q.loading.Lock(ctx) != nil {
		return ""
	}
	defer q.loading.Unlock()
	if time.Since(q.loadedAt) >= orgQueueReuse {
		q.reload(ctx, c)
	}
	if place := q.places[id]; place > 0 {
		return fmt.Sprintf("at position %d in the organization's queue%s", place, q.load)
	}
	return "awaiting a worker in the organization's queue" + q.load
}

func (q *orgQueue) reload(ctx context.Context, c *client) {
	q.loadedAt, q.places, q.load = time.Now(), map[string]int{}, ""
	// Whether this counts as a list of runs is not documented.
	if !q.noPlaces && c.lists.takeSpare() {
		queue, err := get[list[run]](ctx, c, url.Values{"page[size]": {strconv.Itoa(pageSize)}}, "organizations", q.name, "runs", "queue")
		if q.noPlaces = transport.IsNotFound(err); err == nil {
			for _, r := range queue.Items {
				q.places[r.ID] = r.Position
			}
		}
	}
	if !q.noCapacity {
		capacity, err := get[gotfe.Capacity](ctx, c, nil, "organizations", q.name, "capacity")
		if q.noCapacity = transport.IsNotFound(err); err == nil {
			q.load = fmt.Sprintf(" (%d running, %d waiting)", capacity.Running, capacity.Pending)
		}
	}
}
