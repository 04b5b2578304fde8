// Package crud wraps every resource. It owns the deadline, the lock on the natural key, the common
// arguments, what reaches state after a failure or an interrupt, and the wording of errors, so that
// a service's own functions only talk to its API.
package crud

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

const (
	adoptExisting  = "adopt_existing"
	deletionPolicy = "deletion_policy"
	incomplete     = "incomplete"

	policyDelete  = "delete"
	policyAbandon = "abandon"
)

// Resource describes a resource type whose service has a client of type C.
type Resource[C any] struct {
	// Type is its name in configurations, and Noun what messages call its object.
	Type, Noun  string
	Description string
	Connector   Connector[C]
	// Schema leaves out the common arguments.
	Schema map[string]*schema.Schema
	// Local lists the arguments that only steer the provider. A change to nothing else makes no call,
	// and an imported resource gets their defaults.
	Local []string
	// NoAdoption leaves out adopt_existing.
	NoAdoption bool

	Timeouts Timeouts
	// DefaultTimeout, if set, overrides Timeouts for a create, update or delete, unless it returns zero.
	DefaultTimeout func(context.Context, *Op[C], Action) (time.Duration, error)

	// Scope, if set, returns what the object's ID and key are unique within.
	Scope func(*Op[C]) string
	// Key, if set, returns the natural key, which is locked through all of a create, update or
	// delete. An empty key locks nothing.
	Key func(context.Context, *Op[C]) (string, error)
	// Resolve is asked about a provisional ID before every other function. By reads alone it returns
	// the real ID, or "" if nothing was made, or the same ID if reads cannot tell. Only in that last
	// case do Update and Delete see a provisional ID; Read never does.
	Resolve func(context.Context, *Op[C]) (string, error)

	// Create sets the ID through the Op's Entry as soon as the object is ours, and fills in state at the end.
	Create func(context.Context, *Op[C]) error
	// Read returns a transport.NotFound error only if the object is gone.
	Read func(context.Context, *Op[C]) error
	// Update also finishes an incomplete create.
	Update func(context.Context, *Op[C]) error
	// Delete succeeds if the object is gone already.
	Delete func(context.Context, *Op[C]) error
	// Import checks the ID, and sets whatever Read needs besides.
	Import func(context.Context, *Op[C]) error

	// Plan, if set, adjusts or refuses a plan.
	Plan func(context.Context, *Plan[C]) error
	// Validate holds checks across arguments that need neither state nor a client.
	Validate []schema.ValidateRawResourceConfigFunc
}

// Op is one operation on one resource.
type Op[C any] struct {
	*once.Entry
	Data   *schema.ResourceData
	Client C
	Action Action

	kept []string
}

// Incomplete reports whether the create that made this entry did not finish.
func (op *Op[C]) Incomplete() bool {
	before, _ := op.Data.GetChange(incomplete)
	return before.(bool)
}

// Lag is how long this operation should let the object go unseen before it takes it for gone: reads
// may not show yet what this create, or an unfinished one, has made.
func (op *Op[C]) Lag() time.Duration {
	switch {
	case op.Action == Create:
		return once.ShowsWithin
	case op.Incomplete():
		return once.SettleFully
	default:
		return 0
	}
}

// Keep stores values that must reach state even if this update fails, because they are true already.
func (op *Op[C]) Keep(values Values) error {
	for key := range values {
		op.kept = append(op.kept, key)
	}
	return Set(op.Data, values)
}

// Build returns the resource as the SDK wants it.
func (r Resource[C]) Build() *schema.Resource {
	r.Schema = maps.Clone(r.Schema)
	r.Local = append([]string{deletionPolicy}, r.Local...)
	r.Schema[deletionPolicy] = &schema.Schema{
		Type:             schema.TypeString,
		Optional:         true,
		Default:          policyDelete,
		ValidateDiagFunc: OneOf(policyDelete, policyAbandon),
		Description:      "`delete` (the default), or `abandon` to forget the " + r.Noun + " on destroy and make no call. Apply a change to it before you destroy.",
	}
	r.Schema[incomplete] = &schema.Schema{
		Type:        schema.TypeBool,
		Computed:    true,
		Description: "True while a create that was interrupted or failed has not been finished.",
	}
	if !r.NoAdoption {
		r.Local = append(r.Local, adoptExisting)
		r.Schema[adoptExisting] = &schema.Schema{
			Type:        schema.TypeBool,
			Optional:    true,
			Default:     false,
			Description: "Take over a matching " + r.Noun + " that already exists, instead of failing. From then on destroy treats it like any other. Defaults to `false`.",
		}
	}

	return &schema.Resource{
		Description: r.Description,
		Schema:      r.Schema,
		Timeouts:    r.Timeouts.forSDK(),
		// Otherwise integers in state pass through float64, and long IDs lose their last digits.
		UseJSONNumber: true,
		// The SDK's own deadline would leave no time to find out what a write did.
		CreateWithoutTimeout:           r.create,
		ReadWithoutTimeout:             r.read,
		UpdateWithoutTimeout:           r.update,
		DeleteWithoutTimeout:           r.delete,
		Importer:                       &schema.ResourceImporter{StateContext: r.importState},
		CustomizeDiff:                  r.plan,
		ValidateRawResourceConfigFuncs: r.Validate,
	}
}
