package databricks

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// companionObject is credentials or a storage configuration: named, immutable and deletable.
type companionObject interface {
	transport.Wire
	identity() (id, name string, createdAt int64)
	// arguments are the values that a configuration sets, and attributes those that the server adds.
	arguments() map[string]string
	attributes() crud.Values
}

type companionList[T companionObject] []T

// An empty account's listing is [], but never null.
func (l companionList[T]) Whole() bool { return l != nil }

// companion is the resource for one kind of companionObject.
type companion[T companionObject] struct {
	route    string
	expand   func(*schema.ResourceData) T
	listings func(*client) *listings[T]
}

// build completes a resource that has its names and its own arguments.
func (k companion[T]) build(resource crud.Resource[*client]) *schema.Resource {
	resource.Schema["account_id"] = accountArgument()
	resource.Schema["creation_time"] = &schema.Schema{Type: schema.TypeInt, Computed: true, Description: "When it was created, in milliseconds since 1970."}
	resource.Connector, resource.Plan, resource.Import = connector, planAccount, companionIDs.importID
	resource.Key, resource.Resolve = k.key, k.resolve
	resource.Create, resource.Read, resource.Update, resource.Delete = k.create, k.read, k.finish, k.delete
	return resource.Build()
}

func (k companion[T]) create(ctx context.Context, op *operation) error {
	creation, err := k.creation(op)
	if err != nil {
		return err
	}
	if _, err := creation.Create(ctx, op.Entry); err != nil {
		return err
	}
	return k.finish(ctx, op)
}

// finish reads a new object once it shows. Nothing can be updated, so it serves as the update too.
func (k companion[T]) finish(ctx context.Context, op *operation) error {
	found, err := wait.Visible(ctx, op.Noun+" "+op.ID(), op.Lag(), func(ctx context.Context) (T, error) { return k.getStored(ctx, op) })
	if err != nil {
		return err
	}
	return k.store(op, found)
}

func (k companion[T]) read(ctx context.Context, op *operation) error {
	found, err := k.getStored(ctx, op)
	if err != nil {
		return err
	}
	return k.store(op, found)
}

func (k companion[T]) delete(ctx context.Context, op *operation) error {
	account, id, err := companionIDs.split(op.ID())
	if err != nil {
		return err
	}
	accepted := false
	return once.Delete(ctx, op.Entry,
		func(ctx context.Context) error {
			_, err := op.Client.send(ctx, call{method: http.MethodDelete, account: account, path: []string{k.route, id}})
			accepted = err == nil
			return err
		},
		func(ctx context.Context) (T, error) {
			found, err := k.getStored(ctx, op)
			// A wrong account or route answers the delete and the read with 404 alike, but has no listing.
			if transport.IsNotFound(err) && !accepted {
				if _, listErr := k.list(ctx, op.Client, account); listErr != nil {
					return found, transport.Final(listErr)
				}
			}
			return found, err
		})
}

func (k companion[T]) key(_ context.Context, op *operation) (string, error) {
	account, err := pinAccount(op)
	_, name, _ := k.expand(op.Data).identity()
	return companionIDs.join(account, name), err
}

func (k companion[T]) resolve(ctx context.Context, op *operation) (string, error) {
	creation, err := k.creation(op)
	if err != nil {
		return "", err
	}
	return creation.Resolve(ctx, op.Entry)
}

func (k companion[T]) store(op *operation, found T) error {
	values := found.attributes()
	for name, value := range found.arguments() {
		values[name] = value
	}
	return crud.Set(op.Data, values)
}

func (k companion[T]) creation(op *operation) (once.Creation[T], error) {
	account, err := pinAccount(op)
	c, wanted := op.Client, k.expand(op.Data)
	_, wantedName, _ := wanted.identity()

	list := func(ctx context.Context) ([]T, error) { return k.list(ctx, c, account) }
	named := func(listed []T, err error) (namesakes []T, _ error) {
		for _, object := range listed {
			// A listing may still show what this run has just deleted.
			if id, name, _ := object.identity(); name == wantedName && !op.Deleted(companionIDs.join(account, id)) {
				namesakes = append(namesakes, object)
			}
		}
		return namesakes, err
	}
	differs := func(found T) error { return firstDifference(found.arguments(), wanted.arguments()) }

	return once.Creation[T]{
		Find:       func(ctx context.Context) ([]T, error) { return named(list(ctx)) },
		FindRecent: func(ctx context.Context) ([]T, error) { return named(k.listings(c).recent(ctx, account, list)) },
		Send: func(ctx context.Context) (T, error) {
			return fetch[T](ctx, c, call{method: http.MethodPost, account: account, path: []string{k.route}, body: wanted})
		},
		ID: func(object T) string {
			id, _, _ := object.identity()
			return companionIDs.join(account, id)
		},
		CreatedAt: func(object T) time.Time {
			_, _, createdAt := object.identity()
			return time.UnixMilli(createdAt)
		},
		Differs:     differs,
		Unadoptable: differs,
	}, err
}

func firstDifference(found, wanted map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if found[name] != wanted[name] {
			return fmt.Errorf("its %s is %q, not %q, and cannot be changed", name, found[name], wanted[name])
		}
	}
	return nil
}

func (k companion[T]) list(ctx context.Context, c *client, account string) ([]T, error) {
	return transport.Retry(ctx, func(ctx context.Context) (companionList[T], error) {
		return fetch[companionList[T]](ctx, c, call{method: http.MethodGet, account: account, path: []string{k.route}})
	})
}

func (k companion[T]) getStored(ctx context.Context, op *operation) (T, error) {
	var found T
	account, id, err := companionIDs.split(op.ID())
	if err != nil {
		return found, err
	}
	found, err = transport.Retry(ctx, func(ctx context.Context) (T, error) {
		return fetch[T](ctx, op.Client, call{method: http.MethodGet, account: account, path: []string{k.route, id}})
	})
	// After our own delete, "not found" needs no second opinion from a listing that may lag.
	if !transport.IsNotFound(err) || (op.Action == crud.Delete && !op.Incomplete()) {
		return found, err
	}
	listed, listErr := k.list(ctx, op.Client, account)
	return confirmAbsence(err, listed, listErr, func(object T) bool {
		listedID, _, _ := object.identity()
		return listedID == id
	})
}
