package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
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

// splitSize counts the lines that are neither blank nor comments, and the files.
type splitSize struct{ lines, files int }

var contentLine = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)

// copyTemplates makes a project of the templates in a directory of ../shared.
func copyTemplates(t *testing.T, from string) (dir string, templates testkit.Files) {
	names, err := filepath.Glob(filepath.Join(testkit.Shared(t, from), "cluster-template*.yaml"))
	testkit.Must(t, err)
	templates = testkit.Files{}
	for _, name := range names { // two of kubevirt's have a --- at the end of a line
		templates["templates/"+filepath.Base(name)] = strings.ReplaceAll(testkit.Read(t, name), "300s---\n", "300s\n---\n")
	}
	return testkit.Project(t, templates), templates
}

// splitAndBuild splits templates into out, and has kustomize build each flavor back.
func splitAndBuild(t *testing.T, dir string, templates testkit.Files) (size splitSize) {
	var report struct {
		Flavors []struct {
			Template, Directory string
			Replace             map[string]string
		}
		LinesAfter int
	}
	result := run(t, dir, "split", "--format", "json", "--out", "out", "templates").Want(t, 0)
	testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	if len(report.Flavors) != len(templates) {
		t.Fatalf("%d flavors of %d templates:\n%s", len(report.Flavors), len(templates), result.Stderr)
	}
	for _, flavor := range report.Flavors {
		want := templates[filepath.ToSlash(flavor.Template)]
		for standIn, text := range flavor.Replace {
			want = strings.ReplaceAll(want, text, standIn)
		}
		built := testkit.Kustomize(t, dir, flavor.Directory).Want(t, 0)
		if !reflect.DeepEqual(asKubernetesReads(t, built.Stdout), asKubernetesReads(t, want)) || built.Stderr != "" {
			t.Errorf("kustomize builds %s to other objects than %s. %s", flavor.Directory, flavor.Template, built.Stderr)
		}
	}
	allLines, holders := 0, map[string]string{}
	for name, content := range testkit.Snapshot(t, filepath.Join(dir, "out")) {
		if holders[content] != "" {
			t.Errorf("%s and %s are the same", name, holders[content])
		}
		holders[content], allLines = name, allLines+strings.Count(content, "\n")
		size.lines, size.files = size.lines+len(contentLine.FindAllString(content, -1)), size.files+1
	}
	if allLines != report.LinesAfter {
		t.Errorf("the report says %d lines, and there are %d", report.LinesAfter, allLines)
	}
	return size
}

// The limits of capz and linode are the lines of their maintainers' own overlays.
func TestSplitShortensRealTemplates(t *testing.T) {
	for from, want := range map[string]struct {
		most splitSize
		dirs []string
	}{
		"providers/kubevirt/templates":                   {splitSize{1300, 40}, []string{"components/kccm", "components/worker-machine-health-check"}},
		"providers/proxmox/templates":                    {splitSize{1100, 30}, []string{"components/machine-health-checks"}},
		"providers/gcp/templates":                        {splitSize{658, 20}, []string{"bases/gke"}},
		"corpus/capz/templates":                          {splitSize{2972, 130}, []string{"bases/control-plane", "components/azure-cluster-identity"}},
		"providers/gcp/test/e2e/data/infrastructure-gcp": {splitSize{650, 25}, []string{"bases/ci-gke"}},
		"corpus/capz/test/e2e/data/infrastructure-azure/v1beta1": {splitSize{800, 25}, []string{
			"bases/control-plane", "bases/cluster", "components/machine-pool",
		}},
		"corpus/capo/test/e2e/data/infrastructure-openstack-no-artifact": {splitSize{1350, 40}, []string{
			"components/without-ci-artifacts-openstack",
		}},
		"repos/linode/templates": {splitSize{4078, 120}, []string{
			"bases/infrastructure", "components/vpcless", "components/self-healing",
			"components/linode-object-storage", "components/dual-stack-cidr-blocks",
		}},
	} {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			dir, templates := copyTemplates(t, from)
			size := splitAndBuild(t, dir, templates)
			t.Logf("%d templates became %d lines in %d files", len(templates), size.lines, size.files)
			if size.lines > want.most.lines || size.files > want.most.files {
				t.Errorf("the result is %+v, and the limit is %+v", size, want.most)
			}
			for _, name := range want.dirs {
				testkit.Read(t, dir, "out", name, "kustomization.yaml")
			}
			run(t, dir, "split", "--out", "out", "templates", "--jobs", "1").Want(t, 0) // fails if any file differs
		})
	}
}

func TestSplitAdoptsRealProviders(t *testing.T) {
	for _, provider := range []string{"kubevirt", "proxmox", "gcp"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			dir, templates := copyTemplates(t, "providers/"+provider+"/templates")
			findings := func() map[string]bool {
				var report struct {
					Findings []struct{ Rule, Message string }
				}
				testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "lint", "--format", "json").Stdout), &report))
				found := map[string]bool{}
				for _, f := range report.Findings {
					found[f.Rule+": "+f.Message] = true
				}
				return found
			}
			run(t, dir, "init").Want(t, 0)
			before := findings()
			run(t, dir, "split", "--adopt").Want(t, 0)
			run(t, dir, "verify").Want(t, 0, fmt.Sprintf("%d templates are up to date\n", len(templates)))
			for found := range findings() {
				if !before[found] {
					t.Errorf("lint now finds %s", found)
				}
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
