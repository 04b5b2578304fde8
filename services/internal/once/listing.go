package once

import (
	"context"
	"sync"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// A listing is reused for longer the larger it is. A small account is then read afresh for nearly
// every create, and a large one costs a steady number of entries a second, however many are created.
const (
	reusePerEntry = 20 * time.Millisecond
	longestReuse  = 30 * time.Second
)

// Listings shares complete listings among the look-ups before creates, for an API that cannot be
// asked for one key. Its zero value is ready.
type Listings[Scope comparable, T any] struct {
	mu      sync.Mutex
	byScope map[Scope]*listing[T]
}

type listing[T any] struct {
	loading transport.Mutex
	entries []T
	expires time.Time
}

// Recent returns the scope's last listing if it is young enough, and otherwise loads one. Callers
// must not change the slice.
func (l *Listings[Scope, T]) Recent(ctx context.Context, scope Scope, load func(context.Context) ([]T, error)) ([]T, error) {
	asked, last := time.Now(), l.of(scope)
	if err := last.loading.Lock(ctx); err != nil {
		return nil, err
	}
	defer last.loading.Unlock()
	if asked.Before(last.expires) {
		return last.entries, nil
	}

	started := time.Now()
	entries, err := load(ctx)
	if err != nil {
		return nil, err
	}
	last.entries, last.expires = entries, started.Add(min(time.Duration(len(entries))*reusePerEntry, longestReuse))
	return entries, nil
}

func (l *Listings[Scope, T]) of(scope Scope) *listing[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byScope == nil {
		l.byScope = map[Scope]*listing[T]{}
	}
	if l.byScope[scope] == nil {
		l.byScope[scope] = &listing[T]{}
	}
	return l.byScope[scope]
}
