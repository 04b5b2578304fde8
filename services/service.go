// Package services is the contract between the provider and the APIs that it serves.
package services

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

// Service is one API.
type Service struct {
	// Block is the name of its block in the provider's configuration, and Settings that block's
	// arguments. All are optional.
	Block       string
	Description string
	Settings    map[string]*schema.Schema

	Resources   map[string]*schema.Resource
	DataSources map[string]*schema.Resource
	// Moves are the other providers' resource types that a moved block can come from.
	Moves []Move
}

// Session is the value that the SDK hands to every operation.
type Session = crud.Session

// NewSession starts a session on the provider's raw configuration.
func NewSession(config cty.Value, userAgent string) *Session {
	return crud.NewSession(config, userAgent)
}

// AsReplacement marks the plan of the object that replaces one planned just before.
func AsReplacement(ctx context.Context) context.Context { return crud.AsReplacement(ctx) }
