package dli

import (
	"fmt"
	"strconv"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
)

// desiredJob is what a configuration asks for.
type desiredJob struct {
	definition *definition
	tags       map[string]string
	running    bool
	savepoint  bool
}

// expandDesiredJob reads the raw configuration, which alone tells an argument that is left out from one
// that is set to "". A value that is not known yet asks for nothing.
func expandDesiredJob(config cty.Value, stored *definition) desiredJob {
	wanted := expandDefinition(config)
	// With checkpoints on, the server chooses the path once the job runs, whatever it is sent:
	// https://github.com/huaweicloud/terraform-provider-huaweicloud/pull/8350
	if valueOf(wanted.CheckpointEnabled) || (wanted.CheckpointEnabled == nil && valueOf(wanted.CheckpointPath) == "") {
		wanted.CheckpointPath = nil
	}
	if config.GetAttr("cu_num").IsNull() && sizedBySpecs(wanted, stored) {
		wanted.CUs = nil
	}
	return desiredJob{
		definition: wanted,
		tags:       attr.KnownEntries(config.GetAttr("tags")),
		running:    flagOr(config.GetAttr("running"), true),
		savepoint:  flagOr(config.GetAttr("savepoint_on_update"), valueOf(wanted.ResumeCheckpoint)),
	}
}

// expandDefinition reads a raw configuration or state, which may be null.
func expandDefinition(object cty.Value) *definition {
	expanded := &definition{}
	if !object.IsNull() {
		for _, f := range allFields {
			f.expand(object, expanded)
		}
	}
	return expanded
}

func present(value cty.Value) bool { return value.IsKnown() && !value.IsNull() }

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func flagOr(value cty.Value, fallback bool) bool {
	if !present(value) {
		return fallback
	}
	return value.True()
}

func integerOf(value cty.Value) int {
	if !present(value) {
		return 0
	}
	number, _ := value.AsBigFloat().Int64()
	return int(number)
}

func stringsOf(list cty.Value) []string {
	items := []string{}
	for _, item := range list.AsValueSlice() {
		if present(item) {
			items = append(items, item.AsString())
		}
	}
	return items
}

func parseJobID(text string) (jobID, error) {
	id, err := strconv.ParseUint(text, 10, 63)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("%q is not a job ID, which is a positive number such as 12345", text)
	}
	return jobID(id), nil
}

// moveJob has little to convert: the arguments are the upstream resource's.
func moveJob(state services.State) error {
	text, err := services.Attribute[string](state, "id")
	if err != nil {
		return err
	}
	id, err := parseJobID(text)
	if err != nil {
		return err
	}
	if err := services.SetAttribute(state, "id", id.String()); err != nil {
		return err
	}
	return services.SetAttribute(state, willRestart, false)
}
