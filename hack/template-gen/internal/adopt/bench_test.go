package adopt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

// BenchmarkNearMisses has as many templates as overlays, all alike, and none the output of any.
func BenchmarkNearMisses(b *testing.B) {
	objects := func(value string) string {
		var documents []string
		for i := range 4 {
			documents = append(documents, fmt.Sprintf("apiVersion: v1\ndata:\n  value: %s\nkind: ConfigMap\nmetadata:\n  name: c%d\n", value, i))
		}
		return strings.Join(documents, separator)
	}
	for _, count := range []int{30, 300} {
		files := testkit.Files{}
		for i := range count {
			files[fmt.Sprintf("k/f%d/kustomization.yaml", i)] = "resources: [objects.yaml]\n"
			files[fmt.Sprintf("k/f%d/objects.yaml", i)] = objects(fmt.Sprintf("a%03d", i))
			files[fmt.Sprintf("templates/cluster-template-g%d.yaml", i)] = objects(fmt.Sprintf("b%03d", i))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				project, err := tree.OnDisk(testkit.Project(b, files))
				testkit.Must(b, err)
				b.StartTimer()
				_, err = Init(b.Context(), project, Request{Config: config.FileName, Options: pipeline.Options{Jobs: 1, NoExec: true}})
				testkit.Must(b, err)
			}
		})
	}
}
