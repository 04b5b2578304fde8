package tfe

import (
	"net/http"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// Deny implements emulator.Denier.
func (a *API) Deny(w http.ResponseWriter, _ *http.Request, route emulator.Route) bool {
	if route.Name != "get run" && route.Name != "get workspace" {
		return false
	}
	notFound().write(w)
	return true
}
