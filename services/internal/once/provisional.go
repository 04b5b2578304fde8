package once

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const provisionalPrefix = "pending:"

// Provisional makes the ID that stands in state for a create whose outcome is open. The clue is a
// token or a key, never a request body: IDs are shown everywhere.
func Provisional(clue string) string { return provisionalPrefix + clue }

// Clue returns what Provisional was given, and false for an ordinary ID.
func Clue(id string) (string, bool) { return strings.CutPrefix(id, provisionalPrefix) }

// IsProvisional reports whether an ID came from Provisional.
func IsProvisional(id string) bool { return strings.HasPrefix(id, provisionalPrefix) }

// Damaged is the error for a provisional ID whose clue cannot be read.
func Damaged(id string) error {
	return Advise(fmt.Errorf("the provisional ID %q is damaged", id), "Remove the resource from state with `terraform state rm`, then apply again.")
}

// attempt is what a later process needs in order to recognise the object that a create made.
type attempt struct {
	// endedAt is when the last request was given up.
	endedAt time.Time
	// twins are digests of the IDs that shared the natural key beforehand.
	twins []string
}

func (a attempt) id() string {
	return Provisional(strings.Join(append([]string{strconv.FormatInt(a.endedAt.Unix(), 10)}, a.twins...), "."))
}

func (a attempt) sawBefore(id string) bool { return slices.Contains(a.twins, digest(id)) }

func parseAttempt(id string) (attempt, error) {
	clue, _ := Clue(id)
	parts := strings.Split(clue, ".")
	seconds, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil {
		return attempt{}, Damaged(id)
	}
	return attempt{endedAt: time.Unix(seconds, 0), twins: parts[1:]}, nil
}

func digest(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:4])
}
