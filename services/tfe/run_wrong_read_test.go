package tfe

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	platform "github.com/holdfast/terraform-provider-holdfast/acctest/emulator/tfe"
)

// A write that fails in passing is followed by reads on which its repeat depends. Each of them is wrong in turn.
func TestOneWrongReadAfterAFailedWriteChangesNothing(t *testing.T) {
	const readsThatFollow = 10
	create := func(r *fixture) { r.start().create(both(nil)).succeeds().stores("status", "applied") }
	for write, c := range map[string]struct {
		work func(*fixture)
		runs string
	}{
		"queue run":   {create, "applied"},
		"confirm run": {create, "applied"},
		"discard run": {func(r *fixture) { r.killedCreate(whilePlanning, both(nil)); create(r) }, "discarded, applied"},
		"cancel run": {func(r *fixture) {
			r.api.Hold("planning")
			r.interrupted(time.Minute).create(both(nil)).succeeds("does not block the workspace")
		}, "canceled"},
	} {
		for _, failure := range []emulator.Fault{emulator.Unavailable, emulator.Throttled, emulator.Reset} {
			for _, wrong := range []emulator.Fault{emulator.Missing, emulator.Stale} {
				for nth := range readsThatFollow {
					t.Run(fmt.Sprintf("%s, %s, %s at %d", write, failure.Name, wrong.Name, nth), func(t *testing.T) {
						play(t, slow, platform.Workspace{}, func(r *fixture) {
							r.fault(write, failure)
							r.server.Inject(emulator.Rule{Skip: nth, Fault: wrong, When: func(call emulator.Call, earlier []emulator.Call) bool {
								return !call.Write && emulator.Count(earlier, write) > 0
							}})
							c.work(r)
							r.ran(c.runs)
						})
					})
				}
			}
		}
	}
}

func TestOneFalseNotFoundHidesNoAbandonedRun(t *testing.T) {
	play(t, slowAnd(func(o *platform.Options) { o.NoIncludes = true }), platform.Workspace{}, func(r *fixture) {
		r.killedCreate(whileApplying, both(nil))
		r.fault("get run", emulator.Missing)
		r.start().create(both(nil)).succeeds("Took over")
		r.ran("applied")
	})
}

func TestOneStaleReadDoesNotPassForADiscardAfterAnInterrupt(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
		r.api.Hold("planning")
		r.fault("cancel run", emulator.Meanwhile(func() { r.api.Release("planning") }))
		r.fault("discard run", emulator.Throttled)
		r.server.Inject(emulator.Rule{Route: "get run", When: emulator.After("discard run"),
			Fault: emulator.Fault{Name: "as it was while planning", Serve: r.showPlanning}})
		r.interrupted(time.Minute).create(both(nil)).succeeds("does not block the workspace")
		r.ran("discarded")
	})
}

func TestStalePollAfterAThrottledCancelCancelsNoApply(t *testing.T) {
	play(t, platform.Options{ApplyTime: time.Hour}, platform.Workspace{}, func(r *fixture) {
		r.api.Hold("planning")
		r.fault("cancel run", r.throttledWhileConfirmed())
		r.server.Inject(emulator.Rule{Route: "get run", When: emulator.After("cancel run"), Skip: 1, Fault: emulator.Fault{
			Name: "late, and as it was while planning", Serve: func(e emulator.Exchange) {
				time.Sleep(1500 * time.Millisecond)
				r.showPlanning(e)
			}}})
		r.interrupted(time.Minute).create(both(values{"manual_confirm": true})).succeeds("the run goes on")
		r.ran("applying")
	})
}

func (r *fixture) showPlanning(e emulator.Exchange) {
	_, _ = fmt.Fprintf(e.Writer, `{"data": {"type": "runs", "id": %q,
		"attributes": {"status": "planning", "actions": {"is-cancelable": true}}}}`, r.run(0).ID)
}

func TestWorkspaceWhoseRunsAreListedIsNotGone(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
		made := r.start().create(both(nil)).succeeds()
		r.server.Inject(emulator.Rule{Route: "get workspace", Times: emulator.Always, Fault: emulator.Missing})
		kept := r.start().destroy(made.state).fails("not found").stores("id", made.state.ID)

		r.server.Heal()
		r.server.Inject(emulator.Rule{Route: "get workspace", Times: 3, Fault: emulator.Missing})
		r.start().destroy(kept.state).succeeds()
		r.ran("applied, destroy applied")
	})
}

// A cache repeats a reply with its Date, by which the server's clock is followed. Another resource's reply puts that right.
func TestOldDateShortensNoSettlingTime(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
		other := r.start().create(with(both(nil), "workspace_id", r.api.AddWorkspace(platform.Workspace{}))).succeeds()
		r.server.ForgetCalls()
		p := r.start()
		r.server.Inject(emulator.Rule{Times: emulator.Always,
			When: func(call emulator.Call, earlier []emulator.Call) bool {
				return !call.Write && emulator.Count(earlier, "queue run") == 0
			},
			Fault: emulator.Fault{Name: "dated a minute ago", Serve: func(e emulator.Exchange) {
				e.Writer = backdated{e.Writer}
				e.Pass()
			}}})
		r.fault("queue run", emulator.Fault{Name: "late, beside a refresh", Serve: func(e emulator.Exchange) {
			time.AfterFunc(time.Millisecond, func() { p.refresh(other.state) })
			emulator.Late(8 * time.Second).Serve(e)
		}})
		p.create(both(nil)).succeeds()
		r.server.WaitForLateWrites()
		r.called("queue run", 1)
		r.ran("applied")
	})
}

type backdated struct{ http.ResponseWriter }

func (w backdated) WriteHeader(status int) {
	w.Header().Set("Date", time.Now().Add(-time.Minute).UTC().Format(http.TimeFormat))
	w.ResponseWriter.WriteHeader(status)
}

func TestStaleReadOfARunThatEndedLongAgoStandsInForNoRun(t *testing.T) {
	play(t, platform.Options{}, platform.Workspace{}, func(r *fixture) {
		r.fault("queue run", emulator.Reset) // the search reads the workspace while the run awaits its confirmation
		r.start().create(both(nil)).succeeds()
		time.Sleep(time.Minute)
		r.fault("get workspace", emulator.Stale)
		r.start().create(both(nil)).succeeds()
		r.ran("applied, applied")
	})
}
