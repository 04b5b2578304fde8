package dli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// Both become part of a host name, to which signed requests are sent.
var (
	regionPattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	domainPattern = regexp.MustCompile(`^[a-zA-Z0-9-]+(\.[a-zA-Z0-9-]+)+$`)
)

type client struct {
	web  *http.Client
	keys credentials

	// region and projectID are the provider's own. Either may be empty.
	region, projectID            string
	cloud, endpoint, iamEndpoint string

	projectIDs transport.Memo[string, string] // by region
}

func connect(_ context.Context, settings crud.Settings) (*client, error) {
	c := &client{
		web: transport.New(transport.Options{UserAgent: settings.UserAgent}),
		keys: credentials{
			accessKey:     settings.Secret("access_key", "HW_ACCESS_KEY", "OS_ACCESS_KEY", "HUAWEICLOUD_SDK_AK"),
			secretKey:     settings.Secret("secret_key", "HW_SECRET_KEY", "OS_SECRET_KEY", "HUAWEICLOUD_SDK_SK"),
			securityToken: settings.Secret("security_token", "HW_SECURITY_TOKEN", "HUAWEICLOUD_SDK_SECURITY_TOKEN"),
		},
		region:    settings.String("region", "HW_REGION_NAME", "OS_REGION_NAME"),
		projectID: settings.String("project_id", "HW_PROJECT_ID", "OS_PROJECT_ID", "HUAWEICLOUD_SDK_PROJECT_ID"),
		cloud:     settings.String("cloud", "HW_CLOUD"),
	}
	if c.keys.accessKey == "" || c.keys.secretKey == "" {
		return nil, errors.New("sign-in needs both access_key and secret_key: set them in the block, or as HW_ACCESS_KEY and HW_SECRET_KEY")
	}
	// The transport would refuse it too, but could not name the setting.
	if strings.ContainsAny(c.keys.accessKey+c.keys.securityToken+c.projectID, "\r\n") {
		return nil, errors.New("access_key, security_token and project_id must each be on one line")
	}
	if c.cloud != "" && !domainPattern.MatchString(c.cloud) {
		return nil, fmt.Errorf("cloud must be a domain such as myhuaweicloud.com, not %q; for a URL, set endpoint", c.cloud)
	}
	if err := checkRegion(c.region); err != nil {
		return nil, fmt.Errorf("region: %w", err)
	}

	var err error
	if c.endpoint, err = settings.Address("endpoint"); err != nil {
		return nil, err
	}
	if c.iamEndpoint, err = settings.Address("iam_endpoint", "HW_AUTH_URL", "OS_AUTH_URL", "HUAWEICLOUD_SDK_IAM_ENDPOINT"); err != nil {
		return nil, err
	}
	// HW_AUTH_URL names the version too. Whoever sets only endpoint expects no other host to be called.
	c.iamEndpoint = cmp.Or(strings.TrimSuffix(c.iamEndpoint, "/v3"), c.endpoint)
	return c, nil
}

func checkRegion(region string) error {
	switch lower := strings.ToLower(region); {
	case region == "" || regionPattern.MatchString(region):
		return nil
	case regionPattern.MatchString(lower):
		return fmt.Errorf("%q must be written %q", region, lower)
	default:
		return fmt.Errorf("%q is not a region such as ap-southeast-1", region)
	}
}

// in returns the project of a region, for the use of one operation.
func (c *client) in(ctx context.Context, region string, secrets argumentSecrets) (*project, error) {
	if err := checkRegion(region); err != nil {
		return nil, err
	}
	if region == "" && (c.endpoint == "" || c.projectID == "") {
		return nil, errors.New("no region is set: set region on the resource or in the provider's huaweicloud block, or HW_REGION_NAME")
	}
	id, err := c.projectOf(ctx, region, secrets)
	if err != nil {
		return nil, once.Advise(transport.Errorf(transport.Refused, "finding the project of region %s: %w", region, err),
			"Check the region's name and iam_endpoint. For the provider's own region, project_id makes this look-up needless.")
	}
	return &project{client: c, id: id, origin: cmp.Or(c.endpoint, c.originOf("dli", region)), secrets: secrets}, nil
}

func (c *client) originOf(service, region string) string {
	domain := "myhuaweicloud.com"
	if region == "eu-west-101" {
		domain = "myhuaweicloud.eu"
	}
	return "https://" + service + "." + region + "." + cmp.Or(c.cloud, domain)
}

func (c *client) projectOf(ctx context.Context, region string, secrets argumentSecrets) (string, error) {
	if c.projectID != "" && (c.region == region || c.region == "") {
		return c.projectID, nil
	}
	return c.projectIDs.Get(ctx, region, func() (string, error) {
		return transport.Retry(ctx, func(ctx context.Context) (string, error) { return c.findProject(ctx, region, secrets) })
	})
}

type iamProject struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type projectList struct {
	Projects []iamProject `json:"projects"`
}

func (l projectList) Whole() bool { return l.Projects != nil }

func (c *client) findProject(ctx context.Context, region string, secrets argumentSecrets) (string, error) {
	iam := &project{client: c, origin: cmp.Or(c.iamEndpoint, c.originOf("iam", region)), secrets: secrets}
	listed, err := fetch[projectList](ctx, iam, call{method: http.MethodGet, path: "/v3/projects", query: url.Values{"name": {region}}})
	if err != nil {
		return "", err
	}
	// A region's subprojects have names that begin with its own.
	named := slices.DeleteFunc(listed.Projects, func(p iamProject) bool { return p.Name != region || p.ID == "" })
	if len(named) != 1 {
		return "", fmt.Errorf("IAM lists %d projects of that name, not one", len(named))
	}
	return named[0].ID, nil
}
