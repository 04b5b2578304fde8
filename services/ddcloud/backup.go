package ddcloud

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

const (
	backupType = "holdfast_ddcloud_server_backup"
	// One timeout covers a whole chain of operations, each of which may take minutes.
	writeTimeout = 30 * time.Minute
)

func backupResource() *schema.Resource {
	return crud.Resource[*client]{
		Type:        backupType,
		Noun:        "server backup",
		Description: "Enables backup for a CloudControl server, and keeps its plan and its backup clients as configured.",
		Connector:   connector,
		Schema:      backupSchema(),
		Local:       []string{"force_destroy"},
		Timeouts:    crud.Timeouts{Create: writeTimeout, Update: writeTimeout, Delete: writeTimeout},
		Validate:    []schema.ValidateRawResourceConfigFunc{validateClientTypes},
		Plan:        planBackup,
		Key: func(_ context.Context, op *operation) (string, error) {
			return crud.Get[string](op.Data, "server"), nil
		},
		Resolve: resolveBackup,
		Create:  createBackup,
		Read:    readBackup,
		Update:  updateBackup,
		Delete:  deleteBackup,
		Import:  func(_ context.Context, op *operation) error { return op.Data.Set("server", op.ID()) },
	}.Build()
}

func createBackup(ctx context.Context, op *operation) error {
	k, wanted := keeperOf(op), goalOf(op.Data)
	// Until more is known, state is to hold no client.
	k.seen.Plan = wanted.plan
	err := k.enable(ctx, op.Entry, wanted)
	if err == nil {
		err = k.converge(ctx, wanted)
	}
	return errors.Join(err, op.Keep(flattenBackup(k.seen)))
}

func readBackup(ctx context.Context, op *operation) error {
	k := keeperOf(op)
	found, err := k.observe(ctx)
	switch {
	case err != nil:
		return err
	case found.Withheld && crud.Get[string](op.Data, "service_plan") != "":
		return nil
	case found.Withheld:
		// An import has no earlier values to go on with.
		if err := k.settle(ctx); err != nil {
			return err
		}
	}
	warnOfOddities(op, k.seen)
	return crud.Set(op.Data, flattenBackup(k.seen))
}

func updateBackup(ctx context.Context, op *operation) error {
	k := keeperOf(op)
	err := k.settle(ctx)
	if err := k.checkAsset(); err != nil {
		return err
	}
	if err == nil {
		err = k.converge(ctx, goalOf(op.Data))
	}
	if isGone(err) {
		return once.Advise(err, "Backup was disabled, or the server deleted, after the plan was made. The next plan shows that.")
	}
	if k.seen.State == "" {
		return err
	}
	return errors.Join(err, op.Keep(flattenBackup(k.seen)))
}

func deleteBackup(ctx context.Context, op *operation) error {
	k := keeperOf(op)
	k.wayOut = wayOutOfDelete
	if op.Incomplete() {
		k.wayOut = wayOutOfTaint
	}
	return k.dismantle(ctx, op.Entry)
}

func resolveBackup(ctx context.Context, op *operation) (string, error) {
	requested, _ := op.Data.GetChange("service_plan")
	return keeperOf(op).creation(goal{plan: requested.(string)}).Resolve(ctx, op.Entry)
}

func keeperOf(op *operation) *keeper {
	asset, _ := op.Data.GetChange("asset_id")
	return &keeper{
		api:    op.Client,
		asset:  asset.(string),
		server: crud.Get[string](op.Data, "server"),
		force:  crud.Get[bool](op.Data, "force_destroy"),
		wayOut: wayOutOfUpdate,
		lag:    op.Lag(),
	}
}

// warnOfOddities tells what a plan cannot show.
func warnOfOddities(op *operation, found backup) {
	if found.failed() {
		op.Warn("The backup of server "+op.ID()+" is in the failed state "+found.State, failedAdvice)
	}
	if known := crud.Get[string](op.Data, "asset_id"); known != "" && found.AssetID != "" && known != found.AssetID {
		op.Warn("The backup of server "+op.ID()+" was enabled anew outside Terraform", fmt.Sprintf(
			"Its asset ID changed from %s to %s. This resource goes on managing it; if it is someone else's now, remove the resource from state.", known, quotable(found.AssetID)))
	}
	for i := 1; i < len(found.Clients); i++ {
		if twins := found.Clients[i-1 : i+1]; twins[0].Type == twins[1].Type {
			op.Warn("Server "+op.ID()+" has two backup clients of one type",
				"A client block stands for only one of these: "+listClients(twins)+". Remove the other in CloudControl.")
		}
	}
}
