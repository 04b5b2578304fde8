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
	"time"

	gotfe "github.com/hashicorp/go-tfe"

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

	lists  listBudget
	queues orgQueues
	// held has the IDs and nonces of the runs that resources in this process look after.
	held sync.Map
	// clockAhead is how far the server's clock is ahead of ours, less up to a second.
	clockAhead      atomic.Int64
	includesRefused atomic.Bool
}

func newClient(ctx context.Context, base *url.URL, token string, options transport.Options) (*client, error) {
	prefix := strings.TrimSuffix(base.Path, apiPath)
	c := &client{site: (&url.URL{Scheme: base.Scheme, Host: base.Host, Path: prefix}).String(), web: transport.New(options)}

	limit, err := transport.Retry(ctx, func(ctx context.Context) (float64, error) { return c.ping(ctx, token) })
	if err != nil {
		return nil, err
	}
	if limit >= 1 {
		options.MaxRate = min(limit, 10_000) * shareOfRateLimit
		c.web = transport.New(options)
	}
	c.api, err = gotfe.NewClient(&gotfe.Config{Address: c.site, BasePath: prefix + apiPath, Token: token, HTTPClient: &http.Client{Transport: c}})
	return c, err
}

// ping returns the server's limit in calls a second, or zero if it names none.
func (c *client) ping(ctx context.Context, token string) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.site+apiPath+"/ping", nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := transport.Do(c.web, request)
	if err != nil {
		return 0, err
	}
	if reply.Status >= http.StatusInternalServerError {
		return 0, failureOf(reply)
	}
	limit, _ := strconv.ParseFloat(reply.Header.Get("X-RateLimit-Limit"), 64)
	return limit, nil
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
	return &http.Response{StatusCode: made.reply.Status, Header: made.reply.Header, Body: io.NopCloser(bytes.NewReader(made.reply.Body)), Request: request}, nil
}

func (c *client) send(request *http.Request) (*transport.Reply, error) {
	reply, err := transport.Do(c.web, request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(reply.Header.Get("Date")); err == nil {
		c.clockAhead.Store(int64(time.Until(date)))
	}
	if !reply.OK() {
		return nil, explain(failureOf(reply))
	}
	reply.Body = transport.TrimBOM(reply.Body)
	if request.Method == http.MethodGet && !holdsData(reply.Body) {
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

// serverTime is now by the clock that dates runs.
func (c *client) serverTime() time.Time { return time.Now().Add(time.Duration(c.clockAhead.Load())) }

// hold claims a run ID or a nonce for a resource in this process, and reports whether it was free.
func (c *client) hold(name string) bool {
	_, taken := c.held.LoadOrStore(name, true)
	return !taken
}

// holds reports whether a resource in this process has queued the run or taken it over.
func (c *client) holds(r *run) bool {
	_, byID := c.held.Load(r.ID)
	mark := markerIn(r.Message)
	_, byNonce := c.held.Load(mark.nonce)
	return byID || byNonce
}
