package acctest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	"github.com/holdfast/terraform-provider-holdfast/provider"
)

// examples maps each resource type and data source to the file that its page shows.
func examples(t *testing.T) (resources, dataSources map[string]string) {
	t.Helper()
	metadata, err := provider.NewServer("test").GetMetadata(t.Context(), &tfprotov5.GetMetadataRequest{})
	if err != nil {
		t.Fatal(err)
	}
	resources, dataSources = map[string]string{}, map[string]string{}
	for _, resource := range metadata.Resources {
		resources[resource.TypeName] = read(t, "../website/examples/resources", resource.TypeName, "resource.tf")
	}
	for _, source := range metadata.DataSources {
		dataSources[source.TypeName] = read(t, "../website/examples/data-sources", source.TypeName, "data-source.tf")
	}
	return resources, dataSources
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestExamplesApplyAsTheyAre(t *testing.T) {
	t.Parallel()
	resources, dataSources := examples(t)
	for prefix, configs := range map[string]map[string]string{"": resources, "data.": dataSources} {
		for name, config := range configs {
			t.Run(prefix+name, func(t *testing.T) {
				t.Parallel()
				f := newFleet(t)
				planted := f.ledger()
				f.Config(config).Apply()
				acctest.Equal(t, "state against ledger", f.Entries().Matches(f.ledger()), nil)
				f.PlansNothing()
				f.Destroy()
				acctest.Equal(t, "after destroy", f.Entries().Matches(f.ledger()), nil)
				acctest.Equal(t, "others' objects", emulator.Untouched(planted, f.ledger()), nil)
			})
		}
	}
}

func TestExampleProviderBlockIsValid(t *testing.T) {
	t.Parallel()
	newFleet(t).File("provider.tf", read(t, "../website/examples/provider/provider.tf")).Must("validate")
}
