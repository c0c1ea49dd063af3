package enginetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// settings are the ways to write each field. In them and in settingFiles, DIR is the directory,
// KIND, NAME and VERSION stand for one of its objects, and OTHER for the kind of another.
var settings = map[string][]string{
	"namespace":         {"default", "n2", "n1"},
	"namePrefix":        {"p-", "DIR-"},
	"nameSuffix":        {"-s"},
	"commonLabels":      {"{app: web}", "{app: 'on', team: DIR}"},
	"commonAnnotations": {"{note: DIR}", "{k: '2', long: \"a\\nb\"}"},
	"replicas":          {"[{name: 'WORKLOAD', count: 3}]"},
	"configurations":    {"[fields.yaml]"},
	"openapi":           {"{path: schema.json}", "{version: v1.21.2}"},
	"crds":              {"[crd.json]"},
	"generatorOptions":  {"{disableNameSuffixHash: true, labels: {g: x}}", "{annotations: {g: x}}"},
	"secretGenerator":   {"[{name: sDIR, envs: [data.env], options: {labels: {own: x}}}]"},
	"generators":        {"[generator.yaml]"},
	"images": {
		"[{name: app, newTag: '2'}]",
		"[{name: app, newName: other}, {name: side, digest: 'sha256:ab'}]",
		"[{name: absent, newTag: x}]",
		"[{name: app, tagSuffix: -x}]",
	},
	"vars": {
		"[{name: VAR, " + objectReference + "}]",
		"[{name: VARDIR, " + objectReference + ", fieldref: {fieldPath: 'spec.list[0]'}}]",
	},
	"sortOptions": {
		"{order: fifo}",
		"{order: legacy}",
		"{order: legacy, legacySortOptions: {orderFirst: [Widget, Service], orderLast: [Namespace]}}",
	},
	"buildMetadata": {
		"[originAnnotations]",
		"[transformerAnnotations]",
		"[originAnnotations, transformerAnnotations, managedByLabel]",
		"[managedByLabel]",
	},
	"configMapGenerator": {
		"[{name: cDIR, files: [data.txt], literals: [n=1]}]",
		"[{name: c, literals: [m=yes], behavior: BEHAVIOR}]",
	},
	"validators": {
		"['{apiVersion: builtin, kind: ImageTagTransformer, metadata: {name: v}, imageTag: {name: side, newTag: x}}']",
	},
	"transformers": {"[plugins.yaml]", "[plugins]", "[patcher.yaml]", "[patcher.yaml, '" + namespaceTransformer + "']"},
	"labels": {
		"[{pairs: {app: web}, includeSelectors: true}]",
		"[{pairs: {app: DIR}, includeTemplates: true, includeVolumeClaimTemplates: true}, {pairs: {b: c}}]",
		"[{pairs: {team: x}, fields: [{kind: Widget, path: spec/selector, create: true}]}]",
	},
	"replacements": {
		"[{path: replacements.yaml}]",
		"[{source: {kind: KIND, name: 'NAME'}, targets: [" + toPartOfText + "]}]",
		"[{sourceValue: new, targets: [" + toLabel + ", " + toEachItem + "]}]",
		"[{source: {kind: KIND, name: 'NAME', fieldPath: spec.free}, targets: [" + toNewField + "]}]",
	},
}

const objectReference = "objref: {apiVersion: VERSION, kind: KIND, name: 'NAME'}"

const namespaceTransformer = "{apiVersion: builtin, kind: NamespaceTransformer, metadata: {name: n, namespace: n3}, " +
	"unsetOnly: true, setRoleBindingSubjects: allServiceAccounts}"

// The targets of replacements.
const (
	toPartOfText = "{select: {kind: OTHER}, fieldPaths: [spec.text], options: {delimiter: '-', index: 1}}"
	toLabel      = "{select: {labelSelector: app}, fieldPaths: [metadata.labels.app]}"
	toEachItem   = "{select: {kind: Deployment}, reject: [{namespace: n1}], fieldPaths: ['spec.list.*']}"
	toNewField   = "{select: {}, fieldPaths: [spec.copied.here], options: {create: true}}"
)

var settingFiles = map[string]string{
	"data.txt": "first\n  second\n",
	"data.env": "K=v\n",
	"replacements.yaml": `- source: {kind: KIND, name: 'NAME', fieldPath: spec.list.0}
  targets: [{select: {kind: OTHER}, fieldPaths: [metadata.annotations.copy], options: {create: true}}]
`,
	"generator.yaml": "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: gDIR}, files: [data.txt]}\n",
	"fields.yaml": `nameReference:
- {kind: ConfigMap, fieldSpecs: [{kind: Widget, path: spec/ref/name}]}
- {kind: Widget, fieldSpecs: [{kind: Gadget, path: spec/ref}]}
commonLabels: [{kind: Widget, path: spec/selector, create: true}]
namespace: [{kind: Gadget, path: spec/namespace, create: true}]
namePrefix: [{kind: Widget, path: spec/text}]
varReference: [{path: spec/text}]
images: [{path: spec/text}]
`,
	"crd.json": `{"example.test/v1.Gadget": {"Schema": {"properties": {
  "apiVersion": {}, "kind": {}, "metadata": {}, "spec": {"$ref": "example.test/v1.Spec"}}}},
"example.test/v1.Spec": {"Schema": {"properties": {
  "text": {"x-kubernetes-identity": ""},
  "ref": {
    "x-kubernetes-object-ref-api-version": "v1",
    "x-kubernetes-object-ref-kind": "Widget",
    "x-kubernetes-annotation": ""}}}}}`,
	"schema.json": `{"definitions": {"widget": {
  "x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
  "properties": {"spec": {"properties": {
    "list": {"type": "array", "items": {"type": "integer"}, "x-kubernetes-patch-strategy": "merge"}}}}}}}`,
	"patcher.yaml": `{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a},
  target: {kind: KIND}, patch: '[{"op": "add", "path": "/by", "value": "plugin"}]'}
---
{apiVersion: builtin, kind: PatchJson6902Transformer, metadata: {name: b},
  target: {name: '.*0'}, jsonOp: '- {op: add, path: /also, value: 1}'}
---
{apiVersion: builtin, kind: ReplacementTransformer, metadata: {name: c},
  replacements: [{sourceValue: r, targets: [{select: {kind: Widget}, fieldPaths: [spec.text]}]}]}
`,
	"plugins.yaml": `{apiVersion: builtin, kind: PrefixSuffixTransformer, metadata: {name: a},
  prefix: x-, suffix: -y, fieldSpecs: [{path: metadata/name, kind: KIND}]}
---
{apiVersion: builtin, kind: LabelTransformer, metadata: {name: b},
  labels: {by: plugin}, fieldSpecs: [{path: metadata/labels, create: true}, {path: spec/marks, create: true}]}
---
{apiVersion: builtin, kind: ValueAddTransformer, metadata: {name: c},
  targets: [{selector: {kind: Widget}, fieldPath: spec/dir}]}
`,
	"plugins/kustomization.yaml": `resources: [note.yaml]
patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/annotations/dir", "value": "DIR"}]'}]
`,
	"plugins/note.yaml": `{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: a},
  annotations: {by: plugin}, fieldSpecs: [{path: metadata/annotations, create: true}]}
`,
}

// Fields are the fields of a kustomization that DrawProject draws, besides resources and patches.
var Fields = slices.Sorted(maps.Keys(settings))

func (p *Project) drawSettings(dir string, objects []object) (text string) {
	one, workload, behavior := p.anyOf(objects), "", "create"
	for _, o := range objects {
		if o.kind == "Deployment" {
			workload = o.name
		}
	}
	hasVar := false
	for _, content := range p.Files {
		hasVar = hasVar || strings.Contains(content, "{name: VAR,")
		if strings.Contains(content, "[{name: c, ") {
			behavior = "merge"
		}
	}
	if behavior == "merge" {
		behavior = p.pick("behavior", "merge", "merge", "replace")
	}
	fill := strings.NewReplacer("DIR", dir, "KIND", one.kind, "NAME", one.name, "VERSION", one.apiVersion,
		"OTHER", p.anyOf(objects).kind, "WORKLOAD", workload, "BEHAVIOR", behavior).Replace
	for _, field := range Fields {
		odds := 5
		if field == "openapi" {
			odds = 20 // a build with a schema shares nothing, and sharing is to be tested too
		}
		if p.oneIn(odds, field) && (field != "replicas" || workload != "") {
			text += fmt.Sprintf("%s: %s\n", field, fill(p.pick(field, settings[field]...)))
		}
	}
	if hasVar {
		text = strings.Replace(text, "{name: VAR,", "{name: VAR"+dir+",", 1)
	}
	for name, content := range settingFiles {
		p.Files[dir+"/"+name] = fill(content)
	}
	return text
}
