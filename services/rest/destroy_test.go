package rest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/rest"
)

func TestDisableAndRevive(t *testing.T) {
	config := func(body string, more ...string) string {
		return thing(body, append(more, byName, disable, revive, `replace_properties = ["/zone"]`)...)
	}
	f := start(t, rest.Quirks{}, config(small+`, zone = "eu"`))
	f.Apply()
	first := f.id()
	f.inject("disable", emulator.Reset)
	f.Destroy()
	f.wrote("create", "disable")

	f.inject("enable", emulator.Reset)
	f.Config(config(large + `, zone = "eu"`)).Apply().Warns("Revived")
	acctest.Equal(t, "ID", f.id(), first)
	f.holds("size", 2)
	f.wrote("enable", "update")

	f.api.Edit(first, rest.Fields{"state": rest.Disabled})
	acctest.Equal(t, "plan", f.Apply().Changes, plans("update"))
	f.wrote("enable")

	// A leftover that cannot be brought to the configuration stays where it is, and so does any with revive_disabled off.
	f.Config(config(large + `, zone = "us"`)).Apply()
	f.Config(config(large+`, zone = "eu"`, "revive_disabled = false")).Apply()
	f.wrote("disable", "create", "disable", "create")
	f.Settled()
}

func TestDisabledIsGoneWithoutRevive(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(small, byName, disable))
	f.Apply()
	f.api.Edit(f.id(), rest.Fields{"state": rest.Disabled})
	acctest.Equal(t, "plan", f.Apply().Changes, plans("create"))
	f.Destroy()
	f.wrote("create", "create", "disable")
}

func TestDisabledIsOnlyAStepBeforeADelete(t *testing.T) {
	f := start(t, rest.Quirks{DisableFirst: true}, thing(small, byName, disable, revive, "delete {}"))
	theirs := f.api.Plant("things", rest.Fields{"name": "app"})
	f.api.Edit(theirs, rest.Fields{"state": rest.Disabled})
	f.Fails("apply").Says("already exists")
	f.api.Remove(theirs)

	f.Apply()
	f.api.Edit(f.id(), rest.Fields{"state": rest.Disabled})
	f.Apply()
	f.wrote("create", "enable")

	f.Config(thing(small, byName, disable, "delete {}")).Apply()
	f.api.Edit(f.id(), rest.Fields{"state": rest.Disabled})
	f.PlansNothing()
	f.Destroy()
	f.wrote("delete")
}

func TestDisabledThatIsAskedForIsAValue(t *testing.T) {
	byValue := block("disable", `when = ".enabled == false"`, `method = "PATCH"`, `send = "{enabled: false}"`)
	config := func(enabled string) string { return thing(small+", enabled = "+enabled, byName, byValue) }
	f := start(t, rest.Quirks{}, config("false"))
	f.inject("create", emulator.Reset)
	f.Apply()
	f.PlansNothing()
	for _, enabled := range []string{"true", "false"} {
		acctest.Equal(t, "plan", f.Config(config(enabled)).Apply().Changes, plans("update"))
		f.holds("enabled", enabled)
	}
	f.Destroy()
	f.wrote("create", "update", "update")
}

func TestUIDSparesALaterObjectWithTheSameID(t *testing.T) {
	f := start(t, rest.Quirks{NamesAreIDs: true}, thing(small, `object_id = "app"`, `uid = ".uid"`))
	f.Apply()
	f.api.Remove("app")
	f.api.Plant("things", rest.Fields{"name": "app", "size": 1})
	f.Plans(plans("create"))
	f.Destroy("-refresh=false")
	f.wrote("create")
}

func TestEntryThatIsAsAppliedRefreshesToItself(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(small+`, tier = "gold"`, byName, "delete {}", `owner_property = "/owner"`,
		`outputs = { uid = ".uid" }`))
	f.Apply()
	applied := string(f.Entry(address).Attributes)
	f.Apply("-refresh-only")
	acctest.Equal(t, "state", string(f.Entry(address).Attributes), applied)
}

func TestNotFoundIsNotBelievedWhileFindListsTheID(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(small, byName))
	f.Apply()
	f.always("read", emulator.Missing)
	f.PlansNothing().Warns("find still lists it")

	// Another ID under the same key is someone else's.
	f.Server.Heal()
	f.api.Remove(f.id())
	f.api.Plant("things", rest.Fields{"name": "app", "size": 1})
	f.Fails("apply").Says("already exists")
	f.wrote("create")
}

func TestObjectIsGoneWithItsParent(t *testing.T) {
	t.Parallel()
	for find, quirks := range map[string]rest.Quirks{"": {}, block("find", `items = ".items[]"`): {Paging: rest.ByToken}} {
		t.Run(find, func(t *testing.T) {
			f := start(t, quirks, thing(small, byName, find))
			f.Apply()
			f.always("", emulator.Reply(http.StatusNotFound, `{"message":"no such repository"}`))
			f.Plans(plans("create"))
		})
	}
}

func TestDeleteByNameSparesWhoeverHasTheOldName(t *testing.T) {
	t.Parallel()
	config := func(name, more string) string {
		return thing(`name = "`+name+`"`, byName, block("delete", `path = "{path}/by-name/{.name}"`), more)
	}
	destroysShop := func(f fixture, flags ...string) {
		id := f.id()
		f.api.Plant("things", rest.Fields{"name": "app"})
		f.Server.Inject(emulator.Rule{
			When: func(call emulator.Call, _ []emulator.Call) bool { return call.Method == http.MethodDelete },
			Fault: emulator.Fault{Name: "a delete by name", Serve: func(e emulator.Exchange) {
				acctest.Equal(f.t, "the path", e.Request.URL.Path, "/v1/things/by-name/shop")
				f.api.Remove(id)
			}},
		})
		f.Must(append([]string{"destroy"}, flags...)...)
		f.made(0)
	}
	for title, more := range map[string]string{"renamed by hand": "", "and disabled first": disable, "and ignored": `ignore_properties = ["/name"]`} {
		t.Run(title, func(t *testing.T) {
			f := start(t, rest.Quirks{}, config("app", more))
			f.Apply()
			f.api.Edit(f.id(), rest.Fields{"name": "shop"})
			destroysShop(f)
		})
	}
	t.Run("renamed by us, and one read is stale", func(t *testing.T) {
		f := start(t, rest.Quirks{}, config("app", ""))
		f.Apply()
		f.Config(config("shop", "")).Apply()
		stale := f.inject("read", emulator.Stale)
		destroysShop(f, "-refresh=false")
		acctest.Equal(t, "stale reads", stale.Fired(), 1)
	})
}

func TestValueThatKeepsChangingDoesNotHoldUpADeleteByName(t *testing.T) {
	f := start(t, rest.Quirks{NamesAreIDs: true}, thing(small, byName, `ignore_properties = ["/size"]`, block("delete", `path = "{path}/{.name}"`)))
	f.Apply()
	f.always("read", emulator.Meanwhile(func() { f.api.Edit("app", rest.Fields{"size": len(f.Server.Calls())}) }))
	f.Destroy()
	f.made(0)
}

func TestReviveByNameSendsTheAppliedBody(t *testing.T) {
	f := start(t, rest.Quirks{NamesAreIDs: true}, thing(`name = "app", active = true`, byName,
		block("disable", `when = ".active == false"`), block("revive", `method = "PUT"`, `path = "{path}/{.name}"`, `send = "."`)))
	f.Apply()
	f.api.Edit("app", rest.Fields{"active": false})
	f.Apply()
	f.holds("active", true)
}

func TestDestroyGoesByReadsAndNotByTheReply(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(`name = "app${count.index}"`, byName, "count = 3"))
	f.Apply()
	for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
		f.inject("delete", emulator.ReplyAfterEffect(status, `"not found"`))
	}
	f.inject("delete", emulator.Reply(http.StatusNotFound, "a gateway's"))
	f.Destroy()
	f.made(0)
}

func TestAnotherServerIsRefused(t *testing.T) {
	f := start(t, rest.Quirks{}, thing(small, byName))
	f.Apply()
	moved := acctest.Serve(t, f.api)
	f.Settings(moved.Settings()).Fails("destroy").Says(f.Server.URL, moved.URL)
	acctest.Equal(t, "calls", len(moved.Calls()), 0)
	f.Settings(strings.Replace(moved.Settings(), "{", "{\nscope = \""+f.Server.URL+"/\"", 1)).Destroy()
	f.made(0)
}
