// Package cloudcontrol serves AWS Cloud Control.
package cloudcontrol

import "github.com/holdfast/terraform-provider-holdfast/services"

// Service describes the aws block.
func Service() services.Service {
	return services.Service{Block: "aws", Description: "Settings for AWS Cloud Control."}
}
