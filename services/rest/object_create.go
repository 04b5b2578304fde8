package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

const (
	// readsLag is how long reads may go on showing what was there before a write that is done.
	readsLag = 15 * time.Second
	// readTrailsFind is how long the read may miss a new object that find shows, and the other way round.
	readTrailsFind = 3 * time.Second
)

func (r *resource) create(ctx context.Context) error {
	// An update creates anew if an unfinished create turns out to have made nothing.
	r.applied, r.stored, r.record = r.desired, r.desired, record{Secrets: r.record.Secrets}
	c, err := r.newCreation()
	if err != nil {
		return err
	}
	result, err := c.steps().Create(ctx, r.op.Entry)
	switch {
	case err != nil:
	case result.Unfinished:
		r.warnOfLostReply()
		err = r.takeOver(ctx)
	default:
		err = c.finish(ctx)
	}
	if err == nil || r.op.ID() == "" {
		return err
	}
	return errors.Join(err, r.op.Data.Set("disabled", false), r.storeOutputs(nil), r.saveRecord())
}

// finish waits for an object that we have made, and takes what the server made of it as the baseline.
func (c *creation) finish(ctx context.Context) error {
	if c.noID != nil && c.createID.isSet() {
		c.warnOf("create.id gave no ID, so the object was found by its key", c.noID)
	}
	c.warnOfLostReply()
	o, err := c.settle(ctx)
	if err != nil {
		return err
	}
	// A server may repeat its reply to an earlier run, with another body, and not say so.
	if c.idempotencyKey != "" && c.rules().Since(jsondoc.Baseline{}).Contradicts(c.desired, c.comparable(o)) && len(c.replacing) == 0 {
		return c.takeOver(ctx)
	}
	c.checkFind(ctx, o)
	return c.storeApplied(o)
}

// settle leaves the create unfinished, and not failed, if a block may be at fault. A failed create is
// tainted, and would be destroyed through that same block.
func (c *creation) settle(ctx context.Context) (object, error) {
	o, err := c.waitForNew(ctx)
	if err == nil {
		err = c.noteShown(o)
	}
	if err == nil {
		o, err = c.reviveIfDue(ctx, o)
	}
	if err == nil {
		o, err = c.waitForReady(ctx, o)
	}
	if err != nil && ctx.Err() == nil && (isMistake(err) || isRefusal(err) || isSuspect(err)) {
		return o, crud.Unfinished(apierr.Advise(err, "Correct the resource's blocks and apply again, which makes no second object."))
	} else if err != nil {
		return o, err
	}
	c.record.Baseline = c.rules().Settle(c.desired, c.comparable(o)).String()
	return o, nil
}

// waitForNew returns the new object as the read shows it. Where that takes more than a moment, find
// tells a lagging server from a wrong block.
func (c *creation) waitForNew(ctx context.Context) (object, error) {
	limit := once.ShowsWithin
	if c.accepted {
		limit = once.DeferredShowsWithin
	} else if c.resumed {
		limit = readsLag
	}
	var o object
	var listed []object
	var unseen error
	began := time.Now()
	isShown := func(ctx context.Context) (bool, error) {
		switch o, unseen = c.get(ctx, c.op.ID()); {
		case unseen == nil && c.countsAsGone(o):
			unseen = o.reply.mistake(c.disabledWhen.name, fmt.Errorf("`%s` is true of the new object", c.disabledWhen))
		// That is how some APIs answer for an ID of the wrong form, so find may know a better one.
		case c.key != "" && isInvalid(unseen) && apierr.ClassOf(unseen) == apierr.Refused:
			unseen = mistakeError{unseen}
		case unseen != nil && !apierr.IsNotFound(unseen):
			return false, limitIfSuspect(unseen, doubtfulReadLimit)
		}
		return unseen == nil, nil
	}
	_, err := wait.Until(ctx, "object "+c.op.ID()+" to be visible", limit, func(ctx context.Context) (bool, error) {
		shown, err := isShown(ctx)
		waited := time.Since(began)
		if err != nil || c.key == "" || (shown && c.hasKey(o)) || (!shown && waited < readTrailsFind) {
			return shown || (isMistake(unseen) && waited > readsLag), err
		}
		// A find that fails says nothing of the read, and is reported later.
		listed, _, _ = c.withKey(ctx, c.key, began)
		listed = slices.DeleteFunc(listed, func(other object) bool { return other.disabled && other.id != c.op.ID() })
		// An object with another key may be someone else's, under an ID that the reply meant for a job.
		trusted := shown && (!c.hasOtherKey(o, c.desired) || c.objectID != "")
		return trusted || len(listed) > 0 || (shown && !c.accepted && waited > readsLag), nil
	})
	switch {
	case err != nil:
		return o, err
	case unseen == nil && len(listed) == 0 && c.objectID == "" && c.hasOtherKey(o, c.desired):
		return o, o.reply.mistake(c.api.key.name, errOtherKey)
	case unseen == nil && len(listed) == 0:
		return o, nil
	case len(listed) == 0 && !isMistake(unseen) && (c.key != "" || c.accepted):
		return o, fmt.Errorf("the API accepted the create, but after %s nothing shows the object: %w", limit, apierr.Permanent(unseen))
	case len(listed) == 0:
		return o, mistake("the read does not show the new object", apierr.Permanent(unseen))
	}

	if shown, err := wait.Until(ctx, "the read to show what find does", readTrailsFind, isShown); err != nil || (shown && c.hasKey(o)) {
		return o, err
	}
	if other, found := c.underOtherID(ctx, listed); found {
		c.op.Warn("create.id does not give the object's ID", fmt.Sprintf(
			"It gave %s, but the object that has the key is %s, which state now holds.", c.op.ID(), other.id))
		return other, c.op.Rename(other.id)
	}
	if unseen == nil {
		unseen = o.reply.mistake(c.object.name, fmt.Errorf("`%s` gives an object that does not have the key", c.object))
	}
	err = mistake("find sees the new object, but the read does not", apierr.Permanent(unseen))
	if c.resumed && len(listed) == 1 && listed[0].id != c.op.ID() {
		err = apierr.Advise(err, fmt.Sprintf("If %s is the object that this resource made, apply with adopt_existing = true.", listed[0].id))
	}
	return o, err
}

// underOtherID returns the one object that has come under the key, if the read shows it and it is as asked.
func (c *creation) underOtherID(ctx context.Context, listed []object) (object, bool) {
	if len(listed) > 1 || listed[0].id == c.op.ID() || c.objectID != "" {
		return object{}, false
	}
	o, err := c.get(ctx, listed[0].id)
	// By a later run, our object may have been deleted and a namesake made, so more than the key must point to it.
	linked := !c.resumed || c.op.MayAdopt || o.document().Member("id").Scalar() == c.op.ID() ||
		(c.op.Owner != "" && o.markAt(c.markAt) == c.op.Owner)
	return o, err == nil && linked && c.hasKey(o) && c.mayBeOurs(o)
}

// mayBeOurs reports an object that nothing shows to be another's than the result of our last write.
func (r *resource) mayBeOurs(o object) bool {
	mark := o.markAt(r.markAt)
	return !r.op.HeldByAnother(o.id) && !r.op.Tracked(o.id) && (mark == "" || mark == r.op.Owner || r.op.Owner == "") &&
		!r.hasOtherKey(o, r.desired) && !r.rules().Contradicts(r.desired, r.comparable(o))
}

// checkFind warns, once for each find in a run, if it does not see an object that was just made. That
// would otherwise come to light only after a lost reply, as a second object.
func (c *creation) checkFind(ctx context.Context, o object) {
	if c.key == "" {
		return
	}
	find := digest(c.path, c.headers, c.find.method, c.find.path, c.find.headers, c.find.send, c.items, c.itemID, c.next, c.api.key)
	_, _ = c.client.checkedFinds.Get(ctx, find, func() (struct{}, error) {
		bounded, cancel := wait.Within(ctx, doubtfulReadLimit)
		defer cancel()
		seen, err := wait.Until(bounded, "find to see object "+o.id, readTrailsFind, func(ctx context.Context) (bool, error) {
			listing, err := c.listItems(ctx, c.objectID, time.Now(), secondWitness)
			if err != nil {
				return false, err
			}
			matches, err := c.matching(listing.Value, c.key)
			return slices.ContainsFunc(matches, func(listed object) bool { return listed.id == o.id }), err
		})
		if err == nil && !seen {
			theirs, _ := c.keyOf(o.value)
			err = fmt.Errorf("no item has the key %q and the ID %s. On the object, `%s` gives %q", c.key, o.id, c.api.key, theirs)
		}
		if err != nil && ctx.Err() == nil {
			c.warnOf("find does not see the object that was just made", err,
				"Check key and the find block, with its paging. Until then a lost reply could make a second object, and an existing one go unnoticed.")
		}
		return struct{}{}, nil
	})
}
