package tfe_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/tfe"
)

var updatesInPlace = map[string]string{address: "update"}

func triggered(version string) string { return fmt.Sprintf("triggers = { version = %q }\n", version) }

func TestEachChangeOfTriggersQueuesOneRunInPlace(t *testing.T) {
	t.Parallel()
	api := platform(tfe.Options{}, tfe.Workspace{})
	tf := acctest.Start(t, api, config(applies+destroys))
	tf.Apply()
	id, runs := tf.Entry(address).ID(), 1
	for _, step := range []struct {
		body   string
		queues bool
	}{
		{applies + triggered("1"), true},
		{applies + triggered("2"), true},
		{applies + triggered("1"), true},
		{block("apply", `message = "edited"`) + triggered("1"), false},
		{applies + `triggers = { "a.b" = "", version = "1" }` + "\n", true},
		{applies, true},
		{triggered("no apply block"), false},
	} {
		acctest.Equal(t, step.body, tf.Config(config(step.body+destroys)).Apply().NeverSays("destroy run").Changes, updatesInPlace)
		if step.queues {
			runs++
		}
		acctest.Equal(t, "runs after "+step.body, history(api), strings.Repeat("applied, ", runs-1)+"applied")
		entry := tf.Entry(address)
		acctest.Equal(t, "IDs", []string{entry.ID(), entry.Attr("run_id")}, []string{id, api.Runs(workspace)[runs-1].ID})
		acctest.Equal(t, "marked with triggers", strings.Contains(api.Runs(workspace)[0].Message, "triggers"), false)
	}
	tf.Settled()
}

func TestTriggerThatIsUnknownUntilApplyQueuesARunOnlyIfItChanges(t *testing.T) {
	t.Parallel()
	api := platform(tfe.Options{}, tfe.Workspace{})
	withInput := func(input string) string {
		return fmt.Sprintf("resource \"terraform_data\" \"source\" {\n input = %q\n}\n", input) +
			config(applies+`triggers = { major = split(".", terraform_data.source.output)[0] }`) +
			"resource \"terraform_data\" \"after\" {\n input = " + address + ".run_id\n}\n"
	}
	tf := acctest.Start(t, api, withInput("1.0"))
	tf.Apply()
	tf.Config(withInput("1.1")).Apply()
	acctest.Equal(t, "runs", history(api), "applied")
	tf.Config(withInput("2.0")).Apply()
	acctest.Equal(t, "runs", history(api), "applied, applied")
	acctest.Equal(t, "what the dependent saw", tf.Entry("terraform_data.after").Attr("input.value"), api.Runs(workspace)[1].ID)
	tf.Settled()
}

func TestImportedRunGetsItsTriggersWithoutARun(t *testing.T) {
	t.Parallel()
	api := platform(tfe.Options{}, tfe.Workspace{})
	id := api.Plant(tfe.Run{Workspace: workspace, Status: "applied", Message: "by hand"})
	tf := acctest.Start(t, api, config(applies+triggered("1")))
	tf.File("import.tf", fmt.Sprintf("import {\n to = %s\n id = %q\n}\n", address, id)).Apply()
	acctest.Equal(t, "runs", history(api), "")
	tf.Config(config(applies + triggered("2"))).Apply()
	acctest.Equal(t, "runs", history(api), "applied")
}

func TestRerunThatFallsShortStaysInThePlanAndSuppressesNoDestroyRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fallShort        shortfall
		resumed, dropped string
	}{
		"errored":               {erring("applying"), "errored, applied", "errored"},
		"token revoked":         {revoked, "applied", "discarded"},
		"SIGINT when planning":  {signalled(syscall.SIGINT, "planning", "get run"), "canceled, applied", "canceled"},
		"SIGINT when applying":  {signalled(syscall.SIGINT, "applying", "confirm run"), "applied", "applied"},
		"SIGKILL when applying": {signalled(syscall.SIGKILL, "applying", "confirm run"), "applied", "applied"},
	} {
		for command, want := range map[string]string{"apply": c.resumed, "destroy": c.dropped + ", destroy applied"} {
			t.Run(name+", then "+command, func(t *testing.T) {
				t.Parallel()
				api := platform(tfe.Options{}, tfe.Workspace{})
				tf := acctest.Start(t, api, config(withoutRetries+triggered("1")))
				tf.Apply()
				tf.Server.ForgetCalls()
				c.fallShort(tf.Config(config(withoutRetries+triggered("2"))), api)
				entry := tf.Entry(address)
				acctest.Equal(t, "tainted", entry.Tainted, false)
				acctest.Equal(t, "state", []string{entry.Attr("incomplete"), entry.Attr("triggers.version")}, []string{"false", "1"})

				if result := tf.Must(command); command == "apply" {
					acctest.Equal(t, "the plan", result.Changes, updatesInPlace)
					tf.Settled()
				}
				acctest.Equal(t, "runs", history(api), "applied, "+want)
			})
		}
	}
}

func TestInterruptedUpdateKeepsItsUnansweredRequestInState(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		begin func(*acctest.Terraform)
		runs  string
	}{
		"a re-run": {func(tf *acctest.Terraform) {
			tf.Apply()
			tf.Config(config(applies + triggered("2")))
		}, "applied, applied"},
		"the rest of a create": {func(tf *acctest.Terraform) {
			tf.Signal(syscall.SIGINT, emulator.Rule{Route: "get run"}, "apply")
		}, "discarded, applied"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := platform(tfe.Options{}, tfe.Workspace{})
			tf := acctest.Start(t, api, config(applies))
			c.begin(tf)
			tf.Server.ForgetCalls()
			tf.Server.Inject(emulator.Rule{Route: "queue run", Fault: emulator.Late(8 * time.Second)})
			tf.Signal(syscall.SIGINT, emulator.Rule{Route: "get workspace", When: emulator.After("queue run")}, "apply")
			tf.Server.WaitForLateWrites()

			late := api.Runs(workspace)[1]
			acctest.Equal(t, "the late run has ended", late.Final(), false)
			acctest.Equal(t, "provisional", strings.HasPrefix(tf.Entry(address).Attr("unfinished_run"), "pending:"), true)
			acctest.Equal(t, "orphans", tf.Entries().Covers(api.Ledger()), nil)
			acctest.Equal(t, "settled", tf.Entries().Matches(api.Ledger()) == nil, false)

			tf.Apply()
			acctest.Equal(t, "run_id", tf.Entry(address).Attr("run_id"), late.ID)
			acctest.Equal(t, "runs", history(api), c.runs)
			tf.Settled()
		})
	}
}

func TestFailedRerunLeavesUnknownCountsNull(t *testing.T) {
	t.Parallel()
	api := platform(tfe.Options{OTF: true}, tfe.Workspace{})
	tf := acctest.Start(t, api, config(withoutRetries))
	tf.Apply()
	erring("planning")(tf.Config(config(withoutRetries+triggered("1"))), api)
	acctest.Equal(t, "additions", tf.Entry(address).Attr("resource_additions"), "")
	tf.Config(config(withoutRetries)).PlansNothing()
}

func TestPipelineOfTheManualRunsInOrderAndDestroysNothing(t *testing.T) {
	t.Parallel()
	services, _ := catalog.Named([]string{"tfe"})
	sandbox, err := services[0].New(catalog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := os.ReadFile("../../website/examples/resources/holdfast_tfe_workspace_run/pipeline.tf")
	if err != nil {
		t.Fatal(err)
	}
	tf := acctest.Start(t, sandbox.API, string(pipeline))
	tf.Apply()
	tf.Setenv("TF_VAR_network_version=2").Apply()
	tf.Settled()
	tf.Destroy()

	var got, want []string
	for _, r := range emulator.Ours(sandbox.API.Ledger()) {
		got = append(got, r.Summary)
	}
	for _, name := range []string{"network", "cluster", "application", "network", "cluster", "application"} {
		want = append(want, fmt.Sprintf("apply run in %q, applied", name))
	}
	for _, name := range []string{"application", "cluster", "network"} {
		want = append(want, fmt.Sprintf("destroy run in %q, applied", name))
	}
	acctest.Equal(t, "runs", got, want)
}
