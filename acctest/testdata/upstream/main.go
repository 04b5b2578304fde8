// Command upstream stands in for the provider that a resource is moved from, which the CLI must be
// able to start. Each of its operations is an error, so a test notices if one is asked for.
package main

import (
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

func main() {
	refuse := func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return diag.Errorf("the old provider was asked to change the object")
	}
	resource := &schema.Resource{
		SchemaVersion: 9, // no lower than any state that it is shown
		Schema:        map[string]*schema.Schema{"unused": {Type: schema.TypeString, Optional: true, ForceNew: true}},
		CreateContext: refuse,
		ReadContext:   schema.NoopContext,
		DeleteContext: refuse,
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{ResourcesMap: map[string]*schema.Resource{os.Getenv("UPSTREAM_TYPE"): resource}}
	}})
}
