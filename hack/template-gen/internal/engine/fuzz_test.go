package engine

import (
	"strings"
	"testing"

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
		files := inMemory(testkit.Files{"kustomization.yaml": kustomization, "a.yaml": resource, "p.yaml": patch})
		_, err := new(Builder).Build(files, ".", Options{})
		for _, problem := range finding.All(err) {
			if problem.Pos.File == "" || len(problem.Error()) > 1000 {
				t.Fatalf("the error is long, or names no file: %v", problem)
			}
			if text := problem.Error(); strings.Contains(text, "limit") || strings.Contains(text, "itself") {
				return // krusty would not survive it
			}
		}
		_, _ = sameAsKrusty(t, new(Builder), files, ".", Options{})
		if _, quotesErr := new(Builder).Build(files, ".", Options{KeepQuotes: true}); (quotesErr == nil) != (err == nil) {
			t.Fatalf("keeping quotes changes the outcome from %v to %v", err, quotesErr)
		}
	})
}
