package ddcloud

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

func planBackup(ctx context.Context, plan *crud.Plan[*client]) error {
	if err := planClientMaps(plan.Diff); err != nil {
		return err
	}
	if plan.Diff.Id() == "" {
		// Missing settings are refused now. This makes no call.
		_, err := plan.Client(ctx)
		return err
	}
	return planRemovals(ctx, plan)
}

// planClientMaps keeps the URLs known while the clients stay the same ones, so that a change of
// policy does not disturb whatever installs the agents.
func planClientMaps(diff *schema.ResourceDiff) error {
	wanted, stored := expandClients(diff.GetRawConfig()), expandClients(diff.GetRawState())
	sameTypes := slices.EqualFunc(wanted, stored, func(a, b clientSettings) bool { return a.Type == b.Type })
	if !sameTypes || !typesKnown(diff) {
		if err := diff.SetNewComputed("download_urls"); err != nil {
			return err
		}
	}
	switch {
	case !crud.Configured(diff, "client").IsWhollyKnown():
		return diff.SetNewComputed("client_summaries")
	case slices.EqualFunc(wanted, stored, clientSettings.equal):
		return nil
	default:
		return diff.SetNew("client_summaries", summaries(wanted))
	}
}

// planRemovals refuses a plan that would lose stored backups, before any other resource is touched.
// A plan to destroy, or to replace a tainted resource, never gets here; the apply checks again in any case.
func planRemovals(ctx context.Context, plan *crud.Plan[*client]) error {
	diff := plan.Diff
	k := &keeper{server: diff.Id(), force: crud.Get[bool](diff, "force_destroy"), wayOut: wayOutOfUpdate}
	wanted, cause := goalOf(diff), "client"
	switch {
	case diff.HasChange("server"):
		// The delete goes by the arguments in state.
		force, _ := diff.GetChange("force_destroy")
		policy, _ := diff.GetChange("deletion_policy")
		k.force, k.wayOut = force.(bool) || policy == "abandon", wayOutOfDelete
		wanted.clients, cause = nil, "server"
	case !typesKnown(diff) || !crud.Configured(diff, "force_destroy").IsKnown():
		return nil
	}
	dropped := func(stored clientSettings) bool {
		return !slices.ContainsFunc(wanted.clients, func(kept clientSettings) bool { return kept.Type == stored.Type })
	}
	if k.force || !slices.ContainsFunc(expandClients(diff.GetRawState()), dropped) {
		return nil
	}

	var err error
	if k.api, err = plan.Client(ctx); err != nil {
		return err
	}
	found, err := transport.Retry(ctx, k.observe)
	if err != nil && !isGone(err) {
		return err
	}
	if err := k.protect(wanted.removals(found)...); err != nil {
		return cty.GetAttrPath(cause).NewErrorf("%s. %s", err, k.wayOut)
	}
	return nil
}

func typesKnown(diff *schema.ResourceDiff) bool {
	return crud.Configured(diff, "client").IsKnown() && !slices.ContainsFunc(elements(diff.GetRawConfig(), "client"), func(block cty.Value) bool {
		_, known := crud.KnownString(block, "type")
		return !known
	})
}
