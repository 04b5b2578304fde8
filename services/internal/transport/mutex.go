package transport

import (
	"context"
	"sync"
)

// Mutex is a lock to hold across calls: whoever waits for it still notices an interrupt. Its zero
// value is unlocked.
type Mutex struct {
	made sync.Once
	held chan struct{}
}

// Lock takes the lock, or returns the cause with which ctx ended.
func (m *Mutex) Lock(ctx context.Context) error {
	m.made.Do(func() { m.held = make(chan struct{}, 1) })
	select {
	case m.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Unlock releases the lock.
func (m *Mutex) Unlock() { <-m.held }
