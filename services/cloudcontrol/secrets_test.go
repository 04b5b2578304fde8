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
}
`, password, licence)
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

func TestASecretFirstConfiguredAfterAnImport(t *testing.T) {
	s := start(t, options{}, secured("hush-password-1", "hush-licence-1")+importing(database+",db"))
	s.Plant(database, existingDatabase)
	acctest.Equal(t, "plan", s.Apply().Changes, updates)
	s.holds("/Password", `"hush-password-1"`, "/Storage/Passphrase", `"hush-passphrase"`, "/Storage/Zone", `"a"`, "/Port", "7000")
	s.Settled()
	if text := s.Config(strings.Replace(secured("hush-password-1", "hush-licence-1"), "Size = 10", "Size = 20", 1)).PlanText(); strings.Contains(text, "hush-") {
		t.Errorf("a secret is in the plan:\n%s", text)
	}
	s.Apply()
	s.holds("/Storage/Size", "20", "/Password", `"hush-password-1"`, "/LicenceKey", `"hush-licence-1"`)
	s.Settled()
}

func TestASecretCanReplaceTheObjectAndCanBeTakenOut(t *testing.T) {
	secret := func(properties string) string {
		return config(database, `Name = "db"`, "sensitive_desired_state = jsonencode({ "+properties+" })")
	}
	s := start(t, options{}, secret(`Snapshot = "monday", LicenceKey = "licence"`))
	s.Apply()
	acctest.Equal(t, "plan", s.Config(secret(`Password = "password", LicenceKey = "licence"`)).Apply().Changes, replaces)
	acctest.Equal(t, "plan", s.Config(config(database, `Name = "db"`)).Apply().Changes, updates)
	s.holds("/Snapshot", "", "/Password", "", "/LicenceKey", "")
	s.Settled()
}

func TestTheIdentifierCannotBeASecret(t *testing.T) {
	s := start(t, options{}, config(database, "", `sensitive_desired_state = jsonencode({ Name = "db" })`))
	s.Fails("plan").Says("/Name is part of the identifier")
}

func TestAFailedUpdateLeavesNoPlaceholderThatIsActedOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ secret, ignore, password string }{
		"as a reason to replace": {`Snapshot = "monday"`, "[]", ""},
		"as a value to send":     {`Password = "old-password"`, `["/Password"]`, `"old-password"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, options{}, importing(database+",db")+
				config(database, `Name = "db", Port = 7001`, "sensitive_desired_state = jsonencode({ "+c.secret+" })", "ignore_properties = "+c.ignore))
			s.Plant(database, existingDatabase)
			s.ends(update, ending{Code: "AccessDenied"})
			s.Fails("apply").Says("AccessDenied")
			acctest.Equal(t, "plan", s.Apply().Changes, updates)
			s.holds("/Port", "7001", "/Password", c.password)
			s.Settled()
		})
	}
}
