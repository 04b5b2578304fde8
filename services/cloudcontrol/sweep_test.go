package cloudcontrol_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

func TestSweepCallerNamed(t *testing.T) {
	sweep(t, logGroup, `LogGroupName = "app"`, "RetentionInDays", "7", "30", "adopt_existing = var.killed")
}

func TestSweepServerNamed(t *testing.T) {
	sweep(t, vpc, `CidrBlock = "10.0.0.0/16"`, "EnableDnsHostnames", "false", "true", `idempotency_key = "network"`)
}

func sweep(t *testing.T, typeName, fixed, property, first, second, recovery string) {
	t.Parallel()
	stage := func(name, value string) acctest.Stage[*cloudcontrol.API] {
		return acctest.Stage[*cloudcontrol.API]{
			Name: name, Config: config(typeName, fmt.Sprintf("%s, %s = %s", fixed, property, value), recovery),
			Correct: func(api *cloudcontrol.API, outcome acctest.Outcome) error {
				if got := api.Stored(typeName, outcome.Entry.Attr("identifier"), "/"+property); got != value {
					return fmt.Errorf("%s is %q, not %s", property, got, value)
				}
				return nil
			},
		}
	}
	acctest.Sweep[*cloudcontrol.API]{
		Emulator: func() *cloudcontrol.API {
			api := cloudcontrol.New(options{Operation: 300 * time.Millisecond})
			api.Plant(logGroup, `{"LogGroupName": "a-colleagues", "RetentionInDays": 7}`)
			api.Plant(vpc, `{"CidrBlock": "10.0.0.0/16"}`)
			return api
		},
		Applies: []acctest.Stage[*cloudcontrol.API]{stage("create", first), stage("update", second)},
		Writes:  []string{create, update, remove},
	}.Run(t)
}
