package rest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

const (
	defaultItems = ".[]"
	// Some servers link to a next page for ever, and others to an empty one in the middle of a filtered listing.
	emptyLinkedPages = 10
)

var errMissingPage = errors.New("is missing")

// listing is one pass through the pages of the find block.
type listing struct {
	*api
	vars    expr.Vars
	request request
	began   time.Time
	// pages and count are $page and $count, and unfiltered is count before any select in items.
	pages, count, unfiltered, emptyPages int
	// total is the first page's X-Total-Count, or -1.
	total           int
	requests, shown map[string]bool
	repeats         bool
	// objects are the items in order, and named those that another pass can know again: by ID, or else by key.
	objects []object
	named   map[string]object
}

// readPage's cursor is the number of pages read. It changes nothing if it fails, so it can be tried again.
func (l *listing) readPage(ctx context.Context, _ int) (page transport.Page[object, int], err error) {
	vars := l.vars.With(expr.Page, l.pages+1).With(expr.Count, l.count)
	answer, err := l.exchange(ctx, l.request, vars)
	if err != nil {
		return page, err
	}
	l.requests[l.request.identity()] = true
	pastTheEnd := []int{http.StatusBadRequest, http.StatusNotFound, http.StatusRequestedRangeNotSatisfiable, http.StatusUnprocessableEntity}
	if l.total >= 0 && l.unfiltered >= l.total && slices.Contains(pastTheEnd, answer.Status) {
		return page, nil
	}
	// Only a page that we have counted our way to may be missing. One that the server named is part of the listing.
	if l.pages > 0 && answer.Status == http.StatusNotFound && !l.next.Uses(expr.Page, expr.Count) {
		return page, mistake("find", fmt.Errorf("page %d %w: %s", l.pages+1, errMissingPage, answer))
	}
	values, err := l.itemsIn(answer, vars)
	if err != nil {
		return page, err
	}
	for _, value := range values {
		page.Items = append(page.Items, object{value: value, reply: answer})
	}
	l.note(answer, values)
	if l.repeats {
		return page, nil
	}
	more, err := l.advance(answer, len(values) == 0, answer.vars(vars).With(expr.Count, l.count))
	if more {
		page.Next = l.pages
	}
	return page, err
}

func (l *listing) itemsIn(answer *reply, vars expr.Vars) ([]expr.Value, error) {
	if answer.Status != http.StatusNotFound || !l.items.isSet() {
		if err := l.accepted(answer, vars); err != nil {
			return nil, err
		}
	}
	// Servers written in Go send null for an empty list.
	if !l.items.isSet() && answer.value == nil && (answer.Status == http.StatusNoContent || len(answer.Body) > 0) {
		return nil, nil
	}
	values, err := l.items.orElse(defaultItems).All(answer.value, answer.vars(vars))
	// The status says whether the collection itself has gone.
	if err != nil && answer.Status == http.StatusNotFound {
		return nil, mistake(l.items.name, fmt.Errorf("%w; %w", err, answer.failure(apierr.Refused)))
	} else if err != nil {
		return nil, answer.mistake(l.items.name, err)
	}
	return slices.DeleteFunc(values, func(value expr.Value) bool { return value == nil }), nil
}

func (l *listing) note(answer *reply, values []expr.Value) {
	l.pages, l.count, l.unfiltered = l.pages+1, l.count+len(values), l.unfiltered+len(values)
	if total, err := strconv.Atoi(answer.Header.Get("X-Total-Count")); err == nil && l.pages == 1 {
		l.total = total
	}
	// What items has dropped can be counted only in a bare array.
	if whole, isArray := answer.value.([]expr.Value); isArray {
		l.unfiltered += max(0, len(whole)-len(values))
	} else if l.items.Selects() {
		l.total = -1
	}
	// An item is known by its ID where it has one, since its other members may change between two pages.
	var names []string
	for _, value := range values {
		id, _ := l.itemID.First(value, l.vars)
		name := idOf(id)
		if name == "" {
			id = value
			name, _ = l.keyOf(value)
		}
		if names = append(names, expr.JSON(id)); name != "" {
			l.named[name] = object{value: value, reply: answer}
		}
	}
	l.repeats = slices.ContainsFunc(names, func(name string) bool { return l.shown[name] })
	for _, name := range names {
		l.shown[name] = true
	}
}

// advance makes the request for the next page, and reports whether there is one.
func (l *listing) advance(answer *reply, empty bool, vars expr.Vars) (more bool, err error) {
	var next expr.Value
	source := "the Link header"
	switch {
	case answer.Status == http.StatusNotFound || (empty && l.next.Uses(expr.Page, expr.Count)):
		return false, nil
	case l.next.isSet():
		source = l.next.name
		if next, err = l.next.First(answer.value, vars); err != nil {
			return false, answer.mistake(source, err)
		}
	default:
		if empty && !l.items.Selects() {
			l.emptyPages++
		}
		if l.emptyPages < emptyLinkedPages {
			next = nextLink(answer.Header)
		}
	}

	switch typed := next.(type) {
	case string:
		if typed == "" {
			return false, nil
		}
		l.request.url, err = l.client.follow(l.request.url, typed)
	case map[string]expr.Value:
		if len(typed) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(typed)), isBlank) {
			return false, nil
		}
		l.request = l.request.with(typed)
	default:
		if next == nil || next == false {
			return false, nil
		}
		err = fmt.Errorf("`%s` gives neither a URL nor an object", l.next)
	}
	if err != nil {
		return false, answer.mistake(source, err)
	}
	asked := l.requests[l.request.identity()]
	l.repeats = asked && !empty
	return !asked, nil
}

func isBlank(value expr.Value) bool {
	return slices.Contains([]string{`null`, `""`, `[]`, `{}`}, expr.JSON(value))
}

func (r request) identity() string { return fmt.Sprint(r, r.header, expr.JSON(r.body)) }

// with merges parameters into the request's body, or else into its query, whose other parts stay as typed.
func (r request) with(parameters map[string]expr.Value) request {
	if isObject(r.body) {
		r.body = mergeDeeply(r.body, parameters)
		return r
	}
	pairs := slices.DeleteFunc(strings.Split(r.url.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return pair == "" || parameters[name] != nil
	})
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		pairs = append(pairs, expr.QueryEscape(name)+"="+expr.QueryEscape(expr.Text(parameters[name])))
	}
	r.url = new(*r.url)
	r.url.RawQuery = strings.Join(pairs, "&")
	return r
}

// mergeDeeply lays one value over another. Objects merge member by member, and anything else replaces.
func mergeDeeply(under, over expr.Value) expr.Value {
	lower, isLowerObject := under.(map[string]expr.Value)
	upper, isUpperObject := over.(map[string]expr.Value)
	if !isLowerObject || !isUpperObject {
		return over
	}
	merged := maps.Clone(lower)
	for name, member := range upper {
		merged[name] = mergeDeeply(lower[name], member)
	}
	return merged
}

// A link's parameters run to the next link: https://www.rfc-editor.org/rfc/rfc8288#section-3
var (
	link     = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^<"])*)`)
	relation = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))`)
)

func nextLink(header http.Header) string {
	for _, match := range link.FindAllStringSubmatch(strings.Join(header.Values("Link"), ","), -1) {
		if rel := relation.FindStringSubmatch(match[2]); rel != nil && slices.Contains(strings.Fields(strings.ToLower(rel[1]+rel[2])), "next") {
			return match[1]
		}
	}
	return ""
}
