package ddcloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// enable gives the entry a backup that is on and idle: a new one, or the existing one if it may be adopted.
func (k *keeper) enable(ctx context.Context, entry *once.Entry, g goal) error {
	existing, err := k.look(ctx)
	if err != nil {
		return fmt.Errorf("looking at server %s: %w", k.server, err)
	}

	creation := k.creation(g)
	// A second enable is refused, so the first need not be given long to show.
	creation.Settle = once.SettleBriefly
	var made backup
	if len(existing) > 0 {
		made, err = creation.Adopt(entry, existing)
	} else {
		made, err = creation.Make(ctx, entry, nil)
	}
	if err != nil {
		return err
	}
	if !made.Withheld {
		k.seen = made
	}

	if !entry.Adopted() {
		return k.verify(ctx, step{what: "enable backup", shows: func(backup) bool { return true }})
	}
	// An operation that was under way may have brought another client, or failed.
	if made.pending() {
		if err := k.settle(ctx); err != nil {
			return err
		}
	}
	return creation.Unadoptable(k.seen)
}

// look returns the backup that the server has, if any. It asks for details only where backup is on,
// and lets a backup that is being disabled go first.
func (k *keeper) look(ctx context.Context) ([]backup, error) {
	enabled, err := transport.Retry(ctx, func(ctx context.Context) (bool, error) { return k.api.hasBackup(ctx, k.server) })
	if isServerMissing(err) {
		return nil, once.Advise(err, "The server does not exist. Check that server is its ID, not its name, and that the provider is set to its region.")
	}
	if err != nil || !enabled {
		return nil, err
	}
	existing, err := transport.Retry(ctx, k.find)
	if err != nil || len(existing) == 0 || existing[0].State != stateDisabling {
		return existing, err
	}
	leaving := keeper{api: k.api, server: k.server}
	if err := leaving.settle(ctx); hasCode(err, codeNotEnabled) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return []backup{leaving.seen}, nil
}

func (k *keeper) find(ctx context.Context) ([]backup, error) {
	found, err := k.api.getBackup(ctx, k.server)
	switch {
	case isGone(err):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return []backup{found}, nil
	}
}

func (k *keeper) creation(g goal) once.Creation[backup] {
	unanswered := false
	return once.Creation[backup]{
		ID:   func(backup) string { return k.server },
		Find: k.find,
		Send: func(ctx context.Context) (backup, error) {
			made, err := k.api.enable(ctx, k.server, g.plan)
			if unanswered && hasCode(err, codeAlreadyEnabled) {
				// Most likely by our earlier request, which reads do not show yet. They decide.
				return made, &transport.Error{Class: transport.Unknown, Patience: once.ShowsWithin, Err: err}
			}
			unanswered = unanswered || (err != nil && transport.ClassOf(err) == transport.Unknown)
			return made, err
		},
		Differs: func(found backup) error {
			if !found.Withheld && (found.Plan != g.plan || len(found.Clients) > 0) {
				return errors.New("it has another plan, or clients")
			}
			return nil
		},
		Unadoptable: func(found backup) error {
			if unlisted := found.surplus(g.clients); len(unlisted) > 0 {
				return fmt.Errorf("it has clients that the configuration does not list: %s", listClients(unlisted))
			}
			if found.failed() {
				return fmt.Errorf("it is in the failed state %s", found.State)
			}
			return nil
		},
	}
}
