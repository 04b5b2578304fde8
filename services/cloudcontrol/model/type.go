package model

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	defaultHandlerTimeout = 120 * time.Minute
	longestHandlerMinutes = 2160
)

// Type is what a resource type's schema says about its documents. It is safe for concurrent use.
type Type struct {
	schema     Value
	identifier []Pointer
	declared   *mark
	validator  func() (*validator, error)

	ignored *mark
	// settled holds the values, by path, that the server is known to have made of the configured ones.
	settled map[string][]Value
}

// Load reads a resource type's schema.
func Load(schema string) (*Type, error) {
	document, err := Parse(schema)
	if err != nil {
		return nil, err
	}
	if document.members["properties"].kind != object {
		return nil, errors.New("it has no properties, so it is not the schema of a resource type")
	}
	t := &Type{schema: document, declared: &mark{}, ignored: &mark{}}
	t.validator = sync.OnceValues(func() (*validator, error) { return compile(document) })

	for _, entry := range document.members["primaryIdentifier"].items {
		pointer, err := ParsePointer(entry.scalar)
		if err != nil {
			return nil, fmt.Errorf("its primaryIdentifier is damaged: %w", err)
		}
		t.identifier = append(t.identifier, pointer)
	}
	for keyword, declared := range map[string]trait{"readOnlyProperties": readOnly, "writeOnlyProperties": writeOnly, "createOnlyProperties": createOnly} {
		for _, entry := range document.members[keyword].items {
			t.declare(entry.scalar, declared)
		}
	}
	t.declare(document.at(Pointer{"tagging", "tagProperty"}).scalar, tags)
	for pointer, expression := range document.members["propertyTransform"].members {
		t.declare(pointer, transformed).habits = habitsOf(expression.scalar)
	}
	return t, nil
}

// declare marks a path. Some published schemas hold damaged pointers, which mark nothing.
func (t *Type) declare(pointer string, declared trait) *mark {
	steps, err := ParsePointer("/" + strings.TrimPrefix(pointer, "/"))
	if err != nil {
		return &mark{}
	}
	return t.declared.add(steps, declared)
}

// Ignoring returns the type with the given paths exempt from every comparison and patch.
func (t *Type) Ignoring(pointers []Pointer) *Type {
	narrowed := *t
	narrowed.ignored = &mark{}
	for _, pointer := range pointers {
		narrowed.ignored.add(pointer, ignored)
	}
	return &narrowed
}

// SettledAt returns the type with the knowledge that the object read as baseline when it was last
// compared. A value that the server normalises is no drift for as long as it stays as it was then.
func (t *Type) SettledAt(baseline Value) *Type {
	informed := *t
	informed.settled = t.root().collect(baseline, func(p place) bool { return p.is(transformed) })
	return &informed
}

// Handles reports whether the type has a handler for create, read, update or delete.
func (t *Type) Handles(action string) bool { return t.schema.at(Pointer{"handlers", action}).Present() }

// Timeout is how long the handler of an action may take.
func (t *Type) Timeout(action string) time.Duration {
	minutes, err := strconv.Atoi(t.schema.at(Pointer{"handlers", action, "timeoutInMinutes"}).scalar)
	if err != nil || minutes <= 0 {
		return defaultHandlerTimeout
	}
	return time.Duration(min(minutes, longestHandlerMinutes)) * time.Minute
}

// Name is the identifier that an object made from desired will have, or "" if the server chooses it.
func (t *Type) Name(desired Value) string {
	var parts []string
	for _, pointer := range t.identifier {
		part := desired.at(pointer).scalar
		if part == "" || t.root().at(pointer).is(readOnly) {
			return ""
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "|")
}

// IdentifyingPaths lists the parts of the identifier that a document sets.
func (t *Type) IdentifyingPaths(document Value) []string {
	var paths []string
	for _, pointer := range t.identifier {
		if document.at(pointer).Present() {
			paths = append(paths, pointer.String())
		}
	}
	return paths
}

// HasWriteOnly reports whether a document sets anything that a read does not show.
func (t *Type) HasWriteOnly(document Value) bool {
	return len(t.root().collect(document, func(p place) bool { return p.is(writeOnly) && !p.is(ignored) })) > 0
}

// Readable is a document without its write-only values.
func (t *Type) Readable(document Value) Value { return t.root().without(document, writeOnly) }

// Revisable is a document without the write-only values that stay as they were first configured.
func (t *Type) Revisable(document Value) Value {
	root := t.root()
	return root.without(root.without(document, writeOnly|createOnly), writeOnly|ignored)
}
