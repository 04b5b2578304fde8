package transport_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

func TestMemoLoadsOnceAndKeepsNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var memo transport.Memo[string, int]
		loads := 0
		load := func() (int, error) {
			time.Sleep(time.Second)
			if loads++; loads == 1 {
				return 0, errors.New("down")
			}
			return loads, nil
		}
		if _, err := memo.Get(t.Context(), "key", load); err == nil {
			t.Fatal("the failure was lost")
		}
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() {
				if value, err := memo.Get(t.Context(), "key", load); value != 2 || err != nil {
					t.Errorf("got %d, %v", value, err)
				}
			})
		}
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := memo.Get(impatient, "key", load); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a waiting caller missed its deadline: %v", err)
		}
		callers.Wait()
		if value, _ := memo.Fresh(t.Context(), "key", func(int) bool { return false }, load); value != 3 {
			t.Errorf("a stale value was kept: %d", value)
		}
	})
}

func TestTheServersAnswerIsFoundBelowLaterSorting(t *testing.T) {
	answer := &transport.Error{Class: transport.NotFound, Status: 404, Code: "GONE"}
	wrapped := fmt.Errorf("%w: %w", errors.New("first"), transport.Final(fmt.Errorf("reading: %w", answer)))
	if transport.Answer(wrapped) != answer || !transport.HasCode(wrapped, "BUSY", "GONE") || transport.HasCode(wrapped, "BUSY") || transport.IsNotFound(wrapped) {
		t.Errorf("misread: %v", wrapped)
	}
	if recoded := (&transport.Error{Code: "OFF", Err: answer}); !transport.HasCode(recoded, "OFF") {
		t.Errorf("a code that a client gave was skipped: %v", recoded)
	}
	for _, unanswered := range []error{nil, errors.New("plain"), transport.Errorf(transport.Unknown, "reset")} {
		if transport.Answer(unanswered) != nil || transport.HasCode(unanswered, "") {
			t.Errorf("an answer was found in %v", unanswered)
		}
	}
}
