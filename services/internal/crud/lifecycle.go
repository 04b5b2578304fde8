package crud

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

func (r Resource[C]) create(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	session := meta.(*Session)
	op := r.begin(Create, data, session)
	defer op.Close()

	err := r.run(ctx, op, session, r.createOrAdopt)
	switch {
	case err == nil:
		return report(op, session, data.Set(incomplete, false))
	case op.ID() == "":
		return report(op, session, err)
	}
	if markErr := r.markIncomplete(data); markErr != nil {
		return report(op, session, errors.Join(err, markErr))
	}
	if ctx.Err() == nil {
		return report(op, session, err)
	}
	// An error would taint the resource, and the next apply would destroy what this one began.
	op.Warn("The "+r.Noun+" is not finished: its create was interrupted",
		fmt.Sprintf("It is in state as %s, with incomplete = true. The next apply finishes it in place.\n\nWhere it stopped: %s", op.ID(), err))
	return report(op, session, nil)
}

// createOrAdopt stores an adopted object only once it has converged. Stored after a failure it would
// be tainted, and the next apply would delete something that we did not make.
func (r Resource[C]) createOrAdopt(ctx context.Context, op *Op[C]) (err error) {
	defer func() {
		switch {
		case !op.Adopted():
		case err == nil:
			op.Warn("Adopted an existing "+r.Noun, fmt.Sprintf("The %s %s was there before. This resource manages it from now on, and destroy will treat it like any other.", r.Noun, op.ID()))
		default:
			err = fmt.Errorf("adopting %s: %w", op.ID(), err)
			op.Disown()
		}
	}()
	defer recoverInto(&err)
	return r.Create(ctx, op)
}

func (r Resource[C]) markIncomplete(data *schema.ResourceData) error {
	values := Values{incomplete: true}
	for key, attribute := range r.Schema {
		// Left null, such an argument would be planned as unknown, and so as a replacement.
		if attribute.Computed && attribute.ForceNew && attribute.Type == schema.TypeString {
			values[key] = data.Get(key)
		}
	}
	return Set(data, values)
}

func (r Resource[C]) read(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	session := meta.(*Session)
	op := r.begin(Read, data, session)
	if err := r.fillDefaults(data); err != nil {
		return report(op, session, err)
	}
	err := r.run(ctx, op, session, r.refresh)
	if errors.Is(err, ErrSettingsUnknown) {
		err = nil
	}
	return report(op, session, err)
}

func (r Resource[C]) refresh(ctx context.Context, op *Op[C]) error {
	exists, err := r.resolve(ctx, op)
	if err != nil || (exists && once.IsProvisional(op.ID())) {
		return err
	}
	if exists {
		_, err = wait.Visible(ctx, r.Noun+" "+op.ID(), op.Lag(), func(ctx context.Context) (struct{}, error) { return struct{}{}, r.Read(ctx, op) })
	}
	switch {
	case !exists || transport.IsNotFound(err):
		op.Data.SetId("")
		return nil
	case err != nil:
		return err
	case op.Own(op.ID()) != nil:
		return once.Advise(fmt.Errorf("this %s is in state twice", r.Noun),
			"Two entries track one remote object, so destroying either would take it from the other. If you are importing it, it is managed already. "+
				"Otherwise run `terraform state rm` on one of the two addresses; if one entry is deposed, remove that address and import the object again.")
	default:
		return nil
	}
}

// fillDefaults keeps the arguments that no API knows from showing as a change after an import.
func (r Resource[C]) fillDefaults(data *schema.ResourceData) error {
	values := Values{incomplete: data.Get(incomplete)}
	for _, key := range r.Local {
		if fallback := r.Schema[key].Default; fallback != nil && attribute(data.GetRawState(), key).IsNull() {
			values[key] = fallback
		}
	}
	return Set(data, values)
}

func (r Resource[C]) update(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	session := meta.(*Session)
	op := r.begin(Update, data, session)
	defer op.Close()
	if !op.Incomplete() && !data.HasChangesExcept(r.Local...) && !plansUnknown(data) {
		return nil
	}

	priorID := op.ID()
	err := r.run(ctx, op, session, func(ctx context.Context, op *Op[C]) error {
		switch exists, err := r.resolve(ctx, op); {
		case err != nil:
			return err
		case !exists:
			data.SetId("")
			return r.createOrAdopt(ctx, op)
		case once.IsProvisional(op.ID()):
		default:
			if err := op.Own(op.ID()); err != nil {
				return err
			}
		}
		return r.Update(ctx, op)
	})
	if err == nil {
		return report(op, session, data.Set(incomplete, false))
	}
	if op.ID() == "" {
		data.SetId(priorID)
	}
	return report(op, session, errors.Join(err, r.restorePriorState(op)))
}

// restorePriorState undoes the SDK's habit of saving the planned values after a failed update, which
// would leave the next plan empty.
func (r Resource[C]) restorePriorState(op *Op[C]) error {
	// These need no call to be true, and may be the only way to destroy an object whose update keeps failing.
	for _, key := range r.Local {
		if op.Data.HasChange(key) {
			op.kept = append(op.kept, key)
		}
	}
	if len(op.kept) == 0 {
		op.Data.Partial(true)
		return nil
	}
	// Partial would drop the kept values too.
	prior := Values{}
	for key := range r.Schema {
		if !slices.Contains(op.kept, key) {
			prior[key], _ = op.Data.GetChange(key)
		}
	}
	return Set(op.Data, prior)
}

func (r Resource[C]) delete(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	if Get[string](data, deletionPolicy) == policyAbandon {
		return nil
	}
	session := meta.(*Session)
	op := r.begin(Delete, data, session)
	defer op.Close()

	priorID := op.ID()
	err := r.run(ctx, op, session, func(ctx context.Context, op *Op[C]) error {
		if exists, err := r.resolve(ctx, op); err != nil || !exists {
			return err
		}
		if op.HeldByAnother(op.ID()) {
			op.Warn("The "+r.Noun+" was not deleted", fmt.Sprintf(
				"Another resource, or this one's replacement, took over %s in this run. Only the old entry was removed from state.", op.ID()))
			return nil
		}
		return r.Delete(ctx, op)
	})
	if err != nil && op.ID() == "" {
		data.SetId(priorID)
	}
	return report(op, session, err)
}

func (r Resource[C]) importState(ctx context.Context, data *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	session := meta.(*Session)
	data.SetId(strings.TrimSpace(data.Id()))
	if id := data.Id(); id == "" || once.IsProvisional(id) {
		return nil, fmt.Errorf("%q is not the ID of a %s", id, r.Noun)
	}
	if err := r.run(ctx, r.begin(Read, data, session), session, r.Import); err != nil {
		return nil, flatten(fmt.Errorf("importing %s: %w", r.Noun, err))
	}
	return []*schema.ResourceData{data}, nil
}
