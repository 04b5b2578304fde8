package catalog

import (
	"fmt"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

func init() {
	register(Service{
		Name: "cloudcontrol",
		Port: 1,
		New:  newCloudControl,
		Demo: Demo{
			Title:   "AWS Cloud Control: FAILED, for work that was done",
			Example: "holdfast_cloudcontrol_resource",
			Steps: []Step{
				{Title: "Create, which collides with its own log group", Command: "apply", Faults: []emulator.Rule{
					{Route: "create resource", Fault: cloudcontrol.Ends(cloudcontrol.Ending{Code: "AlreadyExists", Message: "The log group already exists.", Applied: true})},
				}},
				{Title: "Keep logs for longer, while the handler breaks", Command: "apply", Replace: []string{"= 30", "= 90"}, Faults: []emulator.Rule{
					{Route: "update resource", Fault: cloudcontrol.Ends(cloudcontrol.Ending{Code: "InternalFailure", Message: "Internal Failure", Applied: true})},
				}},
				{Title: "Destroy, while the reply is lost", Command: "destroy", Faults: []emulator.Rule{
					{Route: "delete resource", Fault: emulator.Reset},
				}},
			},
		},
	})
}

// controlSpecimen is an object with a property that an update changes and one that it cannot.
type controlSpecimen struct{ typeName, fixedName, fixed, freeName, free string }

// Even specimens are named by the caller, and odd ones by the server.
func controlSpecimenOf(n, edition int) controlSpecimen {
	if n%2 == 0 {
		name := fmt.Sprintf(`"/specimen/%d/%s"`, n, [Editions]string{"logs", "logs", "moved"}[edition])
		return controlSpecimen{"AWS::Logs::LogGroup", "LogGroupName", name, "RetentionInDays", [Editions]string{"7", "30", "30"}[edition]}
	}
	block := fmt.Sprintf(`"10.%d.%d.%d/25"`, n/256, n%256, [Editions]int{0, 0, 128}[edition])
	return controlSpecimen{"AWS::EC2::VPC", "CidrBlock", block, "EnableDnsHostnames", [Editions]string{"false", "true", "true"}[edition]}
}

func newCloudControl(options Options) (Instance, error) {
	api := cloudcontrol.New(cloudcontrol.Options{Operation: options.Operation})
	if options.SchemaDir != "" {
		if err := api.LoadSchemas(options.SchemaDir); err != nil {
			return Instance{}, err
		}
	}
	api.Plant("AWS::Logs::LogGroup", `{"LogGroupName": "/platform/audit", "RetentionInDays": 365}`)

	return Instance{
		API:     api,
		Type:    "holdfast_cloudcontrol_resource",
		Secrets: []string{cloudcontrol.SecretKey},
		Arguments: func(n, edition int, rerun bool) string {
			s, key := controlSpecimenOf(n, edition), "null"
			if rerun && n%2 == 1 {
				key = fmt.Sprintf(`"specimen-%d"`, n)
			}
			return fmt.Sprintf(`
  type_name       = %q
  desired_state   = jsonencode({ %s = %s, %s = %s, Tags = [{ Key = "team", Value = "web" }] })
  adopt_existing  = %t
  idempotency_key = %s
`, s.typeName, s.fixedName, s.fixed, s.freeName, s.free, rerun, key)
		},
		Correct: func(id string, n, edition int) error {
			s := controlSpecimenOf(n, edition)
			stored := func(path string) string { return api.Stored(s.typeName, strings.TrimPrefix(id, s.typeName+","), path) }
			if stored("/"+s.fixedName) != s.fixed || stored("/"+s.freeName) != s.free || stored("/Tags/*/Value") != `"web"` {
				return fmt.Errorf("%s is not as configured: %s", id, stored(""))
			}
			return nil
		},
		Drift: func(id string) {
			typeName, identifier, _ := strings.Cut(id, ",")
			api.Edit(typeName, identifier, `{"Tags": [{"Key": "team", "Value": "nobody"}]}`)
		},
	}, nil
}
