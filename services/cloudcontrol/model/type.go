package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

const (
	defaultHandlerTimeout = 120 * time.Minute
	longestHandlerMinutes = 2160
)

// Type is what a resource type's schema says about its documents. It is safe for concurrent use.
type Type struct {
	jsondoc.Rules

	schema     jsondoc.Value
	root       *node
	identifier []jsondoc.Pointer
	// transforms holds the propertyTransform of a path, and tagPath is the tagProperty.
	transforms map[string]string
	tagPath    string
	validator  func() (*validator, error)
}

// Load reads a resource type's schema.
func Load(schema string) (*Type, error) {
	document, err := Parse(schema)
	if err != nil {
		return nil, err
	}
	if document.Member("properties").Kind() != jsondoc.Object {
		return nil, errors.New("it has no properties, so it is not the schema of a resource type")
	}
	t := &Type{schema: document, transforms: map[string]string{}}
	t.validator = sync.OnceValues(func() (*validator, error) { return compile(document) })

	for _, entry := range document.Member("primaryIdentifier").Items() {
		pointer, err := ParsePointer(entry.Scalar())
		if err != nil {
			return nil, fmt.Errorf("its primaryIdentifier is damaged: %w", err)
		}
		t.identifier = append(t.identifier, pointer)
	}
	t.tagPath = declaredPointer(document.Member("tagging").Member("tagProperty").Scalar()).String()
	transforms := document.Member("propertyTransform")
	for _, pointer := range jsondoc.Names(transforms) {
		t.transforms[declaredPointer(pointer).String()] = transforms.Member(pointer).Scalar()
	}

	t.root = &node{of: t, shapes: t.expand(nil, document, new([]string))}
	t.Rules = jsondoc.Rules{
		ReadOnly: t.declared("readOnlyProperties"), WriteOnly: t.declared("writeOnlyProperties"), CreateOnly: t.declared("createOnlyProperties"),
		// A handler takes any such value for a change, since the read that it compares with has none.
		SentOnce: t.declared("conditionalCreateOnlyProperties"),
		Schema:   t.root, Respelt: namesSameResource,
	}
	if !t.Handles("update") {
		t.CreateOnly = []jsondoc.Pointer{{}}
	}
	return t, nil
}

func (t *Type) declared(keyword string) []jsondoc.Pointer {
	var pointers []jsondoc.Pointer
	for _, entry := range t.schema.Member(keyword).Items() {
		if pointer := declaredPointer(entry.Scalar()); pointer != nil {
			pointers = append(pointers, pointer)
		}
	}
	return pointers
}

// declaredPointer is nil for a damaged pointer, of which published schemas hold a few.
func declaredPointer(pointer string) jsondoc.Pointer {
	steps, _ := ParsePointer("/" + strings.TrimPrefix(pointer, "/"))
	return steps
}

// Handles reports whether the type has a handler for create, read, update, delete or list.
func (t *Type) Handles(action string) bool {
	return t.schema.Member("handlers").Member(action).Present()
}

// Timeout is how long the handler of an action may take.
func (t *Type) Timeout(action string) time.Duration {
	minutes, err := strconv.Atoi(t.schema.At(jsondoc.Pointer{"handlers", action, "timeoutInMinutes"}).Scalar())
	if err != nil || minutes <= 0 {
		return defaultHandlerTimeout
	}
	return time.Duration(min(minutes, longestHandlerMinutes)) * time.Minute
}

// Name is the identifier that an object made from desired will have, or "" if the server chooses it or it is not known yet.
func (t *Type) Name(desired jsondoc.Value) string {
	var parts []string
	for _, pointer := range t.identifier {
		part := desired.At(pointer)
		if part.Scalar() == "" || part.IsUnknown() || t.IsReadOnly(pointer) {
			return ""
		}
		parts = append(parts, part.Scalar())
	}
	return strings.Join(parts, "|")
}

// IdentifyingPaths lists the parts of the identifier that a document sets.
func (t *Type) IdentifyingPaths(document jsondoc.Value) []string {
	var paths []string
	for _, pointer := range t.identifier {
		if document.At(pointer).Present() {
			paths = append(paths, pointer.String())
		}
	}
	return paths
}

// ConfirmsMoreThanName reports whether something beyond the identifier is configured and read back.
func (t *Type) ConfirmsMoreThanName(desired, live jsondoc.Value) bool {
	return t.Confirms(desired, live, t.identifier)
}

// HasOnlyName reports a type with nothing but its identifier that can be both configured and read back.
func (t *Type) HasOnlyName() bool {
	return !slices.ContainsFunc(t.root.memberNames(), func(name string) bool {
		property := jsondoc.Pointer{name}
		return !t.Identifies(property) && !t.IsReadOnly(property) && !t.IsWriteOnly(property)
	})
}
