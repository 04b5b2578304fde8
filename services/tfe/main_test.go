package tfe_test

import (
	"fmt"
	"io"
	"log"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/tfe"
)

func TestMain(m *testing.M) {
	// The SDK's waiter logs every poll, which would bury a failure.
	log.SetOutput(io.Discard)
	acctest.Main(m)
}

const (
	address   = "holdfast_tfe_workspace_run.this"
	workspace = "ws-6jrRyVDv1J8zQMB5"

	applies  = "apply {\n manual_confirm = false\n}\n"
	destroys = "destroy {\n manual_confirm = false\n}\n"
)

// platform has the real rate limits and one workspace.
func platform(options tfe.Options, w tfe.Workspace) *tfe.API {
	options.RequestsPerSecond, options.ListsPerMinute, w.ID = 30, 30, workspace
	api := tfe.New(options)
	api.AddWorkspace(w)
	return api
}

func config(body string) string {
	return fmt.Sprintf("resource \"holdfast_tfe_workspace_run\" \"this\" {\n workspace_id = %q\n%s\n}\n", workspace, body)
}

// block is an apply or destroy block whose runs need no person.
func block(kind string, settings ...string) string {
	return fmt.Sprintf("%s {\n manual_confirm = false\n %s\n}\n", kind, strings.Join(settings, "\n "))
}

func history(api *tfe.API) string { return historyOf(api, workspace) }

// historyOf names our runs in a workspace by their statuses, oldest first.
func historyOf(api *tfe.API, workspaceID string) string {
	var names []string
	for _, r := range api.Runs(workspaceID) {
		switch {
		case r.Foreign:
		case r.Destroy:
			names = append(names, "destroy "+r.Status)
		default:
			names = append(names, r.Status)
		}
	}
	return strings.Join(names, ", ")
}
