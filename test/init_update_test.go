package test

import (
	"maps"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestInitUpdateKeepsEveryLine(t *testing.T) {
	const added = "- {group: out, from: k/a, to: out/a.yaml}"
	for name, c := range map[string]struct{ before, after string }{
		"no targets":                           {"version: 1", "version: 1\ntargets:\n  " + added + "\n"},
		"an empty list":                        {"targets: [] # soon\nversion: 1\n", "targets: # soon\n  " + added + "\nversion: 1\n"},
		"only comments":                        {"version: 1\ntargets:\n  # later\n", "version: 1\ntargets:\n  # later\n  " + added + "\n"},
		"CRLF and a BOM":                       {"\uFEFF---\r\nversion: 1\r\ntargets:\r\n    - keep: [mine.yaml]\r\n", "\uFEFF---\r\nversion: 1\r\ntargets:\r\n    - keep: [mine.yaml]\r\n    " + added + "\r\n"},
		"the same default":                     {"version: 1\ndefaults: {group: out}\ntargets:\n", "version: 1\ndefaults: {group: out}\ntargets:\n  - {from: k/a, to: out/a.yaml}\n"},
		"a list in brackets":                   {"targets: [{keep: [mine.yaml]}] # all\nversion: 1\n", "targets: [{keep: [mine.yaml]}, " + added[2:] + "] # all\nversion: 1\n"},
		"brackets on several lines, with CRLF": {"targets: [\r\n  {keep: [mine.yaml]},\r\n]\r\n", "targets: [\r\n  {keep: [mine.yaml]},\r\n  " + added[2:] + ",\r\n]\r\n"},
		"a comment within brackets":            {"targets: [\n  {keep: [mine.yaml]}, # mine\n]\n", "targets: [\n  {keep: [mine.yaml]}, # mine\n  " + added[2:] + "\n]\n"},
		"a config in braces is refused":        {"{targets: [{keep: [mine.yaml]}]}\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{"template-gen.yml": c.before, "mine.yaml": namespaceText}
			files["out/a.yaml"] = files.overlay("k/a", "one")
			dir := testkit.Project(t, testkit.Files(files))
			if c.after == "" {
				run(t, dir, "init", "--update").Want(t, 2, "between braces")
			} else {
				run(t, dir, "init", "--update").Want(t, 0)
				run(t, dir, "verify").Want(t, 0)
				files["template-gen.yml"] = c.after
			}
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
