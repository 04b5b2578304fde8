package cloudcontrol

import (
	"context"
	"sync"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// memo keeps what has been loaded for each key. One caller loads while the others wait, and a failure
// is not kept. Its zero value is ready.
type memo[Key comparable, T any] struct{ slots sync.Map }

type slot[T any] struct {
	loading transport.Mutex
	value   *T
}

func (m *memo[Key, T]) get(ctx context.Context, key Key, load func() (T, error)) (T, error) {
	var none T
	stored, _ := m.slots.LoadOrStore(key, &slot[T]{})
	held := stored.(*slot[T])
	if err := held.loading.Lock(ctx); err != nil {
		return none, err
	}
	defer held.loading.Unlock()
	if held.value == nil {
		loaded, err := load()
		if err != nil {
			return none, err
		}
		held.value = &loaded
	}
	return *held.value, nil
}
