package ddcloud

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// goal is what a configuration asks of a backup.
type goal struct {
	plan    string
	clients []clientSettings
	// tracked are the IDs of the clients in state.
	tracked []string
}

// removals spares each client whose removal no plan has shown: one that is not in state, and one
// that is the very image of a configured client.
func (g goal) removals(from backup) []backupClient {
	return slices.DeleteFunc(from.surplus(g.clients), func(c backupClient) bool {
		return !slices.Contains(g.tracked, c.ID) || slices.ContainsFunc(g.clients, c.equal)
	})
}

// converge brings an idle backup to the goal. Some clients need a high plan, so it rises first and
// falls last. Removals follow additions, so that a mistyped new client costs no old one.
func (k *keeper) converge(ctx context.Context, g goal) error {
	doomed := g.removals(k.seen)
	if err := k.protect(doomed...); err != nil {
		return err
	}
	if slices.Index(plans, g.plan) > slices.Index(plans, k.seen.Plan) {
		if err := k.setPlan(ctx, g.plan); err != nil {
			return err
		}
	}
	for _, wanted := range g.clients {
		if err := k.setClient(ctx, wanted); err != nil {
			return err
		}
	}
	if err := k.removeAll(ctx, doomed); err != nil {
		return err
	}
	if err := k.setPlan(ctx, g.plan); err != nil {
		return err
	}
	if k.seen.failed() {
		return k.failure()
	}
	return nil
}

func (k *keeper) setPlan(ctx context.Context, plan string) error {
	if k.seen.Plan == plan {
		return nil
	}
	return k.take(ctx, step{
		what:  "change the plan to " + plan,
		send:  func(ctx context.Context) error { return k.api.changePlan(ctx, k.server, plan) },
		shows: func(found backup) bool { return found.Plan == plan },
	})
}

func (k *keeper) setClient(ctx context.Context, wanted clientSettings) error {
	if _, exists := k.seen.counterpart(wanted); !exists {
		if err := k.add(ctx, wanted); err != nil {
			return k.explain(ctx, wanted, err)
		}
	}
	// After an add this finds nothing to do, unless another user added the type at the same time.
	if current, _ := k.seen.counterpart(wanted); !current.equal(wanted) {
		return k.explain(ctx, wanted, k.modify(ctx, current.ID, wanted))
	}
	return nil
}

func (k *keeper) add(ctx context.Context, wanted clientSettings) error {
	exists := func(found backup) bool {
		_, exists := found.counterpart(wanted)
		return exists
	}
	var accepted backupClient
	waitedOut := false
	err := k.take(ctx, step{
		what:  "add the " + wanted.Type + " client",
		shows: exists,
		// The API may accept a second client of one type.
		settle: once.SettleFully,
		send: func(ctx context.Context) (err error) {
			// What kept the server busy may have been this very addition, sent by a run that was killed.
			if waitedOut {
				if err := k.settle(ctx); err != nil || exists(k.seen) {
					return err
				}
			}
			accepted, err = k.api.addClient(ctx, k.server, wanted)
			waitedOut = hasCode(err, codeBusy, codeEnabling)
			return err
		},
	})
	if accepted.ID != "" && !exists(k.seen) && !k.seen.failed() {
		// The wait was cut short before the client was listed.
		k.seen.Clients = append(k.seen.Clients, accepted)
	}
	return err
}

func (k *keeper) modify(ctx context.Context, id string, wanted clientSettings) error {
	err := k.take(ctx, step{
		what: "change the " + wanted.Type + " client",
		send: func(ctx context.Context) error { return k.api.modifyClient(ctx, k.server, id, wanted) },
		shows: func(found backup) bool {
			current, _ := found.client(id)
			return current.equal(wanted)
		},
	})
	if current, _ := k.seen.client(id); errors.Is(err, errNoTrace) && wanted.Trigger == "" && current.Trigger != "" {
		return once.Advise(err, "The API kept the client's alert. Clear it in CloudControl, or put the alert block back: replacing the client would lose its stored backups.")
	}
	return err
}

// explain adds to a client's refusal what the server offers in place of each value that it does not
// list. The lists differ by server and answer only once backup is on, so a plan cannot check them.
func (k *keeper) explain(ctx context.Context, wanted clientSettings, err error) error {
	if refusal, answered := errors.AsType[*transport.Error](err); !answered || refusal.Class != transport.Refused || refusal.Code == "" {
		return err
	}
	for _, argument := range []struct{ name, list, value string }{
		{"type", "type", wanted.Type},
		{"storage_policy", "storagePolicy", wanted.Storage},
		{"schedule_policy", "schedulePolicy", wanted.Schedule},
	} {
		offered, listErr := k.api.listChoices(ctx, k.server, argument.list)
		if listErr == nil && len(offered) > 0 && !slices.Contains(offered, argument.value) {
			err = once.Advise(err, fmt.Sprintf("The server offers no %s %q. It has: %s", argument.name, argument.value, quotable(strings.Join(offered, ", "))))
		}
	}
	return err
}
