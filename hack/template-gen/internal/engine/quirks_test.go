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

func TestAReplacementThatChangesNoValueStillPartsALabelFromItsSelector(t *testing.T) {
	output := build(t, testkit.Files{"d.yaml": deployment, "kustomization.yaml": `resources: [d.yaml]
commonLabels: {app: old}
replacements:
- {source: {kind: Deployment, fieldPath: metadata.labels}, targets: [{select: {}, fieldPaths: [spec.selector.matchLabels]}]}
- {sourceValue: new, targets: [{select: {}, fieldPaths: [metadata.labels.app]}]}`})
	if !strings.Contains(output, "matchLabels:\n      app: old\n") {
		t.Errorf("the selector has changed:\n%s", output)
	}
}

func TestAReplacementLeavesTheBaseAloneWhateverItsPathLooksLike(t *testing.T) {
	for path, spec := range map[string]string{"a[].k": "{'a[]': {k: old}}", "[a.b].k": "{a.b: {k: old}}", "a.*.k": "{a: [{k: old}]}", "a.[k=old].k": "{a: [{k: old}]}"} {
		files := inMemory(testkit.Files{
			"base/w.yaml": widget(spec), "base/kustomization.yaml": "resources: [w.yaml]",
			"kustomization.yaml": "resources: [base]\nreplacements: [{sourceValue: new, targets: [{select: {}, fieldPaths: ['spec." + path + "']}]}]",
		})
		var builder Builder
		for _, test := range [][2]string{{".", "k: new"}, {"base", "k: old"}} {
			if result, _ := sameAsKrusty(t, &builder, files, test[0], Options{}); !strings.Contains(string(result.Data), test[1]) {
				t.Errorf("with %s, %s lacks %q:\n%s", path, test[0], test[1], result.Data)
			}
		}
	}
}

func TestRareEntriesDoWhatTheyDoInKustomize(t *testing.T) {
	const (
		patch   = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: w}, spec: {a: new}}"
		labels  = "apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: l}\nlabels: {a: new}\nfieldSpecs: [{path: spec}]\n"
		replace = "- {sourceValue: new, targets: [{select: {}, fieldPaths: [spec.a]}]}\n"
	)
	for name, test := range map[string]struct{ entries, file, want string }{
		"plugins that are empty YAML":    {"transformers: ['# c', '---', 'null', ' ']", "", "a: old"},
		"a patch after a space":          {"patchesStrategicMerge: [' " + patch + " # c']", "", "a: new"},
		"a path that starts like a map":  {"patchesStrategicMerge: ['{f}.yaml']", patch, "a: new"},
		"a rare line break in a patch":   {`patchesStrategicMerge: ["` + strings.Replace(patch, "new", `'b\N\Nc'`, 1) + `"]`, "", "a: b c"},
		"an empty map among plugins":     {"transformers: ['{f}.yaml']", "{}\n---\n" + labels, "a: new"},
		"a field of another plugin":      {"transformers: ['{f}.yaml']", labels + "path: no/file", "a: new"},
		"a plugin with an empty group":   {"transformers: ['{f}.yaml']", strings.Replace(labels, "builtin", "/builtin", 1), "a: new"},
		"junk below the replacements":    {"replacements: [{path: '{f}.yaml'}]", replace + "---\n: [", "a: new"},
		"a validator after a JSON patch": {"patches: [{target: {}, patch: '- {op: add, path: /b, value: 1}'}]\nvalidators: ['{f}.yaml']", "{apiVersion: builtin, kind: PatchJson6902Transformer, metadata: {name: v}, target: {name: w}, jsonOp: '- {op: test, path: /b, value: 1}'}", "b: 1"},
	} {
		t.Run(name, func(t *testing.T) {
			output := build(t, testkit.Files{"w.yaml": widget("{z: 1, a: old}"), "{f}.yaml": test.file, "kustomization.yaml": "resources: [w.yaml]\n" + test.entries})
			if !strings.Contains(output, test.want) {
				t.Errorf("the output lacks %q:\n%s", test.want, output)
			}
		})
	}
	sources := testkit.Files{"w.yaml": widget("{a: old}"), "r.yaml": "---\n---\n" + replace, "kustomization.yaml": "resources: [w.yaml]\nreplacements: [{path: r.yaml}]"}
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "kustomization.yaml:2", "first document")
}

func TestAMergePatchDoesNotHideARepeatedKey(t *testing.T) {
	sources := testkit.Files{"w.yaml": widget("\n  m: 1\n  m:"), "kustomization.yaml": "resources: [w.yaml]\npatches: [{target: {}, patch: '{kind: Any, metadata: {name: a}}'}]"}
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "w.yaml:7", `"m"`)
}

func TestAMergePatchReachesAnObjectThatTookTheNameOfItsTarget(t *testing.T) {
	output := build(t, testkit.Files{
		"w.yaml": deployment + widget("{}") + "---\n{apiVersion: example.test/v1, kind: Widget, metadata: {name: other, labels: {a: b}}}",
		"kustomization.yaml": `resources: [w.yaml]
patches:
- {target: {name: other}, patch: '- {op: replace, path: /metadata/name, value: w}'}
- {target: {labelSelector: a=b}, patch: '{kind: Widget, metadata: {name: w}, $patch: delete}'}`,
	})
	if strings.Contains(output, "Widget") {
		t.Errorf("a Widget is left:\n%s", output)
	}
}

func TestKeepingQuotesChangesNoBlockAboveAComment(t *testing.T) {
	sources := testkit.Files{"w.yaml": widget("\n  a: '${A}'\n  z: |+\n    text\n\n\n# below"), "kustomization.yaml": "resources: [w.yaml]"}
	kept, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{KeepQuotes: true})
	testkit.Must(t, err)
	if want := strings.Replace(build(t, sources), "${A}", "'${A}'", 1); string(kept.Data) != want {
		t.Errorf("got %q, want %q", kept.Data, want)
	}
}

func TestAListItemThatAMergeRepeatsChangesInAllItsPlaces(t *testing.T) {
	output := build(t, testkit.Files{
		"d.yaml": strings.Replace(deployment, "image:", "ports: [{name: a, containerPort: 1}, {name: old, protocol: TCP}], image:", 1),
		"kustomization.yaml": `resources: [d.yaml]
patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}'}]
replacements: [{sourceValue: new, targets: [{select: {}, fieldPaths: [spec.template.spec.containers.0.ports.0.name]}]}]`,
	})
	if strings.Count(output, "name: new") < 2 {
		t.Errorf("want the new name more than once:\n%s", output)
	}
}

func TestACommentThatAMergeMovesOntoAMapFailsAsInKustomize(t *testing.T) {
	sources := testkit.Files{
		"w.yaml": widget("\n  m: # a\n    k: v\n  l:"), "p.yaml": widget("\n  m: {s: v} # b\n  l: []"),
		"kustomization.yaml": "resources: [w.yaml]\npatches: [{path: p.yaml}]",
	}
	_, err := sameAsKrusty(t, new(Builder), inMemory(sources), ".", Options{})
	wantError(t, err, "w.yaml:2", "cannot print")
}
