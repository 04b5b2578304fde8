package crud

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// DataSource describes a data source whose service has a client of type C.
type DataSource[C any] struct {
	Noun        string
	Description string
	Connector   Connector[C]
	Schema      map[string]*schema.Schema
	// Read sets the ID and the attributes.
	Read func(context.Context, *Op[C]) error
}

// Build returns the data source as the SDK wants it.
func (s DataSource[C]) Build() *schema.Resource {
	runner := Resource[C]{Noun: s.Noun, Connector: s.Connector}
	return &schema.Resource{
		Description:   s.Description,
		Schema:        s.Schema,
		Timeouts:      &schema.ResourceTimeout{Read: new(defaultReadTimeout)},
		UseJSONNumber: true,
		ReadWithoutTimeout: func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
			session := meta.(*Session)
			op := runner.begin(Read, data, session)
			return report(op, session, runner.run(ctx, op, session, s.Read))
		},
	}
}
