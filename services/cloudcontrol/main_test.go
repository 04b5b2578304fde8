package cloudcontrol_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

func TestMain(m *testing.M) { acctest.Main(m) }

const (
	this = "holdfast_cloudcontrol_resource.this"

	logGroup     = "AWS::Logs::LogGroup"
	vpc          = "AWS::EC2::VPC"
	role         = "AWS::IAM::Role"
	bucket       = "AWS::S3::Bucket"
	flow         = "AWS::AppFlow::Flow"
	registration = "AWS::NetworkManager::TransitGatewayRegistration"
	dashboard    = "AWS::QuickSight::Dashboard"
	database     = "Holdfast::Sandbox::Database"

	create, update, remove = "create resource", "update resource", "delete resource"
	get, status            = "get resource", "request status"

	forgiven = "The API reported a failure for work that it did"
	notOurs  = "already exists, and this resource did not create it"
)

type (
	options = cloudcontrol.Options
	ending  = cloudcontrol.Ending
)

var (
	updates  = map[string]string{this: "update"}
	replaces = map[string]string{this: "replace"}
)

// block takes the properties as the inside of an HCL object.
func block(label, typeName, properties string, extra ...string) string {
	return fmt.Sprintf("resource \"holdfast_cloudcontrol_resource\" %q {\n  type_name = %q\n  desired_state = jsonencode({ %s })\n  %s\n}\n",
		label, typeName, properties, strings.Join(extra, "\n  "))
}

func config(typeName, properties string, extra ...string) string {
	return block("this", typeName, properties, extra...)
}

func logs(days int, extra ...string) string {
	return config(logGroup, fmt.Sprintf(`LogGroupName = "app", RetentionInDays = %d`, days), extra...)
}

func importing(id string) string { return fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", this, id) }

// scene is a working directory and the account that it uses.
type scene struct {
	*acctest.Terraform
	*cloudcontrol.API
	t *testing.T
}

func start(t *testing.T, options options, config string) scene {
	t.Parallel()
	api := cloudcontrol.New(options)
	return scene{acctest.Start(t, api, config), api, t}
}

// ends makes the next request on a route end in the given way.
func (s scene) ends(route string, how ending) {
	s.Server.Inject(emulator.Rule{Route: route, Fault: cloudcontrol.Ends(how)})
}

// holds checks what the service has stored for the resource named this, as pairs of pointer and JSON.
func (s scene) holds(pairs ...string) {
	s.t.Helper()
	entry := s.Entry(this)
	for i := 0; i < len(pairs); i += 2 {
		acctest.Equal(s.t, pairs[i], s.Stored(entry.Attr("type_name"), entry.Attr("identifier"), pairs[i]), pairs[i+1])
	}
}

func (s scene) called(route string, times int) {
	s.t.Helper()
	acctest.Equal(s.t, "calls to "+route, len(s.Server.Calls(route)), times)
}

func (s scene) storesNothing() {
	s.t.Helper()
	acctest.Equal(s.t, "entries in state", len(s.Entries()), 0)
}

// agrees is Settled without the plan.
func (s scene) agrees(objects int) {
	s.t.Helper()
	acctest.Equal(s.t, "state against ledger", s.Entries().Matches(s.Ledger()), nil)
	acctest.Equal(s.t, "objects of ours", len(s.Ours()), objects)
}

// once returns a condition that holds from the first call to a route on.
func (s scene) once(route string) func() bool {
	return func() bool { return len(s.Server.Calls(route)) > 0 }
}

// backdate moves the time in a provisional ID into the past.
func (s scene) backdate(by time.Duration) {
	s.t.Helper()
	state, err := os.ReadFile(filepath.Join(s.Dir, cli.StateFile))
	if err != nil {
		s.t.Fatal(err)
	}
	earlier := fmt.Sprint("pending:at=", time.Now().Add(-by).UnixMilli())
	s.File(cli.StateFile, regexp.MustCompile(`pending:at=\d+`).ReplaceAllString(string(state), earlier))
}
