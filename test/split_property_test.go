package test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

// editedTemplate has a custom resource, whose lists a merge replaces, and built-in
// kinds, whose lists merge by one key, by two, or by value.
const editedTemplate = `apiVersion: example.test/v1
kind: Machine
metadata:
  name: ${CLUSTER_NAME}-md-0
  labels: {tier: worker}
spec:
  port: "6443"
  replicas: ${COUNT}
  commands: [a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, q]
  files:
  - {path: /etc/a, owner: root, permissions: "0600", content: "one\ntwo\n"}
  - {path: /etc/b, owner: root, permissions: "0644", content: b}
  - {path: /etc/c, owner: root, permissions: "0644", content: c}
  - {path: /etc/d, owner: root, permissions: "0644", content: d}
  network: {zones: [{cidr: a}, {cidr: b}], dns: {enabled: true}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
  namespace: kube-system
  finalizers: [first, second]
spec:
  template:
    spec:
      containers:
      - name: main
        args: [--v=1, --leader]
        env: [{name: A, value: "1"}, {name: B, value: b}, {name: C, value: c}]
        ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}, {containerPort: 80}]
      - {name: sidecar, image: "sidecar:1"}
      volumes: [{name: tmp, emptyDir: {}}, {name: etc, hostPath: {path: /etc}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info, a.b/c: "true"}
`

var (
	editKeys   = rapid.SampledFrom([]string{"name", "value", "extra", "a.b/c", "x~y", "0", "on", "-"})
	editValues = rapid.SampledFrom([]string{
		`plain`, `"true"`, `"yes"`, `"007"`, `"1.10"`, `""`, `7`, `1.5`, `false`, `${VAR}`, `"${VAR:=a: b}"`, `"a\nb\n"`, `"é # x"`, `"2024-01-02"`,
		`{}`, `[]`, `[x, z]`, `{name: new, value: v}`, `{deep: {er: 1}}`, `[{name: new}]`,
	})
)

func parseValue(text string) (value any) {
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

type editor struct {
	*rapid.T
	nulls bool // whether a field may become null
	typed bool // whether maps and lists must stay so, as kustomize demands of a built-in kind
}

// edit makes one change somewhere in a value.
func (e editor) edit(value any) any {
	fresh := func() any { return parseValue(editValues.Draw(e.T, "value")) }
	choice := rapid.IntRange(0, 11).Draw(e.T, "choice")
	if fields, ok := value.(map[string]any); ok && len(fields) > 0 && choice < 11 {
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(fields))).Draw(e.T, "key")
		switch {
		case choice == 10:
			delete(fields, key)
		case choice == 9 && e.nulls && !e.typed:
			fields[key] = nil
		case choice == 8 && e.typed:
			fields["extra"] = fresh()
		case choice == 8:
			fields[editKeys.Draw(e.T, "new key")] = fresh()
		default:
			fields[key] = e.edit(fields[key])
		}
		return fields
	}
	if items, ok := value.([]any); ok && len(items) > 0 && choice < 11 {
		i, j := rapid.IntRange(0, len(items)-1).Draw(e.T, "i"), rapid.IntRange(0, len(items)).Draw(e.T, "j")
		switch choice {
		case 10, 1:
			return slices.Delete(items, i, i+1)
		case 9, 2:
			items[i], items[j%len(items)] = items[j%len(items)], items[i]
		case 8, 3:
			var item any = fmt.Sprintf("new%d", len(items))
			if _, named := items[i].(map[string]any); named {
				item = map[string]any{"name": item, "containerPort": 100 + len(items)}
			}
			return slices.Insert(items, j, item)
		default:
			items[i] = e.edit(items[i])
		}
		return items
	}
	if kind := reflect.ValueOf(value).Kind(); e.typed && (kind == reflect.Map || kind == reflect.Slice) {
		return value
	} else if e.typed {
		return parseValue(rapid.SampledFrom([]string{"other", `"1"`, "2", "${VAR}"}).Draw(e.T, "scalar"))
	}
	return fresh()
}

func objectsOf(stream string) (objects []map[string]any) {
	for document := range strings.SplitSeq(stream, "---\n") {
		objects = append(objects, parseValue(document).(map[string]any))
	}
	return objects
}

func (e editor) editBodies(objects []map[string]any) {
	for range rapid.IntRange(1, 6).Draw(e.T, "edits") {
		object := rapid.SampledFrom(objects).Draw(e.T, "object")
		body := "spec"
		if object["kind"] == "ConfigMap" {
			body = "data"
		}
		e.typed = object["kind"] == "Deployment"
		object[body] = e.edit(object[body])
	}
}

func streamOf(t testing.TB, objects []map[string]any) string {
	documents := make([]string, len(objects))
	for i, object := range objects {
		text, err := yaml.Marshal(object)
		testkit.Must(t, err)
		documents[i] = string(text)
	}
	return strings.Join(documents, "---\n")
}

func (e editor) flavor(objects []map[string]any) []map[string]any {
	e.editBodies(objects)
	if len(objects) != strings.Count(editedTemplate, "---\n")+1 { // another edit could leave none, or two with one name
		return objects
	}
	i := rapid.IntRange(0, len(objects)-1).Draw(e.T, "which")
	metadata := objects[i]["metadata"].(map[string]any)
	switch rapid.IntRange(0, 9).Draw(e.T, "whole object") {
	case 1:
		return slices.Delete(objects, i, i+1)
	case 2:
		metadata["name"] = "${CLUSTER_NAME}-renamed"
	case 3:
		metadata["namespace"] = rapid.SampledFrom([]string{"default", "${NAMESPACE}"}).Draw(e.T, "namespace")
	case 4:
		objects[i]["apiVersion"] = objects[i]["apiVersion"].(string) + "beta2"
	case 5:
		metadata["annotations"] = map[string]any{"example.test/a": "1"}
	case 6:
		metadata["finalizers"] = []any{"second", "third"}
	case 7:
		twin := objectsOf(editedTemplate)[i]
		twin["metadata"].(map[string]any)["namespace"] = "other"
		return append(objects, twin)
	}
	return objects
}

// A flavor is often an earlier one with more edits, so that the flavors stack and share changes, whatever their names say.
func TestSplitOfRandomEditsBuildsEqual(t *testing.T) {
	kustomize := testkit.Tool(t, "kustomize")
	testkit.Property(t, "10", func(rt *rapid.T) {
		e := editor{T: rt, nulls: true}
		flavors := []string{"default", "a", "b", "a-c", "b-c"}
		texts, files := []string{editedTemplate}, testkit.Files{}
		for _, flavor := range flavors {
			text := streamOf(t, e.flavor(objectsOf(rapid.SampledFrom(texts).Draw(rt, "origin"))))
			texts, files[templateOf(flavor)] = append(texts, text), text
		}
		dir := testkit.Project(t, files)
		args := []string{"split", "--out", "out", "."}
		if rapid.IntRange(0, 3).Draw(rt, "layout") == 3 {
			args = append(args, "--flat")
		}
		result := run(t, dir, args...)
		if result.Code != 0 || strings.Contains(result.Stdout, "hand-written") {
			rt.Fatalf("%s\n%q", result.Output(), files)
		}
		for _, flavor := range flavors {
			built := testkit.Run(t, testkit.Command(dir, kustomize, "build", "out/"+flavor))
			if want := files[templateOf(flavor)]; !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, want)) {
				rt.Fatalf("built:\n%s\nwant:\n%s", built.Output(), want)
			}
		}
	})
}

func templateOf(flavor string) string {
	return strings.Replace("cluster-template-"+flavor+".yaml", "-default", "", 1)
}

func TestLiftedRandomEditsBuildEqual(t *testing.T) {
	testkit.Property(t, "15", func(rt *rapid.T) {
		objects := objectsOf(editedTemplate)
		editor{T: rt}.editBodies(objects)
		flat := streamOf(t, objects[rapid.IntRange(0, 1).Draw(rt, "deleted"):])
		dir := testkit.Project(t, testkit.Files{"addons/a/a.yaml": flat, "upstream/a/a.yaml": editedTemplate})
		if result := run(t, dir, "addon", "migrate", "addons", "--upstream", "upstream"); result.Code != 0 {
			// A merge cannot say all, such as two items with one key. Then the file must stay.
			if kept, _ := os.ReadFile(filepath.Join(dir, "addons/a/a.yaml")); string(kept) != flat || !strings.Contains(result.Stderr, "cannot be expressed") {
				rt.Fatalf("%s\n%s", result.Output(), flat)
			}
			rt.Skip("refused") // and too many of these fail the test
		}
		built := run(t, dir, "addon", "build", "addons/a")
		if !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, flat)) || testkit.Read(t, dir, "addons/a/base/a.yaml") != editedTemplate {
			rt.Fatalf("built:\n%s\nwant:\n%s", built.Output(), flat)
		}
	})
}
