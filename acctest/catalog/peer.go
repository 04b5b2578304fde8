package catalog

import (
	"fmt"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator/cloudcontrol"
)

// PeerPlugins is the environment variable that names a plugin folder with HashiCorp's AWS provider,
// beside which Holdfast is measured and from which it takes over.
const PeerPlugins = "HOLDFAST_PEER_PLUGINS"

// PeerType is that provider's Cloud Control resource.
const PeerType = "aws_cloudcontrolapi_resource"

// PeerEnvironment points every AWS service of that provider at the Cloud Control emulator.
func PeerEnvironment(url string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + url, "AWS_REGION=" + cloudcontrol.Region,
		"AWS_ACCESS_KEY_ID=" + cloudcontrol.AccessKey, "AWS_SECRET_ACCESS_KEY=" + cloudcontrol.SecretKey,
	}
}

// LogGroup is one resource, named app, in arguments that both providers take.
func LogGroup(resourceType string) string {
	return fmt.Sprintf(`resource %q "app" {
  type_name     = "AWS::Logs::LogGroup"
  desired_state = jsonencode({ LogGroupName = "app", RetentionInDays = 30, Tags = [{ Key = "team", Value = "web" }] })
}
`, resourceType)
}
