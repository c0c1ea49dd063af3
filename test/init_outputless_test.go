package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// gitOps has a base and two overlays for each of some apps.
func gitOps(apps int) layout {
	files := layout{}
	for i := range apps {
		app := fmt.Sprint("apps/app", i)
		files.overlay(app+"/base", fmt.Sprint("v", i))
		for _, stage := range []string{"dev", "prod"} {
			files[app+"/overlays/"+stage+"/kustomization.yaml"] = "resources: [../../base]\nnameSuffix: -" + stage + "\n"
		}
	}
	return files
}

func TestInitListsOverlaysWithoutAnOutput(t *testing.T) {
	files := gitOps(12)
	files["apps/app3/overlays/dev/kustomization.yaml"] = "resources: [gone.yaml]\n"
	files.overlay("clusters/edge", "edge")
	dir := testkit.Project(t, testkit.Files(files))
	adopted := run(t, dir, "init").Want(t, 0, "24 overlays without an output", "left out: apps/app3/overlays/dev", "make verify-templates")
	if strings.Contains(adopted.Stdout, "output unknown") || strings.Contains(adopted.Stdout, "generate-templates") {
		t.Errorf("init prints what does not serve:\n%s", adopted.Stdout)
	}
	const want = "version: 1\ntargets:\n  - from: apps/*/overlays/*\n    exclude: [apps/app3/overlays/dev]\n  - from: clusters/edge\n" +
		"  # - {from: apps/app3/overlays/dev} # does not build\n"
	if got := testkit.Read(t, dir, "template-gen.yaml"); got != want {
		t.Errorf("the config is\n%s\nwant\n%s", got, want)
	}
	run(t, dir, "verify").Want(t, 0, "24 overlays")
	run(t, dir, "init", "--update").Want(t, 0, "nothing to add")

	// Once an overlay has an output, its entry gives way.
	testkit.Write(t, dir, testkit.Files{"edge.yaml": sortedOutput("edge")})
	_, config := adopt(t, dir, "", "--update")
	if strings.Count(config, "clusters/edge") != 1 || sourcesByOutput(t, dir)["edge.yaml"] != "clusters/edge" {
		t.Errorf("the config is\n%s", config)
	}
}

func TestInitSaysWhatIsNotCovered(t *testing.T) {
	for recipe, reason := range map[string]string{
		"mkdir -p gen; kustomize build k/a -o gen":                                                        "with -o DIR, kustomize writes one file for each object",
		"cd k/a && kustomize edit set namespace $(NS) && kustomize build . > ../../cluster-template.yaml": "change k/a/kustomization.yaml first",
		"sed -i s/demo/other/ k/a/cluster.yaml; kustomize build k/a > cluster-template.yaml":              "a script must first fill in",
	} {
		files := layout{"Makefile": "templates:\n\t" + recipe + "\n"}
		files.flavor("k/a", "")
		dir := testkit.Project(t, testkit.Files(files))
		run(t, dir, "init").Want(t, 0, "output unknown: k/a\n  note: ", reason)
		if got := sourcesByOutput(t, dir); len(got) > 0 {
			t.Errorf("%s gives %v", recipe, got)
		}
	}
}

func TestInitWritesPath(t *testing.T) {
	files := layout{}
	for i, dir := range []string{"web/overlays/dev", "web/overlays/prod", "db/overlays/dev", "db/overlays/prod"} {
		files["rendered/"+dir+".yaml"] = files.overlay("apps/"+dir, fmt.Sprint("v", i))
	}
	dir := testkit.Project(t, testkit.Files(files))
	report, config := adopt(t, dir, "")
	wantParts(t, config, "from: apps/*/overlays/*\n    to: rendered/{path}.yaml\n")
	if len(report.Outputs) != 4 {
		t.Errorf("%+v", report)
	}
	run(t, dir, "verify").Want(t, 0)
}

func TestInitJoinsFiles(t *testing.T) {
	const want = "concat: [templates/cluster-template*.yaml, addons/ccm.yaml]\n    to: templates/{name}-ccm.yaml\n"
	sources := testkit.Files{
		"templates/cluster-template.yaml": settingsText("one"), "templates/cluster-template-lb.yaml": settingsText("two"), "addons/ccm.yaml": namespaceText,
	}
	t.Run("on disk", func(t *testing.T) {
		dir := testkit.Project(t, sources)
		testkit.Write(t, dir, testkit.Files{
			"templates/cluster-template-ccm.yaml": unsortedOutput("one"), "templates/cluster-template-lb-ccm.yaml": unsortedOutput("two"),
		})
		report, config := adopt(t, dir, "")
		wantParts(t, config, want)
		if !slices.Equal(report.Kept, []string{"templates/cluster-template-lb.yaml", "templates/cluster-template.yaml"}) {
			t.Errorf("%+v", report)
		}
		run(t, dir, "verify").Want(t, 0)
	})
	t.Run("by a script that glues a separator", func(t *testing.T) {
		dir := testkit.Project(t, sources)
		unended := strings.TrimSuffix(settingsText("two"), "\n")
		testkit.Write(t, dir, testkit.Files{
			"Makefile": "flavors:\n\thack/ccm.sh\n", "templates/cluster-template-lb.yaml": unended,
			"hack/ccm.sh":                            "for f in $(ls templates/*.yaml | grep -v ccm); do\n  { cat $f; echo ---; cat addons/ccm.yaml; } > ${f%.yaml}-ccm.yaml\ndone\n",
			"templates/cluster-template-ccm.yaml":    unsortedOutput("one"),
			"templates/cluster-template-lb-ccm.yaml": unended + "---\n" + namespaceText,
		})
		report, config := adopt(t, dir, "")
		wantParts(t, config, want)
		if !slices.Equal(report.Stale, []string{"templates/cluster-template-lb-ccm.yaml"}) {
			t.Errorf("%+v", report)
		}
		run(t, dir, "generate").Want(t, 0)
		if got := testkit.Read(t, dir, "templates/cluster-template-lb-ccm.yaml"); got != unsortedOutput("two") {
			t.Errorf("the output is\n%s", got)
		}
	})
}
