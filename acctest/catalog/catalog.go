// Package catalog describes each emulated service to the commands and tests that treat them all
// alike: the sandbox, the demo, the benchmark and the storms.
package catalog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// Service is one emulated API.
type Service struct {
	// Name is that of its folder under services.
	Name string
	// Port is where the sandbox serves it, counted from its first port.
	Port int
	// New returns an emulator that holds whatever the manual's examples refer to.
	New  func(Options) (Instance, error)
	Demo Demo
}

// Options are what all emulators can be told.
type Options struct {
	// Operation is how long a create, or any other asynchronous operation, takes from end to end.
	Operation time.Duration
	// SchemaDir is a folder of resource schemas, for the service that is driven by them.
	SchemaDir string
	// Unkind picks the hardest reading of what the vendor leaves open, such as reads that respell values.
	Unkind bool
	// Varied adds awkward kinds of specimen to the ordinary ones.
	Varied bool
}

// Demo is a short story told with one of the manual's examples.
type Demo struct {
	Title string
	// Example is the resource type whose example is used.
	Example string
	Steps   []Step
}

// Step is one command of a demo.
type Step struct {
	// Title says what is done, and Command is plan, apply or destroy.
	Title, Command string
	// Replace holds pairs of old and new text, with which the example is edited first.
	Replace []string
	Faults  []emulator.Rule
}

// Editions is how many configurations a specimen has. From 0 to 1 is the lightest change that the
// resource knows, and to 2 its heaviest.
const Editions = 3

// Instance is a fresh emulator, with a recipe for any number of resources that do not collide.
type Instance struct {
	API emulator.API
	// Type is the specimens' resource type, and Secrets what must reach no log and no error.
	Type    string
	Secrets []string
	// Prepare, if set, makes what specimen n needs to exist beforehand. It is called once for each.
	Prepare func(n int)
	// Arguments is the body of specimen n's resource block. With rerun set, it may add what lets the
	// resource find its object again after kill -9.
	Arguments func(n, edition int, rerun bool) string
	// Correct checks the remote object that has this ID in state.
	Correct func(id string, n, edition int) error
	// Drift, if set, changes that object behind the provider's back, in a way that an apply mends.
	Drift func(id string)

	// The rest is for storms, and optional.

	// Create is the route that makes an object, and Read the one that reads it.
	Create, Read string
	// Named reports whether specimen n has a natural key, so that a second resource like it is a twin.
	Named func(n int) bool
	// Marked says that the objects bear the owner's mark, and so are taken back after kill -9 with no help.
	Marked bool
	// Namesake makes a colleague's object under the key of a named specimen, and unlike the specimen in
	// something that it configures, if it configures more than the key. It returns the object's removal.
	Namesake func(n, edition int) (remove func())
	// RemoveUnset takes off an object what the edition leaves out, if the entry, from before the edit, has no record that
	// it was ever configured. It reports whether it removed anything.
	RemoveUnset func(entry cli.Entry, n, edition int) bool
	// Remade reports that the entry's object has been deleted and another made, which has the same ID.
	Remade func(entry cli.Entry) bool
	// Faults are ways to go wrong that only this API has, each with its route, and that an apply gets through.
	Faults []emulator.Rule
	// Runs is for a resource whose objects are runs. It lists specimen n's that did their work, in each place oldest first.
	Runs func(n int) []Run
}

// Run is a finished operation that stays on record.
type Run struct {
	// Place is what the run worked on.
	Place   string
	Destroy bool
}

func always(int) bool { return true }

var registered []Service

func register(service Service) { registered = append(registered, service) }

// All returns the services by name.
func All() []Service {
	return slices.SortedFunc(slices.Values(registered), func(a, b Service) int { return strings.Compare(a.Name, b.Name) })
}

// Named returns the services of the given names, or all of them if none is given.
func Named(names []string) ([]Service, error) {
	var chosen []Service
	var known []string
	for _, service := range All() {
		if known = append(known, service.Name); len(names) == 0 || slices.Contains(names, service.Name) {
			chosen = append(chosen, service)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of the services: %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}
