package cloudcontrol

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/services"
	"github.com/holdfast/terraform-provider-holdfast/services/cloudcontrol/model"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

func addOutputSchema(attributes map[string]*schema.Schema) {
	attributes[output] = &schema.Schema{
		Type: schema.TypeString, Computed: true,
		Description: "An object of the type's read-only and identifier properties, and those in `output_properties`, as in `output.Arn`. " +
			"One that the object lacks is null.",
	}
	attributes[outputProperties] = &schema.Schema{
		Type: schema.TypeSet, Optional: true,
		Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: attr.Check(func(text string) error {
			_, err := parseProperty(text)
			return err
		})},
		Description: "More properties for `output`: names such as `AvailabilityZone`, or JSON Pointers such as `/Storage/Size`.",
	}
}

// parseProperty reads a pointer whose first slash may be left out.
func parseProperty(text string) (jsondoc.Pointer, error) {
	pointer, err := model.ParsePointer("/" + strings.TrimPrefix(text, "/"))
	if err == nil && pointer[0] == jsondoc.Wildcard {
		return nil, errors.New("it must start with a property's name, not with *")
	}
	return pointer, err
}

func (a arguments) exported() []jsondoc.Pointer { return a.pointers(outputProperties, parseProperty) }

// outputText is the output for a read. A property that only comes in another order keeps its earlier one.
func (s config) outputText(shown jsondoc.Value, earlierText string) string {
	now := s.kind.Output(shown, s.exported)
	earlier, _ := jsondoc.Parse(earlierText) // there may be none
	return jsondoc.BuildObject(jsondoc.Names(now), func(name string) jsondoc.Value {
		if s.kind.SameRead(earlier.Only(name), now.Only(name)) {
			return earlier.Member(name)
		}
		return now.Member(name)
	}).String()
}

// newOutput is the output of an object that does not exist yet. Its keys are known, so that a plan catches a misspelt one.
func (s config) newOutput() jsondoc.Value {
	return s.kind.Output(jsondoc.Value{}, s.exported).Map(func(jsondoc.Value) jsondoc.Value { return unknownValue })
}

// plannedOutput is the output after an update that leaves the object with the given document. If it does not write,
// nothing changes. If it does, values stay known unless they are likely to change: an unknown one would plan the
// replacement of every resource that has it in a create-only argument.
func (r revision) plannedOutput(planned jsondoc.Value, writes bool) jsondoc.Value {
	stored, _ := jsondoc.Parse(r.state.text(output)) // there may be none
	prior, was, will := r.kind.Output(stored, r.exported), r.prior.defaults.addTo(r.prior.public), r.defaults.addTo(planned)
	return jsondoc.BuildObject(jsondoc.Names(prior), func(name string) jsondoc.Value {
		asked := below(r.exported, name)
		path, edited := jsondoc.Pointer{name}, planned.IsUnknown() || was.Member(name).String() != will.Member(name).String()
		switch {
		case !stored.Member(name).Present(), !slices.Equal(asked, below(r.state.exported(), name)):
			return unknownValue
		case !writes:
			return prior.Member(name)
		case r.kind.IsReadOnly(path), r.kind.IsCreateOnly(path), r.kind.Identifies(path):
		case edited && (len(asked) > 0 || prior.Member(name).Kind() != jsondoc.Object || will.Member(name).Kind() != jsondoc.Object):
			return unknownValue
		}
		return r.kind.AfterUpdate(path, prior.Member(name))
	})
}

// below lists the pointers that lead to or into a top-level property.
func below(pointers []jsondoc.Pointer, name string) []string {
	var paths []string
	for _, pointer := range pointers {
		if pointer[0] == name {
			paths = append(paths, pointer.String())
		}
	}
	slices.Sort(paths)
	return paths
}

// fillOutput gives an output to a state that has only properties, so that it is there under -refresh=false too.
// No schema is at hand, so it holds all of them until the first refresh.
func fillOutput(state services.State) error {
	properties, err := services.Attribute[string](state, "properties")
	if stored, present := state[output]; err != nil || (present && string(stored) != "null") || !json.Valid([]byte(properties)) {
		return err
	}
	return services.SetAttribute(state, output, properties)
}
