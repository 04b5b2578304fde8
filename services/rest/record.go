package rest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
)

// record is what state holds beside the arguments. A refresh and a destroy have nothing else to go by.
type record struct {
	// Applied is the body as last applied, while the body attribute shows drift.
	Applied string `json:"applied,omitempty"`
	// Sent is the body of an unfinished update that moves the object to another URL.
	Sent string `json:"sent,omitempty"`
	// Baseline is what the server made of the last write.
	Baseline string `json:"baseline,omitempty"`
	// Secrets are the paths that sensitive_body has set.
	Secrets []string `json:"secrets,omitempty"`
	// ShownBy is the digest of the read block that has shown the object. No other can say that it is gone.
	ShownBy string `json:"shown_by,omitempty"`
	// UID is a digest of the object's uid, and UIDFrom the expression that gave it.
	UID     string `json:"uid,omitempty"`
	UIDFrom string `json:"uid_from,omitempty"`
	// MarkAt is where the object bears the owner's mark, which an edit of owner_property moves.
	MarkAt string `json:"mark_at,omitempty"`
	// Created is the create's reply, for as long as an output that needs it has no value.
	Created string `json:"created,omitempty"`
	// TakenOver is set while an object that we did not just make has yet to be brought to the configuration.
	TakenOver bool `json:"taken_over,omitempty"`
	// Moved says what the ID is after a move, if it is not the object's.
	Moved movedID `json:"moved,omitempty"`
}

func parseRecord(text string) (r record, err error) {
	if text != "" && json.Unmarshal([]byte(text), &r) != nil {
		err = apierr.Advise(errors.New("its record attribute in state is damaged"),
			"Remove the resource with `terraform state rm`, and import it again.")
	}
	return r, err
}

func (r record) String() string {
	text, _ := json.Marshal(r) // it holds only strings
	return string(text)
}

// documentIn reads a dynamic attribute of a configuration or a state. It is absent if that is null.
func documentIn(source cty.Value, name string) (jsondoc.Value, error) {
	if !attr.Member(source, name).IsKnown() {
		return unknown, nil
	}
	text, _ := attr.KnownString(source, name)
	document, err := parseDocument(text)
	if err != nil {
		return document, fmt.Errorf("%s: %w", name, err)
	}
	return document, nil
}

func parseDocument(text string) (jsondoc.Value, error) {
	if text == "" {
		return jsondoc.Value{}, nil
	}
	return jsondoc.Parse(text)
}
