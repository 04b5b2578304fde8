package dli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
)

const (
	longestName        = 57
	longestDescription = 2048
	mostTags           = 20
	longestTagKey      = 128
	longestTagValue    = 255
	tasksPerCU         = 4
)

var namePattern = regexp.MustCompile(`^[\pL0-9_-]+$`)

func checkName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q must be made of letters, digits, - and _", name)
	}
	return checkLength("it", name, longestName)
}

func checkDescription(description string) error {
	return checkLength("it", description, longestDescription)
}

func checkLength(subject, text string, limit int) error {
	if length := utf8.RuneCountInString(text); length > limit {
		return fmt.Errorf("%s has %d characters, and at most %d are allowed", subject, length, limit)
	}
	return nil
}

func checkFeature(feature string) error {
	if !strings.EqualFold(feature, "basic") && !strings.EqualFold(feature, "custom") {
		return fmt.Errorf("%q is not one of basic, custom", feature)
	}
	return nil
}

func checkResumeLimit(limit int) error {
	if limit != noResumeLimit && limit < 1 {
		return fmt.Errorf("%d is neither -1, for no limit, nor above 0", limit)
	}
	return nil
}

func checkCPU(cores float64) error {
	if cores < 0.5 {
		return fmt.Errorf("%g is less than 0.5", cores)
	}
	return nil
}

func checkMemory(memory string) error {
	switch amount, valid := gigabytes(memory); {
	case !valid:
		return fmt.Errorf("%q is not an amount of memory such as 4G", memory)
	case amount < 2:
		return fmt.Errorf("%s is less than 2 GB", memory)
	default:
		return nil
	}
}

// The API's numbers have 32 bits.
func atLeast(least int) schema.SchemaValidateDiagFunc { return between(least, 1<<31-1) }

func between(least, most int) schema.SchemaValidateDiagFunc {
	return attr.Check(func(number int) error {
		switch {
		case number < least:
			return fmt.Errorf("%d is less than %d", number, least)
		case number > most:
			return fmt.Errorf("%d is more than %d", number, most)
		default:
			return nil
		}
	})
}

func validateJob(_ context.Context, request schema.ValidateResourceConfigFuncRequest,
	response *schema.ValidateResourceConfigFuncResponse) {
	config := request.RawConfig
	if !present(config) {
		return
	}
	wanted := expandDefinition(config)
	refuse := func(argument string, reason error) {
		if reason != nil {
			response.Diagnostics = append(response.Diagnostics, attr.Invalid(cty.GetAttrPath(argument), reason))
		}
	}
	refuse("tags", checkTags(attr.KnownEntries(config.GetAttr("tags"))))
	refuse("dependency_jars", checkPaths(config.GetAttr("dependency_jars")))
	refuse("dependency_files", checkPaths(config.GetAttr("dependency_files")))
	if _, blank := valueOf(wanted.RuntimeConfig)[""]; blank {
		refuse("runtime_config", errors.New("a key is empty"))
	}
	if valueOf(wanted.LogEnabled) && wanted.Bucket != nil && *wanted.Bucket == "" {
		refuse("log_enabled", errors.New("it needs obs_bucket, to which the logs are written"))
	}

	if valueOf(wanted.CheckpointEnabled) && valueOf(wanted.CheckpointPath) != "" {
		response.Diagnostics = append(response.Diagnostics, diag.Diagnostic{
			Severity: diag.Warning,
			Summary:  "checkpoint_path has no effect with checkpoint_enabled",
			Detail: "DLI then chooses the path itself. The argument is sent only when the job is created, " +
				"and state holds DLI's path.",
			AttributePath: cty.GetAttrPath("checkpoint_path"),
		})
	}

	// Not an error: the job may hold a path already, which a left-out argument keeps.
	checkpointsOff := wanted.CheckpointEnabled != nil && !*wanted.CheckpointEnabled
	if valueOf(wanted.ResumeCheckpoint) && checkpointsOff && config.GetAttr("checkpoint_path").IsNull() {
		response.Diagnostics = append(response.Diagnostics, diag.Diagnostic{
			Severity:      diag.Warning,
			Summary:       "resume_checkpoint needs checkpoint_path or checkpoint_enabled",
			Detail:        "Unless the job has a checkpoint path already, expect DLI to refuse it.",
			AttributePath: cty.GetAttrPath("resume_checkpoint"),
		})
	}
}

func checkTags(tags map[string]string) error {
	if len(tags) > mostTags {
		return fmt.Errorf("there are %d, and at most %d are allowed", len(tags), mostTags)
	}
	for _, tag := range pairsOf(tags) {
		if tag.Key == "" || strings.HasPrefix(tag.Key, systemTagPrefix) {
			return fmt.Errorf("the key %q is empty or begins with %s, which Huawei Cloud keeps for itself", tag.Key, systemTagPrefix)
		}
		if tag.Key == markKey {
			return fmt.Errorf("the key %q is kept for the mark of the provider's owner", tag.Key)
		}
		if err := cmp.Or(checkLength("a key", tag.Key, longestTagKey),
			checkLength("the value of "+tag.Key, tag.Value, longestTagValue)); err != nil {
			return err
		}
	}
	return nil
}

func checkPaths(paths cty.Value) error {
	if !present(paths) {
		return nil
	}
	for index, path := range paths.AsValueSlice() {
		if path.IsKnown() && (path.IsNull() || strings.TrimSpace(path.AsString()) == "") {
			return fmt.Errorf("element %d is empty", index)
		}
	}
	return nil
}

// checkCapacity refuses at plan time what the server would refuse only after the job has been stopped.
// Where a value is not set or not known, it assumes the one that allows most.
func checkCapacity(wanted, stored *definition, config cty.Value) error {
	if wanted.CUs == nil || sizedBySpecs(wanted, stored) || !config.GetAttr("resource_config_version").IsKnown() {
		return nil
	}
	manager := cmp.Or(valueOf(wanted.ManagerCUs), 1)
	if manager >= *wanted.CUs {
		return cty.GetAttrPath("manager_cu_num").
			NewErrorf("manager_cu_num is %d, which leaves none of the job's %d CUs for its tasks; raise cu_num", manager, *wanted.CUs)
	}
	if most := tasksPerCU * (*wanted.CUs - manager); valueOf(wanted.Parallelism) > most {
		return cty.GetAttrPath("parallel_num").NewErrorf("parallel_num is %d, and %d CUs with %d for the manager allow at most %d; "+
			"raise cu_num", *wanted.Parallelism, *wanted.CUs, manager, most)
	}
	return nil
}
