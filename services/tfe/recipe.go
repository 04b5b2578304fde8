package tfe

import (
	"cmp"
	"fmt"
	"math"
	"time"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

// kind is a kind of run, and the name of the block that asks for it.
type kind string

const (
	applyRun   kind = "apply"
	destroyRun kind = "destroy"
)

// recipe is an apply or destroy block.
type recipe struct {
	kind                      kind
	workspaceID, key, message string
	manualConfirm, wait       bool
	retries                   int
	// backoffMin and backoffMax are seconds.
	backoffMin, backoffMax int
}

// recipeOf returns a block, and whether it is there.
func recipeOf(data crud.Source, k kind) (recipe, bool) {
	in := string(k) + ".0."
	r := recipe{
		kind:          k,
		workspaceID:   crud.Get[string](data, "workspace_id"),
		key:           crud.Get[string](data, "idempotency_key"),
		message:       crud.Get[string](data, in+"message"),
		manualConfirm: crud.Get[bool](data, in+"manual_confirm"),
		wait:          crud.Get[bool](data, in+"wait_for_run"),
		backoffMin:    crud.Get[int](data, in+"retry_backoff_min"),
		backoffMax:    crud.Get[int](data, in+"retry_backoff_max"),
	}
	if crud.Get[bool](data, in+"retry") {
		r.retries = crud.Get[int](data, in+"retry_attempts")
	}
	return r, crud.Get[int](data, string(k)+".#") > 0
}

func (r recipe) digest() string {
	return digestOf(string(r.kind), r.workspaceID, r.key, r.message, fmt.Sprint(r.manualConfirm, r.wait, r.retries, r.backoffMin, r.backoffMax))
}

// weConfirm reports a run that only a living provider takes past its plan.
func (r recipe) weConfirm() bool { return r.wait && !r.manualConfirm }

func (r recipe) request(mark marker) gotfe.RunCreateOptions {
	return gotfe.RunCreateOptions{
		Workspace: &gotfe.Workspace{ID: r.workspaceID},
		IsDestroy: new(r.kind == destroyRun),
		// Left out, it would be the workspace's own setting.
		AutoApply: new(!r.wait && !r.manualConfirm),
		Message:   new(mark.beside(cmp.Or(r.message, "Queued by "+runType))),
	}
}

// backoff is the pause before the nth retry.
func (r recipe) backoff(nth int) time.Duration {
	const longest = 365 * 24 * 60 * 60 // so that no setting overflows
	seconds := min(float64(r.backoffMin)*math.Exp2(float64(min(nth, 200))/5), float64(r.backoffMax), longest)
	return time.Duration(seconds * float64(time.Second))
}
