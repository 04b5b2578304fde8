package cloudcontrol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

// defaultTagsKey names the provider's argument, and the attribute that says which of those tags an object has.
const defaultTagsKey = "default_tags"

func defaultTagsSetting() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, ValidateDiagFunc: attr.Check(checkDefaultTags),
		Description: "Tags for every Cloud Control resource whose type has tags. A resource's own tag of the same key wins.",
	}
}

func checkDefaultTags(tags map[string]any) error {
	for key := range tags {
		switch {
		case key == "":
			return errors.New("a tag's key must not be empty")
		case key == ownerTag:
			return fmt.Errorf("the tag %q is set through the provider's owner", key)
		case strings.HasPrefix(key, "aws:"):
			return fmt.Errorf("the key %q starts with aws:, which AWS keeps for itself", key)
		}
	}
	return nil
}

// tagsIn turns the provider's argument into an object of strings.
func tagsIn(setting cty.Value) jsondoc.Value {
	tags := map[string]jsondoc.Value{}
	for key, value := range attr.KnownEntries(setting) {
		tags[key] = jsondoc.TextOf(value)
	}
	return jsondoc.ObjectOf(tags)
}

// defaultTags are the provider's tags as one object has them, or is to have them.
type defaultTags struct {
	model.Tagging
	// values is an object of strings. It is absent for a type without tags.
	values jsondoc.Value
}

func newDefaultTags(kind *model.Type, values jsondoc.Value) defaultTags {
	tagging, usable := kind.UsableTags()
	if !usable {
		values = jsondoc.Value{}
	}
	return defaultTags{Tagging: tagging, values: values}
}

func (t defaultTags) has(key string) bool { return t.values.Member(key).Present() }

// except leaves out the keys that a document has tags for.
func (t defaultTags) except(document jsondoc.Value) defaultTags {
	own := t.Keys(document)
	t.values = jsondoc.BuildObject(slices.DeleteFunc(jsondoc.Names(t.values), func(key string) bool {
		return slices.Contains(own, key)
	}), t.values.Member)
	return t
}

// dependOnUnknown reports a planned document that leaves open which of these tags apply. A tag whose value is unknown
// may turn out null, and then it overrides none.
func (t defaultTags) dependOnUnknown(document jsondoc.Value) bool {
	if !t.HasUnknownKeys(document) {
		return false
	}
	certain := document.At(t.Path).Map(func(tag jsondoc.Value) jsondoc.Value {
		if tag.IsUnknown() {
			return jsondoc.Value{}
		}
		return tag
	})
	return !t.except(document.With(t.Path, certain)).values.IsEmpty()
}

func (t defaultTags) addTo(document jsondoc.Value) jsondoc.Value {
	if document.At(t.Path).IsUnknown() {
		return document
	}
	for _, key := range jsondoc.Names(t.except(document).values) {
		document = t.With(document, key, t.values.Member(key).Scalar())
	}
	return document
}

func (t defaultTags) removeFrom(document jsondoc.Value) jsondoc.Value {
	for _, key := range jsondoc.Names(t.values) {
		document = t.Without(document, key)
	}
	return document
}

// in gives the values that a read has for these keys. With onlyEqual, it leaves out those that differ.
func (t defaultTags) in(read jsondoc.Value, onlyEqual bool) defaultTags {
	wanted := t.values
	t.values = jsondoc.BuildObject(jsondoc.Names(wanted), func(key string) jsondoc.Value {
		if value, tagged := t.Get(read, key); tagged && (!onlyEqual || value == wanted.Member(key).Scalar()) {
			return jsondoc.TextOf(value)
		}
		return jsondoc.Value{}
	})
	return t
}

// text is the form for state, in which an entry that has never had a default tag has a null.
func (t defaultTags) text(earlier string) string {
	if t.values.IsEmpty() && earlier == "" {
		return ""
	}
	return cmp.Or(t.values.String(), "{}")
}

// tagsAreFixed reports tags that no update may change, so that the default ones stay as they were at the create.
func (s config) tagsAreFixed() bool { return !s.defaults.Updatable || s.isIgnored(s.defaults.Path) }

// withTagsAsWritten gives a read the tags that were sent, if they have not drifted. The baseline says what the service
// made of the default tags and the resource's own together, so neither can be compared with it alone.
func (s config) withTagsAsWritten(rules jsondoc.Rules, read jsondoc.Value) jsondoc.Value {
	written := s.desired().At(s.defaults.Path)
	if s.defaults.values.IsEmpty() || len(rules.Mismatches(jsondoc.Value{}.With(s.defaults.Path, written), read)) > 0 {
		return read
	}
	return read.With(s.defaults.Path, written)
}

// refreshedDefaults are the default tags as a read shows them. An object that was made elsewhere counts as
// having those of the provider that it bears, so that they are in neither its body nor its first plan.
func (s config) refreshedDefaults(read jsondoc.Value, first bool) defaultTags {
	switch {
	case first:
		return newDefaultTags(s.kind, s.providerTags).in(read, true)
	case s.tagsAreFixed() || !s.defaults.Readable:
		return s.defaults
	}
	refreshed := s.defaults.in(read, false)
	// No update would mend a tag that is ignored, in a map or in a list.
	for _, key := range jsondoc.Names(s.defaults.values) {
		if s.isIgnored(s.defaults.Path.Then(key)) || (refreshed.has(key) && s.isIgnored(s.defaults.Path.Then("*").Then("Value"))) {
			refreshed.values = refreshed.values.With(jsondoc.Pointer{key}, s.defaults.values.Member(key))
		}
	}
	return refreshed
}

// planDefaultTags sets the tags that the object is to have in s and in the plan, and reports whether they change.
func planDefaultTags(plan *crud.Plan[*client], s *config, state arguments, exists bool) (changed bool, err error) {
	wanted := newDefaultTags(s.kind, s.providerTags)
	if exists && s.tagsAreFixed() {
		prior, err := state.documents(s.kind)
		if err != nil {
			return false, err
		}
		// A tag that moves from the resource to the provider is still on the object, and must not replace it.
		wanted.values = jsondoc.Merge(wanted.in(prior.public, true).values, prior.defaults.values)
	}
	s.defaults = wanted.except(s.own())
	if wanted.dependOnUnknown(s.own()) {
		return true, plan.Diff.SetNewComputed(defaultTagsKey)
	}
	planned := s.defaults.text(state.text(defaultTagsKey))
	return planned != state.text(defaultTagsKey), planJSON(plan, defaultTagsKey, planned)
}

// spareTags keeps an update from the tags that are not its business, by hiding them from its reads.
func (r *revision) spareTags() {
	now, earlier := r.defaults, r.prior.defaults
	setsTags := r.own().At(now.Path).Present() || (!r.state.flag(mirrored) && r.prior.own().At(now.Path).Present())
	switch {
	case now.values.IsEmpty() && earlier.values.IsEmpty():
	case r.tagsAreFixed():
		r.spared = sparedTags{now.Tagging, now.has}
		r.defaults.values, r.prior.defaults.values = jsondoc.Value{}, jsondoc.Value{}
	case !setsTags:
		r.spareOthersTags(earlier)
	}
}

// spareOthersTags is for a configuration that sets no tags. The default ones alone do not make it responsible
// for all of them.
func (s *config) spareOthersTags(earlier defaultTags) {
	now := s.defaults
	s.spared = sparedTags{now.Tagging, func(key string) bool { return !now.has(key) && !earlier.has(key) }}
}

// sparedTags picks the tags that reads keep apart from an object's properties, and that patches put back.
type sparedTags struct {
	model.Tagging
	picks func(key string) bool
}

func (h handlers) spare(found object) object {
	if h.spared.picks == nil {
		return found
	}
	for _, key := range h.spared.Keys(found.properties) {
		if value, _ := h.spared.Get(found.properties, key); h.spared.picks(key) {
			found.spared = found.spared.With(jsondoc.Pointer{key}, jsondoc.TextOf(value))
			found.properties = h.spared.Without(found.properties, key)
		}
	}
	return found
}

func (h handlers) keepSpared(patch jsondoc.Value, current object) jsondoc.Value {
	for _, key := range jsondoc.Names(current.spared) {
		patch = h.spared.Keeping(patch, key, current.spared.Member(key).Scalar())
	}
	return patch
}
