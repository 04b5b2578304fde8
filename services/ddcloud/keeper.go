package ddcloud

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// showsWithin is how long an accepted write may leave no trace, neither a pending state nor its result.
const showsWithin = 30 * time.Second

// keeper takes one server's backup through its writes, one at a time.
type keeper struct {
	api    *client
	server string
	// force is the user's leave to remove clients that hold stored backups; wayOut says how to give it.
	force  bool
	wayOut string
	// lag is how long the backup may go unseen before it counts as gone.
	lag time.Duration
	// asset, if set, is the asset ID that the plan was made for.
	asset string

	// seen is the latest that is known of the backup, which is what state should hold.
	seen backup
	// oldFailure is the failed state that a write began in, for as long as the backup stays in it. It
	// is not the result of that write, which may be the way out of it.
	oldFailure string
	// dismantling is set in a destroy, which goes on in any state as long as clients do go.
	dismantling bool
}

// observe reads the backup once.
func (k *keeper) observe(ctx context.Context) (backup, error) {
	found, err := k.api.getBackup(ctx, k.server)
	if err != nil {
		return found, err
	}
	if !found.Withheld {
		k.seen, k.lag = found, min(k.lag, once.SettleFully)
	}
	if found.State != k.oldFailure {
		k.oldFailure = ""
	}
	return found, nil
}

func (k *keeper) await(ctx context.Context, what string, judge func(backup) wait.Verdict) error {
	var seenAt time.Time
	_, err := wait.For(ctx, wait.Spec[backup]{
		What:    what,
		Absence: k.lag,
		Judge:   judge,
		Poll: func(ctx context.Context) (backup, error) {
			found, err := k.observe(ctx)
			switch {
			case err == nil:
				seenAt = time.Now()
			case isServerMissing(err):
				// A new backup may be slow to show, but its server was there all along.
				return found, transport.Final(err)
			case isGone(err) && k.lag > 0 && !seenAt.IsZero() && time.Since(seenAt) >= once.SettleFully:
				// It has shown already, so it was taken away or rolled back.
				return found, transport.Final(err)
			}
			return found, err
		},
	})
	return err
}

// settle waits until no operation is under way, whoever started it and however it ends.
func (k *keeper) settle(ctx context.Context) error {
	return k.await(ctx, "the backup of server "+k.server+" to be idle", func(found backup) wait.Verdict {
		if found.pending() {
			return wait.Pending(found.State)
		}
		return wait.Done(found.State)
	})
}

// checkAsset keeps writes from a backup that no plan has shown, and that may be someone else's.
func (k *keeper) checkAsset() error {
	if k.asset == "" || k.seen.AssetID == "" || k.seen.AssetID == k.asset {
		return nil
	}
	return once.Advise(fmt.Errorf("backup was enabled anew outside Terraform since the last refresh: its asset ID changed from %s to %s", k.asset, quotable(k.seen.AssetID)),
		"It was left as it is. If it is someone else's now, remove the resource from state. Otherwise plan again, with a refresh.")
}

// beforeWrite notes a failed state that is there already.
func (k *keeper) beforeWrite() {
	if k.seen.failed() {
		k.oldFailure = k.seen.State
	}
}

// step is one write, and the way to see its result.
type step struct {
	// what completes "the request to", as in "add the MySQL client".
	what  string
	send  func(context.Context) error
	shows func(backup) bool
	// settle is as in once.Write.
	settle time.Duration
	// anyState lets the result count in a failed state too.
	anyState bool
}

// take sends a step once, and waits until it has ended and its result reads back.
func (k *keeper) take(ctx context.Context, s step) error {
	k.beforeWrite()
	if err := k.send(ctx, s); err != nil {
		return err
	}
	return k.verify(ctx, s)
}

func (k *keeper) send(ctx context.Context, s step) error {
	err := once.Do(ctx, once.Write{
		What:   s.what,
		Send:   s.send,
		Settle: s.settle,
		// The result may not show until the operation ends, so its absence means nothing before that.
		Happened: func(ctx context.Context) (bool, error) {
			if err := k.settle(ctx); err != nil {
				return false, err
			}
			return s.shows(k.seen) || k.newlyFailed(), nil
		},
	})
	if err != nil {
		return k.inState(fmt.Errorf("asking to %s: %w", s.what, err))
	}
	return nil
}

func (k *keeper) verify(ctx context.Context, s step) error {
	err := k.await(ctx, "the request to "+s.what+" to end", func(found backup) wait.Verdict {
		switch {
		case found.pending():
			return wait.Pending(found.State)
		case s.shows(found) && (s.anyState || !found.failed()):
			return wait.Done(found.State)
		case k.newlyFailed():
			return wait.Failed(found.State, k.failure())
		default:
			return wait.Pending(found.State).AtMost(showsWithin)
		}
	})
	switch {
	case !errors.Is(err, wait.ErrStuck):
		return err
	case k.seen.failed():
		return fmt.Errorf("the API accepted the request to %s, but %w", s.what, k.failure())
	default:
		return fmt.Errorf("the API accepted the request to %s, but %w after %s", s.what, errNoTrace, showsWithin)
	}
}

var errNoTrace = errors.New("the result does not read back")

func (k *keeper) newlyFailed() bool { return k.seen.failed() && k.seen.State != k.oldFailure }

const failedAdvice = "CloudControl documents no way out of that state. Another change, or a destroy, may clear it; if they are refused, ask the operator's support."

func (k *keeper) failure() error {
	return once.Advise(fmt.Errorf("the backup is in the failed state %s", k.seen.State), failedAdvice)
}

// inState names the failed state, if any, in which a write was refused.
func (k *keeper) inState(err error) error {
	if k.seen.failed() {
		return fmt.Errorf("%w; %w", err, k.failure())
	}
	return err
}
