package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const excerptLength = 600

// Reply is a whole HTTP reply.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request once, through a client from New. A reply of any status is no error.
func Do(client *http.Client, request *http.Request) (*Reply, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, Strip(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply := &Reply{Status: response.StatusCode, Header: response.Header}
	if reply.Body, err = io.ReadAll(response.Body); err != nil {
		return nil, reply.Garbled(err)
	}
	return reply, nil
}

// DecodeJSON reads a successful reply. One that does not decode leaves the call's outcome unknown.
func DecodeJSON[T any](reply *Reply) (T, error) {
	var decoded T
	if err := json.Unmarshal(TrimBOM(reply.Body), &decoded); err != nil {
		return decoded, reply.Garbled(err)
	}
	return decoded, nil
}

// Wire is a reply that can tell whether it is whole: an empty object decodes without an error.
type Wire interface{ Whole() bool }

// ErrNotWhole is the reason why a reply that decodes can still be garbled.
var ErrNotWhole = errors.New("it does not hold what was asked for")

// DecodeWhole is DecodeJSON for a reply that must hold something, lest a stray {} prove an object absent.
func DecodeWhole[T Wire](reply *Reply) (T, error) {
	decoded, err := DecodeJSON[T](reply)
	if err == nil && !decoded.Whole() {
		err = reply.Garbled(ErrNotWhole)
	}
	return decoded, err
}

// OK reports a 2xx status.
func (r *Reply) OK() bool { return r.Status/100 == 2 }

// Failure is the reply as an error, sorted by its status alone. A client refines it with the API's
// own code and message.
func (r *Reply) Failure() *Error {
	message := string(r.Body)
	if r.IsWebPage() {
		message = markup.ReplaceAllString(Redact(message), " ")
	}
	if message = Excerpt(message); message == "" {
		message = http.StatusText(r.Status)
	}
	return &Error{Class: ClassOfStatus(r.Status), Status: r.Status, Message: message, RequestID: r.RequestID(), RetryAfter: r.retryAfter()}
}

// Garbled is the error for a success that does not hold what the API promises. It does not quote
// the body, which may hold secrets.
func (r *Reply) Garbled(reason error) *Error {
	// One garbled reply is an accident; a minute of them is a server that speaks another language.
	return &Error{Class: Unknown, Status: r.Status, Message: "the reply cannot be understood", RequestID: r.RequestID(), Patience: time.Minute, Err: reason}
}

func (r *Reply) unusable(reason error) *Error {
	return &Error{Class: Unusable, Status: r.Status, RequestID: r.RequestID(), Err: reason}
}

// RequestID is the value of whichever header the server names its requests in.
func (r *Reply) RequestID() string {
	for name, values := range r.Header {
		if name = strings.ToLower(name); strings.HasSuffix(name, "request-id") || strings.HasSuffix(name, "requestid") {
			return Excerpt(strings.Join(values, " "))
		}
	}
	return ""
}

var (
	markup    = regexp.MustCompile(`(?is)<(?:script|style).*?</(?:script|style)>|<[^>]*>`)
	pageStart = regexp.MustCompile(`(?i)^<(?:!doctype html|html)`)
)

// IsWebPage reports a reply from a gateway or a sign-in page rather than from the API.
func (r *Reply) IsWebPage() bool {
	body := bytes.TrimSpace(TrimBOM(r.Body))
	if len(body) == 0 || body[0] == '{' || body[0] == '[' || bytes.HasPrefix(body, []byte("<?xml")) {
		return false
	}
	return pageStart.Match(body[:min(len(body), 32)]) || strings.HasPrefix(r.Header.Get("Content-Type"), "text/html")
}

func (r *Reply) retryAfter() time.Duration {
	value := r.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date))
	}
	return seconds(value)
}

func (r *Reply) rateLimitReset() time.Duration { return seconds(r.Header.Get("X-RateLimit-Reset")) }

// seconds ignores what is no plausible pause: some servers put a timestamp in the same header.
func seconds(value string) time.Duration {
	count, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if plausible := count > 0 && count <= (24*time.Hour).Seconds(); err != nil || !plausible {
		return 0
	}
	return time.Duration(count * float64(time.Second))
}

// Excerpt makes a server's text fit for an error: redacted, on one line, printable and short.
func Excerpt(text string) string {
	// Redacting comes first, since a secret that is cut in two is no longer recognised.
	text = Redact(text)
	var excerpt strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }) {
		if excerpt.Len() > 0 {
			excerpt.WriteByte(' ')
		}
		if room := excerptLength - excerpt.Len(); len(word) > room {
			return strings.ToValidUTF8(fmt.Sprintf("%s%s...", &excerpt, word[:max(0, room)]), "")
		}
		excerpt.WriteString(word)
	}
	return strings.ToValidUTF8(excerpt.String(), "")
}

// TrimBOM drops the byte order mark that some editors and servers put before UTF-8 text.
func TrimBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }
