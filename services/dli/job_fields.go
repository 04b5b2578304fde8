package dli

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
)

const (
	defaultCUs    = 2
	noResumeLimit = -1
)

type traits uint8

const (
	// hot fields can be changed while the job runs. The vendor publishes no list; this is the one that
	// its own provider goes by: https://github.com/huaweicloud/terraform-provider-huaweicloud/pull/8350
	hot traits = 1 << iota
	// identifying fields tell our job from another that took its name at the same moment.
	identifying
	// countsCUs marks the numbers that size a job under v1, and that the server may rewrite under v2.
	countsCUs
	// sizes marks the fields that size it under v2.
	sizes
)

// allFields ties each argument to its place in a definition. A field with no fallback is the server's
// to fill in when the argument is left out.
var allFields = fields{
	bind("name", 0, text, func(d *definition) **string { return &d.Name }, nil),
	bind("description", identifying, text, func(d *definition) **string { return &d.Description }, new("")),
	bind("queue_name", identifying, text, func(d *definition) **string { return &d.Queue }, nil),
	bind("main_class", identifying, text, func(d *definition) **string { return &d.MainClass }, new("")),
	bind("entrypoint", identifying, text, func(d *definition) **string { return &d.Entrypoint }, new("")),
	bind("entrypoint_args", 0, text, func(d *definition) **string { return &d.Arguments }, new("")),
	bind("dependency_jars", 0, list, func(d *definition) **[]string { return &d.DependencyJars }, &[]string{}),
	bind("dependency_files", 0, list, func(d *definition) **[]string { return &d.DependencyFiles }, &[]string{}),
	bind("feature", 0, keyword, func(d *definition) **string { return &d.Feature }, nil),
	bind("flink_version", 0, choice, func(d *definition) **string { return &d.FlinkVersion }, nil),
	bind("image", 0, text, func(d *definition) **string { return &d.Image }, new("")),
	bind("execution_agency_urn", 0, text, func(d *definition) **string { return &d.Agency }, new("")),
	bind("runtime_config", 0, flinkSettings, func(d *definition) **runtimeConfig { return &d.RuntimeConfig }, &runtimeConfig{}),
	bind("cu_num", countsCUs, count, func(d *definition) **int { return &d.CUs }, new(defaultCUs)),
	bind("parallel_num", countsCUs, count, func(d *definition) **int { return &d.Parallelism }, nil),
	bind("manager_cu_num", countsCUs, count, func(d *definition) **int { return &d.ManagerCUs }, nil),
	bind("tm_cu_num", countsCUs, count, func(d *definition) **int { return &d.TaskManagerCUs }, nil),
	bind("tm_slot_num", countsCUs, count, func(d *definition) **int { return &d.TaskManagerSlots }, nil),
	bind("resource_config_version", sizes, choice, func(d *definition) **string { return &d.SizingVersion }, nil),
	bind("resource_config", sizes, sizing, func(d *definition) **resourceConfig { return &d.Sizing }, nil),
	bind("log_enabled", 0, flag, func(d *definition) **bool { return &d.LogEnabled }, new(false)),
	bind("obs_bucket", hot, text, func(d *definition) **string { return &d.Bucket }, new("")),
	bind("smn_topic", hot, text, func(d *definition) **string { return &d.Topic }, new("")),
	bind("restart_when_exception", hot, flag, func(d *definition) **bool { return &d.RestartWhenException }, new(false)),
	bind("resume_checkpoint", hot, flag, func(d *definition) **bool { return &d.ResumeCheckpoint }, new(false)),
	bind("resume_max_num", hot, count, func(d *definition) **int { return &d.ResumeLimit }, new(noResumeLimit)),
	bind("checkpoint_path", hot, text, func(d *definition) **string { return &d.CheckpointPath }, nil),
	bind("checkpoint_enabled", 0, flag, func(d *definition) **bool { return &d.CheckpointEnabled }, new(false)),
	bind("checkpoint_mode", 0, mode, func(d *definition) **checkpointMode { return &d.CheckpointMode }, nil),
	bind("checkpoint_interval", 0, count, func(d *definition) **int { return &d.CheckpointInterval }, nil),
}

// kind is how one type of value passes between Terraform and the API.
type kind[T any] struct {
	// expand reads a known value. It returns nil for one that leaves the choice to the server.
	expand  func(cty.Value) *T
	flatten func(T) any
	// satisfies reports whether the actual value is as wanted.
	satisfies func(wanted, actual T) bool
	// complete, if set, fills the gaps in a wanted value from the actual one, before it is sent.
	complete func(wanted, actual T) T
}

var (
	text    = plain(func(v cty.Value) *string { return new(v.AsString()) })
	choice  = plain(func(v cty.Value) *string { return unlessZero(v.AsString()) })
	flag    = plain(func(v cty.Value) *bool { return new(v.True()) })
	count   = plain(func(v cty.Value) *int { return unlessZero(integerOf(v)) })
	keyword = kind[string]{
		expand:    func(v cty.Value) *string { return unlessZero(strings.ToLower(v.AsString())) },
		flatten:   text.flatten,
		satisfies: strings.EqualFold,
	}
	mode = kind[checkpointMode]{
		expand:    func(v cty.Value) *checkpointMode { return unlessZero(checkpointMode(integerOf(v))) },
		flatten:   func(m checkpointMode) any { return int(m) },
		satisfies: equal[checkpointMode],
	}
	list = kind[[]string]{
		expand:    func(v cty.Value) *[]string { return new(stringsOf(v)) },
		flatten:   func(items []string) any { return items },
		satisfies: slices.Equal[[]string],
	}
	flinkSettings = kind[runtimeConfig]{
		expand:    func(v cty.Value) *runtimeConfig { return new(runtimeConfig(attr.KnownEntries(v))) },
		flatten:   func(c runtimeConfig) any { return map[string]string(c) },
		satisfies: maps.Equal[runtimeConfig, runtimeConfig],
	}
)

func plain[T comparable](expand func(cty.Value) *T) kind[T] {
	return kind[T]{expand: expand, flatten: func(value T) any { return value }, satisfies: equal[T]}
}

func equal[T comparable](a, b T) bool { return a == b }

// field is one argument, with its type out of sight.
type field struct {
	argument string
	traits   traits
	expand   func(object cty.Value, into *definition)
	flatten  func(*definition) any
	differs  func(wanted, actual *definition) bool
	carry    func(wanted, actual, patch *definition)
}

func bind[T any](argument string, traits traits, kind kind[T], slot func(*definition) **T, fallback *T) field {
	// What the server leaves out of a reply is unset, and so has the fallback's value.
	read := func(d *definition) T {
		if *slot(d) == nil {
			return valueOf(fallback)
		}
		return **slot(d)
	}
	return field{
		argument: argument,
		traits:   traits,
		expand: func(object cty.Value, into *definition) {
			if value := object.GetAttr(argument); value.IsNull() {
				*slot(into) = fallback
			} else if value.IsWhollyKnown() {
				*slot(into) = kind.expand(value)
			}
		},
		flatten: func(d *definition) any { return kind.flatten(read(d)) },
		differs: func(wanted, actual *definition) bool {
			return *slot(wanted) != nil && !kind.satisfies(read(wanted), read(actual))
		},
		carry: func(wanted, actual, patch *definition) {
			if *slot(patch) = *slot(wanted); kind.complete != nil {
				*slot(patch) = new(kind.complete(read(wanted), read(actual)))
			}
		},
	}
}

type fields []field

func (fs fields) where(keep func(field) bool) fields {
	return slices.DeleteFunc(slices.Clone(fs), func(f field) bool { return !keep(f) })
}

func (fs fields) with(mask traits) fields {
	return fs.where(func(f field) bool { return f.traits&mask != 0 })
}

func (fs fields) without(mask traits) fields {
	return fs.where(func(f field) bool { return f.traits&mask == 0 })
}

func (fs fields) named(argument string) fields {
	return fs.where(func(f field) bool { return f.argument == argument })
}

func (fs fields) has(argument string) bool {
	return slices.ContainsFunc(fs, func(f field) bool { return f.argument == argument })
}

// needStop reports whether a running job has to stop for these fields to change.
func (fs fields) needStop() bool { return len(fs.without(hot)) > 0 }

// differing returns the fields for which a value is wanted that is not the actual one.
func (fs fields) differing(wanted, actual *definition) fields {
	return fs.where(func(f field) bool { return f.differs(wanted, actual) })
}

// patch holds the wanted values of just these fields.
func (fs fields) patch(wanted, actual *definition) definition {
	var patch definition
	for _, f := range fs {
		f.carry(wanted, actual, &patch)
	}
	return patch
}

func (fs fields) flatten(d *definition) attr.Values {
	values := attr.Values{}
	for _, f := range fs {
		values[f.argument] = f.flatten(d)
	}
	return values
}

// String names the arguments, and never their values.
func (fs fields) String() string {
	var names []string
	for _, f := range fs {
		names = append(names, f.argument)
	}
	return strings.Join(names, ", ")
}
