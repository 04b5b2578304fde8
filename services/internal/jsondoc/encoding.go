package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// The exponent is bounded because numbers are compared exactly, which writes them out in full.
var numeral = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,4})?$`)

// Parse reads any JSON value, and keeps its nulls. Its errors never quote the document, which may be a secret.
func Parse(document string) (Value, error) {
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
		line, column := bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n')-1
		return Value{}, fmt.Errorf("it is not valid JSON at line %d, column %d", line, column)
	}
	switch {
	case err != nil:
		return Value{}, errors.New("it is not valid JSON: it ends too early")
	case len(bytes.TrimSpace(raw[decoder.InputOffset():])) > 0:
		return Value{}, errors.New("it is not valid JSON: text follows its end")
	default:
		return FromNative(decoded)
	}
}

// FromNative converts what encoding/json decodes, or what a jq expression gives.
func FromNative(native any) (Value, error) {
	var err error
	switch native := native.(type) {
	case nil:
		return NullValue, nil
	case bool:
		return BooleanOf(native), nil
	case string:
		return TextOf(native), nil
	case json.Number, int, int64, float64, *big.Int:
		digits, err := json.Marshal(native)
		if number := NumberOf(string(digits)); err == nil && number.Present() {
			return number, nil
		}
		return Value{}, errors.New("it holds a number whose exponent is out of range")
	case []any:
		items := make([]Value, len(native))
		for i, item := range native {
			if items[i], err = FromNative(item); err != nil {
				return Value{}, err
			}
		}
		return ArrayOf(items), nil
	case map[string]any:
		members := make(map[string]Value, len(native))
		for name, member := range native {
			if members[name], err = FromNative(member); err != nil {
				return Value{}, err
			}
		}
		return ObjectOf(members), nil
	default:
		return Value{}, fmt.Errorf("it holds a %T, which JSON has no form for", native)
	}
}

// Native is a copy in the types of encoding/json, with numbers as json.Number. An absent value is nil.
func (v Value) Native() any {
	switch v.kind {
	case Boolean:
		return v.scalar == "true"
	case Number:
		return json.Number(v.scalar)
	case Text:
		return v.scalar
	case Array:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.Native()
		}
		return items
	case Object:
		members := make(map[string]any, len(v.members))
		for name, member := range v.members {
			members[name] = member.Native()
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
	_ = encoder.Encode(v.Native()) // every Value can be encoded
	return strings.TrimSuffix(encoded.String(), "\n")
}

// exactly writes a numeral in the one form that all numerals of its value share.
func exactly(numeral string) string {
	if value, ok := new(big.Rat).SetString(numeral); ok {
		return value.RatString()
	}
	return numeral
}
