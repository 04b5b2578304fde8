package once_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

var (
	errLost    = transport.Errorf(transport.Unknown, "reset")
	errBusy    = transport.Errorf(transport.Passing, "busy")
	errRefused = transport.Errorf(transport.Refused, "bad input")
)

type record struct{ id string }

func (r *record) Id() string      { return r.id }
func (r *record) SetId(id string) { r.id = id }

func newEntry(claims *once.Claims) *once.Entry {
	return once.NewEntry(claims, &record{}, "holdfast_thing", "thing")
}

// reply is what one create call does.
type reply struct {
	takesEffect bool
	err         error
}

// remote is an API with one natural key, whose listing shows an object only after a lag.
type remote struct {
	replies []reply
	lag     time.Duration
	blind   error
	madeAt  []time.Time
	sentAt  []time.Time
	onSend  func()
}

func (r *remote) creation() once.Creation[string] {
	return once.Creation[string]{
		ID: func(id string) string { return id },
		Find: func(context.Context) (ids []string, _ error) {
			if len(r.sentAt) > 0 && r.blind != nil {
				return nil, r.blind
			}
			for i, at := range r.madeAt {
				if time.Since(at) >= r.lag {
					ids = append(ids, fmt.Sprint("thing-", i))
				}
			}
			return ids, nil
		},
		Send: func(context.Context) (string, error) {
			next := r.replies[len(r.sentAt)]
			r.sentAt = append(r.sentAt, time.Now())
			if next.takesEffect {
				r.madeAt = append(r.madeAt, time.Now())
			}
			if r.onSend != nil {
				r.onSend()
			}
			return fmt.Sprint("thing-", len(r.madeAt)-1), next.err
		},
	}
}

func TestCreateMakesOneObject(t *testing.T) {
	for name, r := range map[string]remote{
		"lost reply":                   {replies: []reply{{true, errLost}}},
		"lost reply, lagging listing":  {replies: []reply{{true, errLost}}, lag: once.SettleFully - time.Second},
		"lost request":                 {replies: []reply{{false, errLost}, {true, nil}}},
		"busy, lost request and reply": {replies: []reply{{false, errBusy}, {false, errLost}, {true, errLost}}},
		"the resend meets the first":   {replies: []reply{{true, errLost}, {false, errRefused}}, lag: once.SettleFully + 5*time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				entry := newEntry(&once.Claims{})
				_, err := r.creation().Create(t.Context(), entry)
				if err != nil || entry.ID() != "thing-0" || len(r.madeAt) != 1 || len(r.sentAt) != len(r.replies) || entry.Adopted() {
					t.Errorf("ID %q, %d objects after %d sends: %v", entry.ID(), len(r.madeAt), len(r.sentAt), err)
				}
			})
		})
	}
}

func TestResendWaitsForAbsenceToSettle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := remote{replies: []reply{{false, errLost}, {true, nil}}}
		if _, err := r.creation().Create(t.Context(), newEntry(&once.Claims{})); err != nil || r.sentAt[1].Sub(r.sentAt[0]) < once.SettleFully {
			t.Errorf("sent at %v: %v", r.sentAt, err)
		}
	})
}

func TestRefusalStoresNothing(t *testing.T) {
	r, entry := remote{replies: []reply{{false, errRefused}}}, newEntry(&once.Claims{})
	if _, err := r.creation().Create(t.Context(), entry); !errors.Is(err, errRefused) || errors.Is(err, once.ErrUnresolved) || entry.ID() != "" {
		t.Errorf("ID %q: %v", entry.ID(), err)
	}
}

func TestLookUpOutlivesAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		r, entry := remote{replies: []reply{{true, context.Canceled}}, lag: once.Grace / 2, onSend: interrupt}, newEntry(&once.Claims{})
		if _, err := r.creation().Create(ctx, entry); err != nil || entry.ID() != "thing-0" {
			t.Errorf("ID %q: %v", entry.ID(), err)
		}
	})
}

func TestOpenOutcomeIsResolvedLaterByReads(t *testing.T) {
	for want, tookEffect := range map[string]bool{"thing-0": true, "": false} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			r, entry := remote{replies: []reply{{tookEffect, errLost}}, blind: errBusy}, newEntry(&once.Claims{})
			if _, err := r.creation().Create(ctx, entry); !errors.Is(err, once.ErrUnresolved) || !once.IsProvisional(entry.ID()) {
				t.Fatalf("ID %q: %v", entry.ID(), err)
			}
			r.blind = nil
			if id, err := r.creation().Resolve(t.Context(), entry); id != want || err != nil || len(r.sentAt) != 1 {
				t.Errorf("resolved to %q after %d sends: %v", id, len(r.sentAt), err)
			}
		})
	}
}

func TestExistingObjectHasOneOwnerAtMost(t *testing.T) {
	r, claims := remote{madeAt: []time.Time{{}}}, &once.Claims{}
	create := func(mayAdopt bool) (*once.Entry, string) {
		entry := newEntry(claims)
		entry.MayAdopt = mayAdopt
		_, err := r.creation().Create(t.Context(), entry)
		return entry, fmt.Sprint(err, once.AdviceIn(err))
	}
	if entry, text := create(false); entry.ID() != "" || !strings.Contains(text, `id = "thing-0"`) {
		t.Errorf("without leave: ID %q, %s", entry.ID(), text)
	}
	if entry, text := create(true); entry.ID() != "thing-0" || !entry.Adopted() {
		t.Errorf("with leave: ID %q, %s", entry.ID(), text)
	}
	if entry, text := create(true); entry.ID() != "" || !strings.Contains(text, "another resource") {
		t.Errorf("a second claim: ID %q, %s", entry.ID(), text)
	}
}

func TestImportBlockKeepsTextAsText(t *testing.T) {
	block := newEntry(nil).ImportBlock("a\"b\\${c}%{d}\n")
	if want := `id = "a\"b\\$${c}%%{d}\n"`; !strings.Contains(block, want) {
		t.Errorf("%s lacks %s", block, want)
	}
}

func TestForgiveNeedsProof(t *testing.T) {
	for _, c := range []struct {
		achieved bool
		err      error
	}{{true, nil}, {false, nil}, {true, errRefused}} {
		entry := newEntry(nil)
		err := entry.Forgive(t.Context(), errLost, func(context.Context) (bool, error) { return c.achieved, c.err })
		forgiven := c.achieved && c.err == nil
		if errors.Is(err, errLost) == forgiven || (len(entry.Warnings()) == 1) != forgiven {
			t.Errorf("%+v: %v, warnings %v", c, err, entry.Warnings())
		}
	}
}
