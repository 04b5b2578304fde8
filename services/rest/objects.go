package rest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

func objectsDataSource() *schema.Resource {
	shared := localSchema()
	return crud.DataSource[*client]{
		Noun:        "objects",
		Description: "The objects in a collection of any JSON API, from all of its pages.",
		Connector:   connector,
		Schema: map[string]*schema.Schema{
			"path":       required(checked(attr.NotBlank(), text("The collection, after the provider's `base_url`. It is sent as typed."))),
			"find":       findBlock("How to list the collection. By default `GET {path}`."),
			"where":      jq("On an item: it is one of `objects`. By default all are."),
			"headers":    shared["headers"],
			"error_when": shared["error_when"],
			"busy_when":  shared["busy_when"],
			"objects":    {Type: schema.TypeString, Computed: true, Description: "The items, whole, in the order of the listing."},
		},
		Read: readObjects,
	}.Build()
}

func readObjects(ctx context.Context, op *operation) error {
	config := op.Data.GetRawConfig()
	d, err := describe(config)
	if err != nil {
		return err
	}
	if err := d.checkPaging(); err != nil {
		return mistake("find", err)
	}
	a := &api{description: d, client: op.Client}
	first, err := a.prepare(d.find, expr.Vars{expr.Page: 0, expr.Count: 0}, nil)
	if err != nil {
		return err
	}
	// No shared listing will do, since the data source may depend on a resource that was just made.
	listed, err := a.list(ctx, first, nil, onlyWitness)
	if err != nil {
		return err
	}
	objects := []expr.Value{}
	for _, o := range listed {
		if wanted, err := a.holds(d.where.orElse("true"), o); err != nil {
			return err
		} else if wanted {
			objects = append(objects, o.value)
		}
	}
	op.Data.SetId(d.path)
	return op.Data.Set("objects", expr.JSON(objects))
}
