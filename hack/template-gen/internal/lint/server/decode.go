package server

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// decode does what the API server does before any webhook: it finds unknown fields, drops nulls and applies defaults.
func (r *run) decode(s *Schema, value partial.Field, isObject bool) {
	options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	pruned := pruning.PruneWithOptions(value.Value, s.structural, isObject, options)
	if len(pruned) > 0 {
		// The pruner's paths are ambiguous where a key has a dot, so the value is compared with its source.
		walk(value, s.structural, "", func(at partial.Field, schema *structural.Structural, _ string) {
			r.reportPruned(at, schema, s, value.Path)
		})
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(value.Value, s.structural)
	defaulting.Default(value.Value, s.structural)
}

// reportPruned reports the unknown fields of one map. whole is the schema of the checked value, which lies at root.
func (r *run) reportPruned(at partial.Field, schema *structural.Structural, whole *Schema, root manifest.Path) {
	kept, isMap := at.Value.(map[string]any)
	node := at.Path.In(r.node)
	// A map in the wrong place is one problem, not one for each key.
	if !isMap || node == nil || schema.Type != "object" {
		return
	}
	written, _ := partial.Decode(node, r.filling).(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(written)) {
		_, isKept := kept[key]
		if isKept || propertyOf(schema, key) != nil { // an earlier step may have dropped a null
			continue
		}
		r.pruned.add(at.Path)
		if placeholder.Has(key) { // it may be any of the required fields
			for name := range schema.Properties {
				if _, isGiven := written[name]; !isGiven && requires(schema, name) {
					kept[name] = partial.Anything(key)
				}
			}
			continue
		}
		problem := at.Get(key).Refuse("is not a known field").Then(noAdvice)
		problem.Unknown = true
		meant := intendedField(key, schema)
		_, isGiven := written[meant]
		switch {
		case meant == "":
			if home := whole.homeOf(key, at.Path[len(root):], root.In(r.node)); home != "" {
				problem.Next = "move it " + home + ", or remove it"
			}
		case strings.EqualFold(key, meant) && !isGiven:
			problem.Next, problem.Rename = "write "+meant, meant
		default:
			problem.Next = "write " + meant + ", or remove it"
		}
		// One typo is one problem, and not a missing field too.
		if !isGiven && (requires(schema, meant) || meant == "labels" || meant == "matchLabels") {
			kept[meant] = partial.Anything(at.Path.Key(key).String())
		}
	}
}

// intendedField returns the field of a schema that a key misspells, or "".
func intendedField(key string, schema *structural.Structural) string {
	nearest := finding.Nearest(key, slices.Sorted(maps.Keys(schema.Properties)))
	if finding.Distance(key, nearest) > 1+len(nearest)/4 {
		return ""
	}
	return nearest
}

func requires(schema *structural.Structural, key string) bool {
	return schema.ValueValidation != nil && slices.Contains(schema.ValueValidation.Required, key)
}

// visitFunc gets a value and its schema. The place names that part of the whole schema, as a key for caches.
type visitFunc func(at partial.Field, schema *structural.Structural, place string)

// walk visits each value that has a schema, children first.
func walk(at partial.Field, schema *structural.Structural, place string, visit visitFunc) {
	if schema == nil || at.Value == nil {
		return
	}
	for _, item := range at.Items() {
		walk(item, schema.Items, place+itemPlace, visit)
	}
	for key, child := range at.Entries() {
		walk(child, propertyOf(schema, key), placeOf(place, schema, key), visit)
	}
	visit(at, schema, place)
}

const itemPlace = "/*"

func placeOf(parent string, schema *structural.Structural, key string) string {
	if _, isNamed := schema.Properties[key]; isNamed {
		return parent + "/." + key
	}
	return parent + itemPlace
}

func propertyOf(schema *structural.Structural, key string) *structural.Structural {
	if property, isNamed := schema.Properties[key]; isNamed {
		return &property
	}
	if schema.AdditionalProperties != nil {
		return schema.AdditionalProperties.Structural
	}
	return nil
}

// locate follows one of the API server's paths, such as spec.files[0][a.b], as far as the value goes.
func locate(at partial.Field, path string) partial.Field {
	for path != "" {
		var key string
		if inner, isBracketed := strings.CutPrefix(path, "["); isBracketed {
			key, path, _ = strings.Cut(inner, "]")
		} else {
			path = strings.TrimPrefix(path, ".")
			end := strings.IndexAny(path+".", ".[")
			key, path = path[:end], path[end:]
		}
		next := at.Get(key)
		if i, err := strconv.Atoi(key); err == nil && next.Value == nil {
			next = at.Item(i)
		}
		if next.Value == nil {
			break
		}
		at = next
	}
	return at
}
