package test

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestInitUpdateKeepsEveryLine(t *testing.T) {
	const added = "- {group: out, from: k/a, to: out/a.yaml}"
	const keepsLines = "targets:\n- file: mine.yaml\n  to: copy.yaml\n  committed: false\n  header: |+\n    # a copy\n\n"
	for name, c := range map[string]struct{ before, after string }{
		"no targets":                           {"version: 1", "version: 1\ntargets:\n" + added},
		"an empty list":                        {"targets: [] # soon\nversion: 1\n", "targets: # soon\n" + added + "\nversion: 1\n"},
		"only comments":                        {"version: 1\ntargets:\n  # later\n", "version: 1\ntargets:\n" + added + "\n  # later\n"},
		"CRLF and a BOM":                       {"\uFEFF---\r\nversion: 1\r\ntargets:\r\n    - keep: [mine.yaml]\r\n", "\uFEFF---\r\nversion: 1\r\ntargets:\r\n    - keep: [mine.yaml]\r\n    " + added + "\r\n"},
		"the same default":                     {"version: 1\ndefaults: {group: out}\ntargets:\n", "version: 1\ndefaults: {group: out}\ntargets:\n- {from: k/a, to: out/a.yaml}\n"},
		"a list in brackets":                   {"targets: [{keep: [mine.yaml]}] # all\nversion: 1\n", "targets: [{keep: [mine.yaml]}, " + added[2:] + "] # all\nversion: 1\n"},
		"brackets on several lines, with CRLF": {"targets: [\r\n  {keep: [mine.yaml]},\r\n]\r\n", "targets: [\r\n  {keep: [mine.yaml]},\r\n  " + added[2:] + ",\r\n]\r\n"},
		"a comment within brackets":            {"targets: [\n  {keep: [mine.yaml]}, # mine\n]\n", "targets: [\n  {keep: [mine.yaml]}, # mine\n  " + added[2:] + "\n]\n"},
		"a config in braces":                   {"{targets: [{keep: [mine.yaml]}]}\n", "{targets: [{keep: [mine.yaml]}, " + added[2:] + "]}\n"},
		"an anchor":                            {"targets: &all\n  - keep: [mine.yaml]\n", "targets: &all\n  - keep: [mine.yaml]\n  " + added + "\n"},
		"the end of a document":                {"targets:\n- keep: [mine.yaml]\n...\n", "targets:\n- keep: [mine.yaml]\n" + added + "\n...\n"},
		"a header that keeps its empty lines":  {keepsLines + "version: 1\n", keepsLines + added + "\nversion: 1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{"template-gen.yml": c.before, "mine.yaml": namespaceText}
			files["out/a.yaml"] = files.overlay("k/a", "one")
			dir := testkit.Project(t, testkit.Files(files))
			run(t, dir, "init", "--update").Want(t, 0)
			run(t, dir, "verify").Want(t, 0)
			files["template-gen.yml"] = c.after
			if got := testkit.Snapshot(t, dir); !maps.Equal(got, testkit.Files(files)) {
				t.Errorf("the config is %q, want %q", got["template-gen.yml"], files["template-gen.yml"])
			}
		})
	}
}

func TestInitFindsClusterAPIsSchemas(t *testing.T) {
	for name, c := range map[string]struct{ file, text, want string }{
		"before the CRDs moved": {"go.mod", "require sigs.k8s.io/cluster-api v1.13.6\r\n", "{module: sigs.k8s.io/cluster-api, path: config/crd/bases}"},
		"in the tests' module":  {"test/go.mod", "require sigs.k8s.io/cluster-api v1.14.0-rc.1 // indirect\n", "path: core/config/crd/bases, modfile: test/go.mod}"},
		"replaced": {
			"go.mod", "require sigs.k8s.io/cluster-api v0.0.0-00010101000000-000000000000\nreplace sigs.k8s.io/cluster-api => sigs.k8s.io/cluster-api v1.14.2\n",
			"{module: sigs.k8s.io/cluster-api, path: core/config/crd/bases}",
		},
		"only its Go types": {"go.mod", "require (\n\tsigs.k8s.io/cluster-api/api v1.14.2\n)\n", "{module: sigs.k8s.io/cluster-api@v1.14.2, path: core/"},
	} {
		t.Run(name, func(t *testing.T) {
			_, config := adopt(t, testkit.Project(t, testkit.Files{c.file: c.text, "templates/cluster-template.yaml": namespaceText}), "")
			wantParts(t, config, c.want)
		})
	}
}

func TestInitAddsTheDockerSchemas(t *testing.T) {
	const path = "path: infrastructure/docker/config/crd/bases}"
	files := testkit.Files{"go.mod": "require sigs.k8s.io/cluster-api v1.13.6\n", "templates/cluster-template.yaml": namespaceText}
	dir := testkit.Project(t, files)
	if _, config := adopt(t, dir, ""); strings.Contains(config, path) {
		t.Errorf("no template needs them:\n%s", config)
	}
	files["templates/cluster-template-dev.yaml"] = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: DevCluster\nmetadata:\n  name: demo\n"
	testkit.Write(t, dir, files)
	_, config := adopt(t, dir, "", "--update")
	wantParts(t, config, "\n  - {module: sigs.k8s.io/cluster-api/test@v1.13.6, "+path)
	run(t, dir, "init", "--update").Want(t, 0, "nothing to add")

	files["test/go.mod"] = "require sigs.k8s.io/cluster-api/test v1.13.6\n"
	_, config = adopt(t, testkit.Project(t, files), "")
	wantParts(t, config, "{module: sigs.k8s.io/cluster-api/test, "+strings.TrimSuffix(path, "}")+", modfile: test/go.mod}")
}

func TestInitSkipsLeftoverCRDs(t *testing.T) {
	files := testkit.Files{"templates/cluster-template.yaml": namespaceText}
	for _, own := range []string{"a", "b"} {
		files[own+"/crd/kustomization.yaml"] = "resources: [bases/" + own + ".yaml]\n"
		for _, name := range []string{"a", "b"} {
			files[own+"/crd/bases/"+name+".yaml"] = "kind: CustomResourceDefinition\nmetadata: {name: " + name + "}\nopenAPIV3Schema: {}\n"
		}
	}
	_, config := adopt(t, testkit.Project(t, files), "")
	wantParts(t, config, "schemas:\n  - a/crd/bases/a.yaml\n  - b/crd/bases/b.yaml\n")
}

// Whether the config comes before or after split, init connects the overlays with their templates.
func TestInitConnectsWhatSplitWrote(t *testing.T) {
	for _, name := range []string{"proxmox", "gcp", "kubevirt"} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "providers/"+name))
			templates, err := fs.Glob(os.DirFS(dir), "templates/cluster-template*.yaml")
			testkit.Must(t, err)
			for _, template := range templates { // two have a --- glued to the line before
				text := regexp.MustCompile(`(?m)([^-\s])---$`).ReplaceAllString(testkit.Read(t, dir, template), "$1\n---")
				testkit.Write(t, dir, testkit.Files{template: text})
			}
			var flags []string
			if name != "kubevirt" {
				adopt(t, dir, "")
				flags = []string{"--update"}
			}
			run(t, dir, append([]string{"split", "--out", "kustomize"}, templates...)...).Want(t, 0)
			report, config := adopt(t, dir, "", flags...)
			slices.Sort(report.Outputs)
			if !slices.Equal(report.Outputs, templates) || strings.Contains(strings.Join(report.Suggestions, " "), "kustomize/") {
				t.Fatalf("%+v from:\n%s", report, config)
			}
			before := testkit.Copy(t, dir)
			run(t, dir, "generate").Want(t, 0)
			run(t, dir, "verify").Want(t, 0)
			for _, template := range templates {
				// [${A}] is not YAML until it is filled in.
				asYAML := strings.NewReplacer("[${", "[", "[ ${", "[", "}]", "]", "} ]", "]")
				testkit.Write(t, before, testkit.Files{"old.yaml": asYAML.Replace(testkit.Read(t, before, template)), "new.yaml": asYAML.Replace(testkit.Read(t, dir, template))})
				run(t, before, "diff", "old.yaml", "new.yaml").Want(t, 0)
			}
		})
	}
}

func TestInitRunsNothing(t *testing.T) {
	const commands = "touch ran; echo x > ran; ./hack/run.sh; exec sh -c 'mkdir ran'; rm -r k; cat <(touch ran); eval 'touch ran' & wait"
	files := ruled(testkit.Files{
		"Makefile":    "X := $(shell touch ran)\ntemplates:\n\t+kustomize build k/ha > cluster-template.yaml; " + commands + "\n",
		"hack/run.sh": "#!/bin/sh\ntouch ran\nmv k gone\n",
	})
	for _, rules := range []string{"", "kustomize build k/ha > cluster-template.yaml\n" + strings.ReplaceAll(commands, "; ", "\n")} {
		dir := testkit.Project(t, files)
		report, config := adopt(t, dir, rules)
		want := maps.Clone(files)
		if want["template-gen.yaml"] = config; !maps.Equal(testkit.Snapshot(t, dir), want) || len(report.Outputs) != 1 {
			t.Errorf("init changed the project, or missed the output: %+v", report)
		}
	}
}
