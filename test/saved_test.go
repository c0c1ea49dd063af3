package test

import (
	"maps"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// savings are the ways in which editors and people save the same YAML.
var savings = map[string]func(string) string{
	"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"BOM":              func(s string) string { return "\uFEFF" + s },
	"BOM and CRLF":     func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
	"leading ---":      func(s string) string { return "---\n" + s },
	"doubled ---":      func(s string) string { return "---\n---\n" + s },
	"trailing ---":     func(s string) string { return s + "---\n" },
	"document end":     func(s string) string { return s + "...\n" },
	"comment on top":   func(s string) string { return "# Copyright\n\n" + s },
	"comment document": func(s string) string { return "# Copyright\n---\n" + s + "---\n# the end\n" },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

var savedProject = testkit.Files{
	"template-gen.yaml":          "version: 1\ntargets:\n- from: süß dir\n  to: my out/ä.yaml\n",
	"süß dir/kustomization.yaml": "resources:\n- my objects.yml\npatches:\n- path: merge.yaml\n- path: json.yaml\n  target:\n    name: a\n",
	"süß dir/my objects.yml":     widget("a", "|\n    one\n    two") + "  end: 1\n---\n" + widget("b", "1"),
	"süß dir/merge.yaml":         widget("b", "2"),
	"süß dir/json.yaml":          "- op: add\n  path: /spec/added\n  value: 3\n",
}

func TestSavedSourcesBuildAsInKustomize(t *testing.T) {
	for name, save := range savings {
		for file := range savedProject {
			t.Run(name+"/"+file, func(t *testing.T) {
				t.Parallel()
				files := maps.Clone(savedProject)
				files[file] = save(files[file])
				dir := testkit.Project(t, files)
				got, want := run(t, dir, "generate", "--stdout"), testkit.Kustomize(t, dir, "süß dir")
				if want.Code != 0 {
					got.Want(t, 2, file+":")
				} else if got.Want(t, 0).Stdout != want.Stdout {
					t.Errorf("got:\n%s\nkustomize:\n%s", got.Stdout, want.Stdout)
				}
			})
		}
	}
}

func TestSavedOutputsAreCurrentOrFormattingOnly(t *testing.T) {
	const output = "my out/ä.yaml"
	dir := testkit.Project(t, savedProject)
	run(t, dir, "generate").Want(t, 0)
	clean := testkit.Read(t, dir, output)
	for name, save := range savings {
		testkit.Write(t, dir, testkit.Files{output: save(clean), "clean.yaml": clean})
		run(t, dir, "diff", "clean.yaml", output).Want(t, 0)
		run(t, dir, "verify", "--ignore-formatting").Want(t, 0)
		if strings.Contains(name, "CRLF") || name == "BOM" {
			run(t, dir, "verify").Want(t, 0)
			run(t, dir, "generate").Want(t, 0, "up to date")
		} else {
			run(t, dir, "verify").Want(t, 1, "formatting only")
		}
	}
}

func TestOtherSpellingsOfAProjectBuildAsInKustomize(t *testing.T) {
	anchored := widget("a", "&shared {p: 1, q: 2}") + "  merged:\n    <<: *shared\n    q: 3\n  same: *shared\n"
	list := "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n- {apiVersion: v1, kind: Secret, metadata: {name: c}}\n"
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		dir := testkit.Project(t, testkit.Files{
			"template-gen.yml":  "targets:\n- &first {from: src, to: one.yaml}\n- {<<: *first, to: two.yaml}\n",
			"src/" + name:       "resources: [anchored.yaml, list.yaml, empty.yaml]\npatches: [{path: patch.yaml}]\n",
			"src/anchored.yaml": anchored, "src/list.yaml": list, "src/empty.yaml": "# nothing yet\n", "src/patch.yaml": widget("a", "{p: 9}"),
		})
		run(t, dir, "generate").Want(t, 0)
		if want := testkit.Kustomize(t, dir, "src").Want(t, 0).Stdout; testkit.Read(t, dir, "one.yaml") != want || testkit.Read(t, dir, "two.yaml") != want {
			t.Errorf("with %s, an output differs from kustomize's:\n%s", name, want)
		}
	}
}

// kustomize reads only the first document of a file whose lines end in CR alone.
func TestNoDocumentIsLostToCRLineEnds(t *testing.T) {
	t.Parallel()
	withCR := strings.NewReplacer("\n", "\r").Replace
	const cause = ".yaml: error: its lines end in CR alone"
	two := withCR(widget("a", "1") + "---\n" + widget("b", "2"))
	dir := testkit.Project(t, testkit.Files{
		"one/base/w.yaml":       withCR("---\n" + widget("a", "1")),
		"two/base/w.yaml":       two,
		"cluster-template.yaml": two,
	})
	run(t, dir, "addon", "build", "one").Want(t, 0, "name: a")
	run(t, dir, "addon", "build", "two").Want(t, 2, cause)
	run(t, dir, "addon", "upgrade", "one", "--base", "cluster-template.yaml").Want(t, 2, cause)
	run(t, dir, "split", "--out", "kustomize", "cluster-template.yaml").Want(t, 2, cause)
}
