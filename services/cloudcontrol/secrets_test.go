package cloudcontrol_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
)

func secured(password, licence string) string {
	return config(database, `Name = "db", Storage = { Size = 10 }`, `sensitive_desired_state = var.secrets`) + fmt.Sprintf(`
variable "secrets" {
  default = "{\"Password\": \"%s\", \"LicenceKey\": \"%s\", \"Storage\": {\"Passphrase\": \"hush-passphrase\"}}"
}`, password, licence)
}

func TestSensitiveDesiredStateIsShownNowhere(t *testing.T) {
	s := start(t, options{}, secured("hush-password-1", "hush-licence-1"))
	s.Setenv("TF_LOG=TRACE", "TF_LOG_PATH="+filepath.Join(s.Dir, "trace.log"))
	shown := s.PlanText() + s.Apply().Output + s.Entry(this).Attr("properties")
	s.holds("/Password", `"hush-password-1"`, "/LicenceKey", `"hush-licence-1"`, "/Storage/Passphrase", `"hush-passphrase"`, "/Storage/Size", "10")

	s.Edit(database, "db", `{"LicenceKey": "hush-drifted"}`)
	shown += s.PlanText() + s.Apply().Output
	s.holds("/LicenceKey", `"hush-licence-1"`, "/Password", `"hush-password-1"`)

	shown += s.Config(secured("hush-2", "hush-licence-1")).Fails("plan").Says("sensitive_desired_state", "/Password", "minLength").Output
	s.ends(update, ending{Code: "InternalFailure", Message: "cannot use hush-password-2", Applied: true})
	shown += s.Config(secured("hush-password-2", "hush-licence-2")).Fails("apply").Says("cannot use [redacted]").Output
	shown += s.Apply().Output + s.Entry(this).Attr("properties") + s.Entry(this).Attr("desired_state")
	s.holds("/Password", `"hush-password-2"`)
	s.Settled()

	log, err := os.ReadFile(filepath.Join(s.Dir, "trace.log"))
	acctest.Equal(t, "the provider's calls are in the log", err == nil && strings.Contains(string(log), ": HTTP 200"), true)
	for line := range strings.Lines(shown + string(log)) {
		if strings.Contains(line, "hush-") {
			t.Errorf("a secret is in: %s", line)
		}
	}
}

func TestTheIdentifierCannotBeASecret(t *testing.T) {
	s := start(t, options{}, config(database, "", `sensitive_desired_state = jsonencode({ Name = "db" })`))
	s.Fails("plan").Says("/Name is part of the identifier")
}
