package wait_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

func TestEachLimitRunsFromTheFirstTroubleThatHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const garbledFor, doubtedFor = time.Minute, 5 * time.Second
		var doubtedSince time.Time
		began := time.Now()
		_, err := wait.Retry(t.Context(), func(context.Context) (bool, error) {
			if time.Since(began) < 2*doubtedFor {
				return false, &apierr.Error{Class: apierr.Unknown, RetryFor: garbledFor, Message: "garbled"}
			}
			if doubtedSince.IsZero() {
				doubtedSince = time.Now()
			}
			return false, &apierr.Error{Class: apierr.Transient, RetryFor: doubtedFor, Message: "doubted"}
		})
		if lasted := time.Since(doubtedSince); lasted < doubtedFor || !strings.Contains(err.Error(), "still failing after 5s") {
			t.Errorf("gave up on the second trouble after %s: %v", lasted, err)
		}
	})
}
