package model

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

const archiveVariable = "HOLDFAST_CLOUDFORMATION_SCHEMAS"

func TestEveryPublishedSchema(t *testing.T) {
	path := os.Getenv(archiveVariable)
	if path == "" {
		t.Skipf("set %s to a .tar.gz of CloudFormation's resource schemas to run this", archiveVariable)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	unpacked, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for archive := tar.NewReader(unpacked); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(header.Name, ".json") {
			schema, err := io.ReadAll(archive)
			if err != nil {
				t.Fatal(err)
			}
			count++
			t.Run(header.FileInfo().Name(), func(t *testing.T) { exercise(t, string(schema)) })
		}
	}
	if t.Logf("%d schemas", count); count == 0 {
		t.Error("the archive holds no schema")
	}
}

func exercise(t *testing.T, schema string) {
	kind, err := Load(schema)
	if err != nil {
		t.Fatal(err)
	}
	root := kind.root()
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, desired := sample(random, root, 0), root.without(sample(random, root, 0), readOnly)
		prior, live := root.without(whole, readOnly), kind.Readable(whole)
		if _, err := kind.Validate(desired, Value{}); err != nil {
			t.Fatalf("it does not compile: %v", err)
		}
		for name, steady := range map[string]Change{"unchanged": {Type: kind, Prior: prior, Desired: prior}, "imported": {Type: kind, Desired: kind.Mirror(live), Imported: true}} {
			if patch, paths := steady.Patch(live), steady.Immutable(live); patch.Present() || len(paths) > 0 || !kind.Same(kind.Project(steady.Desired, live), steady.Desired) {
				t.Fatalf("seed %d, %s: patch %s, replaced for %q\nconfigured %s\nlive       %s", seed, name, patch, paths, steady.Desired, live)
			}
		}
		if !kind.Handles("update") {
			continue
		}

		prior, desired, live = root.without(prior, createOnly), root.without(desired, createOnly), root.without(live, createOnly)
		patch := Change{Type: kind, Prior: prior, Desired: desired}.Patch(live)
		if paths := kind.Mismatches(desired, applied(t, kind, live, patch)); len(paths) > 0 {
			t.Fatalf("seed %d: after the patch it differs in %q\ndesired %s\nlive    %s\npatch   %s", seed, paths, desired, live, patch)
		}
		for _, operation := range patch.items {
			at := root.at(splitPointer(operation.members["path"].scalar))
			if at.is(readOnly|createOnly) || (at.is(writeOnly) && operation.members["op"].scalar != "add") {
				t.Fatalf("seed %d: the service would refuse %s", seed, operation)
			}
		}
	}
}

// sample is a random document with the schema's names and types. It keeps none of the other rules.
func sample(random *rand.Rand, p place, depth int) Value {
	switch names := p.memberNames(); {
	case depth > 5:
		return Value{}
	case len(names) > 0:
		return mapMembers(names, func(name string) Value {
			if random.IntN(len(names)+1) >= max(2, 12>>depth) || random.IntN(4) == 0 {
				return Value{}
			}
			return sample(random, p.member(name), depth+1)
		})
	case p.allows("array"):
		items := make([]Value, random.IntN(3))
		for i := range items {
			items[i] = sample(random, p.item(i), depth+1)
		}
		return arrayOf(items)
	case p.allows("object"):
		return mapMembers([]string{"key"}, func(name string) Value { return sample(random, p.member(name), depth+1) })
	case p.allows("integer") || p.allows("number"):
		return Value{kind: number, scalar: fmt.Sprint(random.IntN(3))}
	case p.allows("boolean"):
		return Value{kind: boolean, scalar: fmt.Sprint(random.IntN(2) == 0)}
	default:
		return textOf(fmt.Sprint("text", random.IntN(3)))
	}
}
