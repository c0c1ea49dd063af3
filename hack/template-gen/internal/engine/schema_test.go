package engine

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestASchemaOfOneBuildDecidesItsMergesAndNoOthers(t *testing.T) {
	patch := "patches: [{patch: '{apiVersion: example.test/v1, kind: Widget, metadata: {name: w}, spec: {list: [{name: new}]}}'}]\nnamespace: n1\n"
	files := inMemory(testkit.Files{
		"base/w.yaml": widget("{list: [{name: old}], other: [{name: a}, {name: a, b: 1}]}"), "base/kustomization.yaml": "resources: [w.yaml]",
		"schema/kustomization.yaml": "resources: [../base]\nopenapi: {path: schema.json}",
		"schema/schema.json": `{"paths": {"/widgets": {"get": {"x-kubernetes-group-version-kind": {"group": "example.test", "version": "v1", "kind": "Widget"}}}},
  "definitions": {"widget": {"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
  "properties": {"spec": {"additionalProperties": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}`,
		"with/kustomization.yaml": "resources: [../schema]\n" + patch, "without/kustomization.yaml": "resources: [../base]\n" + patch,
	})
	var builder Builder
	for _, dir := range []string{"without", "with", "without"} {
		result, err := sameAsKrusty(t, &builder, files, dir, Options{})
		testkit.Must(t, err)
		// The schema also says that a Widget has no namespace.
		if output := string(result.Data); strings.Contains(output, "old") != (dir == "with") || strings.Contains(output, "n1") == (dir == "with") {
			t.Errorf("%s gave:\n%s", dir, output)
		}
	}
}

// resetSchema leaves the schema as a fresh process has it.
func resetSchema(t *testing.T) {
	testkit.Must(t, withKustomize(ownSchema, func(schemaNeed) error { return nil }))
}

func TestTheBuiltInSchemaIsLoadedOnlyForAListThatTheCommonOneLacks(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: main}]}}\n"
	for name, test := range map[string]struct {
		object string
		want   schemaNeed
	}{
		"a common kind":          {deployment, commonSchema},
		"ports":                  {"{apiVersion: v1, kind: Service, metadata: {name: s, finalizers: [main]}, spec: {ports: [{port: 80, name: main}]}}", commonSchema},
		"a CRD":                  {"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: c, finalizers: [main]}, spec: {versions: [{properties: {apiVersion: {}, kind: {}}}]}}", commonSchema},
		"another kind":           {pod, builtInSchema},
		"status":                 {deployment + "status: {conditions: [{type: main}]}\n", builtInSchema},
		"within a custom object": {widget("{pod: " + pod + "}"), builtInSchema},
	} {
		resetSchema(t)
		patch := strings.NewReplacer("main", "side", "80", "81").Replace(test.object)
		files := inMemory(testkit.Files{"a.yaml": test.object, "p.yaml": patch, "kustomization.yaml": "resources: [a.yaml]\npatches: [{path: p.yaml}]"})
		var builder Builder
		_, err := builder.Build(files, ".", Options{})
		if testkit.Must(t, err); schema.has != test.want {
			t.Errorf("for %s the schema is at level %d, want %d", name, schema.has, test.want)
		}
		if result, _ := sameAsKrusty(t, &builder, files, ".", Options{}); !strings.Contains(string(result.Data), "main") {
			t.Errorf("for %s the list was replaced, not merged:\n%s", name, result.Data)
		}
	}
}

func TestTheLoopKnowsEveryKindOfTheBuiltInSchema(t *testing.T) {
	scopes := map[kyaml.TypeMeta]bool{}
	testkit.Must(t, withKustomize(builtInSchema, func(schemaNeed) error {
		for _, definition := range openapi.Schema().Definitions {
			kinds, _ := definition.Extensions["x-kubernetes-group-version-kind"].([]any)
			for _, kind := range kinds {
				gvk := kind.(map[string]any)
				meta := kyaml.TypeMeta{APIVersion: strings.TrimPrefix(fmt.Sprint(gvk["group"], "/", gvk["version"]), "/"), Kind: fmt.Sprint(gvk["kind"])}
				if scopes[meta] = openapi.IsCertainlyClusterScoped(meta); !loop.IsBuiltInVersion(meta.APIVersion) {
					t.Errorf("the loop would merge %v without its schema", meta)
				}
			}
		}
		return nil
	}))
	testkit.Must(t, withKustomize(ownSchema, func(schemaNeed) error {
		for meta, isClusterScoped := range scopes {
			if openapi.IsCertainlyClusterScoped(meta) != isClusterScoped {
				t.Errorf("whether %v has a namespace depends on whether the schema is loaded", meta)
			}
		}
		return nil
	}))
	if len(scopes) < 100 {
		t.Errorf("the schema has only %d kinds", len(scopes))
	}
}
