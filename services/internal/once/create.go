package once

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// An object made this long after our request is someone else's, even by a clock that is off.
const latestBirth = 10 * time.Minute

// Creation describes how to make an object that can be found again by a natural key. The caller
// holds the lock on that key.
type Creation[T any] struct {
	// Find returns every object under the key. It fails unless it is sure that there are no more.
	Find func(context.Context) ([]T, error)
	// FindRecent, if set, stands in for Find before the write, and may answer from a listing made a moment ago.
	FindRecent func(context.Context) ([]T, error)
	// ID is the object's ID in state.
	ID func(T) string
	// Send makes the create call, once.
	Send func(context.Context) (T, error)
	// Differs, if set, says how an object under the key is unlike what Send asks for. Such an object
	// is never taken for the result of an unanswered Send.
	Differs func(T) error
	// Unadoptable, if set, says why an object could not be brought to the configuration.
	Unadoptable func(T) error
	// CreatedAt, if set, keeps an object that was made long after an unanswered Send from passing as its result.
	CreatedAt func(T) time.Time
	// Settle is as in Write, but zero means SettleFully.
	Settle time.Duration
}

// Create looks under the natural key, then makes the object, or adopts or refuses the one that is
// there. On success the entry has the object's ID. If the outcome stays open it has a provisional
// one, for Resolve.
func (c Creation[T]) Create(ctx context.Context, entry *Entry) (T, error) {
	existing, err := c.Look(ctx, entry)
	if err != nil {
		var none T
		return none, err
	}
	if len(existing) > 0 {
		return c.Adopt(entry, existing)
	}
	return c.Make(ctx, entry, nil)
}

// Look returns what is under the natural key before the write.
func (c Creation[T]) Look(ctx context.Context, entry *Entry) ([]T, error) {
	find := c.Find
	// A recent listing would not show what this run has just done under the same key.
	if c.FindRecent != nil && !entry.keyReused {
		find = c.FindRecent
	}
	existing, err := transport.Retry(ctx, find)
	if err != nil {
		return nil, fmt.Errorf("looking for an existing %s: %w", entry.Noun, err)
	}
	return existing, nil
}

// Adopt takes over the one object in existing, if the user allows it.
func (c Creation[T]) Adopt(entry *Entry, existing []T) (T, error) {
	object := existing[0]
	if len(existing) > 1 {
		return object, c.ambiguous(entry, existing)
	}
	var objection error
	if c.Unadoptable != nil {
		objection = c.Unadoptable(object)
	}
	return object, entry.Adopt(c.ID(object), objection)
}

// Make sends the create. twins are the objects that Look found and that are not in the way.
func (c Creation[T]) Make(ctx context.Context, entry *Entry, twins []T) (T, error) {
	var tried attempt
	for _, twin := range twins {
		tried.twins = append(tried.twins, digest(c.ID(twin)))
	}

	var made T
	err := Do(ctx, Write{
		What:   "create the " + entry.Noun,
		Settle: cmp.Or(c.Settle, SettleFully),
		Send: func(ctx context.Context) (err error) {
			made, err = c.Send(ctx)
			tried.endedAt = time.Now()
			return err
		},
		Happened: func(ctx context.Context) (found bool, err error) {
			made, found, err = c.findMade(ctx, entry, tried)
			return found, err
		},
	})

	switch {
	case err == nil:
		return made, entry.Own(c.ID(made))
	case errors.Is(err, errNotOurs):
	case errors.Is(err, ErrUnresolved):
		entry.record.SetId(tried.id())
		return made, err
	}
	// A refusal may mean that someone took the key after our look, whatever code it came with.
	if ctx.Err() == nil {
		if rivals, findErr := c.findNew(ctx, tried); findErr == nil && len(rivals) > 0 {
			return c.Adopt(entry, rivals)
		}
	}
	return made, err
}

// Resolve returns the ID of the object that the entry's provisional ID stands for, or "" once it is
// sure that none was made. It only reads.
func (c Creation[T]) Resolve(ctx context.Context, entry *Entry) (string, error) {
	tried, err := parseAttempt(entry.ID())
	if err != nil {
		return "", err
	}
	settle := cmp.Or(c.Settle, SettleFully)
	unsettled := min(settle, time.Until(tried.endedAt.Add(settle)))

	var made T
	found, err := awaitTrace(ctx, "create the "+entry.Noun, unsettled, func(ctx context.Context) (found bool, err error) {
		made, found, err = c.findMade(ctx, entry, tried)
		return found, err
	})
	switch {
	case found:
		return c.ID(made), nil
	case errors.Is(err, errNotOurs):
		// The create that follows will meet them, and say how to import one.
		return "", nil
	default:
		return "", err
	}
}

var errNotOurs = errors.New("an object has appeared under the same key that cannot be told to be ours")

// findMade looks for the result of an unanswered create: the one object that is new, as asked for,
// and no other resource's.
func (c Creation[T]) findMade(ctx context.Context, entry *Entry, tried attempt) (made T, found bool, err error) {
	fresh, err := c.findNew(ctx, tried)
	if err != nil {
		return made, false, err
	}
	fresh = slices.DeleteFunc(fresh, func(object T) bool { return entry.HeldByAnother(c.ID(object)) })
	ours := slices.DeleteFunc(slices.Clone(fresh), func(object T) bool {
		late := c.CreatedAt != nil && c.CreatedAt(object).After(tried.endedAt.Add(latestBirth))
		return late || (c.Differs != nil && c.Differs(object) != nil)
	})
	switch {
	case len(ours) == 1:
		return ours[0], true, nil
	case len(fresh) > 0:
		return made, false, errNotOurs
	default:
		return made, false, nil
	}
}

func (c Creation[T]) findNew(ctx context.Context, tried attempt) ([]T, error) {
	all, err := transport.Retry(ctx, c.Find)
	return slices.DeleteFunc(slices.Clone(all), func(object T) bool { return tried.sawBefore(c.ID(object)) }), err
}

func (c Creation[T]) ambiguous(entry *Entry, existing []T) error {
	var ids, blocks []string
	for _, object := range existing {
		ids, blocks = append(ids, c.ID(object)), append(blocks, entry.ImportBlock(c.ID(object)))
	}
	return Advise(fmt.Errorf("such a %s already exists %d times: %s", entry.Noun, len(ids), strings.Join(ids, ", ")),
		"They were left as they are, and adopt_existing cannot choose between them. Import the one that is yours:\n\n"+strings.Join(blocks, "\n\n"))
}
