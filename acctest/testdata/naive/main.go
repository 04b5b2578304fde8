// Command naive is a provider with one of two classic flaws, for the sweep to catch. An argument picks it.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

type client struct{ base, account, token string }

type storage struct {
	ID string `json:"storage_configuration_id"`
}

// call repeats a request after any failure, which is harmless for all but a create.
func (c client) call(ctx context.Context, method, path, body string, tries int) (reply storage, err error) {
	for range tries {
		if reply, err = c.send(ctx, method, path, body); err == nil || ctx.Err() != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return reply, err
}

func (c client) send(ctx context.Context, method, path, body string) (reply storage, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader([]byte(body)))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		return reply, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return reply, json.NewDecoder(response.Body).Decode(&reply)
}

func create(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c, flaw := meta.(client), data.Get("flaw")
	tries := 1
	if flaw == "resends" {
		tries = 3
	}
	made, err := c.call(ctx, http.MethodPost, "", `{"storage_configuration_name": "logs", "root_bucket_info": {"bucket_name": "logs"}}`, tries)
	if err != nil {
		return diag.FromErr(err)
	}
	if flaw == "late ID" {
		if _, err := c.call(ctx, http.MethodGet, "/"+made.ID, "", 3); err != nil {
			return diag.FromErr(err)
		}
	}
	data.SetId(c.account + "/" + made.ID)
	return nil
}

func remove(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c := meta.(client)
	_, err := c.call(ctx, http.MethodDelete, data.Id()[len(c.account):], "", 3)
	return diag.FromErr(err)
}

func main() {
	text := &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
	block := &schema.Resource{Schema: map[string]*schema.Schema{"host": text, "account_id": text, "token": text}}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: func() *schema.Provider {
		return &schema.Provider{
			Schema: map[string]*schema.Schema{"databricks": {Type: schema.TypeList, Required: true, Elem: block}},
			ResourcesMap: map[string]*schema.Resource{"holdfast_databricks_storage_configuration": {
				Schema: map[string]*schema.Schema{"flaw": text}, CreateContext: create, ReadContext: schema.NoopContext, DeleteContext: remove,
			}},
			ConfigureContextFunc: func(_ context.Context, data *schema.ResourceData) (any, diag.Diagnostics) {
				get := func(name string) string { return data.Get("databricks.0." + name).(string) }
				return client{get("host") + "/api/2.0/accounts/" + get("account_id") + "/storage-configurations", get("account_id"), get("token")}, nil
			},
		}
	}})
}
