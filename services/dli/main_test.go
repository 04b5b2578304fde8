package dli_test

import (
	"fmt"
	"io"
	"log"
	"regexp"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/dli"
)

func TestMain(m *testing.M) {
	// The SDK's waiter logs every poll, which would bury a failure.
	log.SetOutput(io.Discard)
	acctest.Main(m)
}

const address = "holdfast_dli_flinkjar_job.this"

var updates = map[string]string{address: "update"}

func block(arguments string) string {
	return fmt.Sprintf("resource \"holdfast_dli_flinkjar_job\" \"this\" {\n%s\n}\n", arguments)
}

// orders is a job that can run, with further arguments.
func orders(extra string) string {
	return block("name = \"orders\"\nqueue_name = \"streaming\"\n" + extra)
}

// plantedOrders is the same job as orders("").
func plantedOrders() dli.Job {
	return dli.Job{Definition: dli.Definition{Name: "orders", Queue: "streaming"}}
}

// fixture is a working directory with its emulator.
type fixture struct {
	*acctest.Terraform
	api *dli.API
	t   *testing.T
}

func start(t *testing.T, options dli.Options, config string) fixture {
	t.Helper()
	api := dli.New(options)
	return fixture{acctest.Start(t, api, config), api, t}
}

// applied has created the job, and forgotten the calls that did.
func applied(t *testing.T, options dli.Options, config string) fixture {
	t.Helper()
	f := start(t, options, config)
	f.Apply()
	f.Server.ForgetCalls()
	return f
}

func (f fixture) id() string { return f.Entry(address).ID() }

func (f fixture) job() dli.Job { return f.api.Job(f.id()) }

func (f fixture) edit(change func(*dli.Job)) { f.api.Edit(f.id(), change) }

// wrote checks the writes since the last such check.
func (f fixture) wrote(routes ...string) {
	f.t.Helper()
	acctest.Equal(f.t, "writes", f.Server.Writes(), routes)
	f.Server.ForgetCalls()
}

// sent checks the body of the last call to a route.
func (f fixture) sent(route, body string) {
	f.t.Helper()
	calls := f.Server.Calls(route)
	if len(calls) == 0 {
		f.t.Fatalf("no call to %s", route)
	}
	acctest.Equal(f.t, "the body of "+route, string(calls[len(calls)-1].Body), body)
}

// is checks the job's status, and for each of its starts whether it resumed from a savepoint.
func (f fixture) is(status string, starts ...bool) {
	f.t.Helper()
	acctest.Equal(f.t, "status", f.job().Status, status)
	acctest.Equal(f.t, "starts", f.job().Starts, starts)
}

func (f fixture) planSays(pattern string) {
	f.t.Helper()
	if plan := f.PlanText(); !regexp.MustCompile(pattern).MatchString(plan) {
		f.t.Errorf("%q is missing from the plan:\n%s", pattern, plan)
	}
}
