package once

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
)

const provisionalPrefix = "pending:"

// IsProvisional reports whether an ID holds a Pending, and not yet the name of an object.
func IsProvisional(id string) bool { return strings.HasPrefix(id, provisionalPrefix) }

// Pending is what a later run needs in order to finish a create whose outcome is open. It is kept as
// the entry's ID, which is shown everywhere, so it never holds a request's body.
type Pending struct {
	// Token is the client token or nonce of the request, until the server has named the request.
	Token string
	// Request is the server's name for an accepted request, and Identifier its name for the object so far.
	Request, Identifier string
	// Vacant is set if the look just before the request showed the natural key to be free.
	Vacant bool
	// Replayed is set if the token stood for a request of an earlier run. Such a record is never stored.
	Replayed bool
	// SentAt is when the request was first sent, and EndedAt when it was last seen to end or was given
	// up. Both are by Steps.Now. A record from version 0.1.0 may lack SentAt.
	SentAt, EndedAt time.Time

	// endedHere is EndedAt by our own clock, if this process saw the end.
	endedHere time.Time
	// repeated is set once a second request has followed an unanswered one, with no token to join them.
	repeated bool
	// sharedLook is set if the look was answered from a listing made earlier for another resource.
	sharedLook bool
	// takenSince is set if the key was no longer vacant when a later run repeated the request.
	takenSince bool
	// missed is set if the API turned the request down, and the first look after that showed nothing.
	missed bool
	// deferred is Reply.Deferred.
	deferred bool
	// interrupted is set if the entry was stored untainted, so that no person need have looked at it since.
	interrupted bool
	// mark is a digest of the mark that the request carried, which stays ours if owner is changed meanwhile.
	mark string
	// earlier holds digests of the IDs that the look saw, such as those of disabled objects.
	earlier []string
}

// SinceEnded is how long ago the request ended. now is by Steps.Now, and counts only for an earlier run's record:
// that clock jumps when a reply corrects it, which must not shorten a settling time.
func (p Pending) SinceEnded(now time.Time) time.Duration {
	if !p.endedHere.IsZero() {
		return time.Since(p.endedHere)
	}
	return now.Sub(p.EndedAt)
}

// SawBefore reports whether the look before the request showed the object.
func (p Pending) SawBefore(id string) bool { return slices.Contains(p.earlier, digest(id)) }

// Repeated reports whether an earlier request went unanswered, and so may be what this one ran into.
func (p Pending) Repeated() bool { return p.repeated }

func (p Pending) id() string {
	fields := url.Values{"at": {milliseconds(p.SentAt)}, "vacant": {strconv.FormatBool(p.Vacant)}}
	for name, value := range map[string]string{
		"token": p.Token, "request": p.Request, "identifier": p.Identifier, "earlier": strings.Join(p.earlier, "."),
		"ended": milliseconds(p.EndedAt), "mark": p.mark,
	} {
		if value != "" {
			fields.Set(name, value)
		}
	}
	for name, set := range map[string]bool{
		"repeated": p.repeated, "shared": p.sharedLook, "interrupted": p.interrupted, "taken": p.takenSince, "missed": p.missed,
		"deferred": p.deferred,
	} {
		if set {
			fields.Set(name, "true")
		}
	}
	return provisionalPrefix + fields.Encode()
}

// parsePending reads today's format, which Cloud Control has had from the start, and the two others of version 0.1.0.
func parsePending(id string) (p Pending, err error) {
	const nonceLength = 12
	text := strings.TrimPrefix(id, provisionalPrefix)
	switch parts := strings.Split(text, "."); {
	case strings.Contains(text, "="):
		p, err = parseFields(text)
	case len(parts[0]) == nonceLength && len(parts) >= 4:
		// A workspace run: NONCE.SENT.ENDED.EARLIER_RUN
		sent, sentErr := parseTime(parts[1], time.Second)
		ended, endedErr := parseTime(parts[2], time.Second)
		p = Pending{Token: parts[0], Vacant: true, SentAt: sent, EndedAt: ended, earlier: []string{digest(strings.Join(parts[3:], "."))}}
		err = errors.Join(sentErr, endedErr)
	default:
		// An object with a natural key: ENDED.DIGEST.DIGEST...
		p = Pending{Vacant: true, earlier: parts[1:]}
		p.EndedAt, err = parseTime(parts[0], time.Second)
	}
	if err != nil || (p.SentAt.IsZero() && p.EndedAt.IsZero()) {
		return Pending{}, damaged(id)
	}
	return p, nil
}

func parseFields(text string) (Pending, error) {
	fields, queryErr := url.ParseQuery(text)
	sent, sentErr := parseTime(fields.Get("at"), time.Millisecond)
	ended, endedErr := parseTime(fields.Get("ended"), time.Millisecond)
	return Pending{
		Token: fields.Get("token"), Request: fields.Get("request"), Identifier: fields.Get("identifier"),
		Vacant: fields.Get("vacant") == "true", SentAt: sent, EndedAt: ended,
		repeated: fields.Get("repeated") == "true", sharedLook: fields.Get("shared") == "true",
		interrupted: fields.Get("interrupted") == "true", takenSince: fields.Get("taken") == "true", mark: fields.Get("mark"),
		missed: fields.Get("missed") == "true", deferred: fields.Get("deferred") == "true",
		earlier: strings.FieldsFunc(fields.Get("earlier"), func(r rune) bool { return r == '.' }),
	}, errors.Join(queryErr, sentErr, endedErr)
}

func milliseconds(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return strconv.FormatInt(at.UnixMilli(), 10)
}

func parseTime(text string, unit time.Duration) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	count, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMilli(count * unit.Milliseconds()), err
}

func damaged(id string) error {
	return apierr.Advise(fmt.Errorf("the provisional ID %q is damaged", id),
		"Remove the resource from state with `terraform state rm`, import its object if there is one, and apply again.")
}

func digest(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:4])
}
