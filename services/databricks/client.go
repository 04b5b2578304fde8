package databricks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// A new IAM role takes seconds to spread, and a wrong one is refused in the same words for ever.
const rolePatience = 2 * time.Minute

// The status and code of these refusals are not documented, so they are known by their text.
var roleNotReady = regexp.MustCompile(`(?i)failed to perform putObject|credentials? validation|cross.account IAM role|assume.?role`)

type client struct {
	web            *http.Client
	origin         string
	defaultAccount string
	sign           signer

	deliveries  listings[delivery]
	credentials listings[credentials]
	storage     listings[storage]
}

// call is a request below /api/2.0/accounts/{account}.
type call struct {
	method  string
	account string
	path    []string
	query   url.Values
	body    any
}

// send makes a call once, and returns its reply only if that is a success.
func (c *client) send(ctx context.Context, call call) (*transport.Reply, error) {
	var body []byte
	if call.body != nil {
		var err error
		if body, err = json.Marshal(call.body); err != nil {
			return nil, err
		}
	}
	address := c.origin + "/api/2.0/accounts" + transport.Path(call.account) + transport.Path(call.path...)
	request, err := http.NewRequestWithContext(ctx, call.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()
	request.Header.Set("Accept", "application/json")
	if call.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	// However sign-in failed, the call itself was not sent.
	if err := c.sign(request, call.account); err != nil {
		return nil, transport.Errorf(transport.Refused, "signing in: %w", err)
	}

	reply, err := transport.Do(c.web, request)
	if err != nil {
		return nil, err
	}
	if reply.OK() {
		return reply, nil
	}
	failure := failureOf(reply)
	switch {
	case reply.Status == http.StatusUnauthorized || (reply.Status == http.StatusForbidden && failure.Patience == 0):
		return nil, once.Advise(failure, fmt.Sprintf("Check that the credentials are those of an admin of account %s, and that host is the account console.", call.account))
	case failure.Patience > 0:
		return nil, once.Advise(failure, "A new IAM role is waited for while it spreads. If the role is not new, check its trust policy and its rights.")
	default:
		return nil, failure
	}
}

func fetch[T transport.Wire](ctx context.Context, c *client, call call) (T, error) {
	reply, err := c.send(ctx, call)
	if err != nil {
		var none T
		return none, err
	}
	return transport.DecodeWhole[T](reply)
}

var plainTextError = regexp.MustCompile(`^([A-Z][A-Z_]+): (.*)$`)

// failureOf reads an error reply in any of the API's shapes.
func failureOf(reply *transport.Reply) *transport.Error {
	failure := reply.Failure()
	var shaped struct {
		Code             json.RawMessage `json:"error_code"` // a string or a number
		Message          string          `json:"message"`
		OAuthCode        string          `json:"error"`
		OAuthDescription string          `json:"error_description"`
	}
	if json.Unmarshal(reply.Body, &shaped) == nil && (shaped.Code != nil || cmp.Or(shaped.Message, shaped.OAuthCode) != "") {
		failure.Code = transport.Excerpt(cmp.Or(strings.Trim(string(shaped.Code), `"`), shaped.OAuthCode))
		failure.Message = transport.Excerpt(cmp.Or(shaped.Message, shaped.OAuthDescription))
	} else if parts := plainTextError.FindStringSubmatch(failure.Message); parts != nil {
		failure.Code, failure.Message = parts[1], parts[2]
	}

	switch {
	case roleNotReady.MatchString(failure.Message):
		failure.Patience = rolePatience
		if failure.Class == transport.Refused {
			failure.Class = transport.Passing
		}
	case failure.Class != transport.Refused || reply.IsWebPage():
	case reply.Status == http.StatusNotFound || failure.Code == "RESOURCE_DOES_NOT_EXIST":
		failure.Class = transport.NotFound
	}
	return failure
}

// confirmAbsence checks a read's "not found" against the listing. A 404 can also mean another
// account or a gateway's wrong route, and must not drop an object from state.
func confirmAbsence[T any](notFound error, listed []T, listErr error, wanted func(T) bool) (T, error) {
	var none T
	if listErr != nil {
		return none, transport.Errorf(transport.Refused, "checking a \"not found\" against the listing: %w", listErr)
	}
	for _, object := range listed {
		if wanted(object) {
			return object, nil
		}
	}
	return none, notFound
}
