package acctest_test

import (
	"os"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

func TestMoveFromTheRealAWSProvider(t *testing.T) {
	plugins := os.Getenv(catalog.PeerPlugins)
	if plugins == "" {
		t.Skip("this needs terraform-provider-aws, which `make move-from-aws` installs")
	}
	const ours = "holdfast_cloudcontrol_resource"
	tf := acctest.Start(t, cloudcontrol.New(cloudcontrol.Options{}), catalog.LogGroup(catalog.PeerType))
	tf.Setenv(catalog.PeerEnvironment(tf.Server.URL)...)
	acctest.Equal(t, "installing both providers", tf.Install(t.Context(), acctest.Tools(t), plugins), nil)
	tf.Apply()
	acctest.Equal(t, "objects that the AWS provider made", len(tf.Ours()), 1)
	writes := len(tf.Server.Writes())

	tf.Config(catalog.LogGroup(ours) + "moved {\n  from = " + catalog.PeerType + ".app\n  to   = " + ours + ".app\n}\n")
	acctest.Equal(t, "changes", tf.Apply().Changes, map[string]string{ours + ".app": "move"})
	acctest.Equal(t, "writes", len(tf.Server.Writes()), writes)
	tf.Config(catalog.LogGroup(ours)).Settled()

	tf.Destroy()
	acctest.Equal(t, "left alive", tf.Entries().Matches(tf.Server.API.Ledger()), nil)
}
