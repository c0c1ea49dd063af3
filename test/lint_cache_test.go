package test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

const (
	cachedWidget = "apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: ${CLUSTER_NAME}\nspec:\n"
	cachedConfig = "version: 1\nschemas: [crds]\ntargets:\n- {from: kustomize/*, to: 'out/cluster-template-{name}.yaml', keep: ['kept/*.yaml'], loadRestrictor: none}\n"
)

func widgetCRD(sizeType string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: example.test\n  names: {kind: Widget}\n  versions:\n" +
		"  - {name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: " + sizeType + "}}}}}}}\n"
}

func classWith(variable string) string {
	return "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nmetadata: {name: class}\nspec:\n  variables: [{name: " + variable + ", schema: {openAPIV3Schema: {type: string}}}]\n"
}

// lintStates gives each file its states, of which the first is the start. "" is no file.
// Each file can change a finding in a template that it is not a source of.
var lintStates = map[string][]string{
	"template-gen.yaml": {cachedConfig, cachedConfig + "lint: {disable: [schema]}\n", strings.Replace(cachedConfig, "cluster-template-", "", 1)},
	"crds/widget.yaml":  {widgetCRD("integer"), widgetCRD("string")},
	"crds/a.yaml":       {"", widgetCRD("boolean")},
	"Makefile":          {"", "apply: kustomize/base/spare.yaml\n"},

	"kustomize/base/kustomization.yaml": {"resources: [widget.yaml]\ncomponents: [../../shared]\n"},
	"kustomize/base/spare.yaml":         {"a: b\n", "# template-gen:ignore unused-file\n", ""},
	"kustomize/base/widget.yaml": {
		cachedWidget + "  size: big\n", "# same output, other lines\n" + cachedWidget + "  size: big\n",
		cachedWidget + "  size: big # template-gen:ignore schema\n", cachedWidget + "  size: ${SIZE-1}\n",
	},
	"shared/kustomization.yaml": {
		"apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n- {target: {kind: Cluster}, patch: '- {op: add, path: /metadata/labels, value: {a: b}}'}\n",
	},
	"kustomize/chained/kustomization.yaml": {"resources: [../../out/cluster-template-base.yaml]\n", "resources: [../base, ../base/spare.yaml]\n", ""},
	"kustomize/cluster/kustomization.yaml": {"resources: [cluster.yaml]\n", "resources: [cluster.yaml]\ncomponents: [../../shared]\n", "resources: [gone.yaml]\n"},
	"kustomize/cluster/cluster.yaml": {
		"apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: a}\nspec:\n  topology: {classRef: {name: class}, version: v1.30.0, variables: [{name: zone, value: a}]}\n",
	},
	"kustomize/class/kustomization.yaml": {"resources: [class.yaml]\n"},
	"kustomize/class/class.yaml":         {classWith("region"), "# other lines\n" + classWith("region"), classWith("zone"), cachedWidget + "  size: 1\n"},
	"kept/class.yaml":                    {"", classWith("zone"), classWith("area")},
	"out/clusterclass-class.yaml":        {"", classWith("zone"), classWith("place")},
}

func setLintState(t *testing.T, dir, name, text string) {
	if text == "" {
		testkit.Must(t, os.RemoveAll(filepath.Join(dir, name)))
	} else {
		testkit.Write(t, dir, testkit.Files{name: text})
	}
}

func lintStateProject(t *testing.T) string {
	dir := t.TempDir()
	for name, states := range lintStates {
		setLintState(t, dir, name, states[0])
	}
	return dir
}

func TestLintFindsTheSameWithAndWithoutTheCache(t *testing.T) {
	names := slices.Sorted(maps.Keys(lintStates))
	names = slices.DeleteFunc(names, func(name string) bool { return len(lintStates[name]) == 1 })
	testkit.Property(t, "3", func(rt *rapid.T) {
		dir := lintStateProject(t)
		for _, name := range rapid.Permutation(names).Draw(rt, "order") {
			setLintState(t, dir, name, rapid.SampledFrom(lintStates[name][1:]).Draw(rt, name))
			args := append([]string{"lint", "--format", "json"}, rapid.SampledFrom([][]string{nil, nil, {"kustomize/base"}, {"kustomize/cluster"}}).Draw(rt, "selection")...)
			cached, fresh := run(t, dir, args...), run(t, dir, append(args, "--no-cache")...)
			if cached != fresh {
				rt.Fatalf("with the cache:\n%s\nwithout:\n%s", cached.Output(), fresh.Output())
			}
			if rapid.Bool().Draw(rt, "undo") {
				setLintState(t, dir, name, lintStates[name][0])
			}
		}
	})
}

// TestLintCacheSeesEachFile changes one file at a time below a warm cache.
func TestLintCacheSeesEachFile(t *testing.T) {
	t.Parallel()
	testkit.Slow(t, "it lints some fifty times")
	dir := lintStateProject(t)
	report := func(flags ...string) string { return run(t, dir, append([]string{"lint"}, flags...)...).Output() }
	start := report()
	for name, states := range lintStates {
		for i, state := range states[1:] {
			setLintState(t, dir, name, state)
			if cached, fresh := report(), report("--no-cache"); cached != fresh {
				t.Errorf("state %d of %s gives, with the cache:\n%s\nwithout:\n%s", i+1, name, cached, fresh)
			} else if fresh == start {
				t.Errorf("state %d of %s does not change the report, and so tests nothing", i+1, name)
			}
		}
		setLintState(t, dir, name, states[0])
	}
}

func TestLintChecksOnlyWhatAnEditTouches(t *testing.T) {
	t.Parallel()
	overlay := "configMapGenerator: [{name: touched, literals: [a=b]}]\n"
	dir := testkit.Project(t, testkit.Files{"kustomize/a/kustomization.yaml": overlay, "kustomize/b/kustomization.yaml": overlay, "kustomize/c/kustomization.yaml": "resources: [../b]\n"})
	cache := t.TempDir()
	// written runs a command, and counts the entries that it wrote to the cache.
	written := func(command string) (n int) {
		earlier := time.Now().Add(-10 * time.Minute)
		for name := range testkit.Snapshot(t, cache) {
			testkit.Must(t, os.Chtimes(filepath.Join(cache, name), earlier, earlier))
		}
		runWithCache(t, dir, cache, command).Want(t, 0)
		for name := range testkit.Snapshot(t, cache) {
			if info, err := os.Stat(filepath.Join(cache, name)); err == nil && info.ModTime().After(earlier.Add(time.Minute)) {
				n++
			}
		}
		return n
	}
	written("generate")
	if first, second := written("lint"), written("lint"); first != 3 || second != 0 {
		t.Errorf("lint checked %d templates and then %d, want 3 and then 0", first, second)
	}
	testkit.Write(t, dir, testkit.Files{"kustomize/b/kustomization.yaml": overlay + "namespace: b\n"})
	written("generate")
	if n := written("lint"); n != 2 {
		t.Errorf("after an edit, lint checked %d templates, want 2", n)
	}
}

func runWithCache(t *testing.T, dir, cache string, args ...string) testkit.Result {
	cmd := testkit.Command(dir, binary, args...)
	cmd.Env = append(cmd.Env, "TEMPLATE_GEN_CACHE="+cache)
	return testkit.Run(t, cmd)
}

func TestLintCachesNoValueFromOutside(t *testing.T) {
	t.Parallel()
	const value = "from-the-command-line"
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml":    "version: 1\ntargets: [{from: a, to: out.yaml, processor: envsubst}]\n",
		"values.yaml":          "NAME: " + value + "\n",
		"a/kustomization.yaml": "resources: [machine.yaml]\n",
		"a/machine.yaml":       "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Machine\nmetadata: {name: a}\nspec:\n  infrastructureRef: {kind: Machine, name: '${NAME}'}\n",
	})
	cache := t.TempDir()
	for _, flags := range [][]string{{"--set", "NAME=" + value}, {"--values", "values.yaml"}} {
		runWithCache(t, dir, cache, append([]string{"lint", "--show-secrets"}, flags...)...).Want(t, 1, "dangling-ref", value)
	}
	for name, content := range testkit.Snapshot(t, cache) {
		if strings.Contains(content, value) {
			t.Errorf("the cache holds the value in %s", name)
		}
	}
}
