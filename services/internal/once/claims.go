package once

import (
	"context"
	"sync"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// Claims records which objects have an owner in this run. Terraform starts a provider anew for each
// plan and each apply, and for each alias, so that is all it can see. Its zero value is ready.
type Claims struct {
	mu      sync.Mutex
	locks   map[string]*keyLock
	owners  map[string]*owner
	deleted sync.Map
}

type keyLock struct {
	transport.Mutex
	used bool
}

// lock holds a key until unlock is called. It also reports whether this run has held the key before.
func (c *Claims) lock(ctx context.Context, key string) (unlock func(), reused bool, err error) {
	c.mu.Lock()
	if c.locks == nil {
		c.locks = map[string]*keyLock{}
	}
	if c.locks[key] == nil {
		c.locks[key] = &keyLock{}
	}
	held := c.locks[key]
	c.mu.Unlock()

	if err := held.Lock(ctx); err != nil {
		return nil, false, err
	}
	reused, held.used = held.used, true
	return held.Unlock, reused, nil
}

// claim makes the claimant the owner of an object, unless another is.
func (c *Claims) claim(object string, claimant *owner) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if holder, taken := c.owners[object]; taken {
		return holder == claimant
	}
	if c.owners == nil {
		c.owners = map[string]*owner{}
	}
	c.owners[object] = claimant
	return true
}

func (c *Claims) release(object string, claimant *owner) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owners[object] == claimant {
		delete(c.owners, object)
	}
}

func (c *Claims) heldByAnother(object string, claimant *owner) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	holder, taken := c.owners[object]
	return taken && holder != claimant
}

// owner stands for an Entry by its address, so that a claim does not keep the entry's data in memory.
type owner struct{ _ byte }
