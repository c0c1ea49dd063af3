package engine

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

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

func TestAReferenceIsFollowedWhateverItsPathLooksLike(t *testing.T) {
	for path, spec := range map[string]string{"spec/2fa/secret": "{2fa: {secret: s}}", "'spec/ secret '": "{secret: s}", `spec/a\/b`: "{a/b: s}", "/spec/all[]/name": "{all: [{name: s}]}"} {
		output := build(t, testkit.Files{
			"w.yaml": widget(spec), "fields.yaml": "nameReference:\n- kind: Secret\n  fieldSpecs:\n  - path: " + path,
			"kustomization.yaml": "resources: [w.yaml]\nconfigurations: [fields.yaml]\nsecretGenerator: [{name: s}]",
		})
		if strings.Count(output, ": s-") != 2 {
			t.Errorf("the reference at %s has no hash:\n%s", path, output)
		}
	}
}

func TestAMapThatIsCopiedIntoTextHasTheOrderThatAJSONPatchGaveIt(t *testing.T) {
	output := build(t, testkit.Files{
		"w.yaml": widget("{map: {z: 1, a: 2}, text: 'inner: {}'}"),
		"kustomization.yaml": `resources: [w.yaml]
patches: [{target: {kind: Widget}, patch: '- {op: add, path: /other, value: 1}'}]
replacements: [{source: {kind: Widget, fieldPath: spec.map}, targets: [{select: {}, fieldPaths: [spec.text.inner]}]}]`,
	})
	if !strings.Contains(output, "inner:\n      a: 2\n      z: 1\n") {
		t.Errorf("the keys in the text are not sorted:\n%s", output)
	}
}

func TestATargetThatSelectsANameFromAnEarlierTargetLeavesTheBaseAlone(t *testing.T) {
	files := inMemory(testkit.Files{
		"base/w.yaml": widget("{a: old}"), "base/kustomization.yaml": "resources: [w.yaml]",
		"kustomization.yaml": "resources: [base]\nreplacements: [{sourceValue: new, targets: [{select: {name: w}}, {select: {name: new}, fieldPaths: [spec.a]}]}]",
	})
	var builder Builder
	for _, test := range [][2]string{{".", "a: new"}, {"base", "a: old"}} {
		if result, _ := sameAsKrusty(t, &builder, files, test[0], Options{}); !strings.Contains(string(result.Data), test[1]) {
			t.Errorf("%s lacks %q:\n%s", test[0], test[1], result.Data)
		}
	}
}

func TestTheHashOfAnotherKindCoversItsLayoutAsInKustomize(t *testing.T) {
	const marked = "---\nkind: Widget\nmetadata:\n  name: second\n  annotations: {internal.config.kubernetes.io/needsHashSuffix: enabled}\nspec: {z: 1, a: 2} # why\n"
	for name, rest := range map[string]string{
		"as it is":    "",
		"JSON patch":  "patches: [{target: {name: c|second}, patch: '- {op: replace, path: /kind, value: Other}'}]",
		"merge patch": "namespace: n1\ncommonLabels: {a: b}\npatches: [{target: {name: c|second}, options: {allowKindChange: true}, patch: '{kind: Other, metadata: {name: a}}'}]",
		"plugin":      "transformers: ['{apiVersion: builtin, kind: HashTransformer, metadata: {name: h}}']",
	} {
		t.Run(name, func(t *testing.T) {
			output := build(t, testkit.Files{"w.yaml": widget("{}") + marked, "kustomization.yaml": "resources: [w.yaml]\nconfigMapGenerator: [{name: c, literals: [z=1, a=2]}]\n" + rest})
			if !strings.Contains(output, "name: second-") {
				t.Errorf("the name has no hash:\n%s", output)
			}
		})
	}
}
