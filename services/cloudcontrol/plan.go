package cloudcontrol

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
)

const maxProblemsShown = 10

func planResource(ctx context.Context, plan *crud.Plan[*client]) error {
	diff := plan.Diff
	exists := diff.Id() != "" && !diff.HasChange("type_name")
	if old := before(diff).text("region"); exists && old != "" && diff.HasChange("region") {
		if err := diff.ForceNew("region"); err != nil {
			return err
		}
	}

	c, err := plan.Client(ctx)
	if errors.Is(err, crud.ErrSettingsUnknown) || (err == nil && !known(diff, "type_name", "type_version_id", "region", givenSchema, ignoreProperties)) {
		return planUnknown(diff, nil)
	}
	if err != nil {
		return err
	}
	if err := claimKey(ctx, c, diff); err != nil {
		return err
	}
	s, err := asConfigured(diff).subject(ctx, c, schemaOf(diff))
	switch {
	case err != nil:
		return err
	case !exists && !s.kind.Handles("create"):
		return cty.GetAttrPath("type_name").NewErrorf("%s has no create handler, so Cloud Control cannot make one", s.typeName)
	case !known(diff, desiredState, sensitiveState):
		return planUnknown(diff, s.kind)
	case !exists:
		return validate(ctx, diff, s)
	default:
		return planChange(ctx, diff, s)
	}
}

func known(diff *schema.ResourceDiff, arguments ...string) bool {
	return !slices.ContainsFunc(arguments, func(argument string) bool { return !crud.Configured(diff, argument).IsWhollyKnown() })
}

// claimKey refuses the second resource with one key, which would take over the first one's object.
func claimKey(ctx context.Context, c *client, diff *schema.ResourceDiff) error {
	key, _ := crud.KnownString(diff.GetRawConfig(), idempotencyKey)
	if key == "" || crud.IsReplacement(ctx) {
		return nil
	}
	if _, taken := c.plannedKeys.LoadOrStore([2]string{asConfigured(diff).handlers(c).region, key}, true); taken {
		return cty.GetAttrPath(idempotencyKey).NewErrorf("another resource has the idempotency_key %q too; a key stands for one object, so give each resource its own", key)
	}
	return nil
}

// planUnknown plans a change whose content is not known yet. It is an update unless the type has
// none: guessing a replacement would destroy the object for what may be a new tag.
func planUnknown(diff *schema.ResourceDiff, kind *model.Type) error {
	changed := changedDocuments(diff)
	if diff.Id() == "" || len(changed) == 0 {
		return nil
	}
	if kind != nil && !kind.Handles("update") {
		return planReplacement(diff)
	}
	return diff.SetNewComputed("properties")
}

// changedDocuments cannot go by HasChange, which still reports a change that was cleared or suppressed.
// SetNew moves a key from the changed ones to the updated ones.
func changedDocuments(diff *schema.ResourceDiff) []string {
	return slices.DeleteFunc([]string{desiredState, sensitiveState}, func(key string) bool {
		return len(diff.GetChangedKeysPrefix(key)) == 0 && !slices.Contains(diff.UpdatedKeys(), key)
	})
}

func planChange(ctx context.Context, diff *schema.ResourceDiff, s subject) error {
	state := before(diff)
	change, lastRead, err := s.revision(state)
	if err != nil {
		return err
	}
	if !lastRead.Present() {
		lastRead = s.kind.Readable(change.Prior)
	}
	if err := planDesiredState(diff, s, change); err != nil {
		return err
	}
	if len(changedDocuments(diff)) == 0 {
		if diff.HasChange(ignoreProperties) {
			return validateIgnored(diff, s)
		}
		return nil
	}

	if err := validate(ctx, diff, s); err != nil {
		return err
	}
	if len(change.Immutable(lastRead)) > 0 {
		return planReplacement(diff)
	}
	if state.flag(mirrored) && slices.Contains(changedDocuments(diff), desiredState) {
		if err := diff.SetNew(mirrored, false); err != nil {
			return err
		}
	}
	return diff.SetNewComputed("properties")
}

// planDesiredState makes the plan show just what will change in desired_state, if anything will.
func planDesiredState(diff *schema.ResourceDiff, s subject, change model.Change) error {
	state := before(diff)
	prior, err := state.documents()
	if err != nil {
		return err
	}
	planned := change.Type.KeepIgnored(prior.public, s.public)
	unchanged := change.Type.Same(prior.public, planned)
	if state.flag(mirrored) {
		// What the configuration leaves out stays, so it must not look as if it went.
		own := model.Change{Type: change.Type, Desired: model.Except(planned, s.secret)}
		unchanged = len(change.Type.Mismatches(own.Desired, prior.public)) == 0 && !change.Type.HasWriteOnly(own.Desired)
		planned = own.Preview(prior.public)
	}
	switch {
	case unchanged:
		return diff.Clear(desiredState)
	case planned.String() != s.public.String():
		return diff.SetNew(desiredState, planned.String())
	default:
		return nil
	}
}

func planReplacement(diff *schema.ResourceDiff) error {
	for _, key := range changedDocuments(diff) {
		if diff.HasChange(key) {
			if err := diff.ForceNew(key); err != nil {
				return err
			}
		}
	}
	return nil
}

func validate(ctx context.Context, diff *schema.ResourceDiff, s subject) error {
	if paths := s.kind.IdentifyingPaths(s.secret); len(paths) > 0 {
		return cty.GetAttrPath(sensitiveState).NewErrorf("%s is part of the identifier, which cannot be kept secret; move it to %s", strings.Join(paths, ", "), desiredState)
	}
	if err := validateIgnored(diff, s); err != nil || skipsValidation(diff) {
		return err
	}
	problems, err := s.kind.Validate(s.public, s.secret)
	if err != nil {
		tflog.Warn(ctx, fmt.Sprintf("leaving validation to AWS, since the schema of %s does not compile: %s", s.typeName, err))
	}
	if len(problems) == 0 {
		return nil
	}

	argument := sensitiveState
	if slices.ContainsFunc(problems, func(problem model.Problem) bool { return !problem.Secret }) {
		argument = desiredState
	}
	var lines strings.Builder
	for _, problem := range problems[:min(len(problems), maxProblemsShown)] {
		fmt.Fprintf(&lines, "\n  %s", problem)
	}
	if more := len(problems) - maxProblemsShown; more > 0 {
		fmt.Fprintf(&lines, "\n  and %d more", more)
	}
	return cty.GetAttrPath(argument).NewErrorf("%s does not fit %s:%s\nIf AWS accepts it all the same, set %s = true", argument, s.typeName, &lines, skipValidation)
}

func validateIgnored(diff *schema.ResourceDiff, s subject) error {
	for _, pointer := range s.ignore {
		if err := s.kind.CheckPointer(pointer); err != nil && !skipsValidation(diff) {
			return cty.GetAttrPath(ignoreProperties).NewErrorf("%s does not fit %s: %s", ignoreProperties, s.typeName, err)
		}
	}
	return nil
}

func skipsValidation(diff *schema.ResourceDiff) bool {
	return crud.Get[bool](diff, skipValidation) || !known(diff, skipValidation)
}
