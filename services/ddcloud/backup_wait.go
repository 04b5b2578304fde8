package ddcloud

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// showsWithin is how long an accepted write may leave no trace, neither a pending state nor its result.
	showsWithin = 30 * time.Second
	// readLag is how long reads may go on showing what was there before a write.
	readLag = 15 * time.Second
)

// backupUpdater takes one server's backup through its writes, one at a time.
type backupUpdater struct {
	api    *client
	server string
	// force is the user's leave to remove clients that hold stored backups; forceAdvice says how to give it.
	force       bool
	forceAdvice string
	// lag is how long the backup may go unseen before it counts as gone.
	lag time.Duration
	// asset, if set, is the asset ID of the backup that this resource enabled or took over.
	asset string

	// seen is the latest that is known of the backup, which is what state should hold.
	seen backup
	// oldFailure is the failed state that the backup was in before the current write, for as long as it
	// stays in it. A change made in FAILED_CHANGE may be the way out, and must not be blamed for that state.
	oldFailure string
	// destroying is set in a destroy, where a client that is gone counts as removed in a failed state too.
	destroying bool
}

// read reads the backup once.
func (u *backupUpdater) read(ctx context.Context) (backup, error) {
	found, err := u.api.getBackup(ctx, u.server)
	if err != nil {
		return found, err
	}
	if !found.Withheld {
		u.seen, u.lag = found, min(u.lag, readLag)
	}
	if found.State != u.oldFailure {
		u.oldFailure = ""
	}
	return found, nil
}

// sharePolls returns the poll of one wait, and the function that ends it. While many backups are waited for, one
// listing of the servers says which are still busy. It carries no clients, so any other answer needs a single
// read, and a "not found" two.
func (u *backupUpdater) sharePolls() (poll func(context.Context) (backup, error), leave func()) {
	poller, began, busy := u.api.polls.Join(u.api.listStates), time.Now(), false
	return func(ctx context.Context) (backup, error) {
		// The first poll is a single read, so that a write that ends at once waits for no listing.
		if busy {
			if state, listed := poller.Listed(ctx, u.server, began); listed && strings.HasPrefix(state, "PENDING_") {
				return backup{State: state, Withheld: true}, nil
			}
		}
		found, err := once.Read(ctx, u.read)
		busy = err == nil && found.pending()
		return found, err
	}, poller.Leave
}

func (u *backupUpdater) waitFor(ctx context.Context, what string, judge func(backup) wait.Verdict) error {
	var seenAt time.Time
	poll, leave := u.sharePolls()
	defer leave()
	_, err := wait.For(ctx, wait.Spec[backup]{
		What:    what,
		Absence: u.lag,
		Judge:   judge,
		Poll: func(ctx context.Context) (backup, error) {
			found, err := poll(ctx)
			switch {
			case err == nil:
				seenAt = time.Now()
			case isServerMissing(err):
				// A new backup may be slow to show, but its server was there all along.
				return found, apierr.Permanent(err)
			case isGone(err) && u.lag > 0 && !seenAt.IsZero() && time.Since(seenAt) >= readLag:
				// Reads showed the new backup some time ago, so this is no lag: it was disabled or rolled back.
				return found, apierr.Permanent(err)
			}
			return found, err
		},
	})
	return err
}

// waitForIdle waits until no operation is under way, whoever started it and however it ends.
func (u *backupUpdater) waitForIdle(ctx context.Context) error {
	return u.waitFor(ctx, "the backup of server "+u.server+" to be idle", func(found backup) wait.Verdict {
		if found.pending() {
			return wait.Pending(found.State)
		}
		return wait.Done(found.State)
	})
}

func (u *backupUpdater) readIdle(ctx context.Context) (backup, error) {
	err := u.waitForIdle(ctx)
	return u.seen, err
}

const anotherAssetAdvice = "Updates and destroy are refused. If it is someone else's, run `terraform state rm` on this resource. " +
	"If it is yours, apply adopt_existing = true. If this resource has been renamed and a killed apply enabled it under the new " +
	"name, run `terraform state rm` on the old address and import it at the new."

// checkAsset stops writes once a colleague has disabled our backup and enabled their own. The server's ID
// is the same for both, so only the asset ID tells them apart.
func (u *backupUpdater) checkAsset() error {
	if u.asset == "" || u.seen.AssetID == "" || u.seen.AssetID == u.asset {
		return nil
	}
	changed := fmt.Errorf("backup was enabled anew outside Terraform: its asset ID changed from %s to %s", u.asset,
		safeExcerpt(u.seen.AssetID))
	return apierr.Advise(changed, "It was left as it is. "+anotherAssetAdvice)
}

// beforeWrite notes a failed state that is there already.
func (u *backupUpdater) beforeWrite() {
	if u.seen.failed() {
		u.oldFailure = u.seen.State
	}
}

// backupWrite is one write, and the way to see its result.
type backupWrite struct {
	// what completes "the request to", as in "add the MySQL client".
	what  string
	send  func(context.Context) error
	shows func(backup) bool
	// resendAfter is how long a request that got no answer must leave no trace before it is repeated.
	resendAfter time.Duration
	// anyState lets the result count in a failed state too.
	anyState bool
}

// write sends a request once, and waits until it has ended and its result reads back.
func (u *backupUpdater) write(ctx context.Context, s backupWrite) error {
	u.beforeWrite()
	if err := u.send(ctx, s); err != nil {
		return err
	}
	return u.waitForResult(ctx, s)
}

func (u *backupUpdater) send(ctx context.Context, s backupWrite) error {
	err := once.Do(ctx, once.Write{
		What:   s.what,
		Send:   s.send,
		Settle: s.resendAfter,
		// The result may not show until the operation ends, so its absence means nothing before that.
		Happened: func(ctx context.Context) (bool, error) {
			if err := u.waitForIdle(ctx); err != nil {
				return false, err
			}
			return s.shows(u.seen) || u.newlyFailed(), nil
		},
	})
	if err != nil {
		return u.inState(fmt.Errorf("asking to %s: %w", s.what, err))
	}
	return nil
}

func (u *backupUpdater) waitForResult(ctx context.Context, s backupWrite) error {
	err := u.waitFor(ctx, "the request to "+s.what+" to end", func(found backup) wait.Verdict {
		switch {
		case found.pending():
			return wait.Pending(found.State)
		case s.shows(found) && (s.anyState || !found.failed()):
			return wait.Done(found.State)
		case u.newlyFailed():
			return wait.Failed(found.State, u.failure())
		default:
			return wait.Pending(found.State).AtMost(showsWithin)
		}
	})
	return u.explainNoTrace(s.what, err)
}

// explainNoTrace rewords the end of a wait in which the backup stayed idle and unchanged.
func (u *backupUpdater) explainNoTrace(what string, err error) error {
	switch {
	case !errors.Is(err, wait.ErrStuck):
		return err
	case u.seen.failed():
		return fmt.Errorf("the API accepted the request to %s, but %w", what, u.failure())
	default:
		return fmt.Errorf("the API accepted the request to %s, but %w after %s", what, errNoTrace, showsWithin)
	}
}

var errNoTrace = errors.New("the result does not read back")

func (u *backupUpdater) newlyFailed() bool { return u.seen.failed() && u.seen.State != u.oldFailure }

const failedAdvice = "The vendor documents no way out of that state. Another change, or a destroy, may clear it; if they are refused, " +
	"ask the operator's support."

func (u *backupUpdater) failure() error {
	return apierr.Advise(fmt.Errorf("the backup is in the failed state %s", u.seen.State), failedAdvice)
}

// inState names the failed state, if any, in which a write was refused.
func (u *backupUpdater) inState(err error) error {
	if u.seen.failed() {
		return fmt.Errorf("%w; %w", err, u.failure())
	}
	return err
}

func (u *backupUpdater) waitForDisabled(ctx context.Context) error {
	poll, leave := u.sharePolls()
	defer leave()
	err := wait.Gone(ctx, "the backup of server "+u.server+" to be disabled", poll, func(found backup) wait.Verdict {
		switch {
		case found.pending():
			return wait.Pending(found.State)
		case u.newlyFailed():
			return wait.Failed(found.State, u.failure())
		default:
			return wait.Pending(found.State).AtMost(showsWithin)
		}
	})
	return u.explainNoTrace("disable backup", err)
}
