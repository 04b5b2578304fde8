package ddcloud_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/ddcloud"
)

func TestStoredBackupsAreNeverRemovedByAccident(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Enterprise", block(linux), block(mysql))
	// The later client holds the data, so a check made client by client would come after a write.
	backUp(api, mysql.Type)
	for _, way := range []struct {
		config      string
		command     []string
		forceAdvice string
	}{
		{config("Enterprise", block(linux), block(mysql)), []string{"destroy"}, "apply that on its own"},
		{config("Enterprise", block(linux), block(mysql)), []string{"apply", "-replace=" + address}, "apply that on its own"},
		{config("Enterprise", force, block(linux), block(mysql)), []string{"destroy"}, "apply that on its own"},
		{configFor(spare, "Enterprise", force, "lifecycle { create_before_destroy = true }"), []string{"apply"}, "apply that on its own"},
		{config("Essentials", block(stored(linux, "30 Day"))), []string{"apply"}, "keep a client block"},
		{config("Enterprise", block(linux), block(postgres)), []string{"apply"}, "keep a client block"},
	} {
		tf.Config(way.config).Fails(way.command...).
			Says("stored backups would be lost with MySQL client", "force_destroy = true", way.forceAdvice)
		wrote(t, tf)
		expect(t, api, tf, "Enterprise", linux, mysql)
	}

	tf.Config(config("Enterprise", block(mysql))).Apply()
	wrote(t, tf, "remove client")
	tf.Config(config("Enterprise", force, block(mysql))).Apply()
	wrote(t, tf)
	acctest.Equal(t, "clients lost without leave", api.Lost(), 0)
	tf.Config(configFor(spare, "Enterprise", force, block(mysql))).Apply()
	wrote(t, tf, "remove client", "disable backup", "enable backup", "add client")
}

func TestForceDestroyServesTheRemovalOfABlockAtOnce(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	api.Edit(web, func(b *ddcloud.Backup) { b.Clients[0].SizeGB = 3 })
	tf.Config(config("Essentials")).Fails("plan").Says("3 GB")
	tf.Config(config("Essentials", force)).Apply()
	expect(t, api, tf, "Essentials")
}

func TestAbandonedBackupNeedsNoForce(t *testing.T) {
	t.Parallel()
	const abandon = `deletion_policy = "abandon"`
	api, tf := applied(t, ddcloud.Options{}, "Essentials", abandon, block(linux))
	backUp(api, linux.Type)
	tf.Config(configFor(spare, "Essentials", abandon)).Apply()
	wrote(t, tf, "enable backup")
}

func TestClientThatNoPlanShowedIsLeftAlone(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Enterprise", force, block(linux))
	api.Edit(web, func(b *ddcloud.Backup) { b.Clients = append(b.Clients, withData(mysql)) })
	tf.Config(config("Enterprise", force, block(stored(linux, "30 Day")))).Apply("-refresh=false")
	wrote(t, tf, "modify client")
	tf.Plans(updates)
}

func TestFailedBackupWithDataCanBeDestroyed(t *testing.T) {
	t.Parallel()
	api := cloud(ddcloud.Options{StuckWhenFailed: true})
	api.FailNext(web, "", "", "REQUIRES_SUPPORT")
	tf := acctest.Start(t, api, config("Enterprise", block(linux), block(mysql)))
	tf.Fails("apply").Says("failed state REQUIRES_SUPPORT")
	expect(t, api, tf, "Enterprise", linux)
	backUp(api, linux.Type)
	tf.Fails("destroy").Says("Run `terraform untaint`")

	// The update cannot succeed, and must store force_destroy all the same.
	tf.Must("untaint", address)
	tf.Config(config("Enterprise", force, block(linux), block(mysql))).Fails("apply").
		Says("cannot be changed now", "failed state REQUIRES_SUPPORT")
	tf.Destroy()
	acctest.Equal(t, "backups left", len(api.Ledger()), 0)
}

func TestAdoption(t *testing.T) {
	t.Parallel()
	api := cloud(ddcloud.Options{})
	api.Plant(web, ddcloud.Backup{Plan: "Enterprise", Clients: []ddcloud.Client{withData(linux), mysql}})
	tf := acctest.Start(t, api, config("Enterprise", adopt, force, block(linux)))
	tf.Fails("apply").Says("cannot be adopted", "does not list: MySQL client", "import {")
	wrote(t, tf)

	// One that does not converge is not stored, so that no replacement can remove its clients.
	tf.Config(config("Enterprise", adopt, block(linux), block(mysql), block(stored(postgres, "15 Day")))).Fails("apply")
	acctest.Equal(t, "entries", len(tf.Entries()), 0)
}

func TestRivalEnablesBetweenLookAndWrite(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(act func()) emulator.Fault{
		"refused": emulator.Meanwhile,
		"unanswered": func(act func()) emulator.Fault {
			return emulator.Fault{Name: "lost", Serve: func(e emulator.Exchange) { act(); emulator.GatewayTimeout.Serve(e) }}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := cloud(ddcloud.Options{})
			tf := acctest.Start(t, api, config("Essentials", block(linux)))
			tf.Server.Inject(emulator.Rule{Route: "enable backup", Fault: answer(func() {
				api.Plant(web, ddcloud.Backup{Plan: "Essentials", Clients: []ddcloud.Client{linux}})
			})})
			tf.Fails("apply").Says("already exists", "import {")
			wrote(t, tf, "enable backup")
			acctest.Equal(t, "entries", len(tf.Entries()), 0)
		})
	}
}

func TestUnansweredEnableIsResolvedByTheNextRun(t *testing.T) {
	t.Parallel()
	api := cloud(ddcloud.Options{})
	tf := acctest.Start(t, api, config("Essentials", block(linux)))
	tf.Server.Inject(emulator.Rule{Route: "enable backup", Fault: emulator.Reset})
	tf.Server.Inject(emulator.Rule{Route: "get backup", Times: emulator.Always, Fault: emulator.Reply(403, "Forbidden")})
	tf.Fails("apply").Says("provisional ID")

	tf.Server.Heal()
	tf.Must("untaint", address)
	tf.Apply()
	wrote(t, tf, "enable backup", "add client")
	expect(t, api, tf, "Essentials", linux)
}

func TestSecondClientOfOneType(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{AllowTwins: true}, "Essentials", block(linux))
	api.Edit(web, func(b *ddcloud.Backup) { b.Clients = append(b.Clients, withData(stored(linux, "7 Year"))) })
	tf.Fails("apply").Warns("two backup clients of one type").Says("stored backups would be lost")
	wrote(t, tf)
	tf.Config(config("Essentials", block(stored(linux, "7 Year")))).Apply()
	wrote(t, tf, "remove client")
	expect(t, api, tf, "Essentials", stored(linux, "7 Year"))
	acctest.Equal(t, "clients lost", api.Lost(), 0)
}

func TestBackupThatAColleagueEnabledAnewIsLeftAloneUnlessAdopted(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	api.Plant(web, ddcloud.Backup{Plan: "Enterprise", Clients: []ddcloud.Client{postgres}})
	tf.Fails("destroy", "-refresh=false").Says("enabled anew")
	tf.Config(config("Advanced", block(linux))).Fails("apply").Warns("may be someone else's").Says("adopt_existing = true")
	tf.Fails("destroy").Says("enabled anew")
	wrote(t, tf)

	tf.Config(config("Advanced", adopt, block(linux))).Apply()
	expect(t, api, tf, "Advanced", linux)
	api.Plant(web, ddcloud.Backup{Plan: "Advanced", Clients: []ddcloud.Client{linux}})
	tf.PlansNothing().Warns("Adopted the backup")
	tf.Destroy()
}

func TestRenameThatAKillKeptOutOfStateStopsAndSaysWhatToDo(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	// The killed apply had disabled the old backup and enabled the new one, and had saved neither.
	api.Plant(web, ddcloud.Backup{Plan: "Essentials"})
	const newAddress = "holdfast_ddcloud_server_backup.renamed"
	renamed := strings.Replace(config("Essentials", block(linux)), `"this"`, `"renamed"`, 1)
	tf.Config(renamed).Fails("apply").Says("enabled anew", "on the old address and import it at the new")
	wrote(t, tf)

	tf.Must("state", "rm", address)
	tf.Config(renamed + fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", newAddress, web)).Apply()
	wrote(t, tf, "add client")
	if err := holds(api, tf.Entry(newAddress), "Essentials", linux); err != nil {
		t.Fatal(err)
	}
	tf.PlansNothing()
}

func TestEarlyCheckThatFailsDoesNotBlockThePlan(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	backUp(api, linux.Type)
	tf.Server.Inject(emulator.Rule{Route: "get backup", Times: emulator.Always, Fault: emulator.Reply(403, "Forbidden")})
	tf.Config(config("Essentials")).Plans(updates, "-refresh=false")
	tf.Fails("apply", "-refresh=false").Says("Forbidden")
	wrote(t, tf)
}

func TestAnotherOrganizationIsAnErrorThatNamesBoth(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials")
	tf.Settings(strings.Replace(api.Settings(tf.Server.URL), ddcloud.Username, ddcloud.OtherUsername, 1))
	tf.Fails("apply").Says(ddcloud.Organization, ddcloud.OtherOrganization)
	tf.Fails("destroy", "-refresh=false").Says(ddcloud.Organization, ddcloud.OtherOrganization)
	expect(t, api, tf, "Essentials")
}

func TestAnotherRegionForgetsNothingAndANewAddressWorks(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials")
	elsewhere := httptest.NewServer(&emulator.Server{API: ddcloud.New(ddcloud.Options{})})
	defer elsewhere.Close()
	tf.Settings(api.Settings(elsewhere.URL))
	tf.Fails("apply").Says(tf.Server.URL, elsewhere.URL)
	tf.Fails("destroy", "-refresh=false").Says(tf.Server.URL, elsewhere.URL)
	expect(t, api, tf, "Essentials")

	alias := httptest.NewServer(&emulator.Server{API: api})
	defer alias.Close()
	tf.Settings(api.Settings(alias.URL))
	tf.PlansNothing()
	tf.Destroy()
	acctest.Equal(t, "backups left", len(api.Ledger()), 0)
}

func TestOneWrongNotEnabledNeitherForgetsABackupNorEndsItsDestroy(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	tf.Server.Inject(emulator.Rule{Route: "get backup", Fault: emulator.Missing})
	tf.PlansNothing()
	tf.Server.Inject(emulator.Rule{Route: "get backup", Fault: emulator.Missing})
	tf.Server.Inject(emulator.Rule{Route: "remove client", Fault: refusal(543, "Not enabled")})
	tf.Destroy("-refresh=false")
	acctest.Equal(t, "backups left", len(api.Ledger()), 0)
}

func TestDriftedBackupIsNotForgottenBetweenTwoWrongReads(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Essentials", block(linux))
	api.Edit(web, func(b *ddcloud.Backup) { b.Plan = "Advanced" })
	tf.Server.Inject(emulator.Rule{Route: "get backup", Fault: emulator.Missing})
	third := tf.Server.Inject(emulator.Rule{Route: "get backup", Skip: 1, Fault: emulator.Missing})
	tf.Plans(map[string]string{tf.Entries()[0].Address: "update"})
	acctest.Equal(t, "wrong third reads", third.Fired(), 1)
}

func TestOneStaleReadDoesNotHideAClientFromItsRemoval(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{}, "Enterprise", block(linux), block(mysql))
	withoutClients := emulator.Reply(200, fmt.Sprintf(
		`<BackupDetails xmlns="http://oec.api.opsource.net/schemas/backup" assetId=%q servicePlan="Enterprise" state="NORMAL"/>`,
		api.Backup(web).AssetID))
	// The first read of the refresh, and then the first of the update.
	tf.Server.Inject(emulator.Rule{Route: "get backup", Fault: withoutClients})
	tf.Server.Inject(emulator.Rule{Route: "get backup", Skip: 2, Fault: withoutClients})
	tf.Config(config("Enterprise", block(linux))).Apply()
	wrote(t, tf, "remove client")
	expect(t, api, tf, "Enterprise", linux)
}

func TestOneStaleLookDoesNotDoubleAnAdoptedClient(t *testing.T) {
	t.Parallel()
	api, tf := applied(t, ddcloud.Options{AllowTwins: true}, "Enterprise", block(linux))
	tf.Must("state", "rm", address)
	stale := tf.Server.Inject(emulator.Rule{Route: "get backup", Skip: 1, Fault: emulator.Reply(200, fmt.Sprintf(
		`<BackupDetails xmlns="http://oec.api.opsource.net/schemas/backup" assetId=%q servicePlan="Enterprise" state="NORMAL"/>`,
		api.Backup(web).AssetID))})
	tf.Config(config("Enterprise", block(linux), "adopt_existing = true")).Apply().Warns("Adopted")
	acctest.Equal(t, "stale looks", stale.Fired(), 1)
	wrote(t, tf)
	expect(t, api, tf, "Enterprise", linux)
}
