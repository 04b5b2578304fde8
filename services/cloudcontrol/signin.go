package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go/logging"
	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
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
	base = overTransport(base, options)
	if role, _ := settings.Block("assume_role"); role.String("role_arn") != "" {
		base.Credentials = guarded{aws.NewCredentialsCache(assumeRole(base, role))}
	}
	return newClient(base), nil
}

func loadConfig(ctx context.Context, settings crud.Settings) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(settings.String("region", "AWS_REGION", "AWS_DEFAULT_REGION")),
		config.WithSharedConfigProfile(settings.String("profile")),
		config.WithLogger(logging.Nop{}),
	}
	switch key, secret, token := settings.String("access_key"), settings.Secret("secret_key"), settings.Secret("token"); {
	case key != "" && secret != "":
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(key, secret, token)))
	case key != "" || secret != "" || token != "":
		return aws.Config{}, errors.New("access_key and secret_key must be set together, and token only with them")
	}
	if address := settings.String("endpoint", "AWS_ENDPOINT_URL"); address != "" {
		endpoint, err := transport.BaseURL(address)
		if err != nil {
			return aws.Config{}, fmt.Errorf("endpoint: %w", err)
		}
		options = append(options, config.WithBaseEndpoint(endpoint.String()))
	}

	loaded, err := config.LoadDefaultConfig(ctx, options...)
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
	base.HTTPClient = sorter{transport.New(options)}
	base.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	base.RetryMaxAttempts = 0
	base.Credentials = guarded{base.Credentials}
	return base
}

func assumeRole(base aws.Config, role crud.Settings) aws.CredentialsProvider {
	text := func(argument string) *string { return orNil(role.String(argument)) }
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(base), role.String("role_arn"), func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = role.String("session_name")
		o.ExternalID, o.SourceIdentity, o.Policy = text("external_id"), text("source_identity"), text("policy")
		o.Duration, _ = time.ParseDuration(role.String("duration")) // validated; zero means the default
		o.TransitiveTagKeys = stringsIn(role.Value("transitive_tag_keys"))
		for _, policy := range stringsIn(role.Value("policy_arns")) {
			o.PolicyARNs = append(o.PolicyARNs, ststypes.PolicyDescriptorType{Arn: &policy})
		}
		if tags := role.Value("tags"); !tags.IsNull() {
			for key, value := range tags.AsValueMap() {
				if !value.IsNull() {
					o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: new(value.AsString())})
				}
			}
		}
	})
}

func checkSessionDuration(value string) error {
	if duration, err := time.ParseDuration(value); err != nil || duration < 15*time.Minute || duration > 12*time.Hour {
		return fmt.Errorf("%q is not a duration from 15m to 12h", value)
	}
	return nil
}

// stringsIn lists the known strings of a collection, which may be null or unknown.
func stringsIn(collection cty.Value) []string {
	if collection.IsNull() || !collection.IsKnown() {
		return nil
	}
	var texts []string
	for _, element := range collection.AsValueSlice() {
		if element.IsKnown() && !element.IsNull() {
			texts = append(texts, element.AsString())
		}
	}
	return texts
}

// guarded conceals the credentials from any source. However getting them fails, the call that they
// were for has not been sent, so its outcome is never unknown.
type guarded struct{ source aws.CredentialsProvider }

func (g guarded) Retrieve(ctx context.Context) (aws.Credentials, error) {
	got, err := g.source.Retrieve(ctx)
	if err == nil {
		// Keys that were read from a file into the environment often end in a newline.
		got.AccessKeyID, got.SecretAccessKey, got.SessionToken = strings.TrimSpace(got.AccessKeyID), strings.TrimSpace(got.SecretAccessKey), strings.TrimSpace(got.SessionToken)
		transport.Conceal(got.SecretAccessKey, got.SessionToken)
		return got, nil
	}
	failure := &transport.Error{Class: transport.Refused, Message: "getting AWS credentials", Err: transport.Strip(err)}
	if cause, ok := errors.AsType[*transport.Error](err); ok && (cause.Class == transport.Passing || cause.Class == transport.Unknown) {
		failure.Class, failure.Patience, failure.RetryAfter = transport.Passing, cause.Patience, cause.RetryAfter
	} else {
		failure.Err = once.Advise(failure.Err, "Check the aws block's access_key and secret_key, profile and assume_role, or the AWS_ environment variables.")
	}
	return got, failure
}
