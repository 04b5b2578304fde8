package databricks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/databricks/databricks-sdk-go/config"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	authToken = "pat"
	authBasic = "basic"
	authOAuth = "oauth-m2m"
)

// signer adds the credentials for one account to a request.
type signer func(request *http.Request, account string) error

func connect(_ context.Context, settings crud.Settings) (*client, error) {
	web := transport.New(transport.Options{UserAgent: settings.UserAgent})
	resolved, err := resolveSettings(settings, web)
	if err != nil {
		return nil, err
	}
	base, err := transport.BaseURL(resolved.Host)
	if err != nil {
		return nil, fmt.Errorf("host: %w", err)
	}
	base.Path = ""
	// The SDK parses the host again when it signs, and cannot read a bare address with a port.
	resolved.Host = base.String()
	c := &client{web: web, origin: resolved.Host, defaultAccount: resolved.AccountID}

	if resolved.AuthType, err = chooseMethod(resolved); err != nil {
		return nil, err
	}
	switch resolved.AuthType {
	case authOAuth:
		c.sign = newServicePrincipal(web, c.origin, resolved.ClientID, resolved.ClientSecret).sign
		return c, nil
	case authToken:
		// The transport would refuse it too, but could not name the setting.
		if strings.ContainsFunc(resolved.Token, unicode.IsControl) {
			return nil, errors.New("token must be one line of text, with no control characters")
		}
	case authBasic:
		settings.Warn("Databricks has retired sign-in with a username and password",
			"It ended on 2024-07-10, so expect it to be refused. Use an OAuth service principal: set client_id and client_secret.")
	}
	c.sign = func(request *http.Request, _ string) error { return resolved.Authenticate(request) }
	return c, nil
}

// resolveSettings leaves the order of arguments, environment and profile to the vendor's SDK, so that
// it is the one that Databricks users know.
func resolveSettings(settings crud.Settings, web *http.Client) (*config.Config, error) {
	resolved := &config.Config{
		Host:          settings.String("host", "DATABRICKS_HOST"),
		AccountID:     settings.String("account_id", "DATABRICKS_ACCOUNT_ID"),
		Token:         settings.Secret("token", "DATABRICKS_TOKEN"),
		ClientID:      settings.String("client_id", "DATABRICKS_CLIENT_ID"),
		ClientSecret:  settings.Secret("client_secret", "DATABRICKS_CLIENT_SECRET"),
		Username:      settings.String("username", "DATABRICKS_USERNAME"),
		Password:      settings.Secret("password", "DATABRICKS_PASSWORD"),
		Profile:       settings.String("profile", "DATABRICKS_CONFIG_PROFILE"),
		ConfigFile:    settings.String("config_file", "DATABRICKS_CONFIG_FILE"),
		AuthType:      strings.ToLower(settings.String("auth_type", "DATABRICKS_AUTH_TYPE")),
		HTTPTransport: web.Transport,
		// Only account hosts have this API, which saves the SDK's discovery call and its minutes of retries.
		HostMetadataResolver: func(context.Context, string) (*config.HostMetadata, error) {
			return &config.HostMetadata{HostType: config.AccountHost}, nil
		},
	}
	err := resolved.EnsureResolved()
	transport.Conceal(resolved.Token, resolved.ClientSecret, resolved.Password)
	switch {
	case err != nil && strings.Contains(err.Error(), "more than one authorization method"):
		return nil, fmt.Errorf("%w. Remove one of them, or pick one with auth_type", err)
	case err != nil:
		return nil, err
	case resolved.Host == "":
		return nil, errors.New("no host is set: set host, DATABRICKS_HOST or a profile to the account console, such as https://accounts.cloud.databricks.com")
	default:
		return resolved, nil
	}
}

// chooseMethod names the method outright. Left to choose, the SDK hides why a method failed, and goes
// on to try other programs and cloud identities.
func chooseMethod(resolved *config.Config) (string, error) {
	methods := []struct {
		name, needs   string
		first, second string
	}{
		{authToken, "token", resolved.Token, resolved.Token},
		{authOAuth, "client_id and client_secret", resolved.ClientID, resolved.ClientSecret},
		{authBasic, "username and password", resolved.Username, resolved.Password},
	}
	for _, method := range methods {
		if resolved.AuthType != method.name && (resolved.AuthType != "" || cmp.Or(method.first, method.second) == "") {
			continue
		}
		if method.first == "" || method.second == "" {
			return "", fmt.Errorf("%s sign-in needs %s", method.name, method.needs)
		}
		return method.name, nil
	}
	if resolved.AuthType == "" {
		return "", errors.New("no credentials are set: set client_id and client_secret, or token, or profile, in the block or as DATABRICKS_ variables")
	}
	return resolved.AuthType, nil
}
