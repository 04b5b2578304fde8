// Package attr reads, writes and validates attributes with Go types.
package attr

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-multierror"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// Source is a *schema.ResourceData or a *schema.ResourceDiff.
type Source interface {
	Get(key string) any
	GetRawConfig() cty.Value
}

// Get reads an attribute as the Go type that the SDK gives it.
func Get[T any](source Source, key string) T { return source.Get(key).(T) }

// Configured returns a top-level argument as written, which tells null and unknown from zero. It is
// null in Read and Delete, which see no configuration.
func Configured(source Source, argument string) cty.Value {
	return Member(source.GetRawConfig(), argument)
}

// KnownString returns a string argument of a raw configuration, if it is set and known.
func KnownString(config cty.Value, argument string) (string, bool) {
	value := Member(config, argument)
	if !isPresent(value) {
		return "", false
	}
	return value.AsString(), true
}

// KnownStrings lists the strings of a list or a set that are set and known. The collection itself may be neither.
func KnownStrings(collection cty.Value) []string {
	var texts []string
	if isPresent(collection) {
		for _, element := range collection.AsValueSlice() {
			if isPresent(element) {
				texts = append(texts, element.AsString())
			}
		}
	}
	return texts
}

// KnownEntries is KnownStrings for a map, and never nil. It leaves out a key whose value is null, as the SDK does.
func KnownEntries(mapping cty.Value) map[string]string {
	entries := map[string]string{}
	if isPresent(mapping) {
		for key, value := range mapping.AsValueMap() {
			if isPresent(value) {
				entries[key] = value.AsString()
			}
		}
	}
	return entries
}

func isPresent(value cty.Value) bool { return value.IsKnown() && !value.IsNull() }

// Values are attributes on their way to the SDK.
type Values = map[string]any

// Set stores values, and reports every one that the SDK refuses.
func Set(data *schema.ResourceData, values Values) error {
	var failures *multierror.Error
	for key, value := range values {
		failures = multierror.Append(failures, data.Set(key, value))
	}
	return failures.ErrorOrNil()
}

// Member is GetAttr without its panics on a null object or a missing name.
func Member(object cty.Value, name string) cty.Value {
	switch {
	case object.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case !object.IsKnown():
		return cty.DynamicVal
	case !object.Type().HasAttribute(name):
		return cty.NullVal(cty.DynamicPseudoType)
	default:
		return object.GetAttr(name)
	}
}

// OnlyBlock unwraps a block that can appear at most once.
func OnlyBlock(blocks cty.Value) cty.Value {
	if blocks.IsNull() || blocks.LengthInt() == 0 {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return blocks.AsValueSlice()[0]
}

// Trim drops the space and the byte order mark that a value read from a file may have.
func Trim(text string) string { return strings.TrimSpace(string(transport.TrimBOM([]byte(text)))) }
