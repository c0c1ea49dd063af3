package engine

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

// Whatever the sources, a build ends as the library's does: with the same bytes,
// or with an error, which here is short and names a file.
func FuzzBuild(f *testing.F) {
	const object = "apiVersion: v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n  a: \"${A}\"\n  list: [1, {name: b}]\n"
	f.Add("resources: [a.yaml]\nnamespace: n1\npatches: [{path: p.yaml}]", object, object+"  b: null\n")
	f.Add("resources: [a.yaml]\npatches: [{path: p.yaml, target: {kind: W.*}}]", object, "- {op: move, from: /spec/list/0, path: /spec/b}")
	f.Add("bases: [a.yaml]\npatchesStrategicMerge: [p.yaml]\nconfigMapGenerator: [{name: c, literals: [a=b], files: [p.yaml]}]", object, object)
	f.Add("resources: [a.yaml]\nreplacements: [{path: p.yaml}]", object, "{source: {kind: Widget}, targets: [{select: {name: w}, fieldPaths: [spec.a]}]}")
	f.Fuzz(func(t *testing.T, kustomization, resource, patch string) {
		// The library's side has no guards, so it gets no path or schema of the fuzzer's making.
		if strings.ContainsAny(kustomization, "/@\\") || strings.Contains(kustomization, "..") || strings.Contains(strings.ToLower(kustomization), "openapi") {
			return
		}
		files, err := tree.OnDisk(testkit.Project(t, testkit.Files{"kustomization.yaml": kustomization, "a.yaml": resource, "p.yaml": patch}))
		testkit.Must(t, err)
		got, err := new(Builder).Build(files, ".", Options{})
		for _, problem := range finding.All(err) {
			if problem.Pos.File == "" || len(problem.Error()) > 1000 {
				t.Fatalf("the error is long, or names no file: %v", problem)
			}
			if text := problem.Error(); strings.Contains(text, "limit") || strings.Contains(text, "itself") || strings.Contains(text, "remote") {
				return // the library would not survive it
			}
		}
		if want, builds := libraryBuild(files.Root(), false); builds != (err == nil) || builds && string(want) != string(got.Data) {
			t.Fatalf("got (%v):\n%s\nthe library (builds: %v):\n%s", err, got.Data, builds, want)
		}
		if _, quotesErr := new(Builder).Build(files, ".", Options{KeepQuotes: true}); (quotesErr == nil) != (err == nil) {
			t.Fatalf("keeping quotes changes the outcome from %v to %v", err, quotesErr)
		}
	})
}
