package databricks

import (
	"context"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// A listing is reused for longer the larger it is. A small account is then read afresh for nearly
// every create, and a large one costs a steady number of entries a second, however many are created.
const (
	reusePerEntry = 20 * time.Millisecond
	longestReuse  = 30 * time.Second
)

// listings shares complete listings among the look-ups before creates, since the API cannot be asked
// for one key. Its zero value is ready.
type listings[T any] struct {
	byScope transport.Memo[string, listing[T]]
}

type listing[T any] struct {
	entries []T
	expires time.Time
}

// recent returns the scope's last listing if it is young enough, and otherwise loads one. Callers
// must not change the slice.
func (l *listings[T]) recent(ctx context.Context, scope string, load func(context.Context) ([]T, error)) ([]T, error) {
	asked := time.Now()
	last, err := l.byScope.Fresh(ctx, scope, func(last listing[T]) bool { return asked.Before(last.expires) }, func() (listing[T], error) {
		started := time.Now()
		entries, err := load(ctx)
		return listing[T]{entries, started.Add(min(time.Duration(len(entries))*reusePerEntry, longestReuse))}, err
	})
	return last.entries, err
}
