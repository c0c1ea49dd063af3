package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/enginetest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

var withHelm = Options{Options: source.Options{Helm: true}}

func chartProject() testkit.Files {
	return testkit.Files{
		"base/kustomization.yaml":          "helmCharts: [{name: app, releaseName: r, additionalValuesFiles: [more.yaml], valuesInline: {b: inline}}]",
		"base/more.yaml":                   "c: more\n",
		"base/charts/app/Chart.yaml":       "{apiVersion: v2, name: app, version: 1.0.0}",
		"base/charts/app/values.yaml":      "{a: default, b: default, c: default}",
		"base/charts/app/files/note.txt":   "note",
		"base/charts/app/templates/c.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {all: '{{ .Values.a }} {{ .Values.b }} {{ .Values.c }} {{ .Files.Get \"files/note.txt\" }} {{ .Release.Namespace }}'}\n",
		"one/kustomization.yaml":           "resources: [../base]\nnamespace: one",
		"two/kustomization.yaml":           "resources: [../base]\nnamespace: two",
		"plugin/kustomization.yaml":        "generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: app, releaseName: r, namespace: own, chartHome: ../base/charts, valuesFile: v.yaml}']",
		"plugin/v.yaml":                    "a: own\n",
	}
}

func useHelm(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testkit.Tool(t, "helm"))+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestALocalChartIsBuiltFromTheTreeAsKustomizeBuildsItFromTheDisk(t *testing.T) {
	useHelm(t)
	onDisk, err := tree.OnDisk(testkit.Project(t, chartProject()))
	testkit.Must(t, err)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var builder Builder
	for dir, want := range map[string]string{"one": "default inline more note one", "two": "default inline more note two", "plugin": "own default default note own"} {
		got, err := builder.Build(inMemory(chartProject()), dir, withHelm)
		testkit.Must(t, err)
		reference := withHelm
		reference.Reference = true
		fromDisk, err := new(Builder).Build(onDisk, dir, reference)
		testkit.Must(t, err)
		if got.ByKrusty || got.Hermetic || !fromDisk.ByKrusty || string(got.Data) != string(fromDisk.Data) || !strings.Contains(string(got.Data), want) {
			t.Errorf("%s should have %q. The loop gave:\n%s\nkrusty:\n%s", dir, want, got.Data, fromDisk.Data)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestHelmsOwnErrorIsPassedOn(t *testing.T) {
	useHelm(t)
	sources := chartProject()
	sources["base/charts/app/templates/c.yaml"] = `{{ required "give a colour" .Values.colour }}`
	_, err := new(Builder).Build(inMemory(sources), "one", withHelm)
	wantError(t, err, "base/kustomization.yaml:1", "helm fails on the chart", "templates/c.yaml:1", "give a colour")
}

func TestLoadingAChartReadsAllOfItsFilesAndNeedsNoHelm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	files, log := inMemory(chartProject()).Recording()
	_, err := new(Builder).Load(files, "one", withHelm)
	testkit.Must(t, err)
	for name := range chartProject() {
		if strings.HasPrefix(name, "base/") && !slices.Contains(log.Accesses.Files(), name) {
			t.Errorf("%s was not read", name)
		}
	}
	_, err = new(Builder).Build(files, "one", withHelm)
	wantError(t, err, "base/kustomization.yaml:1", "not on PATH", "install helm")
}

func TestAChartBelowDrawnOverlaysGivesTheBytesOfKrusty(t *testing.T) {
	useHelm(t)
	built := 0
	testkit.Property(t, "4", func(r *rapid.T) {
		project := enginetest.DrawProject(r)
		for name, content := range chartProject() {
			if name, isOfBase := strings.CutPrefix(name, "base/"); isOfBase {
				project.Files["d0/"+name] += strings.ReplaceAll(content, "{name: c}", "{name: charted}")
			}
		}
		logSources(r, project.Files)
		files, err := tree.OnDisk(testkit.Project(t, project.Files))
		testkit.Must(t, err)
		var builder Builder
		for _, dir := range project.Dirs {
			if result, _ := sameAsKrusty(r, &builder, files, dir, withHelm); strings.Contains(string(result.Data), "inline more note") {
				built++
			}
		}
	})
	if built == 0 && !t.Failed() {
		t.Error("no output holds the chart's object")
	}
}
