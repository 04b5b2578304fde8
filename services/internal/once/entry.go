package once

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Record is where an Entry keeps its ID. *schema.ResourceData is one.
type Record interface {
	Id() string
	SetId(string)
}

// Warning is something the user should know about an operation that may still succeed.
type Warning struct{ Summary, Detail string }

// Entry is one resource's place in state, for the length of one operation.
type Entry struct {
	// Type is the resource type, and Noun what messages call its object.
	Type, Noun string
	// Scope tells apart objects whose IDs are unique only within, say, a region.
	Scope string
	// ImportPrefix goes before the ID in a printed import block, where the ID alone would mean another scope.
	ImportPrefix string
	// MayAdopt is the user's leave to take over an object that was there before.
	MayAdopt bool

	record    Record
	claims    *Claims
	self      *owner
	adopted   bool
	keyReused bool
	unlocks   []func()
	warnings  []Warning
}

// NewEntry begins an operation on a record. Close ends it.
func NewEntry(claims *Claims, record Record, resourceType, noun string) *Entry {
	return &Entry{Type: resourceType, Noun: noun, record: record, claims: claims, self: new(owner)}
}

// Close gives up the entry's locks. Its claim lasts for the rest of the run.
func (e *Entry) Close() {
	for _, unlock := range e.unlocks {
		unlock()
	}
	e.unlocks = nil
}

// ID is the entry's ID, which may be empty or provisional.
func (e *Entry) ID() string { return e.record.Id() }

// Lock keeps every other operation on the same natural key waiting until Close.
func (e *Entry) Lock(ctx context.Context, key string) error {
	unlock, reused, err := e.claims.lock(ctx, e.qualify(key))
	if err != nil {
		return fmt.Errorf("waiting for another resource to finish with the same %s: %w", e.Noun, err)
	}
	e.unlocks, e.keyReused = append(e.unlocks, unlock), e.keyReused || reused
	return nil
}

// Own records an object as this entry's. Call it as soon as that is known, before any wait.
func (e *Entry) Own(id string) error {
	if !e.claims.claim(e.qualify(id), e.self) {
		return e.ClaimedTwice(id)
	}
	e.record.SetId(id)
	return nil
}

// Disown forgets an object that turned out not to exist, or not to be ours.
func (e *Entry) Disown() {
	e.claims.release(e.qualify(e.ID()), e.self)
	e.record.SetId("")
}

// HeldByAnother reports whether another resource has made, taken over, changed or read the object in this run.
func (e *Entry) HeldByAnother(id string) bool { return e.claims.heldByAnother(e.qualify(id), e.self) }

// ClaimedTwice is the error for an object that another resource holds.
func (e *Entry) ClaimedTwice(id string) error {
	return Advise(fmt.Errorf("%s %s already belongs to another resource in this run", e.Noun, id),
		"Two resources describe the same object, and destroying either would take it from the other. Remove one, or make them differ.")
}

// Adopt takes over an object that was there before, if the user allows it and objection is nil.
// Otherwise it returns the error that says how to import it.
func (e *Entry) Adopt(id string, objection error) error {
	switch {
	case e.HeldByAnother(id):
		return e.ClaimedTwice(id)
	case !e.MayAdopt:
		return Advise(fmt.Errorf("%s %s already exists, and this resource did not create it", e.Noun, id),
			"It was left as it is. If it is yours, set adopt_existing = true, or import it:\n\n"+e.ImportBlock(id))
	case objection != nil:
		return Advise(fmt.Errorf("%s %s already exists and cannot be adopted: %w", e.Noun, id, objection),
			"It was left as it is. Change the configuration to match it, or import it and review the plan:\n\n"+e.ImportBlock(id))
	}
	if err := e.Own(id); err != nil {
		return err
	}
	e.adopted = true
	return nil
}

// Adopted reports whether this operation took over an object that was there before.
func (e *Entry) Adopted() bool { return e.adopted }

// ImportBlock is configuration that imports an object. It is indented, so Terraform does not wrap it.
func (e *Entry) ImportBlock(id string) string {
	quoted := hclwrite.TokensForValue(cty.StringVal(e.ImportPrefix + id)).Bytes()
	return fmt.Sprintf("  import {\n    to = %s.this # put your resource's name here\n    id = %s\n  }", e.Type, quoted)
}

// Forgive checks a reported failure against the object. If achieved says that all that was asked is
// in place, the failure becomes a warning; if not, or if that cannot be told, it stands.
func (e *Entry) Forgive(ctx context.Context, failure error, achieved func(context.Context) (bool, error)) error {
	switch done, err := achieved(ctx); {
	case err != nil:
		return fmt.Errorf("%w; checking that against the %s failed too: %w", failure, e.Noun, err)
	case !done:
		return failure
	}
	e.Warn("The API reported a failure for work that it did",
		fmt.Sprintf("The %s reads back as configured, so the operation counts as a success. The API said: %s", e.Noun, failure))
	return nil
}

// Warn adds a warning to the operation's result.
func (e *Entry) Warn(summary, detail string) {
	e.warnings = append(e.warnings, Warning{summary, detail})
}

// Warnings are those added so far.
func (e *Entry) Warnings() []Warning { return e.warnings }

func (e *Entry) qualify(name string) string {
	return strings.Join([]string{e.Type, e.Scope, name}, "\x00")
}
