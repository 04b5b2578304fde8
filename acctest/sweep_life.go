package acctest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// life is one resource from create to destroy, on an emulator of its own.
type life[E emulator.API] struct {
	tf      *Terraform
	api     E
	stages  []Stage[E]
	history bool
	planted []emulator.Object
	outcome Outcome
}

func (s Sweep[E]) begin(t *testing.T) *life[E] {
	tools := Tools(t)
	tools.Providers[cli.Source] = cmp.Or(s.Provider, tools.Providers[cli.Source])
	api := s.Emulator()
	s.Destroy.Name = "destroy"
	l := &life[E]{api: api, stages: append(slices.Clone(s.Applies), s.Destroy), history: s.History, planted: api.Ledger()}
	if len(emulator.Ours(l.planted)) == len(l.planted) {
		t.Fatal("the sweep's emulator must hold an object that is someone else's")
	}
	l.tf = New(t, tools, Serve(t, api)).File("killed.tf", "variable \"killed\" {\n  type    = bool\n  default = false\n}\n")
	return l
}

func (s Stage[E]) command() string {
	if s.Config == "" {
		return "destroy"
	}
	return "apply"
}

// endure meets the hazard at the nth point of every stage that has so many.
func (l *life[E]) endure(hazard hazard, points [][]point, nth int) error {
	for i, stage := range l.stages {
		var err error
		where := "no fault"
		if nth < len(points[i]) {
			where = fmt.Sprintf("%s at %s", hazard.fault.Name, points[i][nth])
			err = l.suffer(stage, hazard, points[i][nth])
		} else if _, err = l.clean(stage); err == nil {
			err = l.judge(stage)
		}
		if err != nil {
			return fmt.Errorf("%s, %s: %w\ncalls: %s", stage.Name, where, err, describe(l.tf.Server.Calls()))
		}
	}
	return nil
}

func (l *life[E]) prepare(stage Stage[E]) {
	if stage.Config != "" {
		l.tf.Config(stage.Config)
	}
	if stage.Before != nil {
		stage.Before(l.api, l.outcome.Entry)
	}
	l.tf.Server.ForgetCalls()
}

func (l *life[E]) clean(stage Stage[E]) ([]emulator.Call, error) {
	l.prepare(stage)
	if result := l.tf.Try(stage.command()); !result.OK() {
		return nil, fmt.Errorf("the command failed:\n%s", result.Output)
	}
	return l.tf.Server.Calls(), nil
}

func (l *life[E]) suffer(stage Stage[E], hazard hazard, at point) error {
	l.prepare(stage)
	if hazard.signal == 0 {
		injection := l.tf.Server.Inject(at.rule(hazard.fault))
		if result := l.tf.Try(stage.command()); !result.OK() {
			return fmt.Errorf("the command failed:\n%s", result.Output)
		}
		if injection.Fired() == 0 {
			return errors.New("the call was not made, so the fault was not tried")
		}
		return l.recover(stage, true)
	}

	result, err := l.tf.signal(hazard.signal, at.rule(hazard.fault), stage.command())
	if err != nil {
		return err
	}
	if hazard.signal == syscall.SIGKILL {
		l.outcome.Kills++
		l.tf.Setenv("TF_VAR_killed=true")
	} else if err := l.checkInterrupted(); err != nil {
		return fmt.Errorf("%w\n%s", err, result.Output)
	}
	return l.recover(stage, false)
}

func (l *life[E]) checkInterrupted() error {
	state := l.tf.Entries()
	if slices.ContainsFunc(state, func(entry cli.Entry) bool { return entry.Tainted }) {
		return errors.New("the interrupt tainted the resource")
	}
	return state.Covers(l.api.Ledger())
}

// recover runs the command once more if it did not succeed, and checks that nothing is left to do.
func (l *life[E]) recover(stage Stage[E], succeeded bool) error {
	if !succeeded {
		if result := l.tf.Try(stage.command()); !result.OK() {
			return fmt.Errorf("the next %s failed:\n%s", stage.command(), result.Output)
		}
	}
	if err := l.judge(stage); err != nil || stage.Config == "" {
		return err
	}
	// With an empty plan, one more apply would change nothing.
	writes := len(l.tf.Server.Writes())
	if result := l.tf.Try("plan"); !result.OK() || len(result.Changes) > 0 {
		return fmt.Errorf("the next plan is not empty:\n%s", l.tf.PlanText())
	}
	if made := l.tf.Server.Writes()[writes:]; len(made) > 0 {
		return fmt.Errorf("the next plan made writes: %q", made)
	}
	return nil
}

// judge checks a stage that has ended in success.
func (l *life[E]) judge(stage Stage[E]) error {
	state, ledger := l.tf.Entries(), l.api.Ledger()
	if ours := emulator.Ours(ledger); len(ours) > 1 && !l.history {
		return fmt.Errorf("duplicate: one resource has made %d objects: %+v", len(ours), ours)
	}
	if err := errors.Join(state.Matches(ledger), emulator.Untouched(l.planted, ledger)); err != nil {
		return err
	}
	switch {
	case stage.Config == "" && len(state) > 0:
		return fmt.Errorf("%s is still in state", state[0].Address)
	case stage.Config == "":
	case len(state) != 1:
		return fmt.Errorf("state has %d entries, not one", len(state))
	case stage.Correct == nil:
		return errors.New("the stage does not say what a correct object is")
	default:
		l.outcome.Entry = state[0]
	}
	if stage.Correct == nil {
		return nil
	}
	return stage.Correct(l.api, l.outcome)
}

func describe(calls []emulator.Call) string {
	var names []string
	for _, call := range calls {
		if call.Fault != "" {
			call.Name += " [" + call.Fault + "]"
		}
		names = append(names, call.Name)
	}
	return strings.Join(slices.Compact(names), ", ")
}
