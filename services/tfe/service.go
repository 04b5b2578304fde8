// Package tfe serves HCP Terraform.
package tfe

import "github.com/holdfast/terraform-provider-holdfast/services"

// Service describes the tfe block.
func Service() services.Service {
	return services.Service{Block: "tfe", Description: "Settings for HCP Terraform."}
}
