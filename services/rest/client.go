package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/shared"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// client talks to one server. It knows nothing of that server's routes.
type client struct {
	// reader follows redirects within the origin, and writer follows none.
	reader, writer *http.Client
	base           *url.URL
	header         http.Header
	oauth          *oauth
	// scope names the server in state.
	scope string

	listings     shared.Listings[string, item]
	checkedFinds shared.Memo[string, struct{}]
	// hasSentChange is set before this run's first update, delete, disable or revive. lastChange is when one last succeeded.
	hasSentChange atomic.Bool
	lastChange    atomic.Pointer[time.Time]
	// takenOver holds, by ID, the objects that this run has adopted or revived.
	takenOver sync.Map
}

func newClient(base *url.URL, options transport.Options) *client {
	reader := transport.New(options)
	writer := *reader
	writer.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client{reader: reader, writer: &writer, base: base, header: http.Header{}}
}

// request is one call, with every template and expression filled in.
type request struct {
	// block is the name of the block that describes it.
	block  string
	method string
	url    *url.URL
	header http.Header
	// body is not sent if it is null.
	body  expr.Value
	write bool
}

func (r request) String() string { return r.method + " " + r.url.RequestURI() }

// resolve puts a path under base_url.
func (c *client) resolve(target string) (*url.URL, error) {
	if strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		return c.follow(c.base, target)
	}
	if target != "" && target[0] != '/' && target[0] != '?' {
		target = "/" + target
	}
	return url.Parse(c.base.String() + target)
}

// follow resolves a link against the URL whose reply held it.
func (c *client) follow(from *url.URL, link string) (*url.URL, error) {
	target, err := from.Parse(strings.TrimSpace(link))
	if err != nil {
		return nil, errors.New("the link is not a URL")
	}
	if originOf(target) != originOf(c.base) {
		return nil, fmt.Errorf("the link leads to %s, which is not safe to follow: credentials go only to %s", originOf(target),
			originOf(c.base))
	}
	target.User, target.Fragment = nil, ""
	return target, nil
}

func originOf(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}

// do makes the call. A reply of any status is no error, but for those that the transport stops.
func (c *client) do(ctx context.Context, r request) (*reply, error) {
	answer, err := c.send(ctx, r)
	// A token can be revoked before its time. The refusal proves that even a write had no effect.
	if err == nil && answer.Status == http.StatusUnauthorized && c.oauth != nil {
		answer, err = c.send(ctx, r)
	}
	if r.write {
		err = refuseRedirect(answer, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", r.block, r, err)
	}
	return decodeReply(r, answer), nil
}

func (c *client) send(ctx context.Context, r request) (*transport.Reply, error) {
	header := http.Header{"Accept": {"application/json"}}
	if r.body != nil {
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, c.header)
	rejectToken := func() {}
	if c.oauth != nil {
		token, err := c.oauth.token(ctx)
		if err != nil {
			return nil, err
		}
		header.Set("Authorization", "Bearer "+token.AccessToken)
		rejectToken = func() { c.oauth.rejected.Store(token) }
	}
	maps.Copy(header, r.header)

	web := c.reader
	if r.write {
		// When a reused connection drops, net/http repeats a GET by itself, and also any request with an
		// Idempotency-Key header: https://pkg.go.dev/net/http#Transport. A connection of its own prevents that.
		web, ctx = c.writer, transport.AsWrite(ctx)
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url.String(),
		bytes.NewReader(encodeBody(r.body, header.Get("Content-Type"))))
	if err != nil {
		return nil, err
	}
	outgoing.Header, outgoing.Host = header, cmp.Or(header.Get("Host"), outgoing.Host)
	answer, err := transport.Do(web, outgoing)
	if err == nil && answer.Status == http.StatusUnauthorized {
		rejectToken()
	}
	return answer, err
}

// encodeBody sends a string as it is if the content type is not JSON, so that send can build a form.
func encodeBody(body expr.Value, contentType string) []byte {
	switch {
	case body == nil:
		return nil
	case strings.Contains(strings.ToLower(contentType), "json"):
		return []byte(expr.JSON(body))
	default:
		return []byte(expr.Text(body))
	}
}

// refuseRedirect sorts a write that was redirected. Only 302 and 303 can follow a write that took effect.
func refuseRedirect(answer *transport.Reply, err error) error {
	status := statusOf(err)
	if err == nil {
		status = answer.Status
	}
	if status != http.StatusMovedPermanently && status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		return err
	}
	refusal := &apierr.Error{Class: apierr.Refused, Status: status, Message: "the reply is a redirect, and a write is never redirected"}
	return apierr.Advise(refusal, "Put the final address in base_url or in the path. A missing or extra final slash is a common cause.")
}

// statusOf is the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if answer := apierr.Answer(err); answer != nil {
		return answer.Status
	}
	return 0
}
