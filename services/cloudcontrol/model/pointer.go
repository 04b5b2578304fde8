package model

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const wildcard = "*"

// Pointer is the steps of a JSON Pointer into a document. A step of * stands for every element.
type Pointer []string

var (
	badEscape = regexp.MustCompile(`~([^01]|$)`)
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParsePointer reads a pointer such as /Tags. The /properties that schemas put before it may be there too.
func ParsePointer(pointer string) (Pointer, error) {
	switch {
	case !strings.HasPrefix(pointer, "/") || pointer == "/":
		return nil, fmt.Errorf("%q is not a JSON Pointer to a property, such as /Tags or /Rules/*/Priority", pointer)
	case badEscape.MatchString(pointer):
		return nil, fmt.Errorf("in the JSON Pointer %q, a ~ must be written ~0", pointer)
	}
	steps := splitPointer(pointer)
	if len(steps) > 1 && steps[0] == "properties" {
		steps = steps[1:]
	}
	return steps, nil
}

func splitPointer(pointer string) Pointer {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = unescaper.Replace(step)
	}
	return steps
}

func (p Pointer) String() string {
	var pointer strings.Builder
	for _, step := range p {
		pointer.WriteString("/" + escaper.Replace(step))
	}
	return pointer.String()
}

func (p Pointer) then(step string) Pointer { return append(slices.Clip(p), step) }

func (v Value) at(pointer Pointer) Value {
	for _, step := range pointer {
		if index, err := strconv.Atoi(step); err == nil && v.kind == array {
			v = v.item(index)
		} else {
			v = v.members[step]
		}
	}
	return v
}
