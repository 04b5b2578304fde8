package dli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const jobType = "holdfast_dli_flinkjar_job"

func jobResource() *schema.Resource {
	return crud.Resource[*client]{
		Type:        jobType,
		Noun:        "Flink job",
		Description: "Runs a Flink JAR job on Huawei Cloud's Data Lake Insight (DLI), and changes it without losing it or leaving it stopped.",
		Connector:   connector,
		Schema:      jobSchema(),
		Local:       []string{"savepoint_on_update"},
		Timeouts:    crud.Timeouts{Create: 20 * time.Minute, Update: 30 * time.Minute, Delete: 40 * time.Minute},
		Validate:    []schema.ValidateRawResourceConfigFunc{validateJob},
		Plan:        planJob,
		Scope:       regionOf,
		Key:         func(_ context.Context, op *operation) (string, error) { return crud.Get[string](op.Data, "name"), nil },
		Resolve:     resolveJob,
		Create:      createJob,
		Read:        readJob,
		Update:      updateJob,
		Delete:      deleteJob,
		Import:      importJob,
	}.Build()
}

func createJob(ctx context.Context, op *operation) error {
	p, err := projectFor(ctx, op)
	if err != nil {
		return err
	}
	wanted := expandIntent(op.Data.GetRawConfig(), &definition{})
	made, err := p.create(ctx, op.Entry, wanted.definition)
	if err != nil {
		return err
	}
	r := &rollout{intent: wanted, project: p, entry: op.Entry, job: made}
	if _, err := wait.Visible(ctx, "job "+op.ID(), once.ShowsWithin, r.read); err != nil {
		return err
	}

	var tags map[string]string
	if op.Adopted() {
		r.scope = allFields.binding(r.definition, r.job.Definition)
		if tags, err = p.getTags(ctx, made.ID); err != nil {
			return err
		}
	}
	if err := r.retag(ctx, tags); err != nil {
		return err
	}
	return conclude(op, r, r.run(ctx))
}

func readJob(ctx context.Context, op *operation) error {
	p, id, err := locate(ctx, op)
	if err != nil {
		return err
	}
	found, err := p.getJob(ctx, id)
	if err != nil {
		return err
	}
	tags, err := p.getTags(ctx, id)
	if err != nil {
		return err
	}
	return storeJob(op, found, tags, storedRunning(op, found.Status))
}

func updateJob(ctx context.Context, op *operation) error {
	p, id, err := locate(ctx, op)
	if err != nil {
		return err
	}
	stored := expandDefinition(op.Data.GetRawState())
	r := &rollout{intent: expandIntent(op.Data.GetRawConfig(), stored), project: p, entry: op.Entry, job: job{ID: id}}
	if _, err := wait.Visible(ctx, "job "+op.ID(), op.Lag(), r.read); err != nil {
		return err
	}
	// What has drifted since the plan waits for the next one, which can announce the restart.
	r.scope = plannedChanges(r.definition, stored)
	if op.Incomplete() {
		r.scope = allFields.binding(r.definition, r.job.Definition)
	}
	r.rerun = op.Data.HasChange("running") && storedStatus(op.Data) == statusFinished

	if op.Data.HasChange("tags") || op.Incomplete() {
		tags, err := p.getTags(ctx, id)
		if err != nil {
			return err
		}
		if err := r.retag(ctx, tags); err != nil {
			return err
		}
	}
	// A status that we do not know may last for ever, and tags need not wait for it.
	if !r.job.Status.known() && len(r.scope) == 0 && !op.Data.HasChange("running") {
		return conclude(op, r, nil)
	}
	return conclude(op, r, r.run(ctx))
}

func deleteJob(ctx context.Context, op *operation) error {
	p, id, err := locate(ctx, op)
	if err != nil {
		return err
	}
	return once.Delete(ctx, op.Entry,
		func(ctx context.Context) error { return p.deleteJob(ctx, id) },
		func(ctx context.Context) (job, error) { return p.getJob(ctx, id) })
}

// importJob takes ID, or REGION/ID for a job outside the provider's region.
func importJob(_ context.Context, op *operation) error {
	region, id, err := parseImportID(op.ID())
	if err != nil {
		return err
	}
	op.Data.SetId(id.String())
	return crud.Set(op.Data, crud.Values{"region": cmp.Or(region, op.Client.region), "running": true})
}

func parseImportID(text string) (region string, id jobID, err error) {
	if before, after, qualified := strings.Cut(text, "/"); qualified {
		region, text = before, after
	}
	id, err = parseJobID(text)
	if err = errors.Join(checkRegion(region), err); err != nil {
		return "", 0, fmt.Errorf("expected JOB_ID or REGION/JOB_ID: %w", err)
	}
	return region, id, nil
}

func resolveJob(ctx context.Context, op *operation) (string, error) {
	p, err := projectFor(ctx, op)
	if err != nil {
		return "", err
	}
	return p.creation(expandDefinition(op.Data.GetRawState())).Resolve(ctx, op.Entry)
}

func regionOf(op *operation) string {
	return cmp.Or(crud.Get[string](op.Data, "region"), op.Client.region)
}

// projectFor also pins the region in state, so that the job is not lost when the provider's changes.
func projectFor(ctx context.Context, op *operation) (*project, error) {
	region := regionOf(op)
	if region != op.Client.region {
		op.ImportPrefix = region + "/"
	}
	var secrets argumentSecrets
	secrets.learn(crud.Get[string](op.Data, "entrypoint_args"))
	p, err := op.Client.in(ctx, region, secrets)
	if err != nil {
		return nil, err
	}
	return p, op.Data.Set("region", region)
}

func locate(ctx context.Context, op *operation) (*project, jobID, error) {
	id, err := parseJobID(op.ID())
	if err != nil {
		return nil, 0, err
	}
	p, err := projectFor(ctx, op)
	return p, id, err
}

// conclude stores how a rollout ended. After a failure that is only the job's status.
func conclude(op *operation, r *rollout, failure error) error {
	if failure != nil {
		running := storedRunning(op, r.job.Status)
		if r.job.Status == statusFinished && r.rerun {
			// A finished job is no drift, so only this keeps the start that it is owed in the next plan.
			running = false
		}
		return errors.Join(failure, op.Keep(crud.Values{"status": string(r.job.Status), "running": running}))
	}
	if respelled := allFields.binding(r.definition, r.job.Definition).differing(r.definition, r.job.Definition); len(respelled) > 0 {
		op.Warn("The job differs from its configuration", fmt.Sprintf("The server holds another value of %s for job %s. The next plan shows it.", respelled, r.job.ID))
	}
	return storeJob(op, r.job, r.tags, r.running)
}

func storeJob(op *operation, found job, tags map[string]string, running bool) error {
	// Under v2 the server may rewrite the numbers of CUs. They size nothing then, so that is no drift.
	binding := allFields.binding(found.Definition, found.Definition)
	values := allFields.where(func(f field) bool {
		return binding.has(f.argument) || crud.Get[int](op.Data, f.argument) == 0
	}).flatten(found.Definition)
	values["tags"], values["status"], values["running"], values[willRestart] = tags, string(found.Status), running, false
	return crud.Set(op.Data, values)
}

func storedRunning(op *operation, now status) bool {
	stored, _ := op.Data.GetChange("running")
	return now.runningAs(stored.(bool), storedStatus(op.Data))
}

func storedStatus(source interface{ GetChange(string) (any, any) }) status {
	stored, _ := source.GetChange("status")
	return status(stored.(string))
}
