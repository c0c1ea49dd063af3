package test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// allTargetKeys has a header, a replace that takes a value, a program, a profile, a
// hand-written template, and an overlay that reads two of the other outputs.
var allTargetKeys = testkit.Files{
	"template-gen.yaml": `defaults:
  header: "# Generated.\n# Do not edit."
targets:
  - {from: src/*, to: "out/cluster-template-{name}.yaml", replace: &token {"${TOKEN}": << .Token >>}}
  - {profile: ci, from: ci/*, to: "out/cluster-template-{name}.yaml", replace: *token}
  - {run: [git, config, --file, program.ini, print.text], to: out/printed.yaml, reads: [program.ini], replace: *token}
  - {from: chained, to: out/chained.yaml, loadRestrictor: none}
  - keep: [hand.yaml]
release:
  provider: {name: demo, type: infrastructure}
`,
	"src/a/kustomization.yaml":   "resources: [a.yaml]\n",
	"src/a/a.yaml":               "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  size: small\n  token: ${TOKEN}\n",
	"ci/a/kustomization.yaml":    "resources: [../../src/a]\nnamePrefix: ci-\n",
	"program.ini":                "[print]\ntext = \"apiVersion: v1\\nkind: ConfigMap\\nmetadata:\\n  name: b-${TOKEN}\"\n",
	"chained/kustomization.yaml": "resources: [../out/cluster-template-a.yaml, ../out/printed.yaml]\npatches: [{target: {kind: Absent}, patch: '- {op: remove, path: /a}'}]\n",
	"hand.yaml":                  "{apiVersion: v1, kind: ConfigMap, metadata: {name: hand}}\n",
	"metadata.yaml":              releaseMetadata,
	"values.yaml":                "Token: hunter2\n",
}

func TestAnOutsideValueReachesNeitherAReportNorTheCache(t *testing.T) {
	t.Parallel()
	dir, cache := testkit.Project(t, allTargetKeys), t.TempDir()
	check := func(code int, line string) {
		t.Helper()
		result := runWithEnv(t, dir, []string{"TEMPLATE_GEN_CACHE=" + cache}, binary, strings.Fields(line)...).Want(t, code)
		if strings.Contains(result.Output(), "hunter2") {
			t.Errorf("%s shows the value:\n%s", line, result.Output())
		}
	}
	check(0, "generate --values values.yaml")
	testkit.Commit(t, dir)
	check(0, "release v0.14.0 -o released --format json --set Token=hunter2")
	editFile(t, dir, "src/a/a.yaml", "small", "large")
	for _, format := range []string{"text", "json", "markdown", "github"} {
		for command, code := range map[string]int{
			"verify": 1, "verify --profile ci": 1, "diff --since HEAD": 1, "lint": 1, "lint --since HEAD": 0,
			"explain out/chained.yaml ConfigMap/a data": 0, "vars chained": 0,
		} {
			check(code, command+" --values values.yaml --format "+format)
		}
	}
	check(1, "lint --format sarif --set Token=hunter2")
	check(0, "deps --set Token=hunter2")
	check(0, "graph --set Token=hunter2")
	runWithEnv(t, dir, []string{"TEMPLATE_GEN_CACHE=" + cache}, binary, "lint", "--show-secrets", "--set", "Token=hunter2").Want(t, 1)

	entries := testkit.Snapshot(t, cache)
	for name, content := range entries {
		if strings.Contains(content, "hunter2") {
			t.Errorf("the cache entry %s holds the value", filepath.Base(name))
		}
	}
	if len(entries) == 0 {
		t.Error("nothing was cached")
	}
}

func TestExplainCountsTheLinesOfAHeader(t *testing.T) {
	t.Parallel()
	dir := testkit.Project(t, allTargetKeys)
	run(t, dir, "generate", "--values", "values.yaml").Want(t, 0)
	run(t, dir, "explain", "out/cluster-template-a.yaml:2").Want(t, 2, "not part of an object")
	run(t, dir, "explain", "out/cluster-template-a.yaml:5").Want(t, 0, "data.size", "src/a/a.yaml:5")
	run(t, dir, "explain", "out/chained.yaml:6").Want(t, 0, "data.token", "src/a/a.yaml:6", "template-gen.yaml:4")
}
