package engine

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - {name: main, image: 'app:1'}
`

func widget(spec string) string {
	return fmt.Sprintf("---\napiVersion: example.test/v1\nkind: Widget\nmetadata: {name: w}\nspec: %s\n", spec)
}

// build demands that the loop and krusty agree on the root of sources, and returns the output.
func build(t *testing.T, sources testkit.Files) string {
	t.Helper()
	result, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	testkit.Must(t, err)
	return string(result.Data)
}

func wantError(t *testing.T, err error, place string, words ...string) {
	t.Helper()
	if err == nil || finding.All(err)[0].Pos.String() != place {
		t.Fatalf("want an error at %s, got %v", place, err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the error lacks %q: %v", word, err)
		}
	}
}

func TestAReplacementFromASelectorLabelIsNotBlamedForALaterOne(t *testing.T) {
	sources := testkit.Files{"d.yaml": deployment, "kustomization.yaml": `resources: [d.yaml]
labels: [{pairs: {app: web}, includeSelectors: true}]
replacements:
- source: {kind: Deployment, fieldPath: spec.selector.matchLabels.app}
  targets: [{select: {}, fieldPaths: [spec.template.spec.containers.0.name]}]
`}
	if output := build(t, sources); !strings.Contains(output, "        name: web\n") {
		t.Errorf("the label was not copied:\n%s", output)
	}
	sources["kustomization.yaml"] += "- source: {kind: Deployment, fieldPath: spec.nosuch}\n  targets: [{select: {}}]\n"
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "kustomization.yaml:6", "spec.nosuch")
}

func TestAKindThatAPatchGivesDecidesTheOrder(t *testing.T) {
	output := build(t, testkit.Files{
		"w.yaml": widget("{}") + "---\n{apiVersion: a.test/v1, kind: Another, metadata: {name: a}}\n---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: p}}\n",
		"kustomization.yaml": `resources: [w.yaml]
patches:
- target: {kind: Widget}
  patch: '[{"op": "replace", "path": "/kind", "value": "Deployment"}, {"op": "replace", "path": "/apiVersion", "value": "apps/v1"}]'`,
	})
	if !strings.HasPrefix(output, "apiVersion: apps/v1\nkind: Deployment\n") {
		t.Errorf("the Deployment is not first:\n%s", output)
	}
}

// kustomize puts one node into metadata, selector and template, so a patch to one changes all three.
func TestAPatchToALabelOfTheBaseReachesTheSelectorAsInKustomize(t *testing.T) {
	output := build(t, testkit.Files{
		"base/d.yaml": deployment, "base/kustomization.yaml": "resources: [d.yaml]\ncommonLabels: {app: old}",
		"kustomization.yaml": "resources: [base]\npatches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {app: new}}}'}]",
	})
	if strings.Count(output, "app: new") != 3 {
		t.Errorf("want the new label three times:\n%s", output)
	}
}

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

func TestAReplacementThatKeepsDoublingAValueFailsItsOwnBuild(t *testing.T) {
	one := func(paths string) string {
		return "- {source: {kind: Widget, fieldPath: spec}, targets: [{select: {}, fieldPaths: [" + paths + "], options: {create: true}}]}\n"
	}
	var entries, paths string
	for i := range 40 {
		entries, paths = entries+one(fmt.Sprint("spec.copy", i)), paths+fmt.Sprintf("spec.copy%d, ", i)
	}
	text := strings.Repeat("- {source: {kind: Widget, fieldPath: spec.a}, targets: [{select: {}, fieldPaths: [spec.a], options: {delimiter: /, index: -1}}]}\n", 60)
	for place, replacements := range map[string]string{"kustomization.yaml:18": entries, "kustomization.yaml:3": one(paths), "kustomization.yaml:26": text} {
		_, err := new(Builder).Build(inMemory(testkit.Files{"w.yaml": widget("{a: b}"), "kustomization.yaml": "resources: [w.yaml]\nreplacements:\n" + replacements}), ".", Options{})
		wantError(t, err, place, "copies more than the limit")
	}
}

func TestAKeyThatIsNoStringIsNamedWhereItIsWritten(t *testing.T) {
	const ports = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ports}\ndata:\n  9000: x\n"
	valid := strings.Replace(ports, "9000", "'9000'", 1)
	for name, sources := range map[string]testkit.Files{
		"resource":     {"bad.yaml": ports, "kustomization.yaml": "resources: [bad.yaml]"},
		"merge patch":  {"a.yaml": strings.Replace(valid, "9000", "80", 1), "bad.yaml": ports, "kustomization.yaml": "resources: [a.yaml]\npatches: [{path: bad.yaml}]"},
		"JSON patched": {"bad.yaml": ports, "kustomization.yaml": "resources: [bad.yaml]\npatches: [{target: {name: ports}, patch: '- {op: add, path: /a, value: b}'}]"},
	} {
		for _, reference := range []bool{false, true} {
			t.Run(fmt.Sprint(name, reference), func(t *testing.T) {
				_, err := new(Builder).Build(inMemory(sources), ".", Options{Reference: reference})
				wantError(t, err, "bad.yaml:5", `quote the key: "9000"`)
			})
		}
	}
}

func TestAKeyThatIsNoStringInASettingNamesTheSetting(t *testing.T) {
	sources := testkit.Files{"d.yaml": deployment, "kustomization.yaml": "resources: [d.yaml]\ncommonAnnotations: {on: call}\nnamePrefix: p-"}
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "kustomization.yaml:2", "quote a key")
}

func TestKustomizeMayNotEndTheProcessOrKeepItsGlobals(t *testing.T) {
	// To report two candidates for a reference, the filter prints them, and calls log.Fatal if it cannot.
	sources := testkit.Files{
		"base/c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {1: a}}", "base/kustomization.yaml": "resources: [c.yaml]",
		"a/kustomization.yaml": "resources: [../base]\nnamePrefix: a-", "b/kustomization.yaml": "resources: [../base]\nnamePrefix: b-",
		"pod.yaml":           "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{configMap: {name: c}}]}}",
		"kustomization.yaml": "resources: [a, b, pod.yaml]\nnamePrefix: all-",
	}
	stderr, transport := os.Stderr, http.DefaultTransport
	if _, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{}); err == nil || !strings.Contains(err.Error(), "key") {
		t.Errorf("got %v", err)
	}
	if os.Stderr != stderr || http.DefaultTransport != transport {
		t.Error("stderr or the HTTP transport was not put back")
	}
	var others strings.Builder
	log.New(kustomizeLog{&others}, "", 0).Print("a remark")
	if others.String() != "a remark\n" {
		t.Errorf("another package's log line became %q", others.String())
	}
}

func TestACommentBelowAnObjectChangesItsLastBlockAsInKustomize(t *testing.T) {
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a: b\n"
	const block, comment = "  z: |+\n    text\n\n", "\n# below\n"
	for name, test := range map[string]struct{ objects, patch string }{
		"in the file":      {object + block + comment, ""},
		"before another":   {object + block + comment + widget("{}"), ""},
		"from a patch":     {object + comment, object + block},
		"before JSON":      {object + block + comment, "- {op: add, path: /data/b, value: c}"},
		"gone after JSON":  {object + comment, `- {op: add, path: /z, value: "text\n\n"}`},
		"in an empty file": {object + block + "---\n" + comment, ""},
	} {
		t.Run(name, func(t *testing.T) {
			output := build(t, testkit.Files{"c.yaml": test.objects, "p.yaml": test.patch, "kustomization.yaml": "resources: [c.yaml]\npatches: [{path: p.yaml, target: {name: c}}]"})
			if !strings.Contains(output, "z: |+\n") {
				t.Errorf("the block is lost:\n%s", output)
			}
		})
	}
}

func TestAJSONPatchBelowAnEmptyDocumentDoesNothing(t *testing.T) {
	output := build(t, testkit.Files{
		"w.yaml": widget("{}"), "p.yaml": "---\n---\n- {op: add, path: /spec/added, value: 1}",
		"kustomization.yaml": "resources: [w.yaml]\npatches: [{path: p.yaml, target: {kind: Widget}}]",
	})
	if strings.Contains(output, "added") {
		t.Errorf("the patch was applied:\n%s", output)
	}
}

func TestAnObjectThatMayReferToOthersIsCheckedOnceBeforeItChanges(t *testing.T) {
	// The new namespace makes the subject's a number, which the check would refuse.
	output := build(t, testkit.Files{
		"a.yaml": `{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: r}
subjects: [{kind: ServiceAccount, name: a}]`,
		"kustomization.yaml": "resources: [a.yaml]\nnamespace: '123'\nnamePrefix: p-",
	})
	if strings.Count(output, "name: p-r") != 2 {
		t.Errorf("the reference to the role was not updated:\n%s", output)
	}
	sources := testkit.Files{"d.yaml": strings.Replace(deployment, "apps/v1", "~", 1), "kustomization.yaml": "resources: [d.yaml]"}
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "d.yaml:1")
}
