package ddcloud

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/softdelete"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// disableRounds bounds a destroy that keeps being told of clients it has just removed, or never saw.
const disableRounds = 6

// The ways out of protect's refusal. Delete sees only state, so force_destroy must be applied before
// it, and a tainted resource takes no update.
const (
	wayOutOfUpdate = "To keep the stored backups, keep a client block of that type. To give them up, set force_destroy = true."
	wayOutOfDelete = "To give the stored backups up, set force_destroy = true and apply that on its own, before the destroy or the replacement. " +
		"To keep them and only stop managing the backup, apply deletion_policy = \"abandon\" instead. If the resource is tainted, begin with `terraform untaint`."
	wayOutOfTaint = "Run `terraform untaint` on the resource if it is tainted; the next apply then finishes it in place and keeps the stored backups. " +
		"To give them up, untaint it, apply force_destroy = true, and then destroy or replace it."
)

// protect refuses the removal of clients that hold stored backups: no known call reaches those afterwards.
func (k *keeper) protect(doomed ...backupClient) error {
	var holders []string
	for _, c := range doomed {
		if k.force || !c.holdsBackups() {
			continue
		}
		evidence := c.SizeGB + " GB"
		if c.LastBackup != "" {
			evidence = "last backup " + c.LastBackup
		}
		holders = append(holders, fmt.Sprintf("%s (%s)", c, quotable(evidence)))
	}
	if len(holders) == 0 {
		return nil
	}
	return once.Advise(fmt.Errorf("force_destroy is not set, and stored backups would be lost with %s", strings.Join(holders, " and ")), k.wayOut)
}

// dismantle removes every client and disables backup. A backup that is gone already is no error.
func (k *keeper) dismantle(ctx context.Context, entry *once.Entry) error {
	k.dismantling = true
	var backoff transport.Backoff
	for round := 1; ; round++ {
		err := k.dismantleOnce(ctx, entry)
		if isGone(err) {
			return nil
		}
		if !hasCode(err, codeHasClients) || round == disableRounds {
			return err
		}
		if err := backoff.Pause(ctx, err); err != nil {
			return err
		}
	}
}

func (k *keeper) dismantleOnce(ctx context.Context, entry *once.Entry) error {
	if err := k.settle(ctx); err != nil {
		return err
	}
	if err := k.checkAsset(); err != nil {
		return err
	}
	if err := k.protect(k.seen.Clients...); err != nil {
		return err
	}
	if err := k.removeAll(ctx, k.seen.Clients); err != nil {
		return err
	}
	return k.disable(ctx, entry)
}

func (k *keeper) removeAll(ctx context.Context, doomed []backupClient) error {
	for _, c := range doomed {
		if err := k.remove(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// remove waits out a busy server itself, reading the client again before each try: the job that is
// in the way may store the client's first backup meanwhile.
func (k *keeper) remove(ctx context.Context, doomed backupClient) error {
	var backoff transport.Backoff
	for jobInTheWay := false; ; {
		current, listed := k.seen.client(doomed.ID)
		if !listed {
			return nil
		}
		if err := k.protect(current); err != nil {
			return err
		}
		if current.JobRunning || jobInTheWay {
			if err := k.cancelJobs(ctx, current); err != nil {
				return err
			}
		}

		err := k.take(ctx, k.removal(doomed))
		if !hasCode(err, codeJob, codeBusy, codeEnabling) {
			return err
		}
		jobInTheWay = hasCode(err, codeJob)
		if err := backoff.Pause(ctx, err); err != nil {
			return err
		}
		if err := k.settle(ctx); err != nil {
			return err
		}
	}
}

func (k *keeper) removal(doomed backupClient) step {
	tried := false
	return step{
		what:     "remove the " + doomed.String(),
		anyState: k.dismantling,
		shows: func(found backup) bool {
			_, listed := found.client(doomed.ID)
			return !listed
		},
		send: func(ctx context.Context) error {
			// Throttling or maintenance may have lasted long enough for a first backup to end.
			if tried {
				if err := k.settle(ctx); err != nil {
					return transport.Final(err)
				}
			}
			tried = true
			current, _ := k.seen.client(doomed.ID)
			if err := k.protect(current); err != nil {
				return err
			}
			switch err := k.api.removeClient(ctx, k.server, doomed.ID); {
			case hasCode(err, codeNoClient):
				return nil
			case hasCode(err, codeJob, codeBusy, codeEnabling):
				return transport.Final(err)
			default:
				return err
			}
		},
	}
}

// cancelJobs leaves it to the removal to say whether a job is still in the way.
func (k *keeper) cancelJobs(ctx context.Context, c backupClient) error {
	nothingToCancel := false
	err := k.take(ctx, step{
		what:     "cancel the jobs of the " + c.String(),
		anyState: true,
		shows: func(found backup) bool {
			current, _ := found.client(c.ID)
			return nothingToCancel || !current.JobRunning
		},
		send: func(ctx context.Context) error {
			err := k.api.cancelJobs(ctx, k.server, c.ID)
			// "No such client" is also the answer for one whose agent was never installed.
			if nothingToCancel = hasCode(err, codeJob, codeNoClient); nothingToCancel {
				return nil
			}
			return err
		},
	})
	if errors.Is(err, errNoTrace) {
		return nil
	}
	return err
}

// disable never sees the position Disabled: a disabled backup is not found.
func (k *keeper) disable(ctx context.Context, entry *once.Entry) error {
	k.beforeWrite()
	sent := false
	err := softdelete.Switch[backup]{
		Read: func(ctx context.Context) (backup, error) {
			if !sent {
				return k.seen, nil
			}
			return k.observe(ctx)
		},
		Position: func(found backup) (softdelete.Position, error) {
			switch {
			case found.pending():
				return softdelete.Moving, nil
			case k.newlyFailed():
				// Moving, since it shows that the request arrived.
				return softdelete.Moving, k.failure()
			default:
				return softdelete.Enabled, nil
			}
		},
		Send: func(ctx context.Context, _ softdelete.Position) error {
			sent = true
			if err := k.api.disable(ctx, k.server); !isGone(err) {
				return err
			}
			return nil
		},
	}.Disable(ctx, entry)
	switch {
	case err == nil:
		return nil
	case k.newlyFailed():
		return fmt.Errorf("the API accepted the request to disable backup, but %w", k.failure())
	default:
		return k.inState(err)
	}
}
