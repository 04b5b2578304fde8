// Package dli serves Flink JAR jobs on Huawei Cloud's Data Lake Insight.
package dli

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

var connector = crud.Connector[*client]{Block: "huaweicloud", Connect: connect}

type operation = crud.Op[*client]

// Service describes the huaweicloud block and what it serves.
func Service() services.Service {
	secret := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, Sensitive: true, Description: description}
	}
	return services.Service{
		Block: connector.Block,
		Description: "Sign-in to Huawei Cloud with an access key. An argument outranks its environment variables, which count in the order listed. " +
			"Profiles and the instance metadata service are not used.",
		Settings: map[string]*schema.Schema{
			"region":         optional(schema.TypeString, "The region of every job that names none. Or `HW_REGION_NAME`, `OS_REGION_NAME`.", nil),
			"project_id":     optional(schema.TypeString, "The project in that region. Or `HW_PROJECT_ID`, `OS_PROJECT_ID`, `HUAWEICLOUD_SDK_PROJECT_ID`. If it is not set, and for any other region, IAM is asked.", nil),
			"access_key":     secret("The access key ID. Or `HW_ACCESS_KEY`, `OS_ACCESS_KEY`, `HUAWEICLOUD_SDK_AK`."),
			"secret_key":     secret("The secret access key. Or `HW_SECRET_KEY`, `OS_SECRET_KEY`, `HUAWEICLOUD_SDK_SK`."),
			"security_token": secret("The token that comes with temporary keys. Or `HW_SECURITY_TOKEN`, `HUAWEICLOUD_SDK_SECURITY_TOKEN`."),
			"cloud":          optional(schema.TypeString, "The domain under which the hosts are found. Or `HW_CLOUD`. Defaults to `myhuaweicloud.com`, and to `myhuaweicloud.eu` for `eu-west-101`.", nil),
			"endpoint":       optional(schema.TypeString, "The base URL of DLI, for jobs in every region. Defaults to `https://dli.REGION.CLOUD`.", crud.Address()),
			"iam_endpoint": optional(schema.TypeString, "The base URL of IAM, which is asked only for project IDs. Or `HW_AUTH_URL`, `OS_AUTH_URL`, `HUAWEICLOUD_SDK_IAM_ENDPOINT`. "+
				"Defaults to `endpoint` if that is set, and otherwise to `https://iam.REGION.CLOUD`.", crud.Address()),
		},
		Resources: map[string]*schema.Resource{jobType: jobResource()},
		Moves:     []services.Move{{From: "huaweicloud_dli_flinkjar_job", To: jobType, SchemaVersions: []int64{0}, Convert: moveJob}},
	}
}
