package rest_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/rest"
)

func TestStaleReadDropsNoPartOfAPatch(t *testing.T) {
	patches := block("update", `method = "PATCH"`, `send = "$patch"`)
	f := start(t, rest.Quirks{}, thing(small, byName, patches))
	f.Apply()
	f.Config(thing(large, byName, patches)).Apply()
	stale := f.inject("read", emulator.Stale)
	f.Config(thing(small+`, note = "x"`, byName, patches)).Apply("-refresh=false")
	acctest.Equal(t, "stale reads", stale.Fired(), 1)
	acctest.Equal(t, "patch", f.lastBody("update"), `{"note":"x","size":1}`)
}

// The first read is ahead of the plan for a good reason: the object has kept the note that body names again.
func TestStaleSecondReadSkipsNoUpdate(t *testing.T) {
	patches := block("update", `method = "PATCH"`)
	first := thing(small+`, note = "x"`, byName, patches)
	f := start(t, rest.Quirks{}, first)
	f.Apply()
	f.Config(thing(large, byName, patches)).Apply()
	f.holds("note", "x")
	stale := f.Server.Inject(emulator.Rule{Route: "read", Skip: 1, Fault: emulator.Stale})
	f.Config(first).Apply("-refresh=false")
	acctest.Equal(t, "stale reads", stale.Fired(), 1)
	f.holds("size", 1)
}

func TestOneWrongNotFoundSkipsNoDisableBeforeADelete(t *testing.T) {
	f := start(t, rest.Quirks{DisableFirst: true}, thing(small, disable, "delete {}"))
	f.Apply()
	f.inject("read", emulator.Missing)
	f.Must("destroy", "-refresh=false")
	f.wrote("create", "disable", "delete")
}

func TestOneWrongNotFoundCostsNoMark(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(small, `owner_property = "/labels/owner"`))
	f.Apply()
	for nth, owner := range []string{"web", "data", "network"} {
		f.Server.Inject(emulator.Rule{Route: "read", Skip: nth, Fault: emulator.Missing})
		acctest.Equal(t, "warnings", f.Owner(owner).Apply("-refresh=false").Warnings, "")
		f.holds("labels", "map[owner:"+owner+"]")
		f.Server.Heal()
	}
}

func TestOneWrongReadConfirmsNoFalseFailureOfATask(t *testing.T) {
	f := start(t, rest.Quirks{Tasks: time.Millisecond}, thing(small, byName, task))
	f.Apply()
	f.Server.ForgetCalls()
	f.always("read task", emulator.Reply(http.StatusOK, `{"status": "failed"}`))
	f.Server.Inject(emulator.Rule{Route: "read", When: emulator.After("read task"), Fault: emulator.Stale})
	f.Config(thing(large, byName, task)).Apply().Warns("reported a failure for work that it did")
	f.holds("size", 2)
}
