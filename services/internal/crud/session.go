package crud

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// ErrSettingsUnknown is returned in place of a client while the service's provider block depends on
// something not applied yet. Falling back on the environment then could ask the wrong account, whose
// "not found" would drop resources from state.
var ErrSettingsUnknown = errors.New("its provider block holds a value that is not known until apply")

// Session is what all operations of one configured provider share.
type Session struct {
	config    cty.Value
	userAgent string
	claims    once.Claims
	// clients holds, by block, a value of the type that the block's Connector names.
	clients transport.Memo[string, any]

	mu       sync.Mutex
	warnings []once.Warning
}

// NewSession takes the provider's configuration. It sets up no service and makes no call.
func NewSession(config cty.Value, userAgent string) *Session {
	return &Session{config: config, userAgent: userAgent}
}

// Connector says how to make a service's client from its provider block.
type Connector[C any] struct {
	// Block is the name of that block.
	Block string
	// Connect runs when a resource first needs the client, and again only if it failed.
	Connect func(context.Context, Settings) (C, error)
}

func (c Connector[C]) client(ctx context.Context, session *Session) (C, error) {
	var none C
	block := attribute(session.config, c.Block)
	if !block.IsWhollyKnown() {
		return none, fmt.Errorf("%s cannot be reached yet: %w", c.Block, ErrSettingsUnknown)
	}

	client, err := session.clients.Get(ctx, c.Block, func() (any, error) {
		return c.Connect(ctx, Settings{UserAgent: session.userAgent, block: onlyElement(block), session: session})
	})
	if err != nil {
		return none, fmt.Errorf("setting up the provider's %s block: %w", c.Block, err)
	}
	return client.(C), nil
}

func (s *Session) warn(warning once.Warning) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings = append(s.warnings, warning)
}

func (s *Session) takeWarnings() []once.Warning {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.warnings
	s.warnings = nil
	return taken
}
