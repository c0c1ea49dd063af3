package fields

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// mergedLists lists the lists that a merge goes into, with their keys.
func mergedLists(schema *openapi.ResourceSchema, path string) (lists []string) {
	if schema == nil || path == "/status" {
		return nil
	}
	if schema.Schema.Type.Contains("array") {
		if strategy, keys := schema.PatchStrategyAndKeyList(); slices.Contains(strings.Split(strategy, ","), "merge") {
			return append(mergedLists(schema.Elements(), path), fmt.Sprint(path, keys))
		}
		return nil
	}
	for _, name := range append(slices.Sorted(maps.Keys(schema.Schema.Properties)), "any other") {
		lists = append(lists, mergedLists(schema.Field(name), path+"/"+name)...)
	}
	return lists
}

func TestTheCommonKindsMergeAsInThePinnedKustomize(t *testing.T) {
	common := CommonSchema()
	for name, schema := range common {
		apiVersion, kind, _ := strings.Cut(name, " ")
		got := mergedLists(&openapi.ResourceSchema{Schema: &schema}, "")
		want := mergedLists(openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: apiVersion, Kind: kind}), "")
		if !slices.Equal(got, want) || !IsCommonKind(apiVersion, kind) {
			t.Errorf("%s merges\n%q, and in kustomize\n%q", name, got, want)
		}
	}
	if len(common) == 0 {
		t.Error("there is no common kind")
	}
}
