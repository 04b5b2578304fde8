package acctest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
)

// Upstream is a resource in another provider's state.
type Upstream struct {
	// Provider is a source address, such as hashicorp/tfe.
	Provider, Type string
	SchemaVersion  int
	// Attributes is a JSON object, as in a state file.
	Attributes string
}

func (u Upstream) address() string { return u.Type + ".old" }

// MoveFrom moves an upstream resource to an address of the configuration. It checks that the plan
// shows the move and no change, that nothing is written, and that the next plan is empty.
func (tf *Terraform) MoveFrom(upstream Upstream, address string) {
	tf.t.Helper()
	tf.PrepareMove(upstream, address)
	tf.takeOver(map[string]string{address: "move"})
}

// PrepareMove writes the upstream's state and the moved block.
func (tf *Terraform) PrepareMove(upstream Upstream, address string) *Terraform {
	tf.t.Helper()
	tf.inherit(upstream)
	return tf.File("migration.tf", fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}\n", upstream.address(), address))
}

// RemoveAndImport is MoveFrom by a removed block and an import block.
func (tf *Terraform) RemoveAndImport(upstream Upstream, address, id string) {
	tf.t.Helper()
	tf.inherit(upstream)
	tf.File("migration.tf", fmt.Sprintf("removed {\n  from = %s\n  lifecycle {\n    destroy = false\n  }\n}\n\nimport {\n  to = %s\n  id = %q\n}\n",
		upstream.address(), address, id))
	tf.takeOver(map[string]string{upstream.address(): "remove", address: "import"})
}

func (tf *Terraform) takeOver(actions map[string]string) {
	tf.t.Helper()
	writes := len(tf.Server.Writes())
	if applied := tf.Apply(); !maps.Equal(applied.Changes, actions) {
		tf.t.Fatalf("planned %v, want %v:\n%s", applied.Changes, actions, applied.Output)
	}
	if made := tf.Server.Writes()[writes:]; len(made) > 0 {
		tf.t.Fatalf("moving in made writes: %q", made)
	}
	if slices.ContainsFunc(tf.Entries(), func(entry cli.Entry) bool { return actions[entry.Address] == "remove" }) {
		tf.t.Fatal("the old entry is still in state")
	}
	tf.must(os.Remove(filepath.Join(tf.Dir, "migration.tf")))
	tf.PlansNothing()
}

// inherit gives the working directory the upstream's state, and a stand-in for its provider.
func (tf *Terraform) inherit(upstream Upstream) {
	tf.t.Helper()
	name, folder := path.Base(upstream.Provider), tf.t.TempDir()
	standIn := filepath.Join(Build(tf.t, "/acctest/testdata/upstream", "upstream"), "terraform-provider-upstream")
	tf.must(os.Symlink(standIn, filepath.Join(folder, "terraform-provider-"+name)))
	tools := Tools(tf.t, map[string]string{upstream.Provider: folder})
	_, err := tools.NewWorkdir(tf.Dir)
	tf.must(err)

	tf.Setenv("UPSTREAM_TYPE="+upstream.Type).File(cli.StateFile, fmt.Sprintf(`{
  "version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "4f3e2d1c-0b9a-4877-8665-544332211000",
  "resources": [{
    "mode": "managed", "type": %q, "name": "old", "provider": %q,
    "instances": [{"schema_version": %d, "attributes": %s, "sensitive_attributes": []}]
  }]
}`, upstream.Type, fmt.Sprintf("provider[%q]", tools.Registry()+"/"+upstream.Provider), upstream.SchemaVersion, upstream.Attributes))
}
