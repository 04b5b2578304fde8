package catalog

import (
	"fmt"
	"slices"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/ddcloud"
)

func init() {
	register(Service{
		Name: "ddcloud",
		Port: 4,
		New:  newDDCloud,
		Demo: Demo{
			Title:   "ddcloud server backup: a chain of slow writes, three of them GETs",
			Example: "holdfast_ddcloud_server_backup",
			Steps: []Step{
				{Title: "Enable backup and add two clients, while replies are lost", Command: "apply", Faults: []emulator.Rule{
					{Route: "enable backup", Fault: emulator.Reset},
					{Route: "add client", Fault: emulator.GatewayTimeout},
				}},
				{Title: "Change one client in place", Command: "apply", Replace: []string{"14 Day", "60 Day"}, Faults: []emulator.Rule{
					{Route: "modify client", Fault: emulator.Throttled},
				}},
				{Title: "Destroy, while replies are lost", Command: "destroy", Faults: []emulator.Rule{
					{Route: "remove client", Fault: emulator.Reset},
					{Route: "disable backup", Fault: emulator.WebPage},
				}},
			},
		},
	})
}

func newDDCloud(options Options) (Instance, error) {
	const exampleServer, colleaguesServer = "7d3f1b52-6c0e-4a89-b1d4-52e8a9c07f36", "c41a9e77-0b25-4d63-8f1c-9a6e3d52b804"
	// A specimen's create is two operations: the enable and one client.
	api := ddcloud.New(ddcloud.Options{Operation: options.Operation / 2, Reorder: true, AllowTwins: true}).AddServers(exampleServer)
	api.Plant(colleaguesServer, ddcloud.Backup{Plan: "Advanced", Clients: []ddcloud.Client{
		{Type: "FA.Win", Storage: "1 Year Storage Policy", Schedule: "6PM - 12AM", Status: "Active", LastBackup: "2020-03-01T18:30:00",
			SizeGB: 120},
	}})

	editions := [Editions]struct{ plan, clientType, storage string }{
		{"Essentials", "FA.Linux", "14 Day Storage Policy"},
		{"Essentials", "FA.Linux", "30 Day Storage Policy"},
		{"Enterprise", "MySQL", "30 Day Storage Policy"},
	}
	const schedule, trigger, address = "12AM - 6AM", "ON_FAILURE", "ops@example.com"
	server := func(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
	return Instance{
		API:     api,
		Type:    "holdfast_ddcloud_server_backup",
		Secrets: []string{ddcloud.Password},
		Prepare: func(n int) { api.AddServers(server(n)) },
		Arguments: func(n, edition int, rerun bool) string {
			wanted := editions[edition]
			return fmt.Sprintf(`
  server         = %q
  service_plan   = %q
  adopt_existing = %t

  client {
    type            = %q
    storage_policy  = %q
    schedule_policy = %q

    alert {
      trigger = %q
      emails  = [%q]
    }
  }
`, server(n), wanted.plan, rerun, wanted.clientType, wanted.storage, schedule, trigger, address)
		},
		Correct: func(id string, n, edition int) error {
			wanted, found := editions[edition], api.Backup(id)
			if id == server(n) && found != nil && found.State == "NORMAL" && found.Plan == wanted.plan && len(found.Clients) == 1 {
				c := found.Clients[0]
				if c.Type == wanted.clientType && c.Storage == wanted.storage && c.Schedule == schedule && c.Trigger == trigger &&
					slices.Equal(c.Emails, []string{address}) {
					return nil
				}
			}
			return fmt.Errorf("the backup of server %s is not as configured: %+v", id, found)
		},
		Remade: func(entry cli.Entry) bool {
			found := api.Backup(entry.ID())
			return found != nil && found.AssetID != entry.Attr("asset_id")
		},
		Drift: func(id string) {
			api.Edit(id, func(b *ddcloud.Backup) {
				for i := range b.Clients {
					b.Clients[i].Schedule = "6PM - 12AM"
				}
			})
		},

		Create: "enable backup",
		Read:   "get backup",
		Named:  always,
		Namesake: func(n, _ int) func() {
			api.Plant(server(n), ddcloud.Backup{Plan: "Advanced"})
			return func() { api.Disable(server(n)) }
		},
	}, nil
}
