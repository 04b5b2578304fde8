package cloudcontrol

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
)

// assumeRoles signs in with the web identity, if there is one, and then assumes each role with the session before it.
func assumeRoles(base aws.Config, settings crud.Settings) (aws.Config, error) {
	if identity, set := settings.Block(webIdentityBlock); set {
		source, err := assumeWithWebIdentity(base, identity)
		if err != nil {
			return base, fmt.Errorf("%s: %w", webIdentityBlock, err)
		}
		base = signedBy(base, cached(source))
	}
	roles := settings.Blocks(roleBlock)
	for i, role := range roles {
		switch {
		case role.String("role_arn") != "":
			base = signedBy(base, cached(assumeRole(base, role)))
		case len(roles) > 1:
			// To skip one link of a chain would be to work as another role than was meant.
			return base, fmt.Errorf("%s block %d of %d has no role_arn", roleBlock, i+1, len(roles))
		}
	}
	return base, nil
}

func assumeRole(base aws.Config, role crud.Settings) aws.CredentialsProvider {
	text := func(argument string) *string { return orNil(role.String(argument)) }
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(base), role.String("role_arn"), func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = role.String("session_name")
		o.ExternalID, o.SourceIdentity, o.Policy = text("external_id"), text("source_identity"), text("policy")
		o.Duration, o.PolicyARNs = sessionDuration(role), sessionPolicies(role)
		o.TransitiveTagKeys = attr.KnownStrings(role.Value("transitive_tag_keys"))
		for key, value := range attr.KnownEntries(role.Value("tags")) {
			o.Tags = append(o.Tags, ststypes.Tag{Key: &key, Value: &value})
		}
	})
}

func assumeWithWebIdentity(base aws.Config, identity crud.Settings) (aws.CredentialsProvider, error) {
	arn := identity.String("role_arn", "AWS_ROLE_ARN")
	token := webIdentityToken{text: identity.Secret("web_identity_token"), file: identity.String("web_identity_token_file")}
	switch {
	case arn == "":
		return nil, errors.New("set role_arn, or AWS_ROLE_ARN")
	case token.text != "" && token.file != "":
		return nil, errors.New("set only one of web_identity_token and web_identity_token_file")
	case token.text == "":
		if token.file = identity.String("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE"); token.file == "" {
			return nil, errors.New("set web_identity_token or web_identity_token_file, or AWS_WEB_IDENTITY_TOKEN_FILE")
		}
	}
	// The token is the proof of identity, so the call is not signed.
	base.Credentials = nil
	return stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(base), arn, token, func(o *stscreds.WebIdentityRoleOptions) {
		o.RoleSessionName, o.Policy = identity.String("session_name", "AWS_ROLE_SESSION_NAME"), orNil(identity.String("policy"))
		o.Duration, o.PolicyARNs = sessionDuration(identity), sessionPolicies(identity)
	}), nil
}

// webIdentityToken reads its file anew for each session, since CI systems and Kubernetes replace the token as it ages.
type webIdentityToken struct{ text, file string }

func (t webIdentityToken) GetIdentityToken() ([]byte, error) {
	if t.text != "" {
		return []byte(t.text), nil
	}
	content, err := os.ReadFile(t.file)
	token := attr.Trim(string(content))
	redact.Conceal(token)
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty", t.file)
	}
	return []byte(token), err
}

func sessionDuration(block crud.Settings) time.Duration {
	duration, _ := time.ParseDuration(block.String("duration")) // validated; zero means the default
	return duration
}

func sessionPolicies(block crud.Settings) []ststypes.PolicyDescriptorType {
	var policies []ststypes.PolicyDescriptorType
	for _, arn := range attr.KnownStrings(block.Value("policy_arns")) {
		policies = append(policies, ststypes.PolicyDescriptorType{Arn: &arn})
	}
	return policies
}
