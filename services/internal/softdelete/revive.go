package softdelete

import (
	"context"
	"errors"
	"fmt"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

// Creation is a once.Creation for objects that stay listed when they are disabled. Its natural key
// must cover every immutable field, and Find should put the best leftover first.
type Creation[T any] struct {
	once.Creation[T]
	// Switch returns the switch of one object.
	Switch func(T) Switch[T]
	// Target is the configured position. Disabled is a value like any other.
	Target Position
	// Revive is the user's leave to reuse a disabled leftover.
	Revive bool
}

// Create adopts or refuses a live object under the key, or else revives a leftover, or else makes a
// new object. An adopted or revived one is brought to the target position.
func (c Creation[T]) Create(ctx context.Context, entry *once.Entry) (T, error) {
	var object T
	existing, err := c.Look(ctx, entry)
	if err != nil {
		return object, err
	}
	var live, leftovers []T
	for _, found := range existing {
		if position, _ := c.Switch(found).Position(found); position == Disabled {
			leftovers = append(leftovers, found)
		} else {
			live = append(live, found)
		}
	}

	switch {
	case len(live) > 0:
		object, err = c.Adopt(entry, live)
	case len(leftovers) > 0 && c.Revive:
		return c.revive(ctx, entry, leftovers)
	case len(leftovers) > 0 && c.Target == Disabled && entry.MayAdopt:
		// This is how a create that was killed finds its object when revival is turned off.
		object, err = c.Adopt(entry, leftovers[:1])
	default:
		object, err = c.Make(ctx, entry, leftovers)
	}
	if err != nil || !entry.Adopted() {
		return object, err
	}
	return c.Switch(object).Set(ctx, entry, c.Target)
}

func (c Creation[T]) revive(ctx context.Context, entry *once.Entry, leftovers []T) (T, error) {
	leftover := leftovers[0]
	for _, candidate := range leftovers {
		if !entry.HeldByAnother(c.ID(candidate)) {
			leftover = candidate
			break
		}
	}
	// Unlike an adopted object, a leftover is tracked before it is touched: if this create fails, the
	// worst that a replacement can do is to disable it again.
	if err := entry.Own(c.ID(leftover)); err != nil {
		return leftover, err
	}
	revived, err := c.Switch(leftover).Set(ctx, entry, c.Target)
	if err != nil && !errors.Is(err, once.ErrUnresolved) {
		entry.Disown()
		return revived, err
	}
	entry.Warn("Revived a disabled "+entry.Noun, fmt.Sprintf(
		"The API cannot delete, and the disabled %s %s is identical to the configuration, so this resource now manages it instead of a new one. Set revive_disabled = false to create a new one each time.",
		entry.Noun, entry.ID()))
	return revived, err
}
