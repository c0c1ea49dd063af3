package enginetest

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// Project is kustomizations d0, d1, …, of which each builds on earlier ones.
type Project struct {
	Files map[string]string
	Dirs  []string

	t       *rapid.T
	objects [][]object // what each directory builds to, roughly
}

// DrawProject draws every field of a kustomization, over built-in and custom kinds.
func DrawProject(t *rapid.T) *Project {
	p := &Project{t: t, Files: map[string]string{}}
	for i := range rapid.IntRange(2, 4).Draw(t, "directories") {
		p.drawDir(i)
	}
	return p
}

// below draws each number under n about equally often, where rapid would favour small ones.
func (p *Project) below(n int, label string) int {
	return int(rapid.Uint32().Draw(p.t, label) * 2654435761 >> 8 % uint32(n))
}

func (p *Project) oneIn(n int, label string) bool {
	return p.below(n, label) == 1
}

func (p *Project) pick(label string, choices ...string) string {
	return choices[p.below(len(choices), label)]
}

func (p *Project) anyOf(objects []object) object {
	return objects[rapid.IntRange(0, len(objects)-1).Draw(p.t, "object")]
}

func (p *Project) drawDir(index int) {
	dir, text := fmt.Sprintf("d%d", index), "resources:\n- own.yaml\n"
	var objects []object
	if index > 0 {
		base := rapid.IntRange(0, index-1).Draw(p.t, "base")
		objects = append(objects, p.objects[base]...)
		if p.oneIn(8, "base twice") { // as two tenants of one base
			renaming := p.pick("twin", "namePrefix: twin-\n", "namespace: twin\nnameSuffix: -twin\n")
			p.Files[dir+"/twin/kustomization.yaml"] = fmt.Sprintf("resources: [../../d%d]\n%s", base, renaming)
			text += "- twin\n"
		}
		text += fmt.Sprintf("- ../d%d\n", base)
	}
	for i := range rapid.IntRange(2, 5).Draw(p.t, "objects") {
		drawn, document := p.drawObject(fmt.Sprintf("%d%d", index, i), objects)
		separator := p.pick("separator", "---\n", "---\n", "--- # next\n", "# above\n---\n---\n")
		p.Files[dir+"/own.yaml"] += separator + document
		objects = append(objects, drawn)
	}
	for i := range rapid.IntRange(0, 2).Draw(p.t, "hollowed objects") {
		p.Files[dir+"/own.yaml"] += "---\n" + p.drawHollowed(fmt.Sprintf("hollow%d%d", index, i))
	}
	if p.oneIn(4, "component") {
		component := fmt.Sprintf("c%d", index)
		text += "components: [../" + component + "]\n"
		p.Files[component+"/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
			p.drawPatches(component, objects) + p.drawSettings(component, objects)
	}
	p.Files[dir+"/kustomization.yaml"] = text + p.drawPatches(dir, objects) + p.drawSettings(dir, objects)
	if p.oneIn(12, "CRLF") {
		p.Files[dir+"/own.yaml"] = strings.ReplaceAll(p.Files[dir+"/own.yaml"], "\n", "\r\n")
	}
	p.Dirs, p.objects = append(p.Dirs, dir), append(p.objects, objects)
}

func indented(text, indent string) string {
	return indent + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+indent) + "\n"
}

func (p *Project) drawPatches(dir string, objects []object) string {
	text := "patches:\n"
	for i := range rapid.IntRange(1, 3).Draw(p.t, "patches") {
		patch, rest := p.drawPatch(p.anyOf(objects))
		if name := fmt.Sprintf("patch%d.yaml", i); p.oneIn(3, "inline") {
			text += "- patch: |\n" + indented(patch, "    ") + rest
		} else {
			text, p.Files[dir+"/"+name] = text+"- path: "+name+"\n"+rest, patch
		}
	}
	if last := objects[len(objects)-1]; p.oneIn(5, "deprecated") {
		p.Files[dir+"/old.yaml"] = last.header() + "spec: {old: true, list: [2]}\n"
		text += deprecatedPatches
	}
	return text
}

const deprecatedPatches = `patchesStrategicMerge: [old.yaml]
patchesJson6902:
- target: {name: '.*-.1'}
  patch: '[{"op": "add", "path": "/spec/json", "value": 1}]'
`

var patchForms = []string{
	"append", "append", "merge", "merge", "targeted", "targeted", "pods", "pods",
	"labels", "rename", "rekind", "delete", "allowed", "move", "retype", "retype",
}

var movingOperations = []string{
	"- {op: copy, from: /spec/free, path: /spec/copy}\n",
	"- {op: move, from: /spec/free, path: /spec/list/0}\n" +
		"- {op: add, path: /spec/list/0/new, value: 1}\n" +
		"- {op: copy, from: /spec/list/0, path: /spec/free}\n",
	"- {op: test, path: /spec/list/0, value: 1}\n- {op: replace, path: /spec/free, value: {}}\n",
	"- {op: copy, from: /metadata/name, path: /spec/list/0}\n- {op: remove, path: /spec/list/1}\n",
}

var patchedContainers = []string{
	"      - {name: side, image: 'side:1'}\n",
	"      - {name: main, env: [{name: E, value: 'on'}]}\n",
	"      - {name: side, $patch: delete}\n",
	"      - {name: main, ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]}\n" +
		"      volumes: [{name: w, emptyDir: {}}]\n",
}

const toDeployment = `- {op: replace, path: /kind, value: Deployment}
- {op: replace, path: /apiVersion, value: apps/v1}
`

// drawPatch returns a patch, and the other lines of its entry.
func (p *Project) drawPatch(o object) (patch, rest string) {
	number := o.name[len(o.name)-2:]
	byKind := "  target: {kind: " + o.kind + "}\n"
	byName := fmt.Sprintf("  target: {kind: %s, name: '.*%s'}\n", o.kind, number)
	byLabel, byNamespace := "  target: {labelSelector: l=v}\n", "  target: {namespace: n1}\n"
	target := p.pick("target", byKind, byName, byName, byLabel, byNamespace)
	free := o.header() + "spec:\n  free:\n" + p.freeFields()
	switch p.pick("form", patchForms...) {
	case "append":
		return "- op: add\n  path: /spec/list/-\n  value: " + flowValue(p.t, 1) + "\n", p.pick("narrow", byName, target)
	case "move":
		return p.pick("operation", movingOperations...), target
	case "retype": // the old value's quotes decide the new value's type
		return o.header() + "spec:\n  text: 5\n  free: {a: 1, b: true, name: null}\n", target
	case "targeted":
		return free, target
	case "pods":
		spec := "spec:\n  template:\n    spec:\n      containers:\n" + p.pick("container", patchedContainers...)
		return o.header() + spec, "  target: {kind: Deployment|StatefulSet}\n"
	case "labels":
		return o.header() + "  labels: {app: patched, team: 5}\n", target
	case "rename":
		return "- {op: replace, path: /metadata/name, value: renamed" + number + "}\n", byName
	case "rekind":
		return toDeployment, byName
	case "delete":
		return o.header() + "$patch: delete\n", p.pick("delete", "", byName)
	case "allowed":
		option := p.pick("option", "  options: {allowNameChange: true}\n", "  options: {allowKindChange: true}\n")
		return "apiVersion: v1\nkind: Other\nmetadata: {name: other" + number + "}\n", byName + option
	}
	return free, ""
}
