package cloudcontrol

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

const (
	desiredState     = "desired_state"
	sensitiveState   = "sensitive_desired_state"
	ignoreProperties = "ignore_properties"
	idempotencyKey   = "idempotency_key"
	skipValidation   = "skip_validation"
	givenSchema      = "schema"
	imported         = "imported"
	mirrored         = "mirrored"
)

func resourceSchema() map[string]*schema.Schema {
	attributes := addressSchema()
	attributes["type_name"].ForceNew = true
	attributes["region"].Description = "The object's region. Defaults to the provider's at the time of the create or import. Setting another replaces the object."

	// Only the type's schema can tell whether two documents differ, and the SDK lets a plan withdraw
	// the change to a computed argument alone.
	attributes[desiredState] = &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true, AtLeastOneOf: []string{desiredState}, ValidateDiagFunc: crud.Check(checkDocument),
		Description: "Required. The object's properties, as a JSON object that fits the type's schema. Nulls count as left out.",
	}
	attributes[sensitiveState] = optional("Properties that must appear in no plan, error or log, nor in `properties`. "+
		"It is merged over `desired_state`: objects member by member, while an array replaces the one below. State holds it in clear text.", checkDocument)
	attributes[sensitiveState].Sensitive, attributes[sensitiveState].DiffSuppressFunc = true, sameSecrets
	attributes[givenSchema] = optional("The type's schema as JSON, in place of the one that `DescribeType` returns.", func(text string) error {
		_, err := model.Load(text)
		return err
	})
	attributes[givenSchema].DiffSuppressFunc = sameSchema
	attributes[ignoreProperties] = &schema.Schema{
		Type: schema.TypeSet, Optional: true,
		Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: crud.Check(func(text string) error {
			_, err := model.ParsePointer(text)
			return err
		})},
		Description: "JSON Pointers, such as `/Tags` or `/Rules/*/Priority`, to properties that are set on create and left alone afterwards.",
	}
	attributes[idempotencyKey] = optional("Lets the apply after a `kill -9` find an object that the server names. "+
		"A key holds across the whole account for 36 hours, so make it unique to this resource in this environment.", nil)
	attributes[skipValidation] = &schema.Schema{
		Type: schema.TypeBool, Optional: true, Default: false,
		Description: "Leave the checking of the properties to AWS. Defaults to `false`.",
	}

	attributes["identifier"] = &schema.Schema{Type: schema.TypeString, Computed: true, Description: "The object's primary identifier. The parts of a compound one are joined by `|`."}
	attributes["properties"].Description += " What `sensitive_desired_state` sets is left out."
	attributes[imported] = &schema.Schema{
		Type: schema.TypeBool, Computed: true,
		Description: "True for an object that was imported or adopted, whose write-only values were therefore never known.",
	}
	attributes[mirrored] = &schema.Schema{
		Type: schema.TypeBool, Computed: true,
		Description: "True from an import until the first update of `desired_state`, which until then holds all of the object and not a configuration.",
	}
	return attributes
}

// addressSchema is what the resource and the data source share.
func addressSchema() map[string]*schema.Schema {
	region := optional("The object's region. Defaults to the provider's.", checkRegion)
	region.Computed = true
	return map[string]*schema.Schema{
		"type_name": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: crud.Check(checkTypeName),
			Description: "The resource type, such as `AWS::Logs::LogGroup`.",
		},
		"type_version_id": optional("The version of a private type. Defaults to its default version.", nil),
		"role_arn":        optional("An IAM role for Cloud Control to run the type's handlers as. By default they use the provider's credentials.", checkRole),
		"region":          region,
		"properties":      {Type: schema.TypeString, Computed: true, Description: "All of the object's readable properties, as JSON."},
	}
}

func sameSecrets(_, old, planned string, data *schema.ResourceData) bool {
	a, errA := model.Parse(old)
	b, errB := model.Parse(planned)
	return errA == nil && errB == nil && model.Equivalent(a, b, arguments(data.Get).ignored())
}

// sameSchema also hides the schema that a move has brought: the AWS provider stores the one it fetched.
func sameSchema(_, old, planned string, data *schema.ResourceData) bool {
	if crud.Configured(data, givenSchema).IsNull() {
		return true
	}
	a, errA := model.Parse(old)
	b, errB := model.Parse(planned)
	return errA == nil && errB == nil && a.String() == b.String()
}

var (
	typeNameForm = regexp.MustCompile(`^[A-Za-z0-9]{2,64}(::[A-Za-z0-9]{2,64}){2}$`)
	regionForm   = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	roleForm     = regexp.MustCompile(`^arn:.+:iam::[0-9]{12}:role/.+$`)
)

func checkTypeName(name string) error {
	if !typeNameForm.MatchString(name) {
		return fmt.Errorf("%q is not a type's name, such as AWS::Logs::LogGroup", name)
	}
	return nil
}

func checkRegion(region string) error {
	if !regionForm.MatchString(strings.TrimSpace(region)) {
		return fmt.Errorf("%q is not a region's code, such as eu-west-1", region)
	}
	return nil
}

func checkRole(arn string) error {
	if !roleForm.MatchString(arn) {
		return fmt.Errorf("%q is not the ARN of an IAM role, such as arn:aws:iam::123456789012:role/deploy", arn)
	}
	return nil
}

func checkDocument(text string) error {
	_, err := model.Parse(text)
	return err
}

func joinID(typeName, identifier string) string { return typeName + "," + identifier }

// cutRegion takes the optional REGION/ off an import ID. An import does not see the configured region.
func cutRegion(id string) (region, rest string) {
	if region, rest, found := strings.Cut(id, "/"); found && regionForm.MatchString(region) {
		return region, rest
	}
	return "", id
}

// splitID cuts at the first comma: an identifier may hold more, and a type's name none.
// Space round the identifier stays, since without it the name may be another object's.
func splitID(id string) (typeName, identifier string, err error) {
	typeName, identifier, _ = strings.Cut(id, ",")
	typeName = strings.TrimSpace(typeName)
	if checkTypeName(typeName) != nil || strings.TrimSpace(identifier) == "" {
		return "", "", errors.New("the ID must be TYPE,IDENTIFIER, such as AWS::Logs::LogGroup,/app/web")
	}
	return typeName, identifier, nil
}
