// Package ddcloud serves CloudControl server backup.
package ddcloud

import "github.com/holdfast/terraform-provider-holdfast/services"

// Service describes the ddcloud block.
func Service() services.Service {
	return services.Service{Block: "ddcloud", Description: "Settings for CloudControl server backup."}
}
