package engine

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestEmitGivesTheBytesOfTheLibrary(t *testing.T) {
	factory := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory())
	direct := 0
	testkit.Property(t, "4000", func(t *rapid.T) {
		text := "apiVersion: v1\nkind: Widget\nmetadata: {name: w}\nspec:\n" + blockMapping(t, "  ", 2)
		objects, err := factory.NewResMapFromBytes([]byte(text))
		if err != nil {
			return
		}
		if _, plain := plainValue(objects.Resources()[0].YNode(), false); plain {
			direct++
		}
		got, gotErr := emit(objects.Resources())
		want, wantErr := objects.AsYaml()
		if string(got) != string(want) || (gotErr == nil) != (wantErr == nil) {
			t.Fatalf("source:\n%s\nemit (%v):\n%s\nthe library (%v):\n%s", text, gotErr, got, wantErr, want)
		}
	})
	if direct < 500 && !t.Failed() {
		t.Errorf("only %d objects took the direct path, too few to test it", direct)
	}
}

// libraryBuild is krusty on the real disk, with nothing of this package in between.
func libraryBuild(dir string, keepOrder bool) (data []byte, ok bool) {
	defer func() { ok = recover() == nil && ok }()
	options := krusty.MakeDefaultOptions()
	if !keepOrder {
		options.Reorder = krusty.ReorderOptionUnspecified
	}
	objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err == nil {
		data, err = objects.AsYaml()
	}
	return data, err == nil
}

func TestSharedBasesGiveTheBytesOfTheLibrary(t *testing.T) {
	scratch, replayed := t.TempDir(), 0
	testkit.Property(t, "250", func(rt *rapid.T) {
		sources, dirs := drawProject(rt)
		root, err := os.MkdirTemp(scratch, "")
		testkit.Must(t, err)
		testkit.Write(t, root, sources)
		files, err := tree.OnDisk(root)
		testkit.Must(t, err)

		var builder Builder // one for all, so that a build which spoils a shared base is seen
		for _, dir := range rapid.Permutation(append(dirs, dirs...)).Draw(rt, "order") {
			options := Options{KeepOrder: rapid.Bool().Draw(rt, "keep order")}
			got, err := builder.Build(files, dir, options)
			want, builds := libraryBuild(files.Abs(dir), options.KeepOrder)
			if string(got.Data) != string(want) || (err == nil) != builds {
				rt.Fatalf("%s of %v\ngot (%v):\n%s\nthe library (builds: %v):\n%s", dir, sources, err, got.Data, builds, want)
			}
			if graph, _ := builder.Load(files, dir, options); builds && replay.IsExact(graph) {
				replayed++
			}
		}
	})
	if replayed < 250 && !t.Failed() {
		t.Errorf("only %d builds were replayed, too few to test it", replayed)
	}
}

// A later kustomize may rewrite references in more kinds, which must then go to krusty too.
func TestEveryKindWithNameReferencesIsLeftToTheLibrary(t *testing.T) {
	module := testkit.Run(t, testkit.Command(".", "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kustomize/api")).Want(t, 0)
	table := testkit.Read(t, strings.TrimSpace(module.Stdout), "internal/konfig/builtinpluginconsts/namereference.go")
	kinds := regexp.MustCompile(`(?m)^  [ -] kind: (\w+)`).FindAllStringSubmatch(table, -1)
	if paths := strings.Count(table, "path:"); len(kinds) != paths || paths == 0 {
		t.Fatalf("kustomize's table has %d paths and %d kinds: one path now applies to every kind", paths, len(kinds))
	}
	sources := testkit.Files{}
	for _, kind := range kinds {
		sources[kind[1]+"/kustomization.yaml"] = "resources: [a.yaml]"
		sources[kind[1]+"/a.yaml"] = "{apiVersion: v1, kind: " + kind[1] + ", metadata: {name: a}}"
	}
	files, err := tree.OnDisk(testkit.Project(t, sources))
	testkit.Must(t, err)
	for _, kind := range kinds {
		graph, err := new(Builder).Load(files, kind[1], Options{})
		testkit.Must(t, err)
		if replay.IsExact(graph) {
			t.Errorf("%s has name references, and is replayed", kind[1])
		}
	}
}

func TestKustomizeVersionIsThePinnedOne(t *testing.T) {
	if pins := testkit.Read(t, testkit.Root(t), "tools/go.mod"); !strings.Contains(pins, "sigs.k8s.io/kustomize/kustomize/v5 "+KustomizeVersion) {
		t.Errorf("tools/go.mod does not pin kustomize %s", KustomizeVersion)
	}
}
