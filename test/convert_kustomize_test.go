package test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

// kustomizeBuilds runs kustomize on each kustomization in dir. A failed build has an empty Stdout.
func kustomizeBuilds(t *testing.T, dir string) map[string]testkit.Result {
	t.Helper()
	builds := map[string]testkit.Result{}
	for name := range testkit.Snapshot(t, dir) {
		if path.Base(name) == "kustomization.yaml" {
			builds[path.Dir(name)] = testkit.Kustomize(t, dir, path.Dir(name))
		}
	}
	return builds
}

// convertKustomize converts dir twice, and holds the result to real kustomize. It returns the first run.
func convertKustomize(t *testing.T, dir string) testkit.Result {
	t.Helper()
	before := kustomizeBuilds(t, dir)
	first := run(t, dir, "convert", "kustomize", "--force")
	isComplete := !strings.Contains(first.Stdout, "to fix by hand")
	if isComplete {
		first.Want(t, 0)
	} else {
		first.Want(t, 1)
	}
	for name, after := range kustomizeBuilds(t, dir) {
		if before[name].Stdout != "" && after.Stdout != before[name].Stdout {
			t.Errorf("%s gives other bytes:\n%s\nwant:\n%s", name, after.Output(), before[name].Stdout)
		}
		if isComplete && strings.Contains(after.Stderr, "deprecated") {
			t.Errorf("%s still warns: %s", name, after.Stderr)
		}
	}
	converted := testkit.Snapshot(t, dir)
	run(t, dir, "convert", "kustomize", "--force")
	if !maps.Equal(converted, testkit.Snapshot(t, dir)) {
		t.Error("a second run changed a file")
	}
	return first
}

func TestConvertKustomizeKeepsTheBytesOfProviders(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"gcp", "k3s", "kubevirt", "proxmox"} {
		t.Run(provider, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "providers/"+provider))
			before := testkit.Snapshot(t, dir)
			convertKustomize(t, dir).Want(t, 0, "files changed")
			for name, text := range testkit.Snapshot(t, dir) {
				if strings.Contains(text, "varReference") {
					t.Errorf("%s still has varReference", name)
				}
				for line := range strings.Lines(before[name]) {
					_, comment, _ := strings.Cut(line, "#")
					if !strings.Contains(text, comment) && !strings.Contains(text, strings.Replace(comment, "- ", "- path: ", 1)) {
						t.Errorf("%s lost the comment %q", name, comment)
					}
				}
			}
		})
	}
}

// The scripts show the edits. Here their inputs meet real kustomize, also as saved on Windows.
func TestConvertKustomizeKeepsTheBytesOfItsScripts(t *testing.T) {
	t.Parallel()
	onWindows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, script := range []string{"overlays", "patches", "unusual", "vars"} {
		t.Run(script, func(t *testing.T) {
			archive, err := txtar.ParseFile("script/convert-kustomize-" + script + ".txtar")
			testkit.Must(t, err)
			plain, saved := testkit.Files{}, testkit.Files{}
			for _, file := range archive.Files {
				plain[file.Name], saved[file.Name] = string(file.Data), string(file.Data)
				if path.Base(file.Name) == "kustomization.yaml" {
					saved[file.Name] = onWindows(string(file.Data))
				}
			}
			plainDir, savedDir := testkit.Project(t, plain), testkit.Project(t, saved)
			convertKustomize(t, plainDir)
			run(t, savedDir, "convert", "kustomize", "--force")
			for name, text := range testkit.Snapshot(t, plainDir) {
				if got := testkit.Read(t, savedDir, name); path.Base(name) == "kustomization.yaml" && got != onWindows(text) {
					t.Errorf("with CRLF and a BOM, %s is\n%q\nwant\n%q", name, got, onWindows(text))
				}
			}
		})
	}
}

// Texts with random separators and vars, under overlays that rename their objects.
func TestConvertKustomizeKeepsTheBytesOfAnyText(t *testing.T) {
	t.Parallel()
	projects := rapid.Custom(drawProjectWithVars)
	converted := 0
	for seed := range 12 {
		dir := testkit.Project(t, projects.Example(seed))
		convertKustomize(t, dir)
		if strings.Contains(testkit.Read(t, dir, "base/kustomization.yaml"), "replacements:") {
			converted++
		}
	}
	if converted < 6 {
		t.Errorf("only %d projects got replacements", converted)
	}
}

func drawProjectWithVars(t *rapid.T) testkit.Files {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	text := func() string {
		separator := pick(".", "-", "/", ":", " ")
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"$(NAME)", "$(SPACE)", "$(PORT)", "svc", "$(OTHER)", "a=b"}), 1, 3).Draw(t, "pieces")
		return fmt.Sprintf("%q", "x"[:rapid.IntRange(0, 5).Draw(t, "glued")/5]+strings.Join(slices.Compact(pieces), separator))
	}
	overlay := func(base string) string {
		return "bases: [../" + base + "]\n" + pick("namePrefix: a-\n", "nameSuffix: .b\n", "namespace: c-d\n", "commonLabels: {e: f}\n")
	}
	objects := "apiVersion: v1\nkind: Service\nmetadata: {name: web-hook, namespace: system}\nspec: {ports: [{port: 80}]}\n"
	for _, name := range []string{"one", "two"} {
		objects += fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: %s\n  annotations: {a.b/c: %s}\n", name, text())
		objects += fmt.Sprintf("spec:\n  containers:\n  - name: main\n    args: [%s]\n", text())
	}
	objref := "objref: {apiVersion: v1, kind: Service, name: web-hook}"
	return testkit.Files{
		"base/objects.yaml": objects,
		"base/kustomization.yaml": "resources: [objects.yaml]\nvars:\n" +
			"- {name: NAME, " + objref + "}\n" +
			"- {name: SPACE, " + objref + ", fieldref: {fieldpath: metadata.namespace}}\n" +
			"- {name: PORT, " + objref + ", fieldref: {fieldpath: 'spec.ports[0].port'}}\n",
		"middle/kustomization.yaml": overlay("base"),
		"top/kustomization.yaml":    overlay("middle"),
	}
}
