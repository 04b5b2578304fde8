package rest

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/shared"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

func connect(_ context.Context, settings crud.Settings) (*client, error) {
	address := settings.String("base_url", "HOLDFAST_REST_BASE_URL")
	if address == "" {
		return nil, errors.New("no address is set: set base_url or HOLDFAST_REST_BASE_URL")
	}
	base, err := transport.BaseURL(address)
	if err != nil {
		return nil, fmt.Errorf("base_url: %w", err)
	}
	var options transport.Options
	if options.TLS, err = tlsConfig(settings); err != nil {
		return nil, err
	}
	if rate := settings.Value("requests_per_second"); !rate.IsNull() {
		options.MaxRate, _ = rate.AsBigFloat().Float64()
	}

	c := newClient(base, options)
	c.scope = cmp.Or(strings.TrimRight(settings.String("scope"), "/"), base.String())
	c.header.Set("User-Agent", settings.UserAgent)
	if err := c.addHeaders(settings); err != nil {
		return nil, err
	}
	return c, c.signIn(settings, options.TLS)
}

func (c *client) addHeaders(settings crud.Settings) error {
	for name, value := range attr.KnownEntries(settings.Value("headers")) {
		if !httpguts.ValidHeaderFieldName(name) {
			return errors.New("headers: one of its keys is not the name of a header")
		}
		value = attr.Trim(value)
		c.header.Set(name, value)
		// Masking a media type would make every error about one unreadable.
		if name := http.CanonicalHeaderKey(name); name != "Accept" && name != "Content-Type" {
			// A server that quotes "token abc" may quote just "abc".
			_, credential, _ := strings.Cut(value, " ")
			redact.Conceal(value, credential)
		}
	}
	return nil
}

// signIn takes the one way that the block names, or else the token in the environment.
func (c *client) signIn(settings crud.Settings, secure *tls.Config) (err error) {
	var ways []string
	if c.header.Get("Authorization") != "" {
		ways = append(ways, "an Authorization header")
	}
	if username, password := settings.String("username"), settings.Secret("password"); username != "" || password != "" {
		ways = append(ways, "username and password")
		// Some APIs take their key as the user name, with no password.
		if password == "" {
			redact.Conceal(username)
		}
		c.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(username+":"+password)))
	}
	if block, given := settings.Block("oauth2"); given {
		ways = append(ways, "oauth2")
		if c.oauth, err = newOAuth(block, secure); err != nil {
			return err
		}
	}
	token := settings.Secret("token")
	if len(ways) == 0 {
		token = settings.Secret("token", "HOLDFAST_REST_TOKEN")
	}
	if token != "" {
		ways = append(ways, "token")
		c.header.Set("Authorization", "Bearer "+token)
	}
	if len(ways) > 1 {
		return fmt.Errorf("it has more than one way to sign in: %s; keep one", strings.Join(ways, ", "))
	}
	return nil
}

func tlsConfig(settings crud.Settings) (*tls.Config, error) {
	insecure := settings.Value("insecure")
	config := &tls.Config{InsecureSkipVerify: !insecure.IsNull() && insecure.True()}
	if authority := settings.String("ca_cert"); authority != "" {
		var err error
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			return nil, errors.New(`ca_cert holds no certificate: it takes PEM text, as file("ca.pem") gives, and not a path`)
		}
	}
	certificate, key := settings.String("client_cert"), settings.Secret("client_key")
	if certificate != "" || key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, fmt.Errorf("client_cert and client_key must both be PEM text, and belong together: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

var errNoToken = errors.New("oauth2.token_url gave no token")

// oauth signs in with OAuth client credentials. Its server gets none of the provider's headers.
type oauth struct {
	web    *http.Client
	grant  *clientcredentials.Config
	tokens shared.Memo[struct{}, *oauth2.Token]
	// rejected is the last token that the API refused.
	rejected atomic.Pointer[oauth2.Token]
}

func newOAuth(block crud.Settings, secure *tls.Config) (*oauth, error) {
	address := block.String("token_url")
	if _, err := transport.BaseURL(address); err != nil {
		return nil, fmt.Errorf("oauth2.token_url: %w", err)
	}
	// The address is used as typed, since its final slash or its query may matter.
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	grant := &clientcredentials.Config{
		TokenURL: address, ClientID: block.String("client_id"), ClientSecret: block.Secret("client_secret"),
		Scopes: attr.KnownStrings(block.Value("scopes")),
	}
	return &oauth{web: transport.New(transport.Options{UserAgent: block.UserAgent, TLS: secure}), grant: grant}, nil
}

func (o *oauth) token(ctx context.Context) (*oauth2.Token, error) {
	usable := func(token *oauth2.Token) bool { return token.Valid() && token != o.rejected.Load() }
	token, err := o.tokens.Fresh(ctx, struct{}{}, usable, func() (*oauth2.Token, error) { return wait.Retry(ctx, o.fetch) })
	if err != nil {
		// Whatever became of this call, the request that needed the token was not sent.
		return nil, apierr.Permanent(fmt.Errorf("%w: %w", errNoToken, err))
	}
	return token, nil
}

func (o *oauth) fetch(ctx context.Context) (*oauth2.Token, error) {
	token, err := o.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, o.web))
	if err == nil {
		redact.Conceal(token.AccessToken)
		return token, nil
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		failure := (&transport.Reply{Status: refusal.Response.StatusCode, Header: refusal.Response.Header, Body: refusal.Body}).Failure()
		if refusal.ErrorCode != "" && failure.Status < http.StatusInternalServerError {
			failure.Class = apierr.Refused
		}
		return nil, failure
	}
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return nil, apierr.Strip(err)
	}
	return nil, &apierr.Error{Class: apierr.Unknown, RetryFor: 30 * time.Second, Err: err}
}
