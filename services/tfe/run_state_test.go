package tfe

import (
	"net/http"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	platform "github.com/holdfast/terraform-provider-holdfast/acctest/emulator/tfe"
)

func TestRunIsForgottenOnlyIfItsWorkspaceIsKnownToBeGone(t *testing.T) {
	deleted := func(r *rig) { r.api.DeleteWorkspace(home) }
	noRoute := emulator.Rule{Route: "get organization", Times: emulator.Always, Fault: emulator.Reply(http.StatusNotFound, `{"errors":[]}`)}
	for name, c := range map[string]struct {
		token  string
		mishap func(*rig)
		gone   bool
	}{
		"deleted":                            {platform.Token, deleted, true},
		"deleted, organization not shown":    {platform.Token, func(r *rig) { deleted(r); r.server.Inject(noRoute) }, true},
		"deleted, but the token cannot tell": {platform.ScopedToken, deleted, false},
		"right withdrawn":                    {platform.ScopedToken, func(r *rig) { r.edit(func(w *platform.Workspace) { w.Hidden = true }) }, false},
		"another organization's token": {platform.Token, func(r *rig) {
			r.server.Inject(emulator.Rule{Times: emulator.Always, Fault: noRoute.Fault})
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
				r.token = c.token
				made := r.start().create(both(nil)).succeeds()
				c.mishap(r)
				if c.gone {
					r.start().refresh(made.state).succeeds().storesNothing()
					r.start().destroy(made.state).succeeds().storesNothing()
				} else {
					r.start().refresh(made.state).succeeds("not known to be gone").stores("id", made.state.ID)
					r.start().destroy(made.state).fails("lacks a right")
				}
			})
		})
	}
}

func TestVanishedRunStillHasItsWorkspaceDestroyed(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
		made := r.start().create(both(nil)).succeeds()
		r.api.LoseRun(made.state.ID)
		r.start().destroy(r.start().refresh(made.state).succeeds("cannot be read").state).succeeds()
		r.ran("destroy applied")
	})
}

func TestRefreshFailsOnARevokedTokenOrAGatewaysPage(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
		made := r.start().create(both(nil)).succeeds()
		r.fault("get run", emulator.Reply(http.StatusNotFound, "<html>no such route</html>"))
		r.start().refresh(made.state).fails("no such route").stores("id", made.state.ID)
		r.api.Revoke(platform.Token)
		r.start().refresh(made.state).fails("HTTP 401").stores("id", made.state.ID)
	})
}

func TestEditingTheBlocksMakesNoCall(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
		neither := values{"workspace_id": home}
		last := r.start().create(neither).succeeds().stores("run_id", "")
		r.server.ForgetCalls()
		for _, config := range []values{both(nil), both(values{"message": "new"}), with(both(nil), "idempotency_key", "key"), neither} {
			last = r.start().apply(last.state, config).succeeds().stores("id", last.state.ID)
		}
		r.called("ping", 0)
		r.start().destroy(r.start().refresh(last.state).succeeds().state).succeeds().storesNothing()
		if calls := r.server.Calls(); len(calls) != len(r.server.Calls("ping")) {
			r.Errorf("%d calls were made", len(calls))
		}
	})
}

func TestBrokenOptionalRouteDoesNotHoldUpADestroy(t *testing.T) {
	for route, gone := range map[string]bool{"get organization": true, "get capacity": false} {
		t.Run(route, func(t *testing.T) {
			play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
				made := r.start().create(both(nil)).succeeds()
				r.api.DeleteWorkspace(home)
				for _, broken := range []string{"get organization", route} {
					r.server.Inject(emulator.Rule{Route: broken, Times: emulator.Always, Fault: emulator.Reply(http.StatusNotImplemented, "")})
				}
				if ended := r.start().destroy(made.state).takes(0, time.Minute); gone {
					ended.succeeds()
				} else {
					ended.fails("lacks a right")
				}
			})
		})
	}
}

func TestResourceThatWasArmedLaterCanOutliveItsWorkspace(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *rig) {
		made := r.start().create(values{"workspace_id": home}).succeeds()
		armed := r.start().apply(made.state, with(both(nil), "apply", nil)).succeeds()
		armed = r.start().refresh(armed.state).succeeds().stores("organization", platform.Organization)
		r.api.DeleteWorkspace(home)
		r.start().destroy(armed.state).succeeds().storesNothing()
	})
}
