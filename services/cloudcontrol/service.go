// Package cloudcontrol serves AWS Cloud Control: any resource type, driven by that type's schema.
package cloudcontrol

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

var connector = crud.Connector[*client]{Block: "aws", Connect: connect}

type operation = crud.Op[*client]

// Service describes the aws block and what it serves.
func Service() services.Service {
	return services.Service{
		Block: connector.Block,
		Description: "Sign-in to AWS. Credentials come from the first of: `access_key` and `secret_key`; `profile`; " +
			"`AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`; a web identity token; the shared configuration and credentials files; " +
			"the container's or instance's role. `assume_role` is applied on top of them.",
		Settings:    settingsSchema(),
		Resources:   map[string]*schema.Resource{resourceType: resource()},
		DataSources: map[string]*schema.Resource{resourceType: dataSource()},
		Moves:       []services.Move{{From: "aws_cloudcontrolapi_resource", To: resourceType, SchemaVersions: []int64{0}, Convert: move}},
	}
}

func settingsSchema() map[string]*schema.Schema {
	return map[string]*schema.Schema{
		"region":     optional("The region of every resource that names none. Or `AWS_REGION`, `AWS_DEFAULT_REGION`, or the profile's.", checkRegion),
		"profile":    optional("A profile in the shared configuration files. Or `AWS_PROFILE`.", nil),
		"access_key": optional("An access key ID. Or `AWS_ACCESS_KEY_ID`.", nil),
		"secret_key": {Type: schema.TypeString, Optional: true, Sensitive: true, Description: "Its secret. Or `AWS_SECRET_ACCESS_KEY`."},
		"token":      {Type: schema.TypeString, Optional: true, Sensitive: true, Description: "The session token of temporary credentials. Or `AWS_SESSION_TOKEN`."},
		"endpoint": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: crud.Address(),
			Description: "A base URL that serves Cloud Control, CloudFormation and STS in place of AWS. Or `AWS_ENDPOINT_URL`.",
		},
		"assume_role": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Description: "An IAM role to assume before any other call.",
			Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"role_arn":        optional("The role. Without it the block has no effect.", nil),
				"session_name":    optional("The name of the session.", nil),
				"external_id":     optional("The external ID that the role's trust policy asks for.", nil),
				"source_identity": optional("The source identity to set on the session.", nil),
				"duration":        optional("How long a session lasts, from `15m` to `12h`. It is renewed as needed.", checkSessionDuration),
				"policy":          optional("A JSON policy that narrows the session's rights.", nil),
				"policy_arns":     stringSet("Managed policies that narrow the session's rights."),
				"tags":            {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: "Session tags."},

				"transitive_tag_keys": stringSet("The session tags that pass on to further sessions."),
			}},
		},
	}
}

// optional is a string argument. Its check does not see "", which means unset.
func optional(description string, check func(string) error) *schema.Schema {
	argument := &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
	if check != nil {
		argument.ValidateDiagFunc = crud.Check(func(value string) error {
			if value == "" {
				return nil
			}
			return check(value)
		})
	}
	return argument
}

func stringSet(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

// move adds the type's name to the upstream's ID, which is the identifier alone.
func move(state services.State) error {
	identifier, idErr := services.Attribute[string](state, "id")
	typeName, typeErr := services.Attribute[string](state, "type_name")
	// Versions of the AWS provider before 6 store no region. The first refresh fills it in.
	region, regionErr := services.Attribute[string](state, "region")
	if err := errors.Join(idErr, typeErr, regionErr); err != nil {
		return err
	}
	if err := checkTypeName(typeName); err != nil {
		return fmt.Errorf("attribute type_name: %w", err)
	}
	return errors.Join(
		services.SetAttribute(state, "id", joinID(typeName, identifier)),
		services.SetAttribute(state, "identifier", identifier),
		services.SetAttribute(state, "region", region),
		services.SetAttribute(state, imported, false),
		services.SetAttribute(state, mirrored, false),
	)
}
