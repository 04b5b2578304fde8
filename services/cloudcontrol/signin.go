package cloudcontrol

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go/logging"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

func connect(ctx context.Context, settings crud.Settings) (*client, error) {
	base, err := loadConfig(ctx, settings)
	if err != nil {
		return nil, err
	}
	options := transport.Options{UserAgent: settings.UserAgent}
	// The SDK has put the certificates of AWS_CA_BUNDLE in its own client.
	if own, ok := base.HTTPClient.(*awshttp.BuildableClient); ok {
		options.TLS = own.GetTransport().TLSClientConfig
	}
	if base, err = assumeRoles(overTransport(base, options), settings); err != nil {
		return nil, err
	}
	c := newClient(base)
	c.providerTags = tagsIn(settings.Value(defaultTagsKey))
	return c, c.checkAllowed(ctx, attr.KnownStrings(settings.Value(allowedAccounts)))
}

func loadConfig(ctx context.Context, settings crud.Settings) (aws.Config, error) {
	options := []func(*awsconfig.LoadOptions) error{
		awsconfig.WithRegion(settings.String("region", "AWS_REGION", "AWS_DEFAULT_REGION")),
		awsconfig.WithSharedConfigProfile(settings.String("profile")),
		awsconfig.WithLogger(logging.Nop{}),
		awsconfig.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = renewBefore }),
	}
	_, hasWebIdentity := settings.Block(webIdentityBlock)
	switch key, secret, token := settings.String("access_key"), settings.Secret("secret_key"), settings.Secret("token"); {
	case hasWebIdentity:
		// It needs no other credentials, so none are looked for.
		options = append(options, awsconfig.WithCredentialsProvider(aws.AnonymousCredentials{}))
	case key != "" && secret != "":
		options = append(options, awsconfig.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(key, secret, token)))
	case key != "" || secret != "" || token != "":
		return aws.Config{}, errors.New("access_key and secret_key must be set together, and token only with them")
	}
	if address := settings.String("endpoint", "AWS_ENDPOINT_URL"); address != "" {
		endpoint, err := transport.BaseURL(address)
		if err != nil {
			return aws.Config{}, fmt.Errorf("endpoint: %w", err)
		}
		options = append(options, awsconfig.WithBaseEndpoint(endpoint.String()))
	}

	loaded, err := awsconfig.LoadDefaultConfig(ctx, options...)
	switch {
	case err != nil:
		return loaded, err
	case loaded.Region == "":
		return loaded, errors.New("no region is set: set region, or AWS_REGION, or use a profile that has one")
	case settings.String("endpoint") != "":
		// The SDK's clients would let variables such as AWS_ENDPOINT_URL_STS outrank the argument.
		loaded.ConfigSources = nil
	}
	return loaded, nil
}

// overTransport sends the SDK's calls through our transport, with its own retries and their quota off.
func overTransport(base aws.Config, options transport.Options) aws.Config {
	options.Throttled = throttled
	base.HTTPClient = sorter{transport.New(options), &sessions{}}
	base.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	base.RetryMaxAttempts = 0
	return signedBy(base, base.Credentials)
}
