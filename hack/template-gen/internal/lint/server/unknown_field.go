package server

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// noAdvice is the next step for an unknown field that is neither misspelt, misplaced nor from another version.
const noAdvice = "check its indentation, or remove it"

// homeOf says where a field belongs that was written a level or two too high or too low. It is "" if that is not clear.
func (s *Schema) homeOf(key string, parent manifest.Path, written *yaml.Node) string {
	isMap := manifest.IsMap(parent.Key(key).In(written))
	has := func(at manifest.Path) bool {
		schema := s.at(at)
		if schema == nil || at.Key(key).In(written) != nil {
			return false
		}
		wanted := schema.Properties[key].Type
		return wanted != "" && (wanted == "object" || !isMap) // a namesake of another type is another field
	}
	level := []manifest.Path{parent}
	for distance := 1; distance <= 2; distance++ {
		level = s.childrenOf(level)
		homes := slice.Filter(level, has)
		above := len(parent) - distance
		isAbove := above >= 0 && has(parent[:above])
		switch {
		case isAbove && len(homes) == 0:
			return "up, beside " + parent[above]
		case !isAbove && len(homes) == 1:
			return "down, under " + homes[0][len(parent):].String()
		case len(homes) > 0:
			return ""
		}
	}
	return ""
}

func (s *Schema) childrenOf(parents []manifest.Path) (children []manifest.Path) {
	for _, parent := range parents {
		for _, name := range slices.Sorted(maps.Keys(s.at(parent).Properties)) {
			if name != "status" {
				children = append(children, parent.Key(name))
			}
		}
	}
	return children
}

// at returns the part of the schema for a path into a value, or nil.
func (s *Schema) at(path manifest.Path) *structural.Structural {
	schema := s.structural
	for _, key := range path {
		switch {
		case schema == nil:
			return nil
		case schema.Items != nil:
			schema = schema.Items
		default:
			schema = propertyOf(schema, key)
		}
	}
	return schema
}

// noteOtherVersions adds to the advice for an unknown field if another version of the kind has that field.
func (s *Server) noteOtherVersions(k *resource, problems []Problem) []Problem {
	problems = slices.Clone(problems)
	for i, p := range problems {
		if p.Next != noAdvice {
			continue
		}
		versions, _ := s.named(k.kind) // resolve has reported the error
		for _, other := range versions {
			schema := other.schema()
			if other.group() == k.group() && schema != nil && schema.at(p.Path) != nil {
				const next = "this is a field of %s; replace it with what %s has for it, or remove it"
				problems[i].Next = fmt.Sprintf(next, other.versionName(), k.versionName())
			}
		}
	}
	return problems
}
