package cloudcontrol

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

// unknownSecret holds a path of sensitive_desired_state in state, so that no refresh shows what is there.
const unknownSecret = "(not confirmed)"

// storeRefreshed writes drift into the documents in state, where the plan compares them with the configuration.
func storeRefreshed(op *operation, s subject, found object) error {
	lastRead, err := parseOptional(crud.Get[string](op.Data, "properties"))
	if err != nil || !lastRead.Present() {
		lastRead = found.properties
	}
	shown := model.Except(found.properties, s.secret)
	public := s.kind.SettledAt(lastRead).Ignoring(s.secret.Paths()).Project(s.public, shown)
	if crud.Get[bool](op.Data, mirrored) {
		public = s.kind.Mirror(shown)
	}
	secret := model.Merge(s.secret.Placeholders(unknownSecret), s.kind.SettledAt(found.properties).Project(s.secret, found.properties))

	// An import may name the object in another way, and two entries for one object must have one ID.
	if !s.public.Present() {
		op.Data.SetId(joinID(s.typeName, found.identifier))
	}
	values := objectValues(op, s, found)
	if !s.public.Present() || !s.kind.Same(public, s.public) {
		values[desiredState] = public.String()
	}
	if secret.String() != s.secret.String() {
		values[sensitiveState] = secret.String()
	}
	return crud.Set(op.Data, values)
}

func storeUpdated(op *operation, s subject, found object) error {
	state := before(op.Data)
	values := crud.Values{imported: state.flag(imported) || op.Adopted(), mirrored: state.flag(mirrored)}
	if state.flag(mirrored) && op.Data.HasChange(desiredState) {
		values[desiredState], values[mirrored] = asConfigured(op.Data).text(desiredState), false
	}
	if schemaOf(op.Data) == "" && state.text(givenSchema) != "" {
		values[givenSchema] = ""
	}
	return errors.Join(crud.Set(op.Data, values), storeWritten(op, s, found))
}

func storeWritten(op *operation, s subject, found object) error {
	if paths := s.unlike(found); len(paths) > 0 {
		op.Warn("The object does not read back as configured", fmt.Sprintf(
			"The request succeeded, but %s differs in %s. If that lasts, plans will show it as drift: write the value as the service does, or list its path in %s.",
			op.ID(), strings.Join(paths, ", "), ignoreProperties))
	}
	return crud.Set(op.Data, objectValues(op, s, found))
}

// unlike lists the paths at which an object that has just been written is not as configured.
func (s subject) unlike(found object) []string {
	return s.ignoring().SettledAt(found.properties).Mismatches(s.desired(), found.properties)
}

func objectValues(op *operation, s subject, found object) crud.Values {
	text, shown := found.text, found.properties
	if s.secret.Present() {
		// A short string that equals a secret is more likely a setting, such as "true", than its echo.
		echoes := slices.DeleteFunc(s.secretTexts(), func(text string) bool { return len(text) < 6 || text == found.identifier })
		shown = model.Except(shown, s.secret).Masked(echoes, "[redacted]")
		text = shown.String()
	}
	// A new order of tags must not change what depends on properties.
	earlier := before(op.Data).text("properties")
	if parsed, err := model.Parse(earlier); err == nil && s.kind.Same(parsed, shown) {
		text = earlier
	}
	_, identifier, _ := strings.Cut(op.ID(), ",")
	return crud.Values{"properties": text, "identifier": identifier, "region": s.region}
}

// keepSecretPaths records, after a failed update, the paths at which it may have put new secrets.
// It skips those where a placeholder would later be sent, or be a reason to replace the object.
func keepSecretPaths(op *operation, s subject, failure error) error {
	prior, err := before(op.Data).documents()
	secret := s.ignoring().Revisable(s.secret)
	if err != nil || once.IsProvisional(op.ID()) || len(model.Except(secret, prior.secret).Paths()) == 0 {
		return failure
	}
	return errors.Join(failure, op.Keep(crud.Values{sensitiveState: model.Merge(secret.Placeholders(unknownSecret), prior.secret).String()}))
}
