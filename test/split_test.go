package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

// asKubernetesReads gives the objects of a stream as sorted JSON. It shares no code
// with the tool's own comparison.
func asKubernetesReads(t testing.TB, stream string) []string {
	t.Helper()
	var objects []string
	for document := range strings.SplitSeq("\n"+stream, "\n---") {
		object, err := yaml.YAMLToJSON([]byte(document + "\n"))
		testkit.Must(t, err)
		if string(object) != "null" {
			objects = append(objects, string(object))
		}
	}
	slices.Sort(objects)
	return objects
}

type splitReport struct {
	Flavors []struct {
		Name, Template string
		LinesAfter     int
	}
	LinesBefore, LinesAfter int
	Warnings                []any
}

// splitCorpus splits a directory of the corpus, and has kustomize build each flavor.
func splitCorpus(t *testing.T, templates string) (report splitReport, overlayLines int) {
	inputs, err := filepath.Glob(filepath.Join(testkit.Shared(t, "corpus/"+templates), "cluster-template*.yaml"))
	testkit.Must(t, err)
	dir := t.TempDir()
	result := run(t, dir, append([]string{"split", "--format", "json", "--out", "out"}, inputs...)...).Want(t, 0)
	testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	if len(report.Flavors) != len(inputs) || len(report.Warnings) > 0 {
		t.Fatalf("%d flavors of %d templates, with warnings:\n%s", len(report.Flavors), len(inputs), result.Stderr)
	}
	for _, flavor := range report.Flavors {
		built := testkit.Kustomize(t, dir, filepath.Join("out", flavor.Name)).Want(t, 0)
		if !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, testkit.Read(t, flavor.Template))) || built.Stderr != "" {
			t.Errorf("kustomize builds %s to other objects than %s. %s", flavor.Name, flavor.Template, built.Stderr)
		}
	}
	total := 0
	for name, content := range testkit.Snapshot(t, filepath.Join(dir, "out")) {
		if total += strings.Count(content, "\n"); !strings.HasPrefix(name, "default/") {
			overlayLines += strings.Count(content, "\n")
		}
	}
	if total != report.LinesAfter {
		t.Errorf("the report says %d lines, and there are %d", report.LinesAfter, total)
	}
	t.Logf("%s: %d templates, %d lines before, %d after, %d of them in overlays", templates, len(inputs), report.LinesBefore, total, overlayLines)
	return report, overlayLines
}

func TestSplitIsNoLongerThanCapoMaintainersOverlays(t *testing.T) {
	t.Parallel()
	const maintainersLines = 68
	if _, lines := splitCorpus(t, "capo-2022/handwritten/templates"); lines > maintainersLines {
		t.Errorf("the overlays have %d lines, and the maintainers' had %d", lines, maintainersLines)
	}
}

func TestSplitShortensRealTemplates(t *testing.T) {
	for _, templates := range []string{"capz/templates", "capo/templates", "capo-2022/handwritten/test/e2e/data/infrastructure-openstack"} {
		t.Run(templates, func(t *testing.T) {
			t.Parallel()
			if report, _ := splitCorpus(t, templates); report.LinesAfter >= report.LinesBefore {
				t.Errorf("%d lines became %d", report.LinesBefore, report.LinesAfter)
			}
		})
	}
}

// savedForms are ways in which people save one and the same stream.
var savedForms = map[string]func(string) string{
	"CRLF and a BOM":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	"empty documents": func(s string) string {
		return "---\n---\n" + strings.ReplaceAll(s, "---\n", "---\n# only a comment\n---\n") + "---\n"
	},
	"end markers": func(s string) string { return strings.ReplaceAll(s, "---\n", "...\n---\n") + "...\n" },
	"a directive": func(s string) string { return "%YAML 1.1\n---\n" + s },
	"anchors": func(s string) string {
		return strings.NewReplacer("a: {size: 1}", "a: &a {size: 1}", "b: {size: 1, ", "b: {<<: *a, ", "data: {size: 1}", "data: *a").Replace(s)
	},
	"a List": func(s string) string {
		return "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(s), "\n", "\n  "), "  ---\n  ", "- ") + "\n"
	},
}

const (
	savedBase = "apiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: t\nspec:\n  a: {size: 1}\n  b: {size: 1, zone: x}\n  script: |\n    one\n    two\n" +
		"---\napiVersion: example.test/v1\nkind: Other\nmetadata:\n  name: o\ndata: {size: 1}\n"
	savedAddition = "---\n# Only here.\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: extra\n"
)

var savedEdit = strings.NewReplacer("zone: x}", "zone: z} # the far one", "two\n", "three\n").Replace(savedBase)

func TestSplitAndMigrateTakeFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range savedForms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Project(t, testkit.Files{
				"my templates/cluster-template.yml": save(savedBase), "my templates/cluster-template-größer.yml": save(savedEdit + savedAddition),
				"upstream/a b/a b.yml": save(savedBase), "addons/a b/a b.yml": save(savedEdit),
			})
			run(t, dir, "split", "--out", "the overlays", "my templates").Want(t, 0)
			built := testkit.Kustomize(t, dir, "the overlays/größer").Want(t, 0)
			if !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, savedEdit+savedAddition)) {
				t.Errorf("the overlay gives:\n%s", built.Stdout)
			}
			written := fmt.Sprint(testkit.Snapshot(t, filepath.Join(dir, "the overlays/größer")))
			if !strings.Contains(written, "# Only here.\n") || !strings.Contains(written, "# the far one\n") || strings.Contains(written, "kind: Other") {
				t.Errorf("the overlay is:\n%s", written)
			}

			// An addon's base stays upstream's text, so what kustomize cannot read is refused.
			migration := run(t, dir, "addon", "migrate", "addons", "--upstream", "upstream")
			if name == "a directive" || name == "anchors" { // one is used across documents
				migration.Want(t, 2, "a b")
				if testkit.Read(t, dir, "addons/a b/a b.yml") != save(savedEdit) {
					t.Error("the flat file was changed")
				}
				return
			}
			migration.Want(t, 0)
			built = run(t, dir, "addon", "build", "addons/a b").Want(t, 0)
			if !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, savedEdit)) {
				t.Errorf("the addon gives:\n%s", built.Stdout)
			}
		})
	}
}
