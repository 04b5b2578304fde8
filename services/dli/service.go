// Package dli serves Huawei Cloud DLI.
package dli

import "github.com/holdfast/terraform-provider-holdfast/services"

// Service describes the huaweicloud block.
func Service() services.Service {
	return services.Service{Block: "huaweicloud", Description: "Settings for Huawei Cloud DLI."}
}
