package dli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// staleFor is how long reads may show a job as it was before a request. The vendor's own provider
// sleeps this long before every wait.
const staleFor = 20 * time.Second

// transition is one run or stop. The reply to either means only that the request was delivered, and
// a job that fails twice ends where it began, so each status is judged against the one before.
type transition struct {
	verb   string
	before job
	read   func(context.Context) (job, error)
	// settle is how long a request that got no answer must leave no trace before it is repeated.
	settle time.Duration
	// moved is set once a read has differed from before, and so cannot have been stale.
	moved      bool
	acceptedAt time.Time
}

func (t *transition) poll(ctx context.Context) (job, error) {
	seen, err := t.read(ctx)
	if err == nil {
		newFailure := seen.Status.failed() && seen.Reason != "" && seen.Reason != t.before.Reason
		t.moved = t.moved || seen.Status != t.before.Status || newFailure
	}
	return seen, err
}

func (t *transition) mayBeStale() bool { return !t.moved && time.Since(t.acceptedAt) < staleFor }

// request sends the run or stop once. underWay tells from a read whether it has taken effect.
func (t *transition) request(ctx context.Context, send func(context.Context) error, underWay func(job) bool) error {
	what := t.verb + " job " + t.before.ID.String()
	happened := func(ctx context.Context) (bool, error) {
		seen, err := t.poll(ctx)
		return err == nil && underWay(seen), err
	}
	if err := once.Do(ctx, once.Write{What: what, Send: send, Happened: happened, Settle: t.settle}); err != nil {
		// A job that is on its way already is refused under no known code, so its status decides.
		patience := once.SettleBriefly
		if errors.Is(err, once.ErrUnresolved) {
			patience = max(patience, staleFor-t.settle)
		}
		failure := fmt.Errorf("the request to %s failed: %w", what, err)
		if transport.HasCode(err, codeNoQueue) {
			return failure
		}
		if underWay, _ := wait.Until(ctx, "a sign that the refusal does not matter", patience, happened); !underWay {
			return failure
		}
	}
	t.acceptedAt = time.Now()
	return nil
}

func (t *transition) await(ctx context.Context, judge func(job) wait.Verdict) error {
	_, err := wait.For(ctx, wait.Spec[job]{What: "job " + t.before.ID.String() + " to " + t.verb, Poll: t.poll, Judge: judge})
	return err
}

func (t *transition) startUnderWay(seen job) bool {
	return t.moved || seen.StartedAt > t.before.StartedAt
}

func (t *transition) judgeStart(seen job) wait.Verdict {
	name := string(seen.Status)
	switch {
	case seen.Status == statusRunning:
		return wait.Done(name)
	case t.mayBeStale():
		return wait.Pending(name)
	case seen.Status == statusFinished:
		return wait.Done(name)
	case seen.Status.failed() || seen.Status == statusStopFailed:
		return wait.Failed(name, fmt.Errorf("it ended in %s", seen.condition()))
	case seen.Status == statusStopped && t.moved:
		return wait.Failed(name, errors.New("it was stopped while it was starting"))
	default:
		return wait.Pending(name)
	}
}

func (t *transition) stopUnderWay(seen job) bool {
	return t.moved && seen.Status != statusRunning
}

func (t *transition) judgeStop(seen job) wait.Verdict {
	name := string(seen.Status)
	switch {
	case seen.Status.atRest():
		return wait.Done(name)
	case t.mayBeStale():
		return wait.Pending(name)
	case seen.Status == statusStopFailed:
		return wait.Failed(name, fmt.Errorf("it ended in %s", seen.condition()))
	case seen.Status == statusRunning && t.moved:
		// It began to stop and went back to work, as it may if its savepoint fails.
		return wait.Pending(name).AtMost(staleFor)
	default:
		return wait.Pending(name)
	}
}
