package tfe

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	platform "github.com/holdfast/terraform-provider-holdfast/acctest/emulator/tfe"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

func TestInterruptBeforeConfirmationFreesTheWorkspace(t *testing.T) {
	for name, c := range map[string]struct {
		options   platform.Options
		workspace platform.Workspace
		held      string
		ending    string
	}{
		"pending": {workspace: platform.Workspace{LockedBy: "user-1"}, ending: "discarded"},
		"pending and only cancelable": {options: platform.Options{PendingIsCancelable: true},
			workspace: platform.Workspace{LockedBy: "user-1"}, ending: "canceled"},
		"planning":                   {held: "planning", ending: "canceled"},
		"planning, and slow to stop": {options: platform.Options{ActionLag: 2 * time.Second}, held: "planning", ending: "canceled"},
		"in an unknown stage": {workspace: platform.Workspace{Checks: []string{"auditing", "audited"}}, held: "auditing",
			ending: "canceled"},
		"awaiting an override": {workspace: platform.Workspace{Checks: []string{"policy_override", "policy_checked"}},
			ending: "discarded"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, c.options, c.workspace, func(r *fixture) {
				r.api.Hold(c.held)
				paused := r.interrupted(time.Minute).create(both(nil)).succeeds("does not block the workspace").
					takes(time.Minute, time.Minute+wait.Grace)
				first := r.run(0).ID
				paused.stores("id", first, "status", c.ending, "incomplete", "true")

				r.api.Release(c.held)
				r.edit(func(w *platform.Workspace) { w.LockedBy, w.Checks = "", nil })
				r.start().apply(paused.state, both(nil)).succeeds().
					stores("id", first, "run_id", r.run(1).ID, "status", "applied", "incomplete", "false")
				r.ran(c.ending + ", applied")
			})
		})
	}
}

func TestWithdrawalSurvivesFaults(t *testing.T) {
	for _, fault := range emulator.PassingFaults() {
		t.Run(fault.Name, func(t *testing.T) {
			play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
				r.api.Hold("planning")
				r.fault("cancel run", fault)
				r.interrupted(time.Minute).create(both(nil)).succeeds("does not block the workspace")
				r.ran("canceled")
			})
		})
	}
}

func TestInterruptSaysThatItsRunCouldNotBeWithdrawn(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
		r.api.Hold("planning")
		r.fault("cancel run", emulator.Reply(http.StatusForbidden, ""))
		r.interrupted(time.Minute).create(both(nil)).succeeds("could not be withdrawn, and may block the workspace")
		r.ran("planning")
	})
}

func TestPlanThatEndsJustBeforeItsCancelIsDiscarded(t *testing.T) {
	for name, options := range map[string]platform.Options{"409": {}, "500": {OTF: true}} {
		t.Run(name, func(t *testing.T) {
			play(t, options, platform.Workspace{}, func(r *fixture) {
				r.api.Hold("planning")
				r.fault("cancel run", emulator.Meanwhile(func() { r.api.Release("planning") }))
				r.interrupted(time.Minute).create(both(nil)).succeeds()
				r.ran("discarded")
			})
		})
	}
}

// throttledWhileConfirmed turns a call away, while the first run's plan ends and a person confirms it.
func (r *fixture) throttledWhileConfirmed() emulator.Fault {
	return emulator.Fault{Name: "a person confirms", Serve: func(e emulator.Exchange) {
		r.api.Release("planning")
		r.api.Proceed(r.run(0).ID)
		e.Writer.WriteHeader(http.StatusTooManyRequests)
	}}
}

func TestCancelIsNotRepeatedIntoAnApply(t *testing.T) {
	play(t, platform.Options{ApplyTime: time.Hour}, platform.Workspace{}, func(r *fixture) {
		r.api.Hold("planning")
		r.fault("cancel run", r.throttledWhileConfirmed())
		r.interrupted(time.Minute).create(both(values{"manual_confirm": true})).succeeds("the run goes on")
		r.ran("applying")
	})
}

func TestApplyingRunIsNeverCanceledAndIsFollowedLater(t *testing.T) {
	for _, status := range []string{"apply_queued", "applying", "cooling_down"} {
		t.Run(status, func(t *testing.T) {
			play(t, slow, platform.Workspace{AfterApply: []string{"cooling_down"}}, func(r *fixture) {
				r.api.Hold(status)
				paused := r.interrupted(time.Minute).create(both(nil)).succeeds("the run goes on")
				r.ran(status)
				r.start().apply(paused.state, both(nil)).fails("timed out").stores("incomplete", "true", "status", status)

				r.api.Release(status)
				time.Sleep(time.Minute)
				seen := r.start().refresh(paused.state).succeeds().stores("status", "applied", "incomplete", "true")
				r.start().apply(seen.state, both(nil)).succeeds().stores("run_id", r.run(0).ID, "incomplete", "false", "resource_additions", "3")
				r.ran("applied")
			})
		})
	}
}

func TestTimeoutNamesWhatTheRunWaitedFor(t *testing.T) {
	workersBusy := func(r *fixture) {
		r.api.Hold("plan_queued")
		r.api.Plant(platform.Run{Workspace: r.api.AddWorkspace(platform.Workspace{})})
	}
	for says, c := range map[string]struct {
		workspace platform.Workspace
		settings  values
		before    func(*fixture)
	}{
		"pending, the workspace is locked by user user-1": {workspace: platform.Workspace{LockedBy: "user-1"}},

		"behind run run-ahead in the workspace's queue (planned": {
			before: func(r *fixture) { r.api.Plant(platform.Run{ID: "run-ahead", Workspace: home}) },
		},

		"at position 2 in the organization's queue (0 running, 2 waiting)": {before: workersBusy},

		"plan_queued, awaiting a worker in the organization's queue):": {
			before: func(r *fixture) { workersBusy(r); r.token = platform.ScopedToken },
		},
		"planned, awaiting a person to confirm it": {settings: values{"manual_confirm": true}},

		"policy_override, awaiting a person to override": {workspace: platform.Workspace{Checks: []string{"policy_override", "policy_checked"}}},
		"post_plan_running, awaiting a person to override a failed post_plan": {
			workspace: platform.Workspace{Checks: []string{"post_plan_running", "post_plan_completed"}, TaskAwaitsOverride: true},
			before:    func(r *fixture) { r.api.Hold("post_plan_running") },
		},
	} {
		t.Run(says, func(t *testing.T) {
			play(t, slow, c.workspace, func(r *fixture) {
				if c.before != nil {
					c.before(r)
				}
				r.start().create(both(c.settings)).fails("the create timeout is 20m", says, "does not block the workspace", "/runs/run-").
					stores("incomplete", "true")
				if polls, all := len(r.server.Calls("get run")), len(r.server.Calls()); all-polls > polls/3 {
					r.Errorf("%d other calls beside %d polls", all-polls, polls)
				}
				r.called("list runs", 0)
			})
		})
	}
}

// Every way in which a create can fall short, followed by all that Terraform may do with it short of finishing it.
func TestNoUnfinishedCreateLeadsToADestroyRun(t *testing.T) {
	create := func(r *fixture) outcome { return r.start().create(both(values{"retry": false})) }
	erroring := func(status string) func(*fixture) outcome {
		return func(r *fixture) outcome {
			r.edit(func(w *platform.Workspace) { w.Errors = []string{status} })
			return create(r).fails()
		}
	}
	timingOut := func(status string) func(*fixture) outcome {
		return func(r *fixture) outcome {
			r.api.Hold(status)
			defer r.api.Release(status)
			return create(r).fails()
		}
	}
	revoked := func(after time.Duration) func(*fixture) outcome {
		return func(r *fixture) outcome {
			time.AfterFunc(after, func() { r.api.Revoke(platform.Token) })
			defer r.api.Restore(platform.Token)
			return create(r).fails()
		}
	}
	shortfalls := map[string]func(*fixture) outcome{
		"plan errored":           erroring("planning"),
		"apply errored":          erroring("applying"),
		"timed out pending":      timingOut("pending"),
		"timed out applying":     timingOut("applying"),
		"revoked while planning": revoked(whilePlanning),
		"revoked while applying": revoked(whileApplying),
		"interrupted planning":   func(r *fixture) outcome { return r.interrupted(whilePlanning).create(both(nil)) },
		"interrupted applying":   func(r *fixture) outcome { return r.interrupted(whileApplying).create(both(nil)) },
		"outcome unknown": func(r *fixture) outcome {
			r.fault("queue run", emulator.Reset)
			r.server.Inject(emulator.Rule{When: emulator.After("queue run"), Times: emulator.Always, Fault: emulator.Unavailable})
			defer r.server.Heal()
			return create(r).fails()
		},
	}
	sequels := map[string]func(*fixture, outcome) outcome{
		"at once": func(_ *fixture, o outcome) outcome { return o },
		"refreshed later": func(r *fixture, o outcome) outcome {
			time.Sleep(time.Hour)
			return r.start().refresh(o.state).succeeds()
		},
		"after an update that never got going": func(r *fixture, o outcome) outcome {
			r.api.Revoke(platform.Token)
			defer r.api.Restore(platform.Token)
			return r.start().apply(o.state, both(nil)).fails()
		},
	}
	for first, shortfall := range shortfalls {
		for second, sequel := range sequels {
			t.Run(first+", "+second, func(t *testing.T) {
				play(t, slow, platform.Workspace{Resources: 3}, func(r *fixture) {
					left := sequel(r, shortfall(r).stores("incomplete", "true")).stores("incomplete", "true")
					r.start().destroy(left.state).succeeds("No destroy run was queued", "holds 3 resources").storesNothing()
					if runs := r.api.Runs(home); len(runs) != 1 || runs[0].Destroy || !runs[0].Final() {
						r.Errorf("the runs are %q", r.history(home))
					}
					if strings.HasSuffix(first, "applying") {
						r.ran("applied")
					}
				})
			})
		}
	}
}

func TestFailedFinishKeepsItsRunAndTheFlag(t *testing.T) {
	play(t, slow, platform.Workspace{Errors: []string{"planning", "applying"}}, func(r *fixture) {
		config := both(values{"retry": false})
		failed := r.start().create(config).fails()
		failed = r.start().apply(failed.state, config).fails().stores("id", r.run(0).ID, "run_id", r.run(1).ID, "incomplete", "true")

		r.killed(whilePlanning, func(p *process) { p.apply(failed.state, config) })
		r.start().destroy(failed.state).succeeds("No destroy run was queued")
		r.ran("errored, errored, discarded")
	})
}

func TestFinishDoesNotConfirmARunOfOtherSettings(t *testing.T) {
	play(t, slow, platform.Workspace{}, func(r *fixture) {
		r.server.Inject(emulator.Rule{Route: "discard run", Times: emulator.Always, Fault: emulator.Unavailable})
		paused := r.interrupted(time.Minute).create(both(values{"manual_confirm": true})).succeeds()
		r.ran("planned")
		r.server.Heal()
		r.start().apply(paused.state, both(nil)).succeeds()
		r.ran("discarded, applied")
	})
}
