package provider

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func TestSchemaIsValid(t *testing.T) {
	if err := assemble("test", allServices()).InternalValidate(); err != nil {
		t.Error(err)
	}
}

func TestEveryAttributeIsDescribedAndSecretsAreSensitive(t *testing.T) {
	secret := regexp.MustCompile(`(^|_)(token|password|secret|secret_key)$`)
	var check func(path string, attributes map[string]*schema.Schema)
	check = func(path string, attributes map[string]*schema.Schema) {
		for name, attribute := range attributes {
			if attribute.Description == "" {
				t.Errorf("%s.%s has no description", path, name)
			}
			if secret.MatchString(name) && !attribute.Sensitive {
				t.Errorf("%s.%s is not sensitive", path, name)
			}
			if block, nested := attribute.Elem.(*schema.Resource); nested {
				check(path+"."+name, block.Schema)
			}
		}
	}
	provider := assemble("test", allServices())
	check("provider", provider.Schema)
	for _, resources := range []map[string]*schema.Resource{provider.ResourcesMap, provider.DataSourcesMap} {
		for name, resource := range resources {
			check(name, resource.Schema)
		}
	}
}

func TestLayers(t *testing.T) {
	const module = "github.com/holdfast/terraform-provider-holdfast/"
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "..").Output()
	if err != nil {
		t.Fatal(err)
	}
	// area is the folder under services that a package is in, if any.
	area := func(path string) string {
		below, inside := strings.CutPrefix(path, module+"services/")
		if !inside {
			return ""
		}
		return strings.Split(below, "/")[0]
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if strings.HasPrefix(paths[0], module+"acctest") {
			t.Errorf("the provider's binary holds %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if from, to := area(paths[0]), area(imported); from != "" && to != "" && to != from && to != "internal" {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
