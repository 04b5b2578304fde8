package acctest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

const (
	specimensPerService = 2
	stormSteps          = 5
	stormFaults         = 0.1
)

func setting(t *testing.T, variable string, fallback uint64) uint64 {
	text := os.Getenv(variable)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return value
}

// A storm is one working directory in which resources of all services each follow a random sequence
// of their own, under random faults. The seed fixes the sequences; which call meets which fault also
// depends on timing.
func TestStorms(t *testing.T) {
	t.Parallel()
	first, storms := setting(t, "HOLDFAST_SEED", 1), setting(t, "HOLDFAST_STORMS", 3)
	var passed, faults atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d storms passed: %d sequences, %d faults", passed.Load(), storms, passed.Load()*int64(specimensPerService*len(catalog.All())), faults.Load())
	})
	for seed := first; seed < first+storms; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newStorm(t, seed)
			if err := s.blow(t.Context()); err != nil {
				t.Fatalf("%v\nsteps:\n%s", err, strings.Join(s.story, "\n"))
			}
			passed.Add(1)
			faults.Add(int64(s.faultsMet()))
		})
	}
}

type storm struct {
	fleet
	random *rand.Rand
	// rerun gives every resource the arguments with which it takes over its own earlier object.
	rerun           bool
	present, absent []*specimen
	planted         []emulator.Object
	story           []string
}

func newStorm(t *testing.T, seed uint64) *storm {
	s := &storm{fleet: newFleet(t), random: rand.New(rand.NewPCG(seed, 0))}
	s.rerun = s.random.IntN(2) == 0
	for _, m := range s.members {
		for n := range specimensPerService {
			s.absent = append(s.absent, m.specimen(n))
		}
		m.server.Storm(s.random.Uint64(), stormFaults)
	}
	s.planted = s.ledger()
	return s
}

func (f fleet) faultsMet() (count int) {
	for _, m := range f.members {
		count += len(slices.DeleteFunc(m.server.Calls(), func(call emulator.Call) bool { return call.Fault == "" }))
	}
	return count
}

func (s *storm) blow(ctx context.Context) error {
	for range stormSteps {
		if err := s.take(ctx, s.choose()); err != nil {
			return err
		}
	}
	if result := s.Try("plan"); !result.OK() || len(result.Changes) > 0 {
		return fmt.Errorf("the last plan is not empty:\n%s", s.PlanText())
	}
	s.present, s.story = nil, append(s.story, "destroy all")
	return s.take(ctx, step{})
}

func (s *storm) take(ctx context.Context, next step) error {
	if len(next.imported) > 0 {
		forget := []string{"state", "rm"}
		for address := range next.imported {
			forget = append(forget, address)
		}
		s.Must(forget...)
	}
	s.configure(next)
	result, interrupted, err := s.apply(ctx, next.flags)
	if err != nil {
		return err
	}
	for _, address := range next.unchanged {
		if action, planned := result.Changes[address]; planned {
			return fmt.Errorf("%s was left alone, yet its plan is %s:\n%s", address, action, result.Output)
		}
	}

	if !result.OK() || interrupted {
		// A new object whose key is still taken is refused, which is right. Nothing else may fail.
		if !interrupted && (!next.collides || !onlyCollisions(result)) {
			return fmt.Errorf("the apply failed:\n%s", result.Output)
		}
		tracked := slices.DeleteFunc(s.ledger(), func(object emulator.Object) bool { return strings.Contains(next.blocks, strconv.Quote(object.ID)) })
		if err := s.Entries().Covers(tracked); err != nil {
			return fmt.Errorf("%w\n%s", err, result.Output)
		}
		next.createFirst = nil
		if interrupted && next.collides {
			next.blocks += s.untwin()
		}
		s.configure(next)
		if err := s.applyAgain(next); err != nil {
			return fmt.Errorf("%w\nafter:\n%s", err, result.Output)
		}
	}
	if err := errors.Join(s.audit(s.present), emulator.Untouched(s.planted, s.ledger())); err != nil {
		return fmt.Errorf("%w\n%s", err, result.Output)
	}
	return nil
}

// untwin does what the manual says about an object that is in state twice, as it is after an interrupt
// between a replacement's adoption or revival and its predecessor's removal. It returns any import blocks.
func (s *storm) untwin() (blocks string) {
	state := s.Entries()
	for _, old := range state {
		twinned := slices.ContainsFunc(state, func(other cli.Entry) bool {
			return other.Type == old.Type && other.ID() == old.ID() && !other.Deposed && (old.Deposed || other.Address != old.Address)
		})
		renamed := !slices.ContainsFunc(s.present, func(configured *specimen) bool { return configured.address() == old.Address })
		if !twinned || (!old.Deposed && !renamed) {
			continue
		}
		s.Fails("plan").Says("in state twice")
		blocks += s.forget(old)
	}
	return blocks
}

// forget removes an entry's address from state. For a deposed one it returns the block that imports its object again.
func (s *storm) forget(old cli.Entry) string {
	s.Must("state", "rm", old.Address)
	if s.story = append(s.story, "  state rm "+old.Address); !old.Deposed {
		return ""
	}
	return fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", old.Address, old.ID())
}

func onlyCollisions(result cli.Result) bool {
	return strings.Count(result.Output, "\nError: ") <= strings.Count(result.Errors, " already exists")
}

// applyAgain may itself be the apply in which a rename's two halves meet, if the first was cut short.
func (s *storm) applyAgain(next step) error {
	result := s.Try("apply")
	if !result.OK() && next.collides && onlyCollisions(result.Result) {
		// Interrupted just before a replacement's create, Terraform leaves the old object deposed and in its way.
		state := s.Entries()
		for _, old := range state {
			if _, replaced := state.Find(old.Address); old.Deposed && !replaced && strings.Contains(result.Errors, old.ID()+" already exists") {
				next.blocks += s.forget(old)
			}
		}
		s.configure(next)
		result = s.Try("apply")
	}
	if !result.OK() {
		return fmt.Errorf("the next apply failed:\n%s", result.Output)
	}
	return nil
}

// apply is interrupted one time in four, at one of the first writes to some service.
func (s *storm) apply(ctx context.Context, flags []string) (cli.Result, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	process, err := s.Start(ctx, append([]string{"apply"}, flags...)...)
	if err != nil {
		return cli.Result{}, false, err
	}
	var interrupted atomic.Bool
	if target, skip := s.members[s.random.IntN(len(s.members))], s.random.IntN(3); s.random.IntN(4) == 0 {
		target.server.Inject(emulator.Rule{
			Skip: skip,
			When: func(call emulator.Call, _ []emulator.Call) bool { return call.Write && ctx.Err() == nil },
			Fault: emulator.Hang("SIGINT", func() {
				interrupted.Store(true)
				_ = process.Signal(syscall.SIGINT)
			}),
		})
	}
	result := process.Wait()
	if interrupted.Load() {
		s.story = append(s.story, "  interrupted")
	}
	return result, interrupted.Load(), nil
}
