package cloudcontrol

import (
	"errors"
	"slices"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

const (
	// intoBody, before an import ID, has the object read into body and not into desired_state.
	intoBody = "body:"
	// unreadBody is the body of an imported or moved object until its first read.
	unreadBody = "{}"
)

var unknownValue = jsondoc.TextOf(jsondoc.Unknown)

// checkBody never quotes the value, which may be a secret.
func checkBody(text string) error {
	value, err := jsondoc.Parse(text)
	switch {
	case err != nil:
		return err
	case value.Kind() == jsondoc.Text:
		return errors.New("it must be an object, not text: write it without jsonencode, or pass JSON text through jsondecode")
	case value.Kind() != jsondoc.Object:
		return errors.New("it must be an object of the type's properties, such as { Name = \"web\" }")
	default:
		return nil
	}
}

// plannedBody is the configured body, but for what will stay as it is on the object whatever that says.
//
// Terraform plans again during the apply, and both plans must agree on every part that the first one knew. So
// each top-level property is decided by itself, and is wholly unknown where an unknown part of it could sway that.
func (r revision) plannedBody(configured jsondoc.Value) (jsondoc.Value, error) {
	if r.state.flag(mirrored) && r.prior.form == body {
		return r.previewOfImported(), nil
	}
	if r.state.flag(mirrored) || len(r.ignore) == 0 {
		return configured, nil
	}
	prior, err := jsondoc.Parse(r.state.text(r.prior.form))
	if err != nil {
		return configured, err
	}
	planned := r.change.Rules.KeepIgnored(prior, configured)
	for _, pointer := range r.ignore {
		if slices.Contains(pointer[1:], jsondoc.Wildcard) && configured.Member(pointer[0]).HasUnknown() {
			planned = planned.With(pointer[:1], unknownValue)
		}
	}
	return planned, nil
}

// previewOfImported is the object as it will be. State holds all of it, and what the configuration leaves out stays.
func (r revision) previewOfImported() jsondoc.Value {
	configured, prior := r.change.Rules.KeepIgnored(r.prior.public, r.public), r.prior.public
	return jsondoc.BuildObject(jsondoc.Names(configured, prior), func(name string) jsondoc.Value {
		own := configured.Only(name)
		switch {
		case own.HasUnknown():
			return unknownValue
		case r.importedHolds(own):
			return prior.Member(name)
		default:
			return jsondoc.Change{Rules: r.change.Rules, Desired: jsondoc.Except(own, r.secret)}.Preview(prior).Member(name)
		}
	})
}

// importedHolds reports whether an imported object needs no write for a document.
func (r revision) importedHolds(public jsondoc.Value) bool {
	own := jsondoc.Change{Rules: r.change.Rules, Desired: jsondoc.Except(public, r.secret)}
	read := r.prior.defaults.removeFrom(r.lastRead)
	return (len(own.Rules.Mismatches(own.Desired, read)) == 0 && !own.Rules.HasWriteOnly(own.Desired)) || own.IsHeld(read)
}

// withNulls gives a document back the nulls of the body that it was made from, so that a plan does not show them as new.
//
// It also puts a null in place of an element that has gone. Terraform hides sensitive values by their position, and
// would print those of an element that moved up.
func withNulls(document, original jsondoc.Value) jsondoc.Value {
	switch {
	case original.Kind() == jsondoc.Null && !document.Present():
		return original
	case original.Kind() != document.Kind():
		return document
	case document.Kind() == jsondoc.Object:
		return jsondoc.BuildObject(jsondoc.Names(document, original), func(name string) jsondoc.Value {
			return withNulls(document.Member(name), original.Member(name))
		})
	case document.Kind() != jsondoc.Array:
		return document
	}
	var items []jsondoc.Value
	left := document.Items()
	for i, was := range original.Items() {
		comesNext := func(item jsondoc.Value) bool { return item.WithoutNulls().String() == left[0].String() }
		switch later := original.Items()[i+1:]; {
		case len(left) == 0:
		case len(left) <= len(later) && !comesNext(was) && slices.ContainsFunc(later, comesNext):
			items = append(items, jsondoc.NullValue)
		default:
			items, left = append(items, withNulls(left[0], was)), left[1:]
		}
	}
	return jsondoc.ArrayOf(append(items, left...))
}
