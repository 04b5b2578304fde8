package tfe

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// failureOf reads an error reply in any of the API's shapes.
func failureOf(reply *transport.Reply) *transport.Error {
	failure := reply.Failure()
	if reasons := reasonsIn(reply.Body); reasons != "" {
		failure.Message = transport.Excerpt(reasons)
	}
	switch {
	case reply.IsWebPage():
	case says(failure, "still being processed"):
		failure.Class = transport.Passing
	case reply.Status == http.StatusNotFound:
		failure.Class = transport.NotFound
	}
	return failure
}

func reasonsIn(body []byte) string {
	var document struct{ Errors []json.RawMessage }
	if json.Unmarshal(body, &document) != nil {
		return ""
	}
	var reasons []string
	for _, raw := range document.Errors {
		var shaped struct{ Title, Detail string }
		if json.Unmarshal(raw, &shaped) != nil {
			_ = json.Unmarshal(raw, &shaped.Title) // some routes list bare strings
		}
		if reason := strings.Trim(shaped.Title+": "+shaped.Detail, ": "); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, "; ")
}

func explain(failure *transport.Error) error {
	switch {
	case failure.Status == http.StatusUnauthorized:
		return once.Advise(failure, "The token is wrong, has expired or was revoked. Check it, and that it is one for this hostname.")
	case failure.Class == transport.NotFound:
		return once.Advise(failure, "This API also answers \"not found\" when the token lacks a right. Check the ID, and that the token is a user's or "+
			"a team's that may queue and apply runs in the workspace. An organization token cannot.")
	case lacksConfiguration(failure):
		return once.Advise(failure, "No configuration was ever uploaded to the workspace. Upload one, or connect a repository, and apply again.")
	default:
		return failure
	}
}

func lacksConfiguration(err error) bool { return says(err, "configuration version is missing") }

func says(err error, phrase string) bool {
	failure := transport.Answer(err)
	return failure != nil && strings.Contains(strings.ToLower(failure.Message), phrase)
}

func hasStatus(err error, status int) bool {
	failure := transport.Answer(err)
	return failure != nil && failure.Status == status
}
