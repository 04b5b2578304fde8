package model

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

// Output is the part of a read that holds the read-only and identifier properties, and the extra ones.
// It has the same top-level keys for every read, with a null for what the read lacks.
func (t *Type) Output(read jsondoc.Value, extra []jsondoc.Pointer) jsondoc.Value {
	// Some schemas list as read-only what they do not have, or what no read returns.
	names := t.root.memberNames()
	own := slices.DeleteFunc(slices.Concat(t.ReadOnly, t.identifier), func(pointer jsondoc.Pointer) bool {
		return !slices.Contains(names, pointer[0]) || t.IsWriteOnly(pointer)
	})
	return Select(read, slices.Concat(own, extra))
}

// Select is the part of a read at some pointers, with a null for each top-level property that it lacks.
func Select(read jsondoc.Value, pointers []jsondoc.Pointer) jsondoc.Value {
	members := map[string]jsondoc.Value{}
	for _, pointer := range pointers {
		members[pointer[0]] = jsondoc.NullValue
	}
	return jsondoc.Merge(jsondoc.ObjectOf(members), pick(read, pointers))
}

func pick(value jsondoc.Value, pointers []jsondoc.Pointer) jsondoc.Value {
	into := func(step string) (rest []jsondoc.Pointer) {
		for _, pointer := range pointers {
			if pointer[0] == step || pointer[0] == jsondoc.Wildcard {
				rest = append(rest, pointer[1:])
			}
		}
		return rest
	}
	switch {
	case len(pointers) == 0:
		return jsondoc.Value{}
	case slices.ContainsFunc(pointers, func(pointer jsondoc.Pointer) bool { return len(pointer) == 0 }):
		return value
	case value.Kind() == jsondoc.Object:
		return jsondoc.BuildObject(jsondoc.Names(value), func(name string) jsondoc.Value { return pick(value.Member(name), into(name)) })
	case value.Kind() == jsondoc.Array:
		items := make([]jsondoc.Value, len(value.Items()))
		for i, item := range value.Items() {
			items[i] = pick(item, into(strconv.Itoa(i)))
		}
		return jsondoc.ArrayOf(items)
	default:
		return jsondoc.Value{}
	}
}

// Identifies reports whether a pointer leads to a part of the primary identifier.
func (t *Type) Identifies(pointer jsondoc.Pointer) bool {
	return slices.ContainsFunc(t.identifier, func(part jsondoc.Pointer) bool { return slices.Equal(part, pointer) })
}

// AfterUpdate is a value of a read as it will be after an update that does not set it: the same, but for the parts
// that are likely to change, which are jsondoc.Unknown. No schema says which those are, so it goes by their names.
func (t *Type) AfterUpdate(path jsondoc.Pointer, value jsondoc.Value) jsondoc.Value {
	unknown := jsondoc.TextOf(jsondoc.Unknown)
	switch {
	case t.Identifies(path), t.IsCreateOnly(path) && !t.IsReadOnly(path):
		return value
	// The update may switch on what fills it.
	case value.IsEmpty(), t.IsReadOnly(path) && t.isVolatile(path[len(path)-1], value):
		return unknown
	case value.Kind() == jsondoc.Object:
		return jsondoc.BuildObject(jsondoc.Names(value), func(name string) jsondoc.Value {
			return t.AfterUpdate(path.Then(name), value.Member(name))
		})
	case slices.ContainsFunc(value.Items(), func(item jsondoc.Value) bool {
		return item.Kind() == jsondoc.Object && t.AfterUpdate(path.Then(jsondoc.Wildcard), item).HasUnknown()
	}):
		return unknown
	default:
		return value
	}
}

var (
	// A name that ends like this refers to something, which StateMachineArn and HealthCheckId do for good.
	referenceName = regexp.MustCompile(`(Arn|ARN|Id|ID|Identifier|Name|Url|URL|Uri|Endpoint)s?$`)
	revisionName  = regexp.MustCompile(`(Version|Revision|Latest|Last|Current|Modified|Modification|Updated|Changed)([^a-z]|$)`)
	conditionName = regexp.MustCompile(
		`(Status|State|Stage|Phase|Health|Progress|Reason|Message|Error|Failure|Warning|Issue|Count|Size|Bytes|E[Tt]ag|Hash|Sha256|Checksum)` +
			`(e?s)?([^a-z]|$)`)
	timeName     = regexp.MustCompile(`(Time|Time[sS]tamp|Date|At|On)$`)
	creationName = regexp.MustCompile(`Creat`)
	// revisionedARN matches arn:aws:batch:eu-west-1:123456789012:job-definition/report:3.
	revisionedARN = regexp.MustCompile(`^arn:([^:]*:){4}[^:]+[:/][^:]+:[0-9]+$`)
)

// volatileProperties change although their names do not say so. An update of an instance may stop and start it.
var volatileProperties = map[string][]string{
	"AWS::Batch::JobDefinition":               {"JobDefinitionArn"},
	"AWS::GameLift::ContainerGroupDefinition": {"ContainerGroupDefinitionArn"},
	"AWS::EC2::Instance":                      {"PublicIp", "PublicDnsName"},
}

func (t *Type) isVolatile(name string, value jsondoc.Value) bool {
	switch {
	case slices.Contains(volatileProperties[t.schema.Member("typeName").Scalar()], name), revisionedARN.MatchString(value.Scalar()):
		return true
	case revisionName.MatchString(name):
		return true
	case referenceName.MatchString(name):
		return false
	default:
		return conditionName.MatchString(name) || (timeName.MatchString(name) && !creationName.MatchString(name))
	}
}
