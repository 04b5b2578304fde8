package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/shared"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// item is an object in a listing, with its natural key. The key is worked out once for all who share the listing.
type item struct {
	object
	key string
}

// keyOf is the natural key as text, so that 7 and "7" are one key. It is "" for null, and if there is no key.
func (d *description) keyOf(value expr.Value) (string, error) {
	if !d.key.isSet() {
		return "", nil
	}
	key, err := d.key.First(value, expr.Vars{expr.Body: value})
	if err != nil || key == nil {
		return "", err
	}
	return expr.Text(key), nil
}

// hasOtherKey reports an object whose key is that of none of the bodies, even if the server has trimmed it or changed its case.
func (d *description) hasOtherKey(o object, bodies ...jsondoc.Value) bool {
	its, _ := d.keyOf(o.value)
	return its != "" && !slices.ContainsFunc(bodies, func(body jsondoc.Value) bool {
		ours, _ := d.keyOfBody(body)
		return strings.EqualFold(strings.TrimSpace(its), strings.TrimSpace(ours))
	})
}

// keyOfBody is "" if there is no key, or if it depends on a value that the plan does not know yet.
func (d *description) keyOfBody(body jsondoc.Value) (string, error) {
	if !d.key.isSet() {
		return "", nil
	}
	if body.HasUnknown() {
		// A key that comes out the same whatever stands for the unknown values does not depend on them.
		guess := func(value string) string {
			key, _ := d.keyOf(body.Masked([]string{jsondoc.Unknown}, value).Native())
			return key
		}
		if key := guess("a"); key == guess("1") && !body.IsUnknown() {
			return key, nil
		}
		return "", nil
	}
	key, err := d.keyOf(body.Native())
	if err == nil && key == "" {
		err = fmt.Errorf("`%s` gives nothing on body", d.key)
	}
	return key, err
}

// listItems returns a complete listing that began no earlier than notOlderThan. Resources whose find
// blocks make the same request share it.
func (a *api) listItems(ctx context.Context, id string, notOlderThan time.Time, need proof) (shared.Read[[]item], error) {
	vars := a.vars(id)
	first, err := a.prepare(a.find, vars.With(expr.Page, 0).With(expr.Count, 0), a.body)
	if err != nil {
		return shared.Read[[]item]{}, err
	}
	judges := []expression{a.items, a.next, a.itemID, a.errorWhen, a.busyWhen}
	name := digest(first.identity(), a.key, judges, need)
	if slices.ContainsFunc(judges, func(e expression) bool { return e.Uses(expr.Body, expr.ID) }) {
		name = digest(name, id, expr.JSON(a.body))
	}
	return a.client.listings.Recent(ctx, name, notOlderThan, func(ctx context.Context) ([]item, error) {
		objects, err := a.list(ctx, first, vars, need)
		if err != nil {
			return nil, err
		}
		items := make([]item, len(objects))
		for i, o := range objects {
			if items[i], err = a.itemOf(o, vars); err != nil {
				return nil, err
			}
		}
		return items, nil
	})
}

// itemOf takes an object on which the key fails for someone else's, since the key works on our body.
// An item that is no object at all shows that items has not got past the envelope.
func (a *api) itemOf(o object, vars expr.Vars) (item, error) {
	listed := item{object: o}
	if id, err := a.itemID.First(o.value, o.reply.vars(vars)); err == nil {
		listed.id = idOf(id)
	}
	if isObject(a.body) && !isObject(o.value) {
		return listed, o.reply.mistake(a.items.name, fmt.Errorf("`%s` %w", a.items.orElse(defaultItems), errWrongShape))
	}
	var err error
	if listed.key, err = a.keyOf(o.value); errors.Is(err, expr.ErrTooSlow) {
		return listed, o.reply.mistake(a.key.name, err)
	}
	return listed, nil
}

// withKey returns the listed objects that have the key, and when their listing began. A server's own
// filter is never trusted to have done that: it may match too much, or be ignored.
func (a *api) withKey(ctx context.Context, key string, notOlderThan time.Time) ([]object, time.Time, error) {
	listing, err := a.listItems(ctx, a.objectID, notOlderThan, onlyWitness)
	if err != nil {
		return nil, time.Time{}, err
	}
	matches, err := a.matching(listing.Value, key)
	return matches, listing.StartedAt, err
}

func (a *api) matching(items []item, key string) ([]object, error) {
	var matches []object
	for _, listed := range items {
		if listed.key != key {
			continue
		}
		if listed.id == "" && a.objectID == "" {
			return nil, listed.reply.mistake(a.itemID.name,
				errors.New("`"+a.itemID.String()+"` gives no ID for the item that has the key"))
		}
		if listed.id == "" {
			listed.id = a.objectID
		}
		// An item may lack what tells, and then counts as live.
		listed.disabled, _ = a.holds(a.disabledWhen, listed.object)
		matches = append(matches, listed.object)
	}
	return matches, nil
}
