package rest

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/jsondoc"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/redact"
	"github.com/holdfast/terraform-provider-holdfast/services/rest/expr"
)

// outputSets maps each computed attribute to the expressions that fill it.
func (d *description) outputSets() map[string]map[string]expression {
	return map[string]map[string]expression{"output": d.outputs, "sensitive_output": d.sensitiveOutputs}
}

func (d *description) usesCreated() bool {
	expressions := slices.AppendSeq(slices.Collect(maps.Values(d.outputs)), maps.Values(d.sensitiveOutputs))
	return slices.ContainsFunc(expressions, func(e expression) bool { return e.Uses(expr.Created) })
}

func hasValue(value jsondoc.Value) bool { return value.Present() && value.Kind() != jsondoc.Null }

// outputsOf works out one of the two attributes. An output that fails keeps the value that it has in
// state, and so do all if the object is nil. waiting is set if one still needs the create's reply.
func (e *entry) outputsOf(attribute string, o *object, state cty.Value) (values jsondoc.Value, waiting bool, problems error) {
	expressions := e.outputSets()[attribute]
	prior, _ := documentIn(state, attribute) // the provider wrote it
	before, _ := describe(state)
	created, _ := parseDocument(e.record.Created)
	values = jsondoc.BuildObject(slices.Sorted(maps.Keys(expressions)), func(name string) jsondoc.Value {
		output, value := expressions[name], prior.Member(name)
		once := output.Uses(expr.Created)
		if once && !before.outputSets()[attribute][name].Uses(expr.Created) {
			value = jsondoc.NullValue
		}
		if o != nil && (!once || (!hasValue(value) && created.Present())) {
			shown := *o
			shown.value = e.withoutSecrets(*o).Native()
			result, err := output.First(shown.value, e.objectVars(shown).With(expr.Created, created.Native()))
			if err != nil {
				problems = errors.Join(problems, o.reply.mistake(output.name, err))
			} else {
				value = object{value: result}.document()
			}
		}
		if !hasValue(value) {
			waiting, value = waiting || once, jsondoc.NullValue
		}
		return value
	})
	return values, waiting, problems
}

func (r *resource) storeOutputs(o *object) error {
	keepReply := false
	for attribute := range r.outputSets() {
		values, waiting, problems := r.outputsOf(attribute, o, r.op.Data.GetRawState())
		if attribute == "sensitive_output" {
			redact.Conceal(values.Texts()...)
		}
		if problems != nil {
			r.warnOf("An output cannot be worked out", problems)
		}
		if err := r.op.Data.Set(attribute, values.String()); err != nil {
			return err
		}
		keepReply = keepReply || waiting
	}
	if !keepReply {
		r.record.Created = ""
	}
	return nil
}

// noteCreated keeps the create's reply if an output needs it, without any secret that it echoes.
func (r *resource) noteCreated(answer *reply) {
	if r.usesCreated() {
		r.record.Created = object{value: answer.value}.document().Masked(r.secrets.Texts(), "").String()
	}
}

func (r *resource) warnOfLostReply() {
	if r.usesCreated() && r.record.Created == "" {
		r.op.Warn("The create's reply is not known", fmt.Sprintf(
			"The object %s is managed as usual, but outputs that use $created are null. To get them, replace it with -replace.", r.op.ID()))
	}
}
