package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// keyFreesWithin lets another resource of the same apply give up the key that an update wants.
const keyFreesWithin = 5 * time.Second

// updater sends one update, and reads until it shows.
type updater struct {
	*resource
	change       jsondoc.Change
	before       jsondoc.Value
	sendsSecrets bool
	// wasDisabled is set if the object was disabled before the update, which then has not ended it.
	wasDisabled bool
	// oldPlace reads the object where it was, if the update moves it.
	oldPlace *api
	// answer is the reply, if one came.
	answer *reply
}

func (u *updater) run(ctx context.Context, o object) (object, error) {
	if err := u.checkKeyIsFree(ctx, o); err != nil {
		return o, err
	}
	u.wasDisabled = o.disabled
	fresh := true
	err := once.Do(ctx, once.Write{
		What: "update object " + u.op.ID(),
		Send: func(ctx context.Context) (err error) {
			if !fresh {
				if o, err = u.readBeforeWrite(ctx); err != nil {
					return err
				}
			}
			fresh = false
			u.answer, err = u.attempt(ctx, u.api.update, o, u.requestFor)
			return err
		},
		Happened: u.happened,
	})
	if err != nil {
		return o, apierr.Permanent(err)
	}
	if u.answer != nil {
		if err := u.followTask(ctx, o.id); err != nil {
			return o, err
		}
	}
	if o, err = u.waitForChange(ctx); err != nil {
		return o, err
	}
	return o, u.checkOldPlace(ctx, o)
}

// followTask lets the object decide if the update's task has failed, or does not fit the task block.
func (u *updater) followTask(ctx context.Context, id string) error {
	err := u.waitForTask(ctx, u.answer, id)
	if _, failed := errors.AsType[taskError](err); failed {
		return u.op.SucceedIfApplied(ctx, err, once.AskTwice(u.happened))
	}
	if !isMistake(err) {
		return err
	}
	if shown, _ := wait.Until(ctx, "the update to show in object "+id, readsLag, u.happened); !shown {
		return err
	}
	u.warnOf("The update's task could not be followed", err, "Reads show the change, so the update counts as a success.")
	return nil
}

func (u *updater) checkKeyIsFree(ctx context.Context, o object) error {
	key, err := u.keyOfBody(u.desired)
	if key == "" {
		return err
	}
	if held, _ := u.keyOf(o.value); held == key {
		return nil
	}
	var others []object
	free, err := wait.Until(ctx, "the new key to be free", keyFreesWithin, func(ctx context.Context) (_ bool, err error) {
		others, _, err = u.withKey(ctx, key, time.Now())
		others = slices.DeleteFunc(others, func(other object) bool { return other.id == o.id || (other.disabled && u.destroyDisables()) })
		return len(others) == 0, err
	})
	if err != nil || free {
		return err
	}
	return fmt.Errorf("object %s already exists under the new key %q, so no update was sent", others[0].id, key)
}

func (u *updater) requestFor(o object) (request, error) {
	// With no owner set, a mark that the object bears stays where it is.
	live, mark := u.comparable(o), cmp.Or(u.op.Mark(), o.markAt(u.markAt))
	vars := u.objectVars(o).With(expr.Patch, u.payload(u.change.MergePatch(live), mark))
	req, err := u.prepare(u.api.update, vars, u.payload(u.change.Rules.KeepIgnored(live, u.desired), mark))
	// If the read's path holds a name that this update changes, the object is still under the old one.
	if !u.api.update.ownPath {
		req.url = o.reply.request.url
	}
	return req, err
}

// happened is false for an update that no read can verify, so that it is sent again.
func (u *updater) happened(ctx context.Context) (bool, error) {
	id := u.op.ID()
	o, err := wait.Retry(ctx, u.getUpdated)
	switch {
	case apierr.IsNotFound(err):
		return false, nil
	case err != nil:
		return false, err
	case o.id != id:
		return true, nil
	default:
		return !u.sendsSecrets && !u.change.Unverifiable() && u.shows(o), nil
	}
}

func (u *updater) shows(o object) bool {
	after := u.comparable(o)
	if !u.change.Needed(u.before) {
		return u.sendsSecrets || !u.lacksMark(o)
	}
	// The new form of a value that the server never returns is not going to show.
	settled := u.change
	if settled.Unverifiable() {
		settled.Rules.Baseline = settled.Settle(u.before, after)
	}
	return settled.ShowsSince(u.before, after)
}

// waitForChange returns the last read, whether or not the change has come to show in it.
func (u *updater) waitForChange(ctx context.Context) (object, error) {
	limit := readsLag
	if u.answer != nil && u.answer.Status == http.StatusAccepted && !u.taskDone.isSet() {
		limit = once.DeferredShowsWithin
	}
	o, err := wait.For(ctx, wait.Spec[object]{
		What: "the update to show in object " + u.op.ID(), Poll: u.getUpdated, Absence: readsLag,
		Judge: func(o object) wait.Verdict {
			if u.shows(o) {
				return wait.Done("shown")
			}
			return wait.Pending("not shown").AtMost(limit)
		},
	})
	if errors.Is(err, wait.ErrStuck) {
		return o, nil
	}
	return o, err
}

// getUpdated reads by the new body. Some servers answer an update by ending the object and making
// another, as Alertmanager does, and the entry then follows.
func (u *updater) getUpdated(ctx context.Context) (object, error) {
	id := u.op.ID()
	read := func(ctx context.Context) (object, error) { return u.get(ctx, id) }
	hasEnded := func(o object, err error) bool {
		return apierr.IsNotFound(err) || (err == nil && o.disabled && !u.wasDisabled && !u.asksDisabled(u.desired) && !u.asksDisabled(u.applied))
	}
	o, err := read(ctx)
	if !hasEnded(o, err) {
		return o, err
	}
	next, nextErr := u.successor(ctx)
	if nextErr != nil || next.id == "" {
		return o, cmp.Or(nextErr, err)
	}
	if o, err := once.ReadAgain(ctx, read); !hasEnded(o, err) {
		return o, err
	}
	if err := u.op.Rename(next.id); err != nil {
		return next, err
	}
	u.op.Warn("The update gave the object a new ID", fmt.Sprintf(
		"The API ended %s and made %s in its place, which state now holds. Plan again to update whatever refers to the ID.", id, next.id))
	// Under the old uid, the next refresh would take the new object for someone else's.
	u.record.UID = ""
	return next, u.op.Keep(attr.Values{"record": u.record.String()})
}

// successor is the object that the update's reply names, or else the one live object under the key. It
// has no ID if there is none, or if it is not what the update asked for.
func (u *updater) successor(ctx context.Context) (object, error) {
	var id string
	if u.answer != nil {
		if id, _ = u.idIn(u.answer); id == "" && u.answer.Status != http.StatusAccepted {
			id = lastSegment(u.answer.Header.Get("Location"))
		}
	}
	if key, _ := u.keyOfBody(u.desired); id == "" && key != "" {
		matches, _, err := u.withKey(ctx, key, time.Now())
		if matches = slices.DeleteFunc(matches, func(o object) bool { return o.disabled }); len(matches) != 1 {
			return object{}, err
		}
		id = matches[0].id
	}
	if id == "" || id == u.op.ID() {
		return object{}, nil
	}
	next, err := u.get(ctx, id)
	if err != nil || next.disabled || !u.mayBeOurs(next) {
		return object{}, err
	}
	return next, nil
}
