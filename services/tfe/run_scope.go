package tfe

import (
	"context"
	"fmt"
	"strings"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
)

// currentOrganization names the entry's organization by its external ID. Another server may have one of
// the same name, and the same server may be reached under several addresses. It is "" if that is not known.
func currentOrganization(ctx context.Context, op *operation) (string, error) {
	// The pin is set only once the workspace has been found.
	if !op.Pinned() {
		return "", nil
	}
	return op.Client.organizationID(ctx, prior(op, "organization")), nil
}

// onSameServer reports whether the provider is set to the server that holds the entry, as far as state can tell.
func onSameServer(ctx context.Context, op *operation) bool {
	id, link := op.Client.organizationID(ctx, prior(op, "organization")), prior(op, "url")
	switch {
	case op.Pinned() && id != "":
		return true // another ID would have stopped the operation already
	case link != "":
		return strings.HasPrefix(link, op.Client.site+"/app/")
	default:
		// If this server could be pinned, an entry that is not has never been seen on it.
		return id == ""
	}
}

// checkSameServer stops a destroy under a new address unless the entry's run shows that the server is the same.
func checkSameServer(ctx context.Context, op *operation) error {
	if prior(op, "url") == "" || onSameServer(ctx, op) {
		return nil
	}
	rn, _ := newRunner(op, applyRun)
	_, err := rn.readStoredRun(ctx, storedRunID(op))
	if apierr.IsNotFound(err) {
		return otherServer(op)
	}
	return err
}

func otherServer(op *operation) error {
	return apierr.Advise(fmt.Errorf("its run was last seen at %s, and %s does not show it", prior(op, "url"), op.Client.site),
		"Set the provider's hostname back. If the workspace has moved to another server, remove the resource with `terraform state rm`.")
}

// workspaceIsGone judges a workspace that was not found. That proves it gone only if the token would
// see it otherwise, which is so if it has rights over the whole organization.
func workspaceIsGone(ctx context.Context, op *operation) bool {
	name := prior(op, "organization")
	if name == "" || !onSameServer(ctx, op) {
		return false
	}
	// Reads of one route may be wrong together, and a destroy that believed them would queue no run.
	if runs, err := op.Client.listRunsBriefly(ctx, prior(op, "workspace_id")); err == nil && len(runs.Items) > 0 {
		return false
	}
	org, err := getOptional[organization](ctx, op.Client, "organizations", name)
	if err == nil && org.Rights.CreateWorkspace != nil {
		return *org.Rights.CreateWorkspace
	}
	// A token that is confined to some workspaces is not shown the organization's capacity.
	_, err = getOptional[gotfe.Capacity](ctx, op.Client, "organizations", name, "capacity")
	return err == nil
}
