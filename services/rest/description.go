package rest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// expression is a jq argument, with the name by which errors call it. Expr is nil if it is not set.
type expression struct {
	*expr.Expr
	name string
}

func (e expression) isSet() bool { return e.Expr != nil }

func (e expression) String() string {
	if !e.isSet() {
		return ""
	}
	return e.Expr.String()
}

// orElse is the expression, or a default that is known to be valid.
func (e expression) orElse(source string) expression {
	if !e.isSet() {
		e.Expr, _ = expr.Compile(source)
	}
	return e
}

// call is a block that describes a request, with its defaults filled in.
type call struct {
	block string
	// given is whether the block is in the configuration, even empty.
	given   bool
	method  string
	path    *expr.Template
	headers map[string]*expr.Template
	send    expression
	write   bool
	// ownPath and ownSend are set if those are not defaults.
	ownPath, ownSend bool
}

func (c call) uses(names ...expr.Variable) bool {
	used := c.path.Uses(names...) || c.send.Uses(names...)
	for _, header := range c.headers {
		used = used || header.Uses(names...)
	}
	return used
}

// description is all that a resource says about its API.
type description struct {
	path, objectID                    string
	headers                           map[string]string
	idempotencyHeader, idempotencyKey string

	create, read, find, update, delete, disable, revive call

	key, uid, readyWhen, failedWhen, errorWhen, busyWhen expression
	createID, existsWhen                                 expression
	object, goneWhen                                     expression
	items, itemID, next                                  expression
	disabledWhen, where                                  expression

	// taskPath is nil where a header names the task. Without a task block, taskDone is not set.
	taskPath             *expr.Template
	taskDone, taskFailed expression

	outputs, sensitiveOutputs map[string]expression

	markAt                        jsondoc.Pointer
	ignored, replacing, unordered []jsondoc.Pointer
}

// disabledIsGone reports an API whose disable is its delete, and cannot be undone.
func (d *description) disabledIsGone() bool { return d.destroyDisables() && !d.revive.given }

// destroyDisables reports an API where destroy ends at disabled.
func (d *description) destroyDisables() bool { return d.disable.given && !d.delete.given }

// checkAddressed refuses a write whose defaults would hit the whole collection, since the read picks
// the object out of a reply that holds others too.
func (d *description) checkAddressed(c call) error {
	picksOurs := d.object.Uses(expr.ID, expr.Body)
	picks := picksOurs || d.object.Selects() || d.read.ownSend
	// A value of body in the path may name only the parent, or feed a filter that matches too much.
	named := d.read.path.Uses(expr.ID) || (d.read.path.HasExpression() && !picksOurs) || d.picksByLastSegment()
	if !picks || named || c.ownPath || c.ownSend || c.uses(expr.ID, expr.Object) {
		return nil
	}
	return mistake(c.block, fmt.Errorf("it needs a path or a send of its own: the read's path %q does not name the object, "+
		"so %s would go to the whole collection", d.read.path, c.method))
}

var bodyMember = regexp.MustCompile(`\$body[\w.]*`)

// picksByLastSegment reports a read whose path ends in the only value that object picks by, as with a reply that is
// wrapped in the object's name. One that goes through a list is reading a parent.
func (d *description) picksByLastSegment() bool {
	last, source := d.read.path.LastSegment(), d.object.String()
	isOther := func(member string) bool { return member != last && member != string(expr.Body)+last }
	return last != "" && !d.object.Uses(expr.ID) && !strings.Contains(source, "[]") &&
		!slices.ContainsFunc(bodyMember.FindAllString(source, -1), isOther)
}

// readDigest covers whatever decides if a read shows the object.
func (d *description) readDigest() string {
	return digest(d.path, d.headers, d.read.method, d.read.path, d.read.headers, d.read.send, d.object, d.goneWhen, d.errorWhen,
		d.busyWhen, d.disabledWhen)
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}

// describe reads a resource's configuration or state, or a data source's configuration. An unknown
// argument counts as not set.
func describe(source cty.Value) (*description, error) {
	var problems []error
	top := arguments{source: source, problems: &problems}
	create, read, find, task := top.block("create"), top.block("read"), top.block("find"), top.block("task")
	readPath := cmp.Or(read.text("path"), "{path}/{id}")
	d := &description{
		path: top.text("path"), objectID: top.text("object_id"), idempotencyHeader: top.text("idempotency_header"),
		idempotencyKey: top.text("idempotency_key"), headers: attr.KnownEntries(attr.Member(source, "headers")),

		create:  create.call(http.MethodPost, "{path}", "."),
		read:    read.call(http.MethodGet, readPath, ""),
		find:    find.call(http.MethodGet, "{path}", ""),
		update:  top.block("update").call(http.MethodPut, readPath, "."),
		delete:  top.block("delete").call(http.MethodDelete, readPath, ""),
		disable: top.block("disable").call(http.MethodPost, readPath, ""),
		revive:  top.block("revive").call(http.MethodPost, readPath, ""),

		key: top.jq("key", ""), uid: top.jq("uid", ""), readyWhen: top.jq("ready_when", ""), failedWhen: top.jq("failed_when", ""),
		errorWhen: top.jq("error_when", ""), busyWhen: top.jq("busy_when", ""),
		createID: create.jq("id", ""), existsWhen: create.jq("exists_when", ""),
		object: read.jq("object", "."), goneWhen: read.jq("gone_when", ""),
		items: find.jq("items", ""), itemID: find.jq("id", ".id"), next: find.jq("next", ""),
		disabledWhen: top.block("disable").jq("when", ""), where: top.jq("where", ""),
		taskPath: task.template("path", task.text("path")), taskDone: task.jq("done_when", ""), taskFailed: task.jq("failed_when", ""),
		outputs: top.jqMap("outputs"), sensitiveOutputs: top.jqMap("sensitive_outputs"),

		markAt:  jsondoc.SplitPointer(top.text("owner_property")),
		ignored: top.pointers("ignore_properties"), replacing: top.pointers("replace_properties"),
		unordered: top.pointers("unordered_properties"),
	}
	return d, errors.Join(problems...)
}

// arguments are those of the resource, or of one of its blocks.
type arguments struct {
	name     string
	source   cty.Value
	problems *[]error
}

func (a arguments) block(name string) arguments {
	blocks := attr.Member(a.source, name)
	a.name, a.source = name, cty.NullVal(cty.DynamicPseudoType)
	if blocks.IsKnown() {
		a.source = attr.OnlyBlock(blocks)
	}
	return a
}

func (a arguments) text(name string) string {
	text, _ := attr.KnownString(a.source, name)
	return text
}

func (a arguments) note(argument string, err error) {
	if err != nil {
		*a.problems = append(*a.problems, mistake(argument, err))
	}
}

func (a arguments) qualify(name string) string { return strings.TrimPrefix(a.name+"."+name, ".") }

func (a arguments) jq(name, fallback string) expression {
	return a.compile(name, cmp.Or(a.text(name), fallback))
}

func (a arguments) compile(name, source string) expression {
	e := expression{name: a.qualify(name)}
	if source != "" {
		var err error
		e.Expr, err = expr.Compile(source)
		a.note(e.name, err)
	}
	return e
}

func (a arguments) jqMap(name string) map[string]expression {
	expressions := map[string]expression{}
	for key, source := range attr.KnownEntries(attr.Member(a.source, name)) {
		expressions[key] = a.compile(name+"."+key, source)
	}
	return expressions
}

func (a arguments) pointers(name string) []jsondoc.Pointer {
	return splitPointers(attr.KnownStrings(attr.Member(a.source, name)))
}

func (a arguments) template(name, source string) *expr.Template {
	if source == "" {
		return nil
	}
	template, err := expr.ParseTemplate(source)
	a.note(a.qualify(name), err)
	return template
}

func (a arguments) call(method, path, send string) call {
	c := call{
		block: a.name, given: !a.source.IsNull(), write: a.name != "read" && a.name != "find",
		method:  cmp.Or(strings.ToUpper(strings.TrimSpace(a.text("method"))), method),
		path:    a.template("path", cmp.Or(a.text("path"), path)),
		send:    a.jq("send", send),
		headers: map[string]*expr.Template{},
		ownPath: a.text("path") != "", ownSend: a.text("send") != "",
	}
	for name, source := range attr.KnownEntries(attr.Member(a.source, "headers")) {
		var err error
		c.headers[name], err = expr.ParseTemplate(source)
		a.note(a.qualify("headers"), err)
	}
	return c
}
