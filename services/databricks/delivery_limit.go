package databricks

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// For each log type: so many enabled deliveries without a filter, and so many for each workspace.
const enabledLimit = 2

// limitGuard explains why a delivery cannot be enabled. How the API words a full limit is not
// documented, and it may well be a 429, so the guard counts. It counts only after a request has
// failed, so that an account with a raised limit is not held to the usual one.
type limitGuard struct {
	op      *operation
	subject delivery
	// unanswered is the last request's failure, if that left its outcome unknown.
	unanswered error
}

// send makes a write that leaves the subject in the given status.
func (g *limitGuard) send(ctx context.Context, status string, write func() error) error {
	if status != statusEnabled {
		return write()
	}
	// Being asked again means that the unanswered request had no effect.
	if g.unanswered != nil {
		if obstacle := g.explain(ctx, g.unanswered); obstacle != nil {
			return obstacle
		}
	}
	err := write()
	g.unanswered = nil
	if err == nil || ctx.Err() != nil {
		return err
	}
	if class := transport.ClassOf(err); class == transport.Unknown || class == transport.Unusable {
		g.unanswered = err
	} else if obstacle := g.explain(ctx, err); obstacle != nil {
		return obstacle
	}
	return err
}

// explain returns a final error that lists the deliveries in the way, or nil if it finds none.
func (g *limitGuard) explain(ctx context.Context, failure error) error {
	enabled, err := g.op.Client.listDeliveries(ctx, g.subject.Account, url.Values{"status": {statusEnabled}})
	if err != nil {
		return nil //nolint:nilerr // the failure that was to be explained stands by itself
	}
	others := slices.DeleteFunc(enabled, func(d delivery) bool {
		return d.Status != statusEnabled || d.LogType != g.subject.LogType || d.ID == g.subject.ID
	})

	// A listing may still show as enabled what has just been disabled, such as a replacement's predecessor.
	_, suspects := limitHolders(g.subject, others)
	for _, suspect := range suspects {
		if now, err := g.op.Client.getDelivery(ctx, suspect.Account, suspect.ID); err == nil && now.Status == statusDisabled {
			others = slices.DeleteFunc(others, func(d delivery) bool { return d.ID == suspect.ID })
		}
	}

	if scope, holders := limitHolders(g.subject, others); len(holders) > 0 {
		return once.Advise(
			transport.Errorf(transport.Refused, "%s is at the limit of %d enabled %s deliveries: %w", scope, enabledLimit, g.subject.LogType, failure),
			g.describe("These hold the limit. None of them was changed.", holders))
	}
	// The API may also refuse two enabled deliveries that differ only in name.
	namesakes := slices.DeleteFunc(others, func(d delivery) bool {
		d.Name = g.subject.Name
		return d.key() != g.subject.key()
	})
	if len(namesakes) > 0 && transport.ClassOf(failure) == transport.Refused {
		return once.Advise(failure, g.describe("An enabled delivery of the same logs to the same place may be in the way. It was not changed.", namesakes))
	}
	return nil
}

// limitHolders returns the deliveries that leave no room for subject, and where they do so.
func limitHolders(subject delivery, others []delivery) (scope string, holders []delivery) {
	if len(subject.Workspaces) == 0 {
		holders = slices.DeleteFunc(slices.Clone(others), func(d delivery) bool { return len(d.Workspaces) > 0 })
		if len(holders) < enabledLimit {
			return "", nil
		}
		return "the account", holders
	}

	var full []string
	for _, workspace := range subject.workspaceSet() {
		covering := slices.DeleteFunc(slices.Clone(others), func(d delivery) bool { return !slices.Contains(d.Workspaces, workspace) })
		if len(covering) >= enabledLimit {
			full, holders = append(full, fmt.Sprint(workspace)), append(holders, covering...)
		}
	}
	slices.SortFunc(holders, func(a, b delivery) int { return strings.Compare(a.ID, b.ID) })
	return "workspace " + strings.Join(full, ", "), slices.CompactFunc(holders, func(a, b delivery) bool { return a.ID == b.ID })
}

func (g *limitGuard) describe(heading string, obstacles []delivery) string {
	var text strings.Builder
	text.WriteString(heading + "\n\n")
	for _, d := range obstacles {
		fmt.Fprintf(&text, "  %s, named %q, path prefix %q\n", d.stateID(), d.Name, d.PathPrefix)
	}
	text.WriteString("\nDisable one that is no longer needed, or import the one that this resource should manage:\n\n")
	return text.String() + g.op.ImportBlock(obstacles[0].stateID())
}
