package rest_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/rest"
)

func TestParallelDeletesShiftThePages(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 2}, thing(small, byName))
	second := f.api.Plant("things", rest.Fields{"name": "second"})
	theirs := f.api.Plant("things", rest.Fields{"name": "app"})
	// The namesake moves to the first page just after that was read.
	f.Server.Inject(emulator.Rule{Route: "list", Skip: 1, Fault: emulator.Meanwhile(func() { f.api.Remove(second) })})
	f.Fails("apply").Says("object " + theirs + " already exists")
	f.wrote()
}

// betweenPages holds a write back until a listing has asked for its second page, which then meets the fault.
func (f fixture) betweenPages(write string, secondPage emulator.Fault) {
	asked, written := make(chan struct{}), make(chan struct{})
	waitFor := func(event chan struct{}, e emulator.Exchange) {
		select {
		case <-event:
		case <-time.After(time.Minute):
			f.t.Errorf("%s waited in vain for the other call", e.Request.URL)
		}
	}
	f.inject(write, emulator.Fault{Name: "held until the first page is read", Serve: func(e emulator.Exchange) {
		waitFor(asked, e)
		e.Pass()
		close(written)
	}})
	f.Server.Inject(emulator.Rule{Route: "list", Skip: 1, Fault: emulator.Fault{Name: secondPage.Name, Serve: func(e emulator.Exchange) {
		close(asked)
		waitFor(written, e)
		secondPage.Serve(e)
	}}})
}

func TestOurOwnDeleteShiftsThePagesWhileTheCountStaysRight(t *testing.T) {
	for name, server := range map[string]struct {
		paging rest.Paging
		find   string
	}{
		"link":   {rest.ByLink, ""},
		"offset": {rest.ByOffset, block("find", `next = "{offset: $count}"`)},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, rest.Quirks{PageSize: 2, Paging: server.paging}, named("old", `name = "old"`))
			f.Apply()
			f.wrote("create")
			theirs := f.api.Plant("things", rest.Fields{"name": "app"})
			f.betweenPages("delete", emulator.Meanwhile(func() { f.api.Plant("things", rest.Fields{"name": "newcomer"}) }))
			f.Config(thing(small, byName, server.find)).Fails("apply").Says("object " + theirs + " already exists")
			f.wrote("delete")
		})
	}
}

func TestOurOwnUpdateTakesAnItemOutOfAFilteredListing(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 2}, named("other", `name = "app-old"`))
	f.Apply()
	f.wrote("create")
	theirs := f.api.Plant("things", rest.Fields{"name": "app"})
	f.betweenPages("update", emulator.Meanwhile(func() { f.api.Plant("things", rest.Fields{"name": "app-new"}) }))
	f.Config(named("other", `name = "renamed"`) + thing(small, byName, block("find", `path = "{path}?name=app"`)))
	f.Fails("apply").Says("object " + theirs + " already exists")
	f.wrote("update")
}

func TestOurOwnDeleteTakesAwayALinkedLastPage(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 2}, named("old", `name = "old"`))
	f.Apply()
	f.wrote("create")
	f.api.Plant("things", rest.Fields{"name": "third"})
	f.betweenPages("delete", emulator.Reply(http.StatusNotFound, `{"detail":"Invalid page."}`))
	f.Config(thing(small, byName)).Apply()
	f.wrote("delete", "create")
}

// keepBusy has someone remove an object and make another before each pass, so that no two show the same items.
func (f fixture) keepBusy() {
	var mu sync.Mutex
	passing := f.api.Plant("things", rest.Fields{"name": "passing"})
	f.Server.Inject(emulator.Rule{
		Route: "list", Times: emulator.Always,
		When: func(call emulator.Call, _ []emulator.Call) bool { return !strings.Contains(call.URI, "offset") },
		Fault: emulator.Meanwhile(func() {
			mu.Lock()
			defer mu.Unlock()
			f.api.Remove(passing)
			passing = f.api.Plant("things", rest.Fields{"name": "passing"})
		}),
	})
}

func TestBusyCollectionHoldsUpNoReplacement(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 2}, thing(small, byName, block("timeouts", `create = "30s"`, `delete = "30s"`)))
	f.Apply()
	f.api.Plant("things", rest.Fields{"name": "second"})
	f.keepBusy()
	f.Apply("-replace=" + address)
	f.wrote("create", "delete", "create")
	f.made(1)
}

func TestItemThatOnlyAnEarlierPassShowsCounts(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 1}, thing(small))
	f.Apply()
	f.keepBusy()
	f.Config(thing(large) + `data "holdfast_rest_objects" "all" {
		path       = "/v1/things"
		depends_on = [holdfast_rest_object.this]
	}`).Apply()
	listed := f.Entry("data.holdfast_rest_objects.all").Attr("objects")
	acctest.Equal(t, "items, one from each pass", strings.Count(listed, `"passing"`), 5)
	acctest.Equal(t, "items that every pass showed", strings.Count(listed, `"app-two"`), 1)
}

func TestRunThatOnlyCreatesReadsThePagesOnce(t *testing.T) {
	f := start(t, rest.Quirks{PageSize: 1}, thing(small, byName))
	f.api.Plant("things", rest.Fields{"name": "second"})
	f.Apply()
	// The look reads two pages, and the check that find sees the new object three.
	acctest.Equal(t, "pages read", len(f.Server.Calls("list")), 2+3)
}
