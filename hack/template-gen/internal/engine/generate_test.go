package engine

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

// awkwardScalars are spellings on which YAML 1.1, YAML 1.2 and JSON disagree.
var awkwardScalars = []string{
	"a", "yes", "'yes'", "No", "on", "y", "true", "True", "'true'", "null", "~", "Null", "''", `""`, "0", "-0", "+1", "007", "0o17", "0x1F", "1_000",
	"12", "'12'", "-5", "1.0", "1.30", "1e3", ".5", "9223372036854775807", "9223372036854775808", "123456789012345678901234567890", "1:30", "'1:30'",
	"2024-01-02", "'2024-01-02'", "2024-01-02T03:04:05Z", "=", "'<<'", "a b", "'a: b'", "'a #b'", "' a'", "'a '", `"a\tb"`, `"a\nb"`, `"a\n"`, `"\na"`, `"a\n\n"`,
	`" a\nb"`, `"a \nb"`, `"a\r\nb"`, `"\x7f"`, `"\x85"`, `"a\x01"`, `"\u2028"`, `"\ufeff"`, `"\u00a0"`, "é", "😀", `"<a>&"`, "!!str 5", "!!binary aGk=", "!!float 1",
	"'${A}'", `"${A:=1}"`, "'{{ x }}'", "'- a'", "'---'", "'%a'", "'@a'", "'*a'", strings.Repeat("long words ", 12) + "end",
}

var blockLines = []string{"one", "two words", "  indented", "", "# no comment", "tab\there", "trailing ", "---x", strings.Repeat("long ", 20) + "end"}

func flowValue(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(0, 5).Draw(t, "flow kind"); {
	case depth > 0 && kind == 0:
		return "[" + strings.Join(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return flowValue(t, depth-1) }), 0, 3).Draw(t, "items"), ", ") + "]"
	case depth > 0 && kind == 1:
		return fmt.Sprintf("{p: %s, q: %s}", flowValue(t, depth-1), rapid.SampledFrom([]string{"", "1", "x"}).Draw(t, "q"))
	}
	return rapid.SampledFrom(awkwardScalars).Draw(t, "scalar")
}

// blockValue is the rest of a line after "key:" or "-", and the lines below it.
func blockValue(t *rapid.T, indent string, depth int) string {
	comment := rapid.SampledFrom([]string{"", "", "", " # beside"}).Draw(t, "comment")
	var text strings.Builder
	switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
	case depth > 0 && kind <= 1:
		return comment + "\n" + blockMapping(t, indent+"  ", depth-1)
	case depth > 0 && kind == 2:
		text.WriteString(comment + "\n")
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			text.WriteString(indent + "  -" + blockValue(t, indent+"  ", depth-1))
		}
	case kind == 3:
		text.WriteString(" " + rapid.SampledFrom([]string{"|", "|-", "|+", "|2", ">", ">-"}).Draw(t, "header") + comment + "\n")
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(blockLines), 0, 4).Draw(t, "lines") {
			text.WriteString(indent + "  " + line + "\n")
		}
	case kind == 4:
		return comment + "\n"
	default:
		return " " + flowValue(t, 2) + comment + "\n"
	}
	return text.String()
}

func blockMapping(t *rapid.T, indent string, depth int) string {
	keys := []string{"a", "b", "B", "a10", "a9", "name", "items", "'1'", "'on'", "y", "x.y/z", "é", "'a b'", "''"}
	var text strings.Builder
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 1, 3, rapid.ID).Draw(t, "keys") {
		text.WriteString(rapid.SampledFrom([]string{"", "", "", indent + "# above\n", "\n", indent + "# apart\n\n"}).Draw(t, "gap"))
		text.WriteString(indent + key + ":" + blockValue(t, indent, depth))
	}
	return text.String()
}

type objectName struct{ apiVersion, kind, name, namespace string }

func (n objectName) header() string {
	header := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", n.apiVersion, n.kind, n.name)
	if n.namespace != "" {
		header += "  namespace: " + n.namespace + "\n"
	}
	return header
}

var someTypes = [][2]string{
	{"example.test/v1", "Widget"}, {"example.test/v2", "Widget"}, {"example.test/v1", "Gadget"}, {"other.test/v1", "Widget"}, {"example/v1", "Namespace"},
	{"v1", "Namespace"}, {"v1", "Secret"}, {"v1", "ConfigMap"}, {"v1", "LimitRange"}, {"v1", "Endpoints"}, {"v1", "ResourceQuota"}, {"v1", "Event"},
	{"policy/v1", "PodDisruptionBudget"}, {"scheduling.k8s.io/v1", "PriorityClass"}, {"apiextensions.k8s.io/v1", "CustomResourceDefinition"},
}

// project draws kustomizations d0, d1, … of which each builds on earlier ones.
type project struct {
	t       *rapid.T
	files   testkit.Files
	objects [][]objectName // what each directory builds to, roughly
}

func drawProject(t *rapid.T) (testkit.Files, []string) {
	p := project{t: t, files: testkit.Files{}}
	var dirs []string
	for i := range rapid.IntRange(2, 4).Draw(t, "directories") {
		dirs = append(dirs, p.drawDir(i))
	}
	return p.files, dirs
}

func (p *project) chance(label string) bool { return rapid.IntRange(0, 2).Draw(p.t, label) == 0 }

func (p *project) drawDir(index int) string {
	dir, text := fmt.Sprintf("d%d", index), "resources:\n- own.yaml\n"
	var objects []objectName
	if index > 0 {
		base := rapid.IntRange(0, index-1).Draw(p.t, "base")
		text, objects = text+fmt.Sprintf("- ../d%d\n", base), append(objects, p.objects[base]...)
	}
	for i := range rapid.IntRange(1, 3).Draw(p.t, "objects") {
		kind := rapid.SampledFrom(someTypes).Draw(p.t, "type")
		object := objectName{kind[0], kind[1], fmt.Sprintf("%s-%d%d", rapid.SampledFrom([]string{"a", "Z", "${N}"}).Draw(p.t, "name"), index, i), ""}
		object.namespace = rapid.SampledFrom([]string{"", "", "default", "n1"}).Draw(p.t, "namespace")
		annotations := rapid.SampledFrom([]string{"", "", "  annotations: {n: 1}\n", "  annotations: {}\n", "  labels: {l: v}\n"}).Draw(p.t, "annotations")
		p.files[dir+"/own.yaml"] += "---\n" + object.header() + annotations + "spec:\n  list: [1]\n  free:\n" + blockMapping(p.t, "    ", 1)
		objects = append(objects, object)
	}
	if p.chance("component") {
		text += fmt.Sprintf("components: [../c%d]\n", index)
		component := fmt.Sprintf("c%d", index)
		p.files[component+"/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + p.drawPatches(component, objects)
	}
	text += p.drawPatches(dir, objects) + p.drawSettings(dir)
	p.files[dir+"/kustomization.yaml"] = text
	p.objects = append(p.objects, objects)
	return dir
}

func (p *project) drawPatches(dir string, objects []objectName) string {
	text := "patches:\n"
	for i := range rapid.IntRange(1, 3).Draw(p.t, "patches") {
		object := rapid.SampledFrom(objects).Draw(p.t, "patched")
		patch, target := object.header()+"spec:\n  free:\n"+blockMapping(p.t, "    ", 1), ""
		switch rapid.IntRange(0, 7).Draw(p.t, "form") {
		case 0, 1:
			patch = "- op: add\n  path: /spec/list/-\n  value: " + flowValue(p.t, 1) + "\n"
			fallthrough
		case 2:
			target = "  target: {kind: " + object.kind + "}\n"
		case 3:
			patch, target = "- {op: replace, path: /metadata/name, value: renamed}\n", "  target: {name: a-.0}\n"
		case 4:
			patch = object.header() + "$patch: delete\n"
		}
		if name := fmt.Sprintf("patch%d.yaml", i); p.chance("inline") {
			text += "- patch: |\n    " + strings.ReplaceAll(strings.TrimSuffix(patch, "\n"), "\n", "\n    ") + "\n" + target
		} else {
			text, p.files[dir+"/"+name] = text+"- path: "+name+"\n"+target, patch
		}
	}
	if object := objects[len(objects)-1]; p.chance("deprecated") {
		p.files[dir+"/old.yaml"] = object.header() + "spec: {old: true, list: [2]}\n"
		text += "patchesStrategicMerge: [old.yaml]\npatchesJson6902:\n- target: {name: '.*-.1'}\n  patch: '[{\"op\": \"add\", \"path\": \"/spec/json\", \"value\": 1}]'\n"
	}
	return text
}

func (p *project) drawSettings(dir string) string {
	p.files[dir+"/data.txt"], p.files[dir+"/data.env"] = "first\n  second\n", "K=v\n"
	var text string
	for _, choices := range [][]string{
		{"namespace: default\n", "namespace: n2\n"},
		{"sortOptions: {order: fifo}\n", "sortOptions: {order: legacy}\n"},
		{"generatorOptions: {disableNameSuffixHash: true, labels: {g: x}}\n", "generatorOptions: {annotations: {g: x}}\n"},
		{"secretGenerator: [{name: s" + dir + ", envs: [data.env], options: {labels: {own: x}}}]\n"},
		{"configMapGenerator: [{name: c, files: [data.txt], literals: [n=1]}]\n", "configMapGenerator: [{name: c, behavior: merge, literals: [m=yes]}]\n"},
	} {
		if p.chance("setting") {
			text += rapid.SampledFrom(choices).Draw(p.t, "choice")
		}
	}
	return text
}
