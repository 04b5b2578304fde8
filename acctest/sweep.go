package acctest

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// Sweep takes one resource through its life again and again. It records the calls of a clean life,
// then injects every fault at each write and at each kind of read that follows a write, and checks
// the emulator's ledger against state.
type Sweep[E emulator.API] struct {
	// Emulator returns a fresh one, in which objects are planted as someone else's.
	Emulator func() E
	// Applies are the create and then the updates. Their configurations hold one resource, with
	// adopt_existing = var.killed if it has that argument.
	Applies []Stage[E]
	// Destroy has no Config.
	Destroy Stage[E]
	// Writes are the routes that the sweep must reach, so that it cannot shrink unnoticed.
	Writes []string
	// History is for an API that keeps every past operation: objects that are not live are then no duplicates.
	History bool
	// Provider, if set, is the folder of a provider to sweep in place of the real one.
	Provider string
}

// Stage is one command of a resource's life.
type Stage[E emulator.API] struct {
	Name, Config string
	// Before, if set, changes the emulator first. The entry is the resource's, once it has one.
	Before func(E, cli.Entry)
	// Correct checks the remote object, in the emulator, once the stage has ended.
	Correct func(E, Outcome) error
}

// Outcome is how a stage ended.
type Outcome struct {
	// Entry is the resource in state; after the destroy, as it was before.
	Entry cli.Entry
	// Kills counts the commands of this life that have met SIGKILL so far.
	Kills int
}

// hazard is a fault or a signal.
type hazard struct {
	fault  emulator.Fault
	signal syscall.Signal
}

func hazards() []hazard {
	all := []hazard{{emulator.Fault{Name: "SIGINT"}, syscall.SIGINT}, {emulator.Fault{Name: "SIGKILL"}, syscall.SIGKILL}}
	for _, fault := range emulator.PassingFaults() {
		all = append(all, hazard{fault: fault})
	}
	return all
}

// point is a call within one stage: the nth write to a route, or the first read of a kind after it.
type point struct {
	write string
	nth   int
	read  string
}

func (p point) String() string {
	name := fmt.Sprintf("%s #%d", p.write, p.nth)
	if p.read != "" {
		return p.read + " after " + name
	}
	return name
}

func (p point) rule(fault emulator.Fault) emulator.Rule {
	if p.read == "" {
		return emulator.Rule{Route: p.write, Skip: p.nth - 1, Fault: fault}
	}
	return emulator.Rule{Route: p.read, Fault: fault, When: func(_ emulator.Call, earlier []emulator.Call) bool {
		return emulator.Count(earlier, p.write) >= p.nth
	}}
}

func pointsOf(calls []emulator.Call) []point {
	var points []point
	var at point
	for i, call := range calls {
		if call.Write {
			at = point{write: call.Name, nth: emulator.Count(calls[:i+1], call.Name)}
		} else {
			at.read = call.Name
		}
		if at.write != "" && !slices.Contains(points, at) {
			points = append(points, at)
		}
	}
	return points
}

// Run fails the test for each fault that the resource does not survive.
func (s Sweep[E]) Run(t *testing.T) {
	t.Helper()
	s.sweep(t, func(t *testing.T, finding error) { t.Error(finding) })
}

// Findings returns what Run would report.
func (s Sweep[E]) Findings(t *testing.T) []error {
	t.Helper()
	var mu sync.Mutex
	var findings []error
	s.sweep(t, func(_ *testing.T, finding error) {
		mu.Lock()
		defer mu.Unlock()
		findings = append(findings, finding)
	})
	return findings
}

func (s Sweep[E]) sweep(t *testing.T, report func(*testing.T, error)) {
	points := s.record(t)
	lives, count := 0, 0
	for _, ofStage := range points {
		lives, count = max(lives, len(ofStage)), count+len(ofStage)
	}
	t.Logf("%d faults at each of %d calls", len(hazards()), count)

	// One life carries one fault in each stage, which takes a third of the commands that a life for
	// each fault would. The group returns when all of them have ended.
	t.Run("faults", func(t *testing.T) {
		for _, hazard := range hazards() {
			for nth := range lives {
				t.Run(fmt.Sprintf("%s at call %d", hazard.fault.Name, nth+1), func(t *testing.T) {
					t.Parallel()
					if err := s.begin(t).endure(hazard, points, nth); err != nil {
						report(t, err)
					}
				})
			}
		}
	})
}

// record lives one clean life, and returns the points of each stage.
func (s Sweep[E]) record(t *testing.T) [][]point {
	life := s.begin(t)
	var points [][]point
	unreached := slices.Clone(s.Writes)
	for _, stage := range life.stages {
		calls, err := life.clean(stage)
		if err == nil {
			err = life.recover(stage, true)
		}
		if err != nil {
			t.Fatalf("%s, with no fault: %s", stage.Name, err)
		}
		unreached = slices.DeleteFunc(unreached, func(route string) bool { return emulator.Count(calls, route) > 0 })
		points = append(points, pointsOf(calls))
	}
	if len(s.Writes) == 0 || len(unreached) > 0 {
		t.Fatalf("the sweep must name its writes and reach them all; it does not reach %q", unreached)
	}
	return points
}
