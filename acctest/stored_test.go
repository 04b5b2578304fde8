package acctest_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
)

// Each release has a folder here, with a configuration and its state for each resource type. They are
// never edited: a later schema has to open them as they are.
const storedStates = "testdata/state"

func TestStoredStatesOpenWithAnEmptyPlan(t *testing.T) {
	t.Parallel()
	resources, _ := examples(t)
	for name := range resources {
		folders, _ := filepath.Glob(filepath.Join(storedStates, "*", name))
		if len(folders) == 0 {
			t.Errorf("%s has no stored state; see the guide to releasing", name)
		}
	}
	folders, _ := filepath.Glob(filepath.Join(storedStates, "*", "*"))
	for _, folder := range folders {
		t.Run(strings.TrimPrefix(folder, storedStates+"/"), func(t *testing.T) {
			t.Parallel()
			f, text := newFleet(t), read(t, folder, "state.json")
			f.Config(read(t, folder, "main.tf")).Apply()
			fresh := f.Entries()

			// Opening it must lose nothing, even before a refresh could fill it in again.
			stored := f.File(cli.StateFile, text).Entries()
			acctest.Equal(t, "changes with no refresh", f.Apply("-refresh=false").Changes, map[string]string{})
			for _, old := range stored {
				for _, name := range attributeNames(t, old) {
					acctest.Equal(t, old.Address+"."+name, f.Entry(old.Address).Attr(name), old.Attr(name))
				}
			}

			f.File(cli.StateFile, pointAt(t, text, stored, fresh)).PlansNothing()
		})
	}
}

// pointAt swaps the IDs that a server chose long ago for those of the objects just made.
func pointAt(t *testing.T, text string, stored, fresh cli.State) string {
	var swaps []string
	for _, old := range stored {
		made, _ := fresh.Find(old.Address)
		for _, name := range attributeNames(t, old) {
			if (name == "id" || strings.HasSuffix(name, "_id")) && old.Attr(name) != "" {
				swaps = append(swaps, `"`+old.Attr(name)+`"`, `"`+made.Attr(name)+`"`)
			}
		}
	}
	return strings.NewReplacer(swaps...).Replace(text)
}

func attributeNames(t *testing.T, entry cli.Entry) []string {
	var attributes map[string]json.RawMessage
	if err := json.Unmarshal(entry.Attributes, &attributes); err != nil {
		t.Fatal(err)
	}
	var names []string
	for name := range attributes {
		names = append(names, name)
	}
	return names
}

func TestStoreStatesOfARelease(t *testing.T) {
	version := os.Getenv("HOLDFAST_STORE_STATES")
	if version == "" {
		t.Skip("set HOLDFAST_STORE_STATES to a new version to store its states")
	}
	if _, err := os.Stat(filepath.Join(storedStates, version)); err == nil {
		t.Fatalf("the states of %s are stored already, and must not change", version)
	}
	resources, _ := examples(t)
	for name, config := range resources {
		f := newFleet(t)
		f.Config(config).Apply()
		folder := cli.Workdir{Dir: filepath.Join(storedStates, version, name)}
		acctest.Equal(t, "storing the configuration", folder.Write("main.tf", config), nil)
		acctest.Equal(t, "storing the state", folder.Write("state.json", read(t, f.Dir, cli.StateFile)), nil)
	}
}
