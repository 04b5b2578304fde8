package cloudcontrol_test

import (
	"testing"

	"github.com/holdfast/terraform-provider-holdfast/acctest"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// A stale read then shows the log group from before it had a retention, which is how it is wanted again.
func startWithRetentionToRemove(t *testing.T) scene {
	bare := config(logGroup, `LogGroupName = "app"`)
	s := start(t, options{}, bare)
	s.Apply()
	s.Config(logs(30))
	s.Apply()
	s.Config(bare)
	s.Server.ForgetCalls()
	return s
}

func TestStaleRefreshDoesNotHideARemovalForGood(t *testing.T) {
	s := startWithRetentionToRemove(t)
	stale := s.Server.Inject(emulator.Rule{Route: get, Fault: emulator.Stale})
	s.Apply()
	acctest.Equal(t, "stale reads", stale.Fired(), 1)
	s.holds("/RetentionInDays", "")
}

func TestStaleReadDoesNotPassForAnUpdateThatWasMade(t *testing.T) {
	s := startWithRetentionToRemove(t)
	stale := s.Server.Inject(emulator.Rule{Route: get, When: emulator.After(get), Fault: emulator.Stale})
	s.Apply()
	acctest.Equal(t, "stale reads", stale.Fired(), 1)
	s.holds("/RetentionInDays", "")
}

func TestStaleReadDropsNoPartOfAChange(t *testing.T) {
	s := startWithRetentionToRemove(t)
	s.Config(config(logGroup, `LogGroupName = "app", KmsKeyId = "arn:key"`))
	// The update's first read is that of the owner's mark.
	stale := s.Server.Inject(emulator.Rule{Route: get, Skip: 1, Fault: emulator.Stale})
	s.Apply("-refresh=false")
	acctest.Equal(t, "stale reads", stale.Fired(), 1)
	s.holds("/RetentionInDays", "", "/KmsKeyId", `"arn:key"`)
}

func TestPatchThatAStaleReadMadeInvalidIsBuiltAgain(t *testing.T) {
	s := startWithRetentionToRemove(t)
	removed := s.Server.Inject(emulator.Rule{Route: update, Fault: emulator.Meanwhile(func() {
		s.Edit(logGroup, "app", `{"RetentionInDays": null}`)
	})})
	s.Apply()
	acctest.Equal(t, "patches that came too late", removed.Fired(), 1)
	s.called(update, 1)
	s.holds("/RetentionInDays", "")
	s.Settled()
}
