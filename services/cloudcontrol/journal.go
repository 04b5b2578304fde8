package cloudcontrol

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	// The list of requests is a help and not a need, and it spans the whole account.
	listingLimit = time.Minute
	// AWS refuses a signature from a clock that is further off.
	clockSkew = 5 * time.Minute
)

// journal knows the creates and deletes that came before. The reply to a create does not say whether
// its token is new or replays one of them.
type journal struct {
	// complete is false if the requests could not be listed.
	complete bool

	mu        sync.Mutex
	requests  map[string]bool
	deletedAt map[string]time.Time
}

// journal lists the region's requests once for the process.
func (h handlers) journal(ctx context.Context) (*journal, error) {
	return h.journals.Get(ctx, h.region, func() (*journal, error) {
		listed, complete := h.history(ctx)
		earlier := &journal{complete: complete, requests: map[string]bool{}, deletedAt: map[string]time.Time{}}
		for _, entry := range listed {
			earlier.record(entry)
		}
		return earlier, context.Cause(ctx)
	})
}

func (h handlers) history(ctx context.Context) (listed []event, complete bool) {
	ctx, cancel := transport.Within(ctx, listingLimit)
	defer cancel()
	listed, err := h.requests(ctx)
	if err != nil {
		tflog.Warn(ctx, transport.Redact("going on without the list of Cloud Control requests: "+err.Error()))
	}
	return listed, err == nil
}

func (j *journal) record(entry event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.requests[entry.request] = true
	if id := joinID(entry.typeName, entry.identifier); entry.operation == types.OperationDelete && entry.succeeded() && entry.at.After(j.deletedAt[id]) {
		j.deletedAt[id] = entry.at
	}
}

// predates reports whether a request was there before one that was sent at the given time.
func (j *journal) predates(entry event, sentAt time.Time) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.requests[entry.request] || (!j.complete && !entry.at.IsZero() && entry.at.Before(sentAt.Add(-clockSkew)))
}

// undone reports whether what a create made has been deleted since. Whatever has its identifier now
// is then another object.
func (j *journal) undone(create event) (surely, probably bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	deletedAt, deleted := j.deletedAt[joinID(create.typeName, create.identifier)]
	return deleted && deletedAt.After(create.at), deleted
}

// madeByRival reports whether another request has created the object since the given time.
func (h handlers) madeByRival(ctx context.Context, ours event, since time.Time) bool {
	// The service may give its times in whole seconds.
	since = since.Truncate(time.Second)
	listed, _ := h.history(ctx)
	listed = slices.DeleteFunc(listed, func(other event) bool {
		return other.request == ours.request || !other.succeeded() || other.typeName != h.typeName || other.identifier != ours.identifier
	})
	return slices.ContainsFunc(listed, func(rival event) bool {
		deletedAgain := slices.ContainsFunc(listed, func(later event) bool { return later.operation == types.OperationDelete && !later.at.Before(rival.at) })
		return rival.operation == types.OperationCreate && !rival.at.Before(since) && !deletedAgain
	})
}
