package engine

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"testing"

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
