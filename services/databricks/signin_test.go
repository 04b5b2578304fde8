package databricks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/databricks"
)

func TestSignIn(t *testing.T) {
	t.Parallel()
	const where = "host = \"$URL\"\naccount_id = \"$ACCOUNT\"\n"
	const profile = "host = $URL\naccount_id = $ACCOUNT\n"
	for name, c := range map[string]struct {
		block, file, environment string
		header, warning, failure string
	}{
		"token as people paste it": {block: "host = \"$URL/some/page?o=1\"\naccount_id = \"$ACCOUNT\"\ntoken = \"$TOKEN\\n\"", header: "Bearer $TOKEN"},
		"service principal":        {block: where + "client_id = \"$ID\"\nclient_secret = \"$SECRET\"", header: "Bearer oauth-"},
		"password":                 {block: where + "username = \"$USER\"\npassword = \"$PASSWORD\"", header: "Basic ", warning: "retired"},
		"environment alone":        {environment: "DATABRICKS_HOST=$URL/ DATABRICKS_ACCOUNT_ID=$ACCOUNT DATABRICKS_TOKEN=$TOKEN", header: "Bearer $TOKEN"},
		"argument over variable":   {block: where + "token = \"$TOKEN\"", environment: "DATABRICKS_TOKEN=wrong-token", header: "Bearer $TOKEN"},
		"default profile":          {file: "[DEFAULT]\n" + profile + "token = $TOKEN", header: "Bearer $TOKEN"},
		"profile saved on Windows": {block: `profile = "ci"`, header: "Bearer oauth-",
			file: "\uFEFF" + strings.ReplaceAll("[ci]\n"+profile+"client_id = $ID\nclient_secret = $SECRET\n", "\n", "\r\n")},
		"auth_type picks": {block: where + "token = \"wrong-token\"\nclient_id = \"$ID\"\nclient_secret = \"$SECRET\"\nauth_type = \"oauth-m2m\"", header: "Bearer oauth-"},

		"two methods":     {block: where + "token = \"$TOKEN\"\nclient_id = \"$ID\"\nclient_secret = \"$SECRET\"", failure: "pick one with auth_type"},
		"half a method":   {block: where + "client_id = \"$ID\"", failure: "needs client_id and client_secret"},
		"no credentials":  {block: where, failure: "no credentials are set"},
		"no host":         {failure: "no host is set"},
		"no account":      {block: "host = \"$URL\"\ntoken = \"$TOKEN\"", failure: "no account is named"},
		"unknown profile": {block: `profile = "absent"`, file: "[ci]\n" + profile, failure: "absent"},
		"wrapped token":   {block: where + "token = \"wrong-token\\nsecond-line\"", failure: "token must be one line"},
		"wrong token":     {block: where + "token = \"wrong-token\"", failure: "HTTP 401"},
		"wrong secret":    {block: where + "client_id = \"$ID\"\nclient_secret = \"wrong-secret\"", failure: "invalid_client"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tf := acctest.Start(t, account(databricks.Options{}), storageConfig(""))
			fill := strings.NewReplacer("$URL", tf.Server.URL, "$ACCOUNT", databricks.Account, "$TOKEN", databricks.Token, "$ID", databricks.ClientID,
				"$SECRET", databricks.ClientSecret, "$USER", databricks.Username, "$PASSWORD", databricks.Password).Replace
			if tf.Settings(); c.block != "" {
				tf.Settings(fmt.Sprintf("databricks {\n%s\n}", fill(c.block)))
			}
			if c.file != "" {
				tf.File(".home/.databrickscfg", fill(c.file))
			}
			tf.Setenv(strings.Fields(fill(c.environment))...)
			tf.Server.Inject(emulator.Rule{Route: "get token", Fault: emulator.Unavailable})

			if c.failure != "" {
				tf.Fails("apply").Says(c.failure).NeverSays(databricks.Token, databricks.ClientSecret, "wrong-token", "wrong-secret")
				return
			}
			tf.Apply().Warns(c.warning)
			if sent := tf.Server.Calls("create storage")[0].Header.Get("Authorization"); !strings.HasPrefix(sent, fill(c.header)) {
				t.Errorf("signed with %q, want %q", sent, fill(c.header))
			}
			if asked := len(tf.Server.Calls("get token")); asked > 2 || len(tf.Server.Calls("unknown route")) > 0 {
				t.Errorf("needless calls: %+v", tf.Server.Calls("get token", "unknown route"))
			}
		})
	}
}
