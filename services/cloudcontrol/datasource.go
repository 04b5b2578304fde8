package cloudcontrol

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

func dataSource() *schema.Resource {
	attributes := addressSchema()
	attributes["identifier"] = &schema.Schema{
		Type: schema.TypeString, Required: true, ValidateDiagFunc: crud.NotBlank(),
		Description: "The object's primary identifier, with the parts of a compound one joined by `|`, or any of its identifiers as a JSON object.",
	}
	return crud.DataSource[*client]{
		Noun:        "Cloud Control resource",
		Description: "Reads an object of any type that AWS Cloud Control serves, however it was made.",
		Connector:   connector,
		Schema:      attributes,
		Read:        readDataSource,
	}.Build()
}

func readDataSource(ctx context.Context, op *operation) error {
	h, identifier := arguments(op.Data.Get).handlers(op.Client), crud.Get[string](op.Data, "identifier")
	found, err := h.read(ctx, identifier, patience{refusal: once.SettleBriefly})
	if err != nil {
		return fmt.Errorf("%s in %s: %w", joinID(h.typeName, identifier), h.region, err)
	}
	op.Data.SetId(joinID(h.typeName, found.identifier))
	return crud.Set(op.Data, crud.Values{"properties": found.text, "region": h.region})
}
