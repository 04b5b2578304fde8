package tfe

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
)

// The API's limit on a message is not documented. Beyond the usual one the marker goes first, where
// a server that cuts the message short leaves it whole.
const longestSafeMessage = 255

var markerPattern = regexp.MustCompile(`\[holdfast ([0-9a-f]{12})\.([0-9a-f]{12})(?:\.([0-9a-f]{12}))?\]`)

// marker is the part of a run's message by which it is found again: the API has no idempotency key.
type marker struct {
	// digest stands for the resource's settings and the run's kind, and nonce for one request.
	digest, nonce string
	// entry, in a destroy run, stands for the entry in state that it is to destroy.
	entry string
}

// markerIn returns the zero marker if the message has none.
func markerIn(message string) marker {
	parts := markerPattern.FindStringSubmatch(message)
	if parts == nil {
		return marker{}
	}
	return marker{digest: parts[1], nonce: parts[2], entry: parts[3]}
}

// beside joins the marker to the user's message.
func (m marker) beside(message string) string {
	text := "[holdfast " + strings.TrimSuffix(m.digest+"."+m.nonce+"."+m.entry, ".") + "]"
	if len(message)+1+len(text) > longestSafeMessage {
		return text + " " + message
	}
	return message + " " + text
}

// digestOf must stay as it is: runs that earlier releases left behind are known by it.
func digestOf(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(sum, "%d:%s", len(part), part) // a hash never fails
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
}

func newNonce() string { return digestOf(rand.Text()) }
