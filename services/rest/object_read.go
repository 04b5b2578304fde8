package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

const (
	// doubtfulReadLimit bounds a read through a block that may be wrong, so that the plan which mends it comes soon.
	doubtfulReadLimit = 30 * time.Second
	// listingLags is how long find may go on listing an object that the read calls gone.
	listingLags = 5 * time.Second
)

var (
	errReplaced = errors.New("another object has taken its ID")
	errOtherKey = errors.New("the object that the read shows has another key than body, so it may be someone else's")
	errDisabled = errors.New("it is disabled")
)

// proven reports a read block that has shown the object. To any other, a 404 may be a wrong route or a missing right.
func (e *entry) proven() bool { return e.record.ShownBy == e.readDigest() }

// uidOf is a digest of the object's uid, or "" if it has none.
func (e *entry) uidOf(o object) (string, error) {
	if !e.uid.isSet() {
		return "", nil
	}
	uid, err := e.uid.First(o.value, e.objectVars(o))
	if err != nil {
		return "", o.reply.mistake(e.uid.name, err)
	}
	if uid == nil {
		return "", nil
	}
	return digest(expr.Text(uid)), nil
}

// noteShown records that the read block works, and which object it showed.
func (e *entry) noteShown(o object) error {
	uid, err := e.uidOf(o)
	if err == nil && (uid != "" || e.record.UIDFrom != e.uid.String()) {
		e.record.UID, e.record.UIDFrom = uid, e.uid.String()
	}
	e.record.ShownBy = e.readDigest()
	return err
}

// getOurs reads the object as it was last applied, once. It is "not found" too if it counts as gone, or
// if uid shows another in its place.
func (e *entry) getOurs(ctx context.Context, id string) (object, error) {
	reader := e.withBody(e.applied)
	// The read's path may need a member that only the new body has.
	if _, err := reader.prepare(e.read, reader.vars(id), reader.body); err != nil || e.unconfigured {
		reader = e.api
	}
	o, err := reader.get(ctx, id)
	// An update that renames the object may have taken effect, and then failed or been interrupted.
	if sent, _ := parseDocument(e.record.Sent); apierr.IsNotFound(err) && sent.Present() {
		if o, err = e.withBody(sent).get(ctx, id); err == nil {
			e.applied, e.record.Sent = sent, ""
		}
	}
	if err != nil {
		return o, err
	}
	// A destroy is not told the secrets, but may send the object back and have a refusal quote it.
	for _, secret := range splitPointers(e.record.Secrets) {
		redact.Conceal(o.document().At(secret).Texts()...)
	}
	switch uid, err := e.uidOf(o); {
	case err != nil:
		return o, err
	case uid != "" && e.record.UID != "" && e.record.UIDFrom == e.uid.String() && uid != e.record.UID:
		return o, apierr.Errorf(apierr.NotFound, "%w: `%s` has changed", errReplaced, e.uid)
	// A wrong create.id, or an edit of the read, can lead to someone else's object.
	case !e.proven() && !e.unconfigured && e.objectID == "" && e.hasOtherKey(o, e.applied, e.stored, e.desired):
		return o, apierr.Advise(o.reply.mistake(e.key.name, errOtherKey),
			"Check the read block, and that key allows for how the server rewrites it. "+
				"If create.id gave a wrong ID, run `terraform state rm` and import the right one.")
	case e.countsAsGone(o):
		return o, apierr.Errorf(apierr.NotFound, "%w: `%s` is true; %s", errDisabled, e.disabledWhen, o.reply)
	default:
		return o, e.noteShown(o)
	}
}

// getOwn is getOurs for the operation's own object.
func (r *resource) getOwn(ctx context.Context) (object, error) {
	o, err := r.getOurs(ctx, r.op.ID())
	// A server that reuses IDs may give the one that we have just deleted to another resource's new object.
	if r.op.HeldByAnother(r.op.ID()) {
		return o, apierr.Errorf(apierr.NotFound, "%w", errReplaced)
	}
	return o, err
}

// getOrGone is getOwn for those who would forget the object. Its "not found" comes from a read block
// that has shown the object before, and find agrees.
func (r *resource) getOrGone(ctx context.Context) (object, error) {
	o, err := r.getOwn(ctx)
	// The look has just shown what is being adopted, so one "not found" is more likely a lagging read than a wrong block.
	if apierr.IsNotFound(err) && r.op.Adopted() && !r.proven() {
		o, err = wait.Visible(ctx, "object "+r.op.ID(), readTrailsFind, r.getOwn)
	}
	switch {
	case !apierr.IsNotFound(err) || errors.Is(err, errReplaced):
		return o, err
	case !r.proven():
		return o, apierr.Advise(mistake("the read block has never shown this object, so it cannot say that it is gone", apierr.Permanent(err)),
			"Check the read block and the credentials' rights, and apply. If the object really is gone, run `terraform state rm` on this resource.")
	case errors.Is(err, errDisabled) || !r.key.isSet():
		return o, err
	}
	listed, listErr := r.isListed(ctx, r.op.ID(), r.started)
	switch {
	// The collection goes with its parent, as a repository's webhooks do.
	case statusOf(listErr) == http.StatusNotFound || statusOf(listErr) == http.StatusGone:
		return o, err
	case listErr != nil:
		return o, mistake("the read says that it is gone, and checking that failed", listErr)
	case !listed:
		return o, err
	}
	r.started = time.Now()
	conflict := &apierr.Error{Class: apierr.Transient, RetryFor: listingLags, Err: fmt.Errorf("find still lists it, although %w", err)}
	if r.op.Action != crud.Read {
		conflict.RetryFor = once.ShowsWithin
	}
	return o, apierr.Advise(mistakeError{conflict}, "Check the read block and the credentials' rights. If the API lists deleted objects, "+
		"describe them with a disable block, or leave them out with find's path.")
}

// isListed reports whether find has the ID, under any key.
func (e *entry) isListed(ctx context.Context, id string, notOlderThan time.Time) (bool, error) {
	listing, err := e.listItems(ctx, id, notOlderThan, secondWitness)
	return slices.ContainsFunc(listing.Value, func(listed item) bool {
		if listed.id != id {
			return false
		}
		disabled, _ := e.holds(e.disabledWhen, listed.object)
		return !disabled || !e.destroyDisables()
	}), err
}

// refresh never fails for what an edit of the configuration can mend, since that edit needs a plan.
func (r *resource) refresh(ctx context.Context) error {
	if r.unconfigured {
		return nil
	}
	bounded, cancel := ctx, func() {}
	if !r.proven() {
		bounded, cancel = wait.Within(ctx, doubtfulReadLimit)
	}
	defer cancel()
	o, err := wait.Retry(bounded, r.getOrGone)
	switch {
	case err == nil:
		return r.storeRefreshed(o)
	case apierr.IsNotFound(err) || ctx.Err() != nil || (r.proven() && !isMendable(err)):
		return err
	default:
		r.warnOf("The object "+r.op.ID()+" could not be refreshed", err,
			"State keeps it as it was. An edit of the resource's blocks takes effect with the next apply.")
		return nil
	}
}

// isMendable reports a failure that may come from the resource's own blocks, and not from the provider's sign-in.
func isMendable(err error) bool {
	signIn := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired}
	return isMistake(err) || (isRefusal(err) && !slices.Contains(signIn, statusOf(err)))
}

// isRefusal reports that the API itself has turned a request down.
func isRefusal(err error) bool {
	answer := apierr.Answer(err)
	return answer != nil && answer.Class == apierr.Refused && !errors.Is(err, errNoToken)
}

func (r *resource) warnOf(summary string, err error, advice ...string) {
	r.op.Warn(summary, strings.Join(slices.Concat([]string{err.Error()}, apierr.AdviceIn(err), advice), "\n\n"))
}

func (r *resource) storeRefreshed(o object) error {
	values := attr.Values{"disabled": o.disabled}
	// An object that waits to be revived may show nothing of itself, as a deleted secret in Vault does.
	if o.disabled && r.revive.given && !r.asksDisabled(r.applied) {
		return errors.Join(attr.Set(r.op.Data, values), r.saveRecord())
	}
	// Until a create has finished there is no baseline, and respelling cannot be told from drift.
	if r.applied.Present() && !r.op.Incomplete() {
		drifted := r.rules().Project(r.applied, r.comparable(o)).String()
		if values["body"], r.record.Applied = drifted, ""; drifted != r.applied.String() {
			r.record.Applied = r.applied.String()
		}
	}
	if len(r.markAt) > 0 {
		r.op.SawMark(o.markAt(r.markAt))
	}
	return errors.Join(attr.Set(r.op.Data, values), r.storeOutputs(&o), r.saveRecord())
}

// storeApplied ends a create or an update.
func (r *resource) storeApplied(o object) error {
	r.record.Applied, r.record.Sent, r.record.TakenOver, r.record.Moved, r.record.MarkAt = "", "", false, "", r.markAt.String()
	r.op.SawMark(o.markAt(r.markAt))
	if err := r.noteShown(o); err != nil {
		r.warnOf("uid cannot be worked out", err)
	}
	return errors.Join(r.op.Data.Set("disabled", o.disabled), r.storeOutputs(&o), r.saveRecord())
}
