package test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// In each of these Makefiles, k/b is the wrong source, and wrong/ the wrong directory.
func TestInitAgreesWithMake(t *testing.T) {
	testkit.Slow(t, "it adopts many projects")
	const (
		build   = "\tkustomize build k/$(SRC) > $(OUT)/cluster-template.yaml\n"
		right   = "SRC = a\nOUT = gen\n"
		unknown = "$(shell ./pick)"
	)
	for name, c := range map[string]struct {
		makefile string
		isKnown  bool
	}{
		"a variable that prerequisites inherit":     {"SRC = b\nOUT = wrong\ntemplates: SRC = a\ntemplates: OUT = gen\ntemplates: flavors\nflavors:\n" + build, true},
		"a variable for a nested make":              {"SRC = b\nOUT = gen\none:\n" + build + "all:\n\tfor s in a; do $(MAKE) one SRC=$$s; done\n", true},
		"a variable in a nested make's environment": {"SRC ?= b\nOUT = gen\none:\n" + build + "all:\n\tSRC=a $(MAKE) one\n", true},
		"a pattern's variable": {
			"SRC = b\nOUT = gen\ntemplates: gen/cluster-template.yaml\ngen/%.yaml: SRC = a\ngen/cluster-template.yaml:\n" + build, true,
		},
		"override":                 {"override SRC = a\nSRC = b\nOUT = gen\ntemplates:\n" + build, true},
		"a second recipe":          {right + "templates:\n\tkustomize build k/b > wrong/cluster-template.yaml\ntemplates:\n" + build, true},
		":= of an unset variable":  {"SRC = b\nOUT = gen\nMODE := $(NONE)\nifeq ($(MODE),)\nSRC = a\nendif\ntemplates:\n" + build, true},
		"a blank before a comment": {right + "MODE = x # or y\nifeq ($(MODE),x)\nSRC = b\nendif\ntemplates:\n" + build, true},
		"a missing prerequisite": {
			"templates: gen/cluster-template.yaml\ngen/%.yaml: none/%\n\tkustomize build k/b > $@\ngen/%.yaml:\n\tkustomize build k/a > $@\n", true,
		},
		"an unset variable in test":        {right + "templates:\n\tif [ -z \"$(NONE)\" ]; then s=a; else s=b; fi; kustomize build k/$$s > gen/cluster-template.yaml\n", true},
		"a condition that does not matter": {right + "ifeq (" + unknown + ",a)\nOTHER = 1\nendif\ntemplates:\n\t[ -x \"$$(./pick)\" ] || echo no\n" + build, true},

		"no rule fits":            {"templates: gen/cluster-template.yaml\ngen/%.yaml: none/%\n\tkustomize build k/b > $@\n", false},
		"unknown in a condition":  {"OUT = gen\nifeq (" + unknown + ",a)\nSRC = a\nelse\nSRC = b\nendif\ntemplates:\n" + build, false},
		"unknown around a recipe": {"SRC = b\nOUT = gen\ntemplates:\nifneq (" + unknown + ",a)\n" + build + "endif\n", false},
		"unknown in $(if)":        {"OUT = gen\nSRC = $(if $(filter a," + unknown + "),a,b)\ntemplates:\n" + build, false},
		"unknown in test":         {"templates:\n\ts=b; [ \"$$(./pick)\" = a ] && s=a; kustomize build k/$$s > gen/cluster-template.yaml\n", false},
		"unknown in [[":           {"templates:\n\ts=b; [[ $$(./pick) == a ]] && s=a; kustomize build k/$$s > gen/cluster-template.yaml\n", false},
		"unknown in case":         {"templates:\n\tcase $$(./pick) in a) s=a;; *) s=b;; esac; kustomize build k/$$s > gen/cluster-template.yaml\n", false},
		"unknown and exported":    {"export S := " + unknown + "\ntemplates:\n\tkustomize build k/$${S:-b} > gen/cluster-template.yaml\n", false},
		"it includes itself":      {strings.Repeat("include Makefile\n", 8) + right + "templates:\n" + build, false},
		"it grows without end":    {"A := aaaaaaaaaa\n" + strings.Repeat("A := $(subst a,$(A),$(A))\n", 5) + "templates:\n\tkustomize build k/$(A) > $(A).yaml\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{"Makefile": c.makefile, "pick": "\x7fELF"}
			files.flavor("k/a", "")
			files.flavor("k/b", "")
			dir := testkit.Project(t, testkit.Files(files))
			report, config := adopt(t, dir, "")
			want := map[string]string{}
			if c.isKnown {
				want["gen/cluster-template.yaml"] = "k/a"
			}
			if got := sourcesByOutput(t, dir); !maps.Equal(got, want) || !slices.Contains(report.Suggestions, "k/b") {
				t.Errorf("the targets are %v, want %v, from:\n%s", got, want, config)
			}
			run(t, dir, "verify").Want(t, 0)
		})
	}
}

func TestInitMakesNoSourceAnOutput(t *testing.T) {
	const listsTemplate = "resources: [../cluster-template.yaml]\n"
	for name, more := range map[string]testkit.Files{
		"alone":          {},
		"with a twin":    {"templates/cluster-template-a.yaml": namespaceText, "templates/a/kustomization.yaml": "resources: [../cluster-template-a.yaml]\n"},
		"with a sibling": {"templates/a/kustomization.yaml": listsTemplate},
		"by a Makefile":  {"Makefile": "templates:\n\tkustomize build templates/default > templates/cluster-template.yaml\n"},
		"by a link":      {"templates/a/kustomization.yaml": "resources: [../default]\n", "templates/cluster-template-a.yaml": namespaceText},
	} {
		t.Run(name, func(t *testing.T) {
			files := testkit.Files{"templates/cluster-template.yaml": namespaceText, "templates/default/kustomization.yaml": listsTemplate}
			maps.Copy(files, more)
			dir := testkit.Project(t, files)
			report, config := adopt(t, dir, "")
			if !slices.Contains(report.Kept, "templates/cluster-template.yaml") {
				t.Errorf("the source is not kept:\n%s", config)
			}
			run(t, dir, "verify").Want(t, 0)
		})
	}
}

func TestInitKeepsTemplatesWhereverTheyAre(t *testing.T) {
	const cluster = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: ${CLUSTER_NAME}\n"
	for name, c := range map[string]struct {
		kept       string
		hasOverlay bool
	}{
		"examples":                   {"examples/aws/cluster.yaml", false},
		"samples, beside an overlay": {"samples/docker/cluster-template-quick.yaml", true},
		"an unusual place":           {"deploy/cluster.yaml", false},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{c.kept: cluster, "hack/kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"}
			if c.hasOverlay {
				files.overlay("config/default", "one")
			}
			dir := testkit.Project(t, testkit.Files(files))
			printed := run(t, dir, "init").Want(t, 0, "kept as hand-written: "+c.kept, "split --adopt", "run: make lint-templates").Stdout
			if strings.Contains(printed, "generate-templates") || strings.Contains(printed, "verify-templates") || strings.Contains(printed, "kind.yaml") {
				t.Errorf("init prints what does not serve:\n%s", printed)
			}
			if files["template-gen.yaml"] = testkit.Read(t, dir, "template-gen.yaml"); !maps.Equal(testkit.Snapshot(t, dir), testkit.Files(files)) {
				t.Error("init wrote more than the config")
			}
			run(t, dir, "verify").Want(t, 0)
		})
	}
}

func TestInitWritesNoConfigThatCannotRun(t *testing.T) {
	for name, c := range map[string]struct {
		files  testkit.Files
		reason string
	}{
		"broken":        {testkit.Files{"k/kustomization.yaml": "resources: [gone.yaml]\n"}, "gone.yaml"},
		"a placeholder": {testkit.Files{"k/kustomization.yaml": "resources:\n- ${BASE}\n"}, "a script must first fill in"},
		"a template":    {testkit.Files{"k/kustomization.yaml.tmpl": "resources:\n- ${BASE}\n"}, "a script must first fill in"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Project(t, c.files)
			run(t, dir, "init").Want(t, 2, c.reason, "wrote no config")
			if !maps.Equal(testkit.Snapshot(t, dir), c.files) {
				t.Error("init wrote a file")
			}
		})
	}
}
