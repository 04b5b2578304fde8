package tfe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	gotfe "github.com/hashicorp/go-tfe"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

const (
	logTimeout    = 20 * time.Second
	logChunk      = 1 << 20
	mostLogChunks = 256
	keptLogBytes  = 64 << 10
	keptLogLines  = 25
	longestLine   = 500

	endOfText = 0x03
)

// failure is the error for a run that ended without success.
func (d *driver) failure(ctx context.Context, r *run, retries int) error {
	link := "The run is at " + d.url(r)
	if r.Status != gotfe.RunErrored {
		return once.Advise(fmt.Errorf("run %s ended as %s", r.ID, r.Status), "Only a run that errors is retried. "+link)
	}
	ctx, cancel := transport.Within(ctx, logTimeout)
	defer cancel()

	phase, where, address := d.failedPhase(ctx, r)
	if retries > 0 {
		where += fmt.Sprintf(", as the last of %d runs", retries+1)
	}
	failure := fmt.Errorf("run %s errored%s", r.ID, where)
	log, err := d.client.readLogEnd(ctx, address)
	if err != nil {
		return once.Advise(failure, fmt.Sprintf("%s\n\nIts %s log could not be read: %s", link, phase, err))
	}
	// Terraform does not wrap indented lines.
	return once.Advise(failure, fmt.Sprintf("%s\n\nIts %s log ends:\n\n  %s", link, phase, strings.Join(lastLines(log), "\n  ")))
}

func (d *driver) failedPhase(ctx context.Context, r *run) (phase, where, logURL string) {
	if apply, err := d.client.applyOf(ctx, r); err == nil && apply.Status == "errored" {
		return "apply", " in its apply", apply.LogURL
	}
	switch plan, err := d.client.planOf(ctx, r); {
	case err != nil:
		return "plan", "", ""
	case plan.Status == "errored":
		return "plan", " in its plan", plan.LogURL
	case plan.Status == "finished":
		return "plan", " after its plan, most likely in a policy check or run task", plan.LogURL
	default:
		return "plan", "", plan.LogURL
	}
}

// readLogEnd returns the end of a log. Its URL is a secret on another host, which gets no token.
func (c *client) readLogEnd(ctx context.Context, address string) ([]byte, error) {
	target, err := url.Parse(address)
	if err != nil || (target.Scheme != "https" && target.Scheme != "http") {
		return nil, errors.New("the server names no address for it")
	}
	transport.Conceal(address, target.Path)

	var first, end []byte
	offset := 0
	for range mostLogChunks {
		chunk, err := transport.Retry(ctx, func(ctx context.Context) ([]byte, error) { return c.readLogChunk(ctx, *target, offset) })
		if err != nil {
			return nil, err
		}
		// The beginning again comes from a server that ignores the offset.
		if len(chunk) == 0 || bytes.Equal(chunk, first) {
			return end, nil
		}
		if offset == 0 {
			first = chunk
		}
		end, offset = append(end, chunk...), offset+len(chunk)
		if end = slices.Clone(end[max(0, len(end)-keptLogBytes):]); chunk[len(chunk)-1] == endOfText {
			return end, nil
		}
	}
	return nil, errors.New("it is too long")
}

func (c *client) readLogChunk(ctx context.Context, target url.URL, offset int) ([]byte, error) {
	target.RawQuery = strings.TrimPrefix(fmt.Sprintf("%s&limit=%d&offset=%d", target.RawQuery, logChunk, offset), "&")
	request, err := http.NewRequestWithContext(transport.AsOpaque(ctx), http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	reply, err := transport.Do(c.web, request)
	if err != nil {
		return nil, err
	}
	if !reply.OK() {
		// The body may quote the URL in a spelling of its own.
		return nil, &transport.Error{Class: transport.ClassOfStatus(reply.Status), Status: reply.Status, Message: http.StatusText(reply.Status)}
	}
	return reply.Body, nil
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

// lastLines makes the end of a log, plain or structured, fit for an error.
func lastLines(log []byte) []string {
	var lines []string
	for raw := range strings.Lines(string(log)) {
		for line := range strings.Lines(transport.Redact(colours.ReplaceAllString(plainText(strings.Trim(raw, "\x02\x03")), ""))) {
			printable := []rune(strings.TrimRight(strings.Map(spaceUnlessPrintable, line), " "))
			if len(printable) > longestLine {
				printable = append(printable[:longestLine], []rune("...")...)
			}
			if len(printable) > 0 {
				lines = append(lines, string(printable))
			}
		}
	}
	if len(lines) == 0 {
		return []string{"(it is empty)"}
	}
	return lines[max(0, len(lines)-keptLogLines):]
}

func plainText(line string) string {
	var structured struct {
		Message    string `json:"@message"`
		Diagnostic struct{ Detail string }
	}
	if json.Unmarshal([]byte(line), &structured) != nil || structured.Message == "" {
		return line
	}
	return structured.Message + "\n" + structured.Diagnostic.Detail
}

func spaceUnlessPrintable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}
