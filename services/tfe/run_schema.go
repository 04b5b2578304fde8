package tfe

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

var (
	workspaceIDPattern = regexp.MustCompile(`^ws-[\w-]+$`)
	runIDPattern       = regexp.MustCompile(`^run-[\w-]+$`)

	// What state says of the latest run.
	runTexts  = []string{"run_id", "status", "url"}
	runCounts = []string{"resource_additions", "resource_changes", "resource_destructions"}
)

func runSchema() map[string]*schema.Schema {
	computed := func(valueType schema.ValueType, description string) *schema.Schema {
		return &schema.Schema{Type: valueType, Computed: true, Description: description}
	}
	return map[string]*schema.Schema{
		"workspace_id": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: crud.Check(checkWorkspaceID),
			Description: "The workspace's ID, such as `ws-6jrRyVDv1J8zQMB5`. Changing it replaces the resource.",
		},
		string(applyRun):   recipeSchema("Queue an apply run when this resource is created. Editing the block queues nothing."),
		string(destroyRun): recipeSchema("Queue a destroy run, which destroys all that the workspace manages, when this resource is destroyed, replaced or removed from the configuration. Apply a change to the block before you destroy."),
		"idempotency_key": {
			Type: schema.TypeString, Optional: true,
			Description: "Tells this resource's runs from those of a resource in another state that has the same workspace and settings. Changing it queues nothing.",
		},

		"run_id":                computed(schema.TypeString, "The latest apply run, or empty if none was queued. Use it rather than `id`, which stays as it is when an unfinished create is finished by another run."),
		"status":                computed(schema.TypeString, "That run's status, such as `applied` or `planned_and_finished`."),
		"url":                   computed(schema.TypeString, "That run's page."),
		"organization":          computed(schema.TypeString, "The workspace's organization."),
		"resource_additions":    computed(schema.TypeInt, "How many resources that run's plan adds."),
		"resource_changes":      computed(schema.TypeInt, "How many resources that run's plan changes."),
		"resource_destructions": computed(schema.TypeInt, "How many resources that run's plan destroys."),
	}
}

func recipeSchema(description string) *schema.Schema {
	count := func(fallback int, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Default: fallback, ValidateDiagFunc: crud.Check(checkNotNegative),
			Description: fmt.Sprintf("%s Defaults to `%d`.", description, fallback),
		}
	}
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, MaxItems: 1, Description: description,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"manual_confirm": {
				Type: schema.TypeBool, Required: true,
				Description: "If `true`, a person confirms the run. If `false`, the provider does, or the platform if `wait_for_run` is `false`. Only a person overrides a failed policy or run task.",
			},
			"wait_for_run": {
				Type: schema.TypeBool, Optional: true, Default: true,
				Description: "If `false`, return as soon as the run is queued, whatever becomes of it. Defaults to `true`.",
			},
			"message": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: crud.Check(checkMessage),
				Description: "The run's message. The provider adds a marker to it, by which it finds the run again.",
			},
			"retry": {
				Type: schema.TypeBool, Optional: true, Default: true,
				Description: "Queue another run after one that errored. A run that was discarded or canceled is never retried. Defaults to `true`.",
			},
			"retry_attempts":    count(3, "How many more runs may follow the first."),
			"retry_backoff_min": count(1, "The pause before a retry, in seconds. It doubles with every five retries."),
			"retry_backoff_max": count(30, "The longest pause before a retry, in seconds."),
		}},
	}
}

func checkWorkspaceID(id string) error {
	if !workspaceIDPattern.MatchString(id) {
		return fmt.Errorf("%q is not a workspace's ID, which is \"ws-\" and then letters and digits; a workspace's name will not do", id)
	}
	return nil
}

func checkNotNegative(count int) error {
	if count < 0 {
		return fmt.Errorf("it must not be negative, and is %d", count)
	}
	return nil
}

func checkMessage(message string) error {
	if copied := markerPattern.FindString(message); copied != "" {
		return errors.New("leave out " + copied + ", which is another run's marker")
	}
	return nil
}

// blankRun is what state says while there is no run. Null would be planned as unknown for ever.
func blankRun() crud.Values {
	values := crud.Values{}
	for _, name := range runTexts {
		values[name] = ""
	}
	for _, name := range runCounts {
		values[name] = 0
	}
	return values
}

func moveRun(state services.State) error {
	id, err := services.Attribute[string](state, "id")
	values := blankRun()
	values["organization"] = ""
	// Upstream's ID is a random number unless it has queued a run.
	if strings.HasPrefix(id, "run-") {
		values["run_id"] = id
	}
	for name, value := range values {
		err = errors.Join(err, services.SetAttribute(state, name, value))
	}
	return err
}
