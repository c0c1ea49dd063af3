package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestAStepSummaryStaysWithinGitHubsLimitAndKeepsItsVerdict(t *testing.T) {
	t.Parallel()
	files := testkit.Files{"template-gen.yaml": "targets: [{from: 'src/*', to: 'out/{name}.yaml'}]"}
	for i := range 20 {
		object := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: n%d}, data: {a: %%s}}", i)
		files[fmt.Sprintf("src/%d/kustomization.yaml", i)] = "resources: [a.yaml]"
		files[fmt.Sprintf("src/%d/a.yaml", i)] = fmt.Sprintf(object, strings.Repeat("é", 150))
		files[fmt.Sprintf("out/%d.yaml", i)] = fmt.Sprintf(object, "old")
	}
	const limit = 1 << 20
	earlier := strings.Repeat("x", limit-2001)
	files["summary.md"] = earlier
	dir := testkit.Project(t, files)
	runWithEnv(t, dir, []string{"GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=summary.md"}, binary, "verify").Want(t, 1)

	summary := testkit.Read(t, dir, "summary.md")
	added := strings.TrimPrefix(summary, earlier)
	if len(summary) > limit || !utf8.ValidString(added) || strings.Count(added, "```")%2 != 0 || !strings.Contains(added, "20 templates are stale") {
		t.Errorf("the summary has %d bytes, and ends with:\n%s", len(summary), added)
	}
}

func TestErrorsAreShortWhateverTheInput(t *testing.T) {
	t.Parallel()
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
	var manyKeys strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&manyKeys, "  k%d: a\n  k%[1]d: b\n", i)
	}
	dir := testkit.Project(t, testkit.Files{
		"good.yaml": head, "one-key.yaml": head + strings.Repeat("  a: b\n", 5000), "many-keys.yaml": head + manyKeys.String(),
		"long.yaml": "targets: [{from: " + strings.Repeat("a", 50_000) + ", to: b}]",
	})
	for _, args := range [][]string{{"diff", "good.yaml", "one-key.yaml"}, {"diff", "good.yaml", "many-keys.yaml"}, {"verify", "--config", "long.yaml"}} {
		if output := run(t, dir, args...).Want(t, 2).Output(); len(output) > 4000 {
			t.Errorf("%s printed %d bytes", args, len(output))
		}
	}
}

func TestSARIF(t *testing.T) {
	t.Parallel()
	dir := testkit.Project(t, testkit.Files{
		".git/HEAD":                               "",
		"a b/kustomize/dead/kustomization.yaml":   "resources: [a.yaml]\npatches:\n- target: {kind: '[x](y)'}\n  patch: '- {op: remove, path: /a}'\n",
		"a b/kustomize/dead/a.yaml":               "{apiVersion: example.test/v1, kind: Widget, metadata: {name: a}}",
		"a b/kustomize/broken/kustomization.yaml": "resources: [absent.yaml]",
	})
	text := run(t, filepath.Join(dir, "a b"), "lint", "--format", "sarif").Want(t, 2,
		`"ruleId": "dead-patch"`, `"uri": "a%20b/kustomize/dead/kustomization.yaml"`, `"startLine": 3`, `\\[x\\](y)`,
		`"executionSuccessful": false`, "absent.yaml does not exist").Stdout

	t.Run("fits the schema", func(t *testing.T) {
		testkit.Slow(t, "it downloads the schema")
		// One of the pinned linters ships the OASIS schema.
		var module struct{ Dir string }
		download := testkit.Command("../tools/lint", "go", "mod", "download", "-json", "github.com/securego/gosec/v2")
		testkit.Must(t, json.Unmarshal([]byte(testkit.Run(t, download).Want(t, 0).Stdout), &module))
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		schema, err := compiler.Compile(filepath.Join(module.Dir, "report/sarif/testdata/sarif-schema-2.1.0.json"))
		testkit.Must(t, err)
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		testkit.Must(t, err)
		testkit.Must(t, schema.Validate(log))
	})
}
