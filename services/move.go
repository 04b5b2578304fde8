package services

import (
	"encoding/json"
	"fmt"
)

// Move turns the state of another provider's resource type into one of ours.
type Move struct {
	From, To string
	// SchemaVersions are the versions of From whose shape is known.
	SchemaVersions []int64
	// Convert, if set, edits the state in place; no API can be reached. Afterwards attributes that To
	// lacks are dropped, and top-level arguments that are null get their defaults.
	Convert func(State) error
}

// State is a resource's attributes as a state file holds them.
type State map[string]json.RawMessage

// Attribute decodes one attribute. One that is missing or null gives the zero value.
func Attribute[T any](state State, name string) (T, error) {
	var value T
	if raw, present := state[name]; present {
		if err := json.Unmarshal(raw, &value); err != nil {
			return value, fmt.Errorf("attribute %s: %w", name, err)
		}
	}
	return value, nil
}

// SetAttribute encodes one attribute.
func SetAttribute[T any](state State, name string, value T) error {
	raw, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("attribute %s: %w", name, err)
	}
	state[name] = raw
	return nil
}
