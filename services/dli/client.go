package dli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	codeNoSuchJob   = "DLI.16001"
	codeNoQueue     = "DLI.13024"
	codeServerFault = "DLI.0999"
	codeThrottled   = "APIGW.0308"
)

// project is the API of one region, as one operation sees it.
type project struct {
	*client
	id, origin string
	secrets    argumentSecrets
}

type call struct {
	method, path string
	query        url.Values
	body         any
}

// send signs and makes a call, once. It returns the reply only if that holds no refusal.
func (p *project) send(ctx context.Context, call call) (*transport.Reply, error) {
	var body []byte
	if call.body != nil {
		var err error
		if body, err = json.Marshal(call.body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.method, p.origin+call.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = canonicalQuery(call.query)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Language", "en-us")
	if p.id != "" {
		request.Header.Set("X-Project-Id", p.id)
	}
	p.keys.sign(request, body, time.Now())

	reply, err := transport.Do(p.web, request)
	if failure, ok := errors.AsType[*transport.Error](err); ok {
		failure.Message = p.secrets.mask(failure.Message)
	}
	if err != nil {
		return nil, err
	}
	switch failure := p.failureOf(reply); {
	case failure == nil:
		return reply, nil
	case reply.Status == http.StatusUnauthorized:
		return nil, once.Advise(failure, "Check access_key, secret_key and security_token, that the project is in the region, and this machine's clock.")
	case reply.Status == http.StatusNotFound && failure.Class == transport.Refused:
		return nil, once.Advise(failure, "The address is not known there, which says nothing about the job. Check region, cloud and endpoint.")
	default:
		return nil, failure
	}
}

func fetch[T transport.Wire](ctx context.Context, p *project, call call) (T, error) {
	reply, err := p.send(ctx, call)
	if err != nil {
		var none T
		return none, err
	}
	return transport.DecodeWhole[T](reply)
}

// command makes a call whose reply says no more than that it was accepted.
func (p *project) command(ctx context.Context, call call) error {
	reply, err := p.send(ctx, call)
	if err == nil && outcomeOf(reply.Body).success() != "true" {
		return reply.Garbled(errors.New("it does not say whether the request was accepted"))
	}
	return err
}

// outcome is what every reply may say of itself.
type outcome struct {
	Success      json.RawMessage `json:"is_success"` // a string or a boolean
	Message      string          `json:"message"`
	Code         string          `json:"error_code"`
	ErrorMessage string          `json:"error_msg"`
	// IAM nests its errors.
	Nested struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (o outcome) success() string { return strings.ToLower(strings.Trim(string(o.Success), `"`)) }

func (o outcome) refuses() bool {
	return o.success() == "false" || (o.Code != "" && o.success() != "true")
}

// outcomeOf reads an object, or the array that run and stop answer with. Whatever does not fit is
// left empty, and the HTTP status then speaks alone.
func outcomeOf(body []byte) outcome {
	body = bytes.TrimSpace(transport.TrimBOM(body))
	if !bytes.HasPrefix(body, []byte("[")) {
		var single outcome
		_ = json.Unmarshal(body, &single)
		return single
	}
	// An element for each job, and we never name more than one.
	var first [1]outcome
	_ = json.Unmarshal(body, &first)
	return first[0]
}

// failureOf sorts a reply, and returns nil for a success.
func (p *project) failureOf(reply *transport.Reply) *transport.Error {
	said := outcomeOf(reply.Body)
	if reply.OK() && !said.refuses() {
		return nil
	}
	failure := reply.Failure()
	failure.Code = transport.Excerpt(said.Code)
	failure.Message = p.secrets.mask(cmp.Or(said.ErrorMessage, said.Message, said.Nested.Message, failure.Message))
	if reply.OK() {
		failure.Class = transport.Refused
	}
	switch {
	case failure.Class != transport.Refused:
	case said.Code == codeNoSuchJob:
		failure.Class = transport.NotFound
	case said.Code == codeServerFault:
		failure.Class = transport.Unknown
	case said.Code == codeThrottled:
		failure.Class = transport.Passing
	}
	return failure
}
