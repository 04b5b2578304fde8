package tfe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/shared"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	apiPath = "/api/v2"
	// With the pacer's burst of a fifth, this keeps every single second under the server's limit.
	shareOfRateLimit = 0.8
)

type client struct {
	api  *gotfe.Client
	web  *http.Client
	site string
	// kind is a serverKind, from the first reply that tells.
	kind atomic.Int32

	lists           listBudget
	queues          workerQueues
	turns           shared.Memo[string, *workspaceTurn]
	organizationIDs shared.Memo[string, string] // by name
	// nonces has those of this process's requests, so that no resource takes another's new run for abandoned.
	nonces sync.Map
	// clock is the server's, by which runs are dated.
	clock           transport.Clock
	includesRefused atomic.Bool
}

func newClient(ctx context.Context, base *url.URL, token string, options transport.Options) (*client, error) {
	prefix := strings.TrimSuffix(base.Path, apiPath)
	c := &client{site: (&url.URL{Scheme: base.Scheme, Host: base.Host, Path: prefix}).String()}
	options.Clock, options.MaxRateIn = &c.clock, announcedRate
	c.web = transport.New(options)

	c.ping(ctx, token)

	var err error
	c.api, err = gotfe.NewClient(&gotfe.Config{
		Address: c.site, BasePath: prefix + apiPath, Token: token, HTTPClient: &http.Client{Transport: c},
	})
	return c, err
}

// ping lets the server announce its name and its rate limit. The provider can work without either, so a
// failure is left for the next call to report.
func (c *client) ping(ctx context.Context, token string) {
	_, _ = retryBriefly(ctx, func(ctx context.Context) (*transport.Reply, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.site+apiPath+"/ping", nil)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		return c.send(request)
	})
}

// announcedRate reads the limit in calls a second from the reply to a ping, which alone has no content.
// A route with a limit of its own may name that one in the same header.
func announcedRate(reply *transport.Reply) float64 {
	limit, _ := strconv.ParseFloat(reply.Header.Get("X-RateLimit-Limit"), 64)
	if reply.Status == http.StatusNoContent && limit >= 1 {
		return min(limit, 10_000) * shareOfRateLimit
	}
	return 0
}

// exchange is what became of one call. go-tfe's own errors drop the status, the reason and the cause.
type exchange struct {
	// ctx is kept from go-tfe, which would throw away a reply that came just before it ended.
	ctx   context.Context
	reply *transport.Reply
	err   error
}

type exchangeKey struct{}

// call runs one go-tfe call, and sorts its failure.
func (c *client) call(ctx context.Context, do func(context.Context) error) error {
	made := exchange{ctx: ctx}
	err := contained(context.WithValue(context.WithoutCancel(ctx), exchangeKey{}, &made), do)
	switch {
	case err == nil:
		return nil
	case made.err != nil:
		return made.err
	case made.reply != nil:
		return made.reply.Garbled(err)
	default:
		return err
	}
}

// contained turns a panic into an error. go-tfe's decoder panics at a null in the wrong place, and
// the run that such a reply announces must still be looked for.
func contained(ctx context.Context, do func(context.Context) error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("go-tfe failed: %v", reason)
		}
	}()
	return do(ctx)
}

// RoundTrip carries go-tfe's requests. It hands back nothing but successes, so go-tfe repeats none.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	made, ours := request.Context().Value(exchangeKey{}).(*exchange)
	if !ours {
		// This is go-tfe's own ping, which could be neither interrupted nor repeated. Ours has been sent.
		return &http.Response{StatusCode: http.StatusNoContent, Header: http.Header{}, Body: http.NoBody, Request: request}, nil
	}
	if made.reply, made.err = c.send(request.WithContext(made.ctx)); made.err != nil {
		return nil, made.err
	}
	body := io.NopCloser(bytes.NewReader(made.reply.Body))
	return &http.Response{StatusCode: made.reply.Status, Header: made.reply.Header, Body: body, Request: request}, nil
}

func (c *client) send(request *http.Request) (*transport.Reply, error) {
	reply, err := transport.Do(c.web, request)
	if err != nil {
		return nil, err
	}
	c.kind.CompareAndSwap(int32(unnamedServer), int32(serverKindOf(reply.Header)))
	if !reply.OK() {
		return nil, explain(failureOf(reply))
	}
	reply.Body = transport.TrimBOM(reply.Body)
	if request.Method == http.MethodGet && !strings.HasSuffix(request.URL.Path, "/ping") && !holdsData(reply.Body) {
		return nil, reply.Garbled(transport.ErrNotWhole)
	}
	return reply, nil
}

// holdsData stops a stray {} or null from passing as an empty list, which would prove a run absent.
// A page that says it is one may spell its emptiness as null.
func holdsData(body []byte) bool {
	var document struct {
		Data *json.RawMessage
		Meta struct{ Pagination *json.RawMessage }
	}
	return json.Unmarshal(body, &document) == nil && (document.Data != nil || document.Meta.Pagination != nil)
}
