package cloudcontrol

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// arguments reads an attribute at one side of a change.
type arguments func(key string) any

// changes is a *schema.ResourceData or a *schema.ResourceDiff.
type changes interface {
	GetChange(key string) (before, after any)
}

func before(data changes) arguments {
	return func(key string) any {
		value, _ := data.GetChange(key)
		return value
	}
}

func (a arguments) text(key string) string { return a(key).(string) }
func (a arguments) flag(key string) bool   { return a(key).(bool) }

func (a arguments) handlers(c *client) handlers {
	return handlers{client: c, region: cmp.Or(strings.TrimSpace(a.text("region")), c.defaultRegion), typeName: a.text("type_name"), version: a.text("type_version_id"), role: a.text("role_arn")}
}

// documents are desired_state and sensitive_desired_state.
type documents struct{ public, secret model.Value }

// documents parses both, and keeps the secret one's values out of all errors and logs from then on.
func (a arguments) documents() (parsed documents, err error) {
	if parsed.public, err = parseOptional(a.text(desiredState)); err != nil {
		return parsed, fmt.Errorf("%s: %w", desiredState, err)
	}
	if parsed.secret, err = parseOptional(a.text(sensitiveState)); err != nil {
		return parsed, fmt.Errorf("%s: %w", sensitiveState, err)
	}
	transport.Conceal(parsed.secretTexts()...)
	return parsed, nil
}

func (a arguments) ignored() []model.Pointer {
	var pointers []model.Pointer
	for _, entry := range a(ignoreProperties).(*schema.Set).List() {
		// Only a pointer that is not known yet can fail here: the others have been validated.
		text, _ := entry.(string)
		if pointer, err := model.ParsePointer(text); err == nil {
			pointers = append(pointers, pointer)
		}
	}
	return pointers
}

func parseOptional(text string) (model.Value, error) {
	if text == "" {
		return model.Value{}, nil
	}
	return model.Parse(text)
}

func (d documents) desired() model.Value { return model.Merge(d.public, d.secret) }

// secretTexts leaves out what desired_state shows anyway. A secret list often repeats public names.
func (d documents) secretTexts() []string {
	shown := d.public.Texts()
	return slices.DeleteFunc(d.secret.Texts(), func(text string) bool { return text == unknownSecret || slices.Contains(shown, text) })
}

// subject is a resource's arguments, decoded.
type subject struct {
	handlers
	documents
	kind   *model.Type
	ignore []model.Pointer
	key    string
}

// subject loads the type from the given schema, or from the registry if that is "".
func (a arguments) subject(ctx context.Context, c *client, given string) (s subject, err error) {
	s = subject{handlers: a.handlers(c), ignore: a.ignored(), key: a.text(idempotencyKey)}
	if s.documents, err = a.documents(); err != nil {
		return s, err
	}
	s.kind, err = s.loadType(ctx, given)
	return s, err
}

func (s subject) ignoring() *model.Type { return s.kind.Ignoring(s.ignore) }

// lockKey is what two resources that describe one object have in common.
func (s subject) lockKey() string {
	if name := s.kind.Name(s.desired()); name != "" {
		// Some services change a name's letter case.
		return joinID(s.typeName, strings.ToLower(name))
	}
	return s.key
}

// revision is the change from what state holds to the subject. The second result is the object as
// it was last read, which is absent after a create that did not finish.
func (s subject) revision(state arguments) (model.Change, model.Value, error) {
	prior, err := state.documents()
	if err != nil {
		return model.Change{}, model.Value{}, err
	}
	lastRead, err := parseOptional(state.text("properties"))
	if err != nil {
		return model.Change{}, model.Value{}, fmt.Errorf("properties in state: %w", err)
	}
	change := model.Change{Type: s.ignoring(), Prior: prior.desired(), Imported: state.flag(imported)}
	if lastRead.Present() {
		lastRead = model.Merge(lastRead, s.kind.Readable(prior.secret))
	}
	// An imported object's values were not made from this configuration, so they are no spelling of it.
	if lastRead.Present() && !state.flag(mirrored) {
		change.Type = change.Type.SettledAt(lastRead)
	}
	change.Desired = change.Type.KeepIgnored(prior.desired(), s.desired())
	if state.flag(mirrored) {
		change.Prior = prior.secret
	}
	return change, lastRead, nil
}

func subjectOf(ctx context.Context, op *operation) (subject, error) {
	return arguments(op.Data.Get).subject(ctx, op.Client, schemaOf(op.Data))
}

// configuredSubject has desired_state as the user wrote it. The plan shows that of an imported object
// merged with what the user does not manage.
func configuredSubject(ctx context.Context, op *operation) (subject, error) {
	return asConfigured(op.Data).subject(ctx, op.Client, schemaOf(op.Data))
}

func asConfigured(source crud.Source) arguments {
	return func(key string) any {
		if text, set := crud.KnownString(source.GetRawConfig(), desiredState); key == desiredState && set {
			return text
		}
		return source.Get(key)
	}
}

// schemaOf is the configured schema. Where no configuration is at hand, it is the one in state.
func schemaOf(source crud.Source) string {
	if config := source.GetRawConfig(); !config.IsNull() {
		text, _ := crud.KnownString(config, givenSchema)
		return text
	}
	return crud.Get[string](source, givenSchema)
}
