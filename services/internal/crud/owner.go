package crud

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// OwnerArgument is the provider's argument that names this state.
	OwnerArgument = "owner"
	ownerVariable = "HOLDFAST_OWNER"

	// markedOwner is the owner for which marking was last tried, so that a mark that cannot be written is
	// not planned for ever. ownerMark is the mark that was last read back.
	markedOwner = "owner"
	ownerMark   = "owner_mark"

	// markShowsWithin is how long reads may lag behind the write of a mark.
	markShowsWithin = 3 * time.Second
)

// ownerForm and longestOwner are what the tags of every service can hold. A count in the pattern would take
// milliseconds to compile, at every start.
var ownerForm = regexp.MustCompile(`^[\pL\pN _.:/=+@-]*$`)

const longestOwner = 128

// OwnerSchema describes the provider's owner argument.
func OwnerSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: attr.Check(func(owner string) error { return checkOwner(attr.Trim(owner)) }),
		Description: "A name for this state, such as `network/${terraform.workspace}`. Objects are marked with it where the API " +
			"allows, so that the apply after a `kill -9` takes them back by itself. " +
			"Two states must never share one. Or `" + ownerVariable + "`.",
	}
}

func checkOwner(owner string) error {
	if !ownerForm.MatchString(owner) || utf8.RuneCountInString(owner) > longestOwner {
		return fmt.Errorf("%q cannot be a tag's value: use up to %d letters, digits, spaces and _ . : / = + @ -", owner, longestOwner)
	}
	return nil
}

// Check refuses an owner from the environment, which no validation has seen.
func (s *Session) Check() error {
	if err := checkOwner(s.owner); err != nil {
		return fmt.Errorf("%s or %s: %w", OwnerArgument, ownerVariable, err)
	}
	return nil
}

// Marks say how an existing object bears the owner's mark. A create's own request carries it: see
// once.Request. The service keeps the mark out of its attributes, and its updates leave it in place.
type Marks[C any] struct {
	// Fits, if set, reports whether this resource's object can be marked at all.
	Fits func(context.Context, C, attr.Source) (bool, error)
	// Read returns the object's mark, or "". It makes its calls once.
	Read func(context.Context, *Op[C]) (string, error)
	// Write sets the mark. A refusal is only a warning.
	Write func(ctx context.Context, op *Op[C], mark string) error
}

// SawMark records the mark of the object that was just read, "" if it has none. A resource with Marks
// calls it in Read, unless the mark could not be read, and after its writes to save a further call.
func (op *Op[C]) SawMark(mark string) { op.mark = &mark }

func (r Resource[C]) addMarkAttributes() {
	if r.Marks == nil {
		return
	}
	r.Schema[markedOwner] = &schema.Schema{
		Type: schema.TypeString, Computed: true, Description: "The provider's `owner` when the " + r.Noun + " was last to be marked.",
	}
	r.Schema[ownerMark] = &schema.Schema{
		Type: schema.TypeString, Computed: true,
		Description: "The owner's mark that was last read back, if any. If the " + r.Noun + " loses it or gets another, update and destroy stop.",
	}
}

func (r Resource[C]) markFits(ctx context.Context, client C, source attr.Source) (bool, error) {
	if r.Marks == nil || r.Marks.Fits == nil {
		return r.Marks != nil, nil
	}
	return r.Marks.Fits(ctx, client, source)
}

// planMark plans the update that marks an existing object for a new owner.
func (r Resource[C]) planMark(ctx context.Context, plan *Plan[C]) error {
	diff, owner := plan.Diff, plan.Owner()
	if r.Marks == nil || diff.Id() == "" {
		return nil
	}
	marked, _ := diff.GetChange(markedOwner)
	if !plan.session.ownerUnknown && (owner == "" || owner == marked) {
		// Turning adopt_existing on accepts an object that has lost its mark.
		if attr.Get[string](diff, ownerMark) != "" && diff.HasChange(adoptExisting) {
			return diff.SetNewComputed(ownerMark)
		}
		return nil
	}
	client, err := plan.Client(ctx)
	if err != nil {
		return err
	}
	if fits, err := r.markFits(ctx, client, diff); err != nil || !fits {
		return err
	}
	if plan.session.ownerUnknown {
		return errors.Join(diff.SetNewComputed(markedOwner), diff.SetNewComputed(ownerMark))
	}
	return errors.Join(diff.SetNew(markedOwner, owner), diff.SetNewComputed(ownerMark))
}

// leaveMarkOpen stands in for planMark while the service's settings are unknown. If there is an update, the plan that
// its apply makes may add the new owner's mark.
func (r Resource[C]) leaveMarkOpen(plan *Plan[C]) error {
	diff := plan.Diff
	if r.Marks == nil || diff.Id() == "" || len(diff.GetChangedKeysPrefix(""))+len(diff.UpdatedKeys()) == 0 {
		return nil
	}
	if marked, _ := diff.GetChange(markedOwner); !plan.session.ownerUnknown && (plan.Owner() == "" || plan.Owner() == marked) {
		return nil
	}
	return errors.Join(diff.SetNewComputed(markedOwner), diff.SetNewComputed(ownerMark))
}

// markPlanned reports an update that has a mark to see to.
func (r Resource[C]) markPlanned(op *Op[C]) bool {
	return r.Marks != nil && !attr.Member(op.Data.GetRawPlan(), ownerMark).IsKnown()
}

// expectsMark reports whether the object may bear this mark and still be ours.
func (op *Op[C]) expectsMark(mark string) bool {
	switch recorded := op.priorText(ownerMark); {
	case mark == recorded, mark != "" && mark == op.Owner:
		return true
	// A create that did not finish has read no mark back, but its request carried the owner of that time.
	case op.Incomplete():
		return recorded == "" && mark == op.priorText(markedOwner)
	default:
		return !op.markRecorded()
	}
}

// markRecorded is false until the first read after an import, a move or an upgrade.
func (op *Op[C]) markRecorded() bool { return !attr.Member(op.Data.GetRawState(), ownerMark).IsNull() }

// refreshMark records the mark that a refresh saw. One that has gone or changed is not recorded, or the
// destroy that follows would take a colleague's namesake for ours.
func (r Resource[C]) refreshMark(op *Op[C]) error {
	switch {
	case op.mark == nil:
		return nil
	case *op.mark != "" && *op.mark == op.Owner:
		return attr.Set(op.Data, attr.Values{ownerMark: op.Owner, markedOwner: op.Owner})
	case op.expectsMark(*op.mark):
		// An import is to leave the same values as a create, where both are "".
		return attr.Set(op.Data, attr.Values{ownerMark: *op.mark, markedOwner: op.priorText(markedOwner)})
	case *op.mark == "" && op.MayAdopt:
		return attr.Set(op.Data, attr.Values{ownerMark: "", markedOwner: ""})
	default:
		problem, advice := op.explainMark(*op.mark)
		op.Warn("The "+r.Noun+" "+op.ID()+" may be someone else's now", "It "+problem+". "+advice)
		return nil
	}
}

// checkMark stops an update or a delete of an object that may have been replaced by a namesake.
func (r Resource[C]) checkMark(ctx context.Context, op *Op[C]) error {
	if r.Marks == nil || op.Adopted() || (op.Owner == "" && !op.markRecorded() && op.priorText(markedOwner) == "") {
		return nil
	}
	if fits, err := r.markFits(ctx, op.Client, op.Data); err != nil || !fits {
		return err
	}
	mark, err := r.waitForMark(ctx, op, op.expectsMark)
	switch {
	case apierr.IsNotFound(err):
		return nil
	// Where no mark is at stake, this read only looks out for another state's, and must not get in the way.
	case err != nil && ctx.Err() == nil && op.Owner == "" && op.priorText(ownerMark) == "":
		return nil
	case err != nil && !apierr.IsDenied(err):
		return fmt.Errorf("reading its owner's mark: %w", err)
	case err != nil:
		op.Warn("The owner's mark of "+r.Noun+" "+op.ID()+" cannot be read", "It counts as unmarked. The reason: "+err.Error())
		return nil //nolint:nilerr // the read was only a precaution
	// Delete never adopts.
	case op.expectsMark(mark), mark == "" && op.MayAdopt && op.Action == Update:
		op.SawMark(mark)
		return nil
	default:
		problem, advice := op.explainMark(mark)
		return apierr.Advise(notOurs{fmt.Errorf("it %s, so it may be someone else's", problem)}, advice)
	}
}

func (op *Op[C]) explainMark(mark string) (problem, advice string) {
	if mark == "" {
		return fmt.Sprintf("has lost its owner's mark %q", op.priorText(ownerMark)),
			"Update and destroy stop until that is settled. If it is still yours, apply with adopt_existing = true, which marks it again. " +
				"If not, remove the resource with `terraform state rm`."
	}
	return fmt.Sprintf("is marked as owned by %q", mark),
		"Update and destroy stop until that is settled. Remove the resource with `terraform state rm` and, if the object is " +
			"still yours, import it again."
}

// writeMark sees to it that an object which has just been made or updated bears the owner's mark.
func (r Resource[C]) writeMark(ctx context.Context, op *Op[C]) error {
	if r.Marks == nil {
		return nil
	}
	values := attr.Values{markedOwner: op.priorText(markedOwner), ownerMark: op.priorText(ownerMark)}
	fits, err := r.markFits(ctx, op.Client, op.Data)
	if err != nil {
		return err
	}
	if fits && op.Owner != "" && (op.priorText(markedOwner) != op.Owner || op.priorText(ownerMark) != "" || op.Incomplete()) {
		values[markedOwner] = op.Owner
		if err := r.ensureMark(ctx, op); err != nil && (ctx.Err() != nil || errors.Is(err, once.ErrUnresolved)) {
			return fmt.Errorf("marking it with its owner: %w", err)
		} else if err != nil {
			op.DropMark(err)
		}
	}
	if op.mark != nil {
		values[ownerMark] = *op.mark
	}
	return attr.Set(op.Data, values)
}

func (r Resource[C]) ensureMark(ctx context.Context, op *Op[C]) error {
	if op.Mark() == "" || (op.mark != nil && *op.mark == op.Owner) {
		return nil
	}
	isOwners := func(mark string) bool { return mark == op.Owner }
	mark, err := once.Read(ctx, func(ctx context.Context) (string, error) { return r.Marks.Read(ctx, op) })
	if err == nil && !isOwners(mark) {
		if err = r.Marks.Write(ctx, op, op.Owner); err == nil {
			mark, err = r.waitForMark(ctx, op, isOwners)
		}
	}
	if err != nil {
		return err
	}
	if op.SawMark(mark); !isOwners(mark) {
		return errors.New("the mark was written, but reads do not show it")
	}
	return nil
}

// waitForMark gives reads a moment to show a mark that fits, and returns the last one seen.
func (r Resource[C]) waitForMark(ctx context.Context, op *Op[C], fits func(string) bool) (mark string, err error) {
	_, err = wait.Until(ctx, "the owner's mark of "+r.Noun+" "+op.ID(), markShowsWithin, func(ctx context.Context) (_ bool, err error) {
		mark, err = once.Read(ctx, func(ctx context.Context) (string, error) { return r.Marks.Read(ctx, op) })
		return err == nil && fits(mark), err
	})
	return mark, err
}
