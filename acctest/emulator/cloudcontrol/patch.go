package cloudcontrol

import (
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// patched applies a patch to the read model, and returns what the update handler is given.
func (t *resourceType) patched(read Document, document string, guardParents bool) (Document, *refusal) {
	patch, err := jsonpatch.DecodePatch([]byte(document))
	if err != nil || len(patch) == 0 {
		return nil, invalid("Invalid patch document: it must be a JSON Patch of at least one operation")
	}
	text := []byte(encode(read))
	for _, operation := range patch {
		path, _ := operation.Path() // DecodePatch has checked it
		if refused := t.checkPath(read, operation.Kind(), pointerOf(path), guardParents); refused != nil {
			return nil, refused
		}
		if text, err = (jsonpatch.Patch{operation}).Apply(text); err != nil {
			return nil, invalid("[%s Operation] noSuchPath in source, path provided : %s", strings.ToUpper(operation.Kind()), path)
		}
	}
	model, err := parse(string(text))
	if err != nil {
		return nil, invalid("Invalid patch update: the result is not a JSON object")
	}
	for _, p := range t.CreateOnlyProperties {
		if !sameValues(p.values(read), p.values(model)) {
			return nil, notUpdatable(p)
		}
	}
	if refused := t.validate(without(model, t.ReadOnlyProperties)); refused != nil {
		return nil, refused
	}
	if lost := missingSystemTag(read, model); lost != "" {
		return nil, refuse("InvalidRequestException", "The system tag %s cannot be removed", lost)
	}
	return model, nil
}

func (t *resourceType) checkPath(read Document, kind string, path pointer, guardParents bool) *refusal {
	names := func(p pointer) bool { return len(path) >= len(p) && p.overlaps(path) }
	for _, p := range t.CreateOnlyProperties {
		if names(p) || (guardParents && p.overlaps(path) && len(p.values(read)) > 0) {
			return notUpdatable(p)
		}
	}
	if at := slices.IndexFunc(t.ReadOnlyProperties, names); at >= 0 {
		return invalid("Invalid patch update: readOnlyProperties [%s] cannot be updated", t.ReadOnlyProperties[at])
	}
	if at := slices.IndexFunc(t.WriteOnlyProperties, names); at >= 0 && kind != "add" {
		return invalid("Invalid patch update: writeOnlyProperties [%s] can only be updated using 'add' operation", t.WriteOnlyProperties[at])
	}
	return nil
}

func notUpdatable(p pointer) *refusal {
	return refuse("NotUpdatableException", "Invalid patch update: createOnlyProperties [%s] cannot be updated", p)
}

func sameValues(a, b []any) bool {
	sorted := func(values []any) (texts []string) {
		for _, value := range values {
			texts = append(texts, encode(value))
		}
		slices.Sort(texts)
		return texts
	}
	return slices.Equal(sorted(a), sorted(b))
}

func missingSystemTag(read, model Document) string {
	keys := pointer{"Tags", "*", "Key"}
	for _, key := range keys.values(read) {
		if text, _ := key.(string); strings.HasPrefix(text, "aws:") && !slices.Contains(keys.values(model), key) {
			return text
		}
	}
	return ""
}
