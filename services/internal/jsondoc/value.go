// Package jsondoc compares a configured JSON document with what a server returns for it, and builds the patches
// between them. It knows no API: Rules say what is special about which path.
//
// Servers respell, reorder, fill up and omit values, and no schema says where. So the read after a write is
// recorded as a Baseline, and a value has drifted only if it differs from both the configuration and that.
//
// Nothing here makes a call or changes an argument.
package jsondoc

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Kind is the JSON type of a Value.
type Kind uint8

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Boolean
	Number
	Text
	Array
	Object
)

// Value is an immutable JSON value. Numbers keep their digits. The zero Value is absent.
type Value struct {
	kind    Kind
	scalar  string
	items   []Value
	members map[string]Value
}

// NullValue is JSON's null.
var NullValue = Value{kind: Null}

// TextOf makes a string.
func TextOf(text string) Value { return Value{kind: Text, scalar: text} }

// BooleanOf makes true or false.
func BooleanOf(truth bool) Value { return Value{kind: Boolean, scalar: strconv.FormatBool(truth)} }

// NumberOf makes a number. It is absent if the text is no JSON numeral.
func NumberOf(digits string) Value {
	if !numeral.MatchString(digits) {
		return Value{}
	}
	return Value{kind: Number, scalar: digits}
}

// ArrayOf makes an array of the items that are present. It takes the slice over.
func ArrayOf(items []Value) Value {
	return Value{kind: Array, items: slices.DeleteFunc(items, func(item Value) bool { return !item.Present() })}
}

// ObjectOf makes an object of the members that are present. It takes the map over.
func ObjectOf(members map[string]Value) Value {
	maps.DeleteFunc(members, func(_ string, member Value) bool { return !member.Present() })
	return Value{kind: Object, members: members}
}

// BuildObject makes an object of the named members, leaving out those that build makes absent.
func BuildObject(names []string, build func(name string) Value) Value {
	members := make(map[string]Value, len(names))
	for _, name := range names {
		members[name] = build(name)
	}
	return ObjectOf(members)
}

// Names lists the members that any of the values has, in order.
func Names(values ...Value) []string {
	var names []string
	for _, value := range values {
		names = slices.AppendSeq(names, maps.Keys(value.members))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Kind is the value's JSON type.
func (v Value) Kind() Kind { return v.kind }

// Present is false for the zero Value.
func (v Value) Present() bool { return v.kind != Absent }

// Scalar is the text of a string, a number or a boolean, and "" for anything else.
func (v Value) Scalar() string { return v.scalar }

// Member is absent unless v is an object that has it.
func (v Value) Member(name string) Value { return v.members[name] }

// Only is an object with just that member of v, or an empty one.
func (v Value) Only(name string) Value { return BuildObject([]string{name}, v.Member) }

// Items are an array's elements. The caller must not change the slice.
func (v Value) Items() []Value { return slices.Clip(v.items) }

// Item is absent for an index that is out of range.
func (v Value) Item(index int) Value {
	if index < 0 || index >= len(v.items) {
		return Value{}
	}
	return v.items[index]
}

// IsScalar reports a string, a number or a boolean.
func (v Value) IsScalar() bool { return v.kind == Boolean || v.kind == Number || v.kind == Text }

// IsEmpty reports "", [], {}, null and an absent value.
func (v Value) IsEmpty() bool { return v.scalar == "" && len(v.items) == 0 && len(v.members) == 0 }

// IsUnknown reports the Unknown marker.
func (v Value) IsUnknown() bool { return v.scalar == Unknown }

// HasUnknown reports the Unknown marker at any depth.
func (v Value) HasUnknown() bool {
	return v.IsUnknown() || slices.ContainsFunc(v.items, Value.HasUnknown) ||
		slices.ContainsFunc(slices.Collect(maps.Values(v.members)), Value.HasUnknown)
}

// isNothing reports null and an absent value. Servers use one for the other.
func (v Value) isNothing() bool { return v.kind == Absent || v.kind == Null }

// unlessEmptied is v, or absent if taking things out of the original has left nothing.
func (v Value) unlessEmptied(original Value) Value {
	if v.IsEmpty() && !original.IsEmpty() {
		return Value{}
	}
	return v
}

// Unquoted is the object or array that a string holds as JSON, without its nulls. Any other value is returned as it is.
func (v Value) Unquoted() Value {
	if held := v.unquotedWithNulls(); held.kind != v.kind {
		return held.WithoutNulls()
	}
	return v
}

// unquotedWithNulls is for comparing one text with another. In a text a null may mean something, as a state machine's
// "ResultPath": null does.
func (v Value) unquotedWithNulls() Value {
	if trimmed := strings.TrimSpace(v.scalar); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		if held, err := Parse(trimmed); err == nil {
			return held
		}
	}
	return v
}

// WithoutNulls drops the nulls from objects and arrays, for an API to which null means left out.
func (v Value) WithoutNulls() Value {
	if v.kind == Null {
		return Value{}
	}
	return v.Map(Value.WithoutNulls)
}

// Map rebuilds an object or an array from its changed children, without those that change makes absent.
func (v Value) Map(change func(child Value) Value) Value {
	switch v.kind {
	case Object:
		return BuildObject(Names(v), func(name string) Value { return change(v.members[name]) })
	case Array:
		items := make([]Value, len(v.items))
		for i, item := range v.items {
			items[i] = change(item)
		}
		return ArrayOf(items)
	default:
		return v
	}
}
