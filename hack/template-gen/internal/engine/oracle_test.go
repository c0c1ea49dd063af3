package engine

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/enginetest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

func inMemory(sources map[string]string) *tree.Tree {
	files := map[string][]byte{}
	for name, content := range sources {
		files[name] = []byte(content)
	}
	return tree.InMemory(files)
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// sameAsKrusty builds dir with the loop and with krusty, and demands the same bytes or a failure of both.
func sameAsKrusty(t failer, builder *Builder, files *tree.Tree, dir string, options Options) (Result, error) {
	t.Helper()
	got, err := builder.Build(files, dir, options)
	options.Reference = true
	want, wantErr := new(Builder).Build(files, dir, options)
	if got.ByKrusty || wantErr == nil && !want.ByKrusty {
		t.Fatalf("%s: krusty ran for the loop's build, or not for the reference", dir)
	}
	if string(got.Data) != string(want.Data) || (err == nil) != (wantErr == nil) {
		gotLines, wantLines := strings.Split(string(got.Data), "\n"), strings.Split(string(want.Data), "\n")
		same := 0
		for same < min(len(gotLines), len(wantLines)) && gotLines[same] == wantLines[same] {
			same++
		}
		near := func(lines []string) string { return strings.Join(lines[max(same-15, 0):min(same+5, len(lines))], "\n") }
		t.Fatalf("%s differs on line %d\nthe loop (%v):\n%s\n\nkrusty (%v):\n%s", dir, same+1, err, near(gotLines), wantErr, near(wantLines))
	}
	return got, err
}

func logSources(t *rapid.T, sources map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if base := path.Base(name); !strings.Contains(name, "plugins") && (base == "kustomization.yaml" || base == "own.yaml" || strings.HasPrefix(base, "patch") && base != "patcher.yaml") {
			t.Logf("-- %s --\n%s", name, sources[name])
		}
	}
}

func TestTheLoopGivesTheBytesOfKrusty(t *testing.T) { compareOnDrawnProjects(t, "40") }

func TestTheLoopGivesTheBytesOfKrustyOnManyMoreProjects(t *testing.T) {
	testkit.Slow(t, "it builds hundreds of overlays in both ways")
	compareOnDrawnProjects(t, "120")
}

func compareOnDrawnProjects(t *testing.T, checks string) {
	builtWith := map[string]int{}
	reset := func() { resetSchema(t) }
	testkit.Property(t, checks, func(t *rapid.T) {
		project := enginetest.DrawProject(t)
		logSources(t, project.Files)
		if strings.Contains(project.Files[project.Dirs[0]+"/kustomization.yaml"], "Deployment|") { // a merge by key
			reset()
		}
		files := inMemory(project.Files)
		var builder Builder // one for all, so that a build which spoils a shared object is seen
		shared := sharedNodes{}
		for _, dir := range rapid.Permutation(project.Dirs).Draw(t, "order") {
			options := Options{KeepOrder: rapid.Bool().Draw(t, "keep order")}
			_, err := sameAsKrusty(t, &builder, files, dir, options)
			if shared.check(t, &builder, files, dir, options); err != nil {
				builtWith["a failure"]++
				continue
			}
			for _, field := range enginetest.Fields {
				builtWith[field] += strings.Count(project.Files[dir+"/kustomization.yaml"], "\n"+field+":")
			}
			checkTrace(t, &builder, files, dir, options)
		}
	})
	for _, field := range append(enginetest.Fields, "a failure") {
		if builtWith[field] == 0 && !t.Failed() {
			t.Errorf("no build had %s", field)
		}
	}
	t.Log(builtWith)
}

// sharedNodes holds each node of every version of an object, as it was when it was first seen.
type sharedNodes map[*yaml.Node]yaml.Node

// check demands that the build of dir has changed no parsed file, and no version from an earlier build.
func (s sharedNodes) check(t failer, builder *Builder, files *tree.Tree, dir string, options Options) {
	for node, was := range s {
		if node.Kind != was.Kind || node.Tag != was.Tag || node.Style != was.Style || node.Value != was.Value || !slices.Equal(node.Content, was.Content) {
			t.Fatalf("the build of %s changed the shared node %q from line %d", dir, was.Value, was.Line)
		}
	}
	graph, err := builder.Load(files, dir, options)
	if err != nil {
		return
	}
	for _, file := range graph.Files {
		if fresh, _ := source.ParseYAML(file.File, file.Data); !reflect.DeepEqual(file.Documents, fresh.Documents) {
			t.Fatalf("the build of %s changed the parsed %s", dir, file.File)
		}
	}
	if built, err := builder.Steps(graph, options); err == nil {
		for _, version := range built.Objects {
			for ; version != nil; version = version.Before {
				s.add(version.Node())
			}
		}
	}
}

func (s sharedNodes) add(node *yaml.Node) {
	if _, known := s[node]; known {
		return
	}
	was := *node
	was.Content = slices.Clone(node.Content)
	s[node] = was
	for _, child := range node.Content {
		s.add(child)
	}
}

// checkTrace demands that each value's history ends in that value, and has a place in the sources.
func checkTrace(t *rapid.T, builder *Builder, files *tree.Tree, dir string, options Options) {
	traced, err := builder.Trace(files, dir, options)
	if err != nil {
		t.Fatalf("%s cannot be traced: %v", dir, err)
	}
	for _, object := range traced.Objects {
		manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
			history := object.History(at)
			if len(history) == 0 || !files.IsFile(object.LastWrite(at).Pos.File) {
				t.Fatalf("%s of %s in %s has no source", at, object.ID, dir)
			}
			last := history[len(history)-1].Value
			if last == nil || node.Kind == yaml.ScalarNode && last.Value != node.Value && !manifest.Equal(last, node) {
				t.Fatalf("the history of %s of %s in %s does not end in %q", at, object.ID, dir, node.Value)
			}
		})
	}
}

// faults each make any kustomization fail.
var faults = map[string]string{
	"patches":               `[{target: {}, patch: '[{"op": "remove", "path": "/no/such"}]'}]`,
	"patchesStrategicMerge": "['{apiVersion: v1, kind: Absent, metadata: {name: a}}']",
	"replacements":          "[{source: {kind: Absent}, targets: [{select: {}}]}]",
	"replicas":              "[{name: absent, count: 1}]",
	"labels":                "[{pairs: {a: b}, fields: [{path: metadata/name/below, create: true}]}]",
	"secretGenerator":       "[{name: absent, behavior: merge}]",
	"vars":                  "[{name: ABSENT, objref: {kind: Absent, name: a}}]",
	"transformers":          "['{apiVersion: builtin, kind: NoSuchTransformer, metadata: {name: a}}']",
	"configurations":        "[data.txt]",
}

func TestTheStepThatFailsIsTheOneThatIsNamed(t *testing.T) {
	planted := 0
	testkit.Property(t, "30", func(t *rapid.T) {
		project := enginetest.DrawProject(t)
		root := rapid.SampledFrom(project.Dirs).Draw(t, "root")
		built, err := new(Builder).Build(inMemory(project.Files), root, Options{})
		file := rapid.SampledFrom([]string{root, "d0"}).Draw(t, "faulty") + "/kustomization.yaml"
		field := rapid.SampledFrom(slices.Sorted(maps.Keys(faults))).Draw(t, "fault")
		if err != nil || len(built.Data) == 0 || strings.Contains(project.Files[file], "\n"+field+":") {
			return
		}
		if field == "vars" && file == "d0/kustomization.yaml" && root != "d0" {
			return // an overlay that has the base twice would fail first, on the repeated name
		}
		want := finding.Pos{File: file, Line: strings.Count(project.Files[file], "\n") + 1}
		project.Files[file] += fmt.Sprintf("%s: %s\n", field, faults[field])
		logSources(t, project.Files)
		_, err = sameAsKrusty(t, new(Builder), inMemory(project.Files), root, Options{})
		if planted++; err == nil || finding.All(err)[0].Pos != want {
			t.Fatalf("the fault is at %s, and the error is: %v", want, err)
		}
	})
	if planted < 8 && !t.Failed() {
		t.Errorf("only %d faults were planted, too few to test it", planted)
	}
}

// sameAsKrustyBelow builds every kustomization below root in both ways, and returns how many built.
func sameAsKrustyBelow(t *testing.T, root string, wanted func(dir string) bool) (built int) {
	files, err := tree.OnDisk(root)
	testkit.Must(t, err)
	options := Options{}
	options.Unrestricted = true
	var dirs []string
	for name := range files.Walk(".", func(string) bool { return true }) {
		if strings.HasPrefix(path.Base(name), "kustomization.") && wanted(path.Dir(name)) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	// The loop goes first, as in a fresh process: krusty would load the built-in schema for it.
	resetSchema(t)
	var builder Builder
	for _, dir := range dirs {
		_, _ = builder.Build(files, dir, options) // the builder keeps the outcome
	}
	for _, dir := range dirs {
		if _, err := sameAsKrusty(t, &builder, files, dir, options); err == nil {
			built++
		}
	}
	return built
}

func TestEveryRealKustomizationGivesTheBytesOfKrusty(t *testing.T) {
	for repository, atLeast := range map[string]int{"corpus/capo": 22, "corpus/capo-2022": 8, "corpus/capz": 82, "repos/linode": 45, "repos/argocd": 30} {
		t.Run(repository, func(t *testing.T) {
			built := sameAsKrustyBelow(t, testkit.Shared(t, repository), func(string) bool { return true })
			if t.Logf("%d built", built); built < atLeast {
				t.Errorf("only %d kustomizations built, want at least %d", built, atLeast)
			}
		})
	}
}

func TestClusterAPIsOwnControllersGiveTheBytesOfKrusty(t *testing.T) {
	testkit.Tool(t, "clusterctl") // which downloads the module
	module := testkit.Run(t, testkit.Command(testkit.Root(t)+"/tools", "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api")).Want(t, 0)
	root := strings.TrimSpace(module.Stdout)
	if built := sameAsKrustyBelow(t, root, func(dir string) bool { return strings.HasSuffix(dir, "config/default") }); built < 3 {
		t.Errorf("only %d config/default directories built, want at least 3", built)
	}
}

func TestKustomizeVersionIsThePinnedOne(t *testing.T) {
	if pins := testkit.Read(t, testkit.Root(t), "tools/go.mod"); !strings.Contains(pins, "sigs.k8s.io/kustomize/kustomize/v5 "+KustomizeVersion) {
		t.Errorf("tools/go.mod does not pin kustomize %s", KustomizeVersion)
	}
}
