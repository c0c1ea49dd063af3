package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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
      - name: main
        image: app:1
        args: [one, two]
      - name: side
        image: side:1
`

func traceOf(t *testing.T, kustomization string) *trace.Template {
	t.Helper()
	files := tree.InMemory(map[string][]byte{"d.yaml": []byte(deployment), "kustomization.yaml": []byte("resources: [d.yaml]\n" + kustomization)})
	traced, err := new(engine.Builder).Trace(files, ".", engine.Options{})
	testkit.Must(t, err)
	return traced
}

func TestSelectionsSayWhatMatchedNothingBesideLabelsAndADeployment(t *testing.T) {
	traced := traceOf(t, `labels: [{pairs: {app: web}, includeSelectors: true}]
patches:
- {target: {kind: Deploymnet}, patch: '- {op: add, path: /a, value: b}'}
- {target: {kind: Deployment}, patch: '- {op: add, path: /a, value: b}'}
images:
- {name: app, newTag: '1'}
- {name: sied, newTag: '2'}
replacements:
- source: {kind: Deployment, fieldPath: spec.selector.matchLabels.app}
  targets: [{select: {labelSelector: app=web}, fieldPaths: [a]}]
`)
	var got []string
	for _, s := range traced.Selections {
		got = append(got, fmt.Sprint(s.Pos.Line, " ", s.Step.Kind, " ", s.Selected, " ", len(s.Candidates), " ", s.Images))
	}
	want := []string{"4 JSON patch 0 1 []", "5 JSON patch 1 0 []", "7 images entry 1 0 []", "8 images entry 0 1 [app:1 side:1]", "11 replacement 1 0 []"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheLastWriteOfAFieldIsTheStepThatSetOrRemovedIt(t *testing.T) {
	traced := traceOf(t, `commonLabels:
  app: web
images: [{name: app, newTag: '2'}]
replicas: [{name: web, count: 3}]
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      template:
        spec:
          containers:
          - {name: side, $patch: delete}
- target: {name: web}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/0, value: zero}
    - {op: remove, path: /spec/template/spec/containers/0/args/1}
`)
	const containers = "spec.template.spec.containers."
	for field, want := range map[string]string{
		"spec.selector.matchLabels.app": "kustomization.yaml:3 web",
		"spec.replicas":                 "kustomization.yaml:5 3",
		containers + "main.image":       "kustomization.yaml:4 app:2",
		containers + "main.args.0":      "kustomization.yaml:18 zero",
		containers + "main.args.1":      "d.yaml:11 two",
		containers + "main.args.one":    "kustomization.yaml:19 removed",
		containers + "side.image":       "kustomization.yaml:15 removed",
		containers + "1":                "kustomization.yaml:15 removed",
	} {
		blames, err := traced.Blame("Deployment", field)
		testkit.Must(t, err)
		last, value := blames[0].History[len(blames[0].History)-1], "removed"
		if last.Value != nil {
			value = last.Value.Value
		}
		if got := fmt.Sprint(last.Pos, " ", value); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
}

func TestAnIndexThatAListHasLostIsNotCalledOneThatItNeverHad(t *testing.T) {
	traced := traceOf(t, "patches: [{target: {name: web}, patch: '- {op: remove, path: /spec/template/spec/containers/0/args/0}'}]")
	if _, err := traced.Blame("Deployment", "spec.template.spec.containers.0.args.1"); err == nil || !strings.Contains(err.Error(), "items were removed") {
		t.Errorf("got %v", err)
	}
}

func TestARewrittenReferenceKeepsItsPlaceAndNamesTheRename(t *testing.T) {
	traced := traceOf(t, `configMapGenerator: [{name: c, options: {disableNameSuffixHash: true}}]
namePrefix: p-
patches: [{target: {name: web}, patch: '- {op: add, path: /spec/template/spec/volumes, value: [{configMap: {name: c}}]}'}]
`)
	write := traced.Objects[1].LastWrite(strings.Split("spec.template.spec.volumes.0.configMap.name", "."))
	if write.Step.Kind != loop.Reference || write.Pos.Line != 4 || write.Value.Value != "p-c" || len(write.Follows) != 1 || write.Follows[0].Step.Field != "namePrefix" {
		t.Errorf("got %+v, which follows %+v", write, write.Follows)
	}
}

func TestALineBelongsToTheInnermostValueThatStartsAtOrAboveIt(t *testing.T) {
	objects, err := manifest.Parse("f.yaml", []byte("# top\nkind: A\nspec:\n  list:\n  - name: a\n    text: |\n      two\n---\nkind: B\n"))
	testkit.Must(t, err)
	traced := trace.OfFile("f.yaml", objects)
	for line, want := range map[int]string{2: "A kind", 3: "A spec", 4: "A spec.list", 5: "A spec.list.0.name", 7: "A spec.list.0.text", 9: "B kind"} {
		if object, path := traced.At(line); fmt.Sprint(object.ID.Kind, " ", path) != want {
			t.Errorf("line %d is %s of %s, want %s", line, path, object.ID, want)
		}
	}
	if object, _ := traced.At(1); object != nil {
		t.Error("the comment on top belongs to an object")
	}
}
