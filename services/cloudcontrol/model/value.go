// Package model reasons about the documents of a resource type by that type's schema: it compares
// them, builds patches and validates. It makes no call and changes none of its arguments.
package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

type kind uint8

const (
	absent kind = iota
	boolean
	number
	text
	array
	object
)

// Value is a JSON value without nulls. Numbers keep their digits. The zero Value is absent.
type Value struct {
	kind    kind
	scalar  string
	items   []Value
	members map[string]Value
}

// The exponent is bounded because numbers are compared exactly, which writes them out in full.
var numeral = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,4})?$`)

// Parse reads a JSON object and drops its nulls. Its errors never quote the document, which may be a secret.
func Parse(document string) (Value, error) {
	value, err := parseAny(document)
	if err == nil && value.kind != object {
		return Value{}, errors.New("it must be a JSON object, such as jsonencode({ ... }) gives")
	}
	return value, err
}

func parseAny(document string) (Value, error) {
	raw := transport.TrimBOM([]byte(document))
	if err := transport.CheckDepth(raw); err != nil {
		return Value{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var decoded any
	err := decoder.Decode(&decoded)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := raw[:syntax.Offset]
		return Value{}, fmt.Errorf("it is not valid JSON at line %d, column %d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')-1)
	}
	switch {
	case err != nil:
		return Value{}, errors.New("it is not valid JSON: it ends too early")
	case len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0:
		return Value{}, errors.New("it is not valid JSON: text follows its end")
	default:
		return fromNative(decoded)
	}
}

func fromNative(decoded any) (Value, error) {
	switch decoded := decoded.(type) {
	case bool:
		return Value{kind: boolean, scalar: strconv.FormatBool(decoded)}, nil
	case string:
		return textOf(decoded), nil
	case json.Number:
		if !numeral.MatchString(decoded.String()) {
			return Value{}, errors.New("it holds a number whose exponent is out of range")
		}
		return Value{kind: number, scalar: decoded.String()}, nil
	case []any:
		items := make([]Value, len(decoded))
		for i, item := range decoded {
			var err error
			if items[i], err = fromNative(item); err != nil {
				return Value{}, err
			}
		}
		return arrayOf(items), nil
	case map[string]any:
		members := make(map[string]Value, len(decoded))
		for name, member := range decoded {
			var err error
			if members[name], err = fromNative(member); err != nil {
				return Value{}, err
			}
		}
		return objectOf(members), nil
	default:
		return Value{}, nil
	}
}

func (v Value) native() any {
	switch v.kind {
	case boolean:
		return v.scalar == "true"
	case number:
		return json.Number(v.scalar)
	case text:
		return v.scalar
	case array:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.native()
		}
		return items
	case object:
		members := make(map[string]any, len(v.members))
		for name, member := range v.members {
			members[name] = member.native()
		}
		return members
	default:
		return nil
	}
}

// String is compact JSON with sorted keys, so equal documents give equal bytes. It is "" if v is absent.
func (v Value) String() string {
	if !v.Present() {
		return ""
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.native()) // every Value can be encoded
	return strings.TrimSuffix(encoded.String(), "\n")
}

// Present is false for the zero Value.
func (v Value) Present() bool { return v.kind != absent }

func textOf(scalar string) Value { return Value{kind: text, scalar: scalar} }

// arrayOf and objectOf take over their argument, and drop what is absent from it.
func arrayOf(items []Value) Value {
	return Value{kind: array, items: slices.DeleteFunc(items, func(item Value) bool { return !item.Present() })}
}

func objectOf(members map[string]Value) Value {
	maps.DeleteFunc(members, func(_ string, member Value) bool { return !member.Present() })
	return Value{kind: object, members: members}
}

// mapMembers builds an object from the named members.
func mapMembers(names []string, build func(name string) Value) Value {
	members := make(map[string]Value, len(names))
	for _, name := range names {
		members[name] = build(name)
	}
	return objectOf(members)
}

// namesIn lists the members that any of the values has, in order.
func namesIn(values ...Value) []string {
	var names []string
	for _, value := range values {
		names = slices.AppendSeq(names, maps.Keys(value.members))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (v Value) isScalar() bool { return v.kind == boolean || v.kind == number || v.kind == text }

// isEmpty reports "", [], {} and an absent value.
func (v Value) isEmpty() bool { return v.scalar == "" && len(v.items) == 0 && len(v.members) == 0 }

// unlessEmptied is v, or absent if taking things out of the original has left nothing.
func (v Value) unlessEmptied(original Value) Value {
	if v.isEmpty() && !original.isEmpty() {
		return Value{}
	}
	return v
}

// item is absent for an index that is out of range.
func (v Value) item(index int) Value {
	if index < 0 || index >= len(v.items) {
		return Value{}
	}
	return v.items[index]
}

// unquoted is the object or array that a string holds as JSON. Any other value is returned as it is.
func (v Value) unquoted() Value {
	if trimmed := strings.TrimSpace(v.scalar); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") {
		if held, err := parseAny(trimmed); err == nil {
			return held
		}
	}
	return v
}
