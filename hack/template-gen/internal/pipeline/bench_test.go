package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/test/testkit"
)

// These are for profiles. hack/bench has the figures, beside kustomize.

func verifyAgainAndAgain(b *testing.B, dir string, options Options) {
	for b.Loop() {
		runner := open(b, dir, options)
		found, err := runner.Verify(b.Context(), runner.Plan.Targets, false)
		testkit.Must(b, err)
		testkit.Must(b, found.Err)
	}
}

func BenchmarkCold(b *testing.B) { verifyAgainAndAgain(b, testkit.Shared(b, "corpus/capz"), Options{}) }

func BenchmarkWarm(b *testing.B) {
	b.Setenv("TEMPLATE_GEN_CACHE", b.TempDir())
	verifyAgainAndAgain(b, testkit.Shared(b, "corpus/capz"), Options{Cache: cache.Open()})
}

func BenchmarkThousandObjects(b *testing.B) {
	var objects strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&objects, "---\n{apiVersion: example.test/v1, kind: Widget, metadata: {name: w%d}, spec: {replicas: 1}}\n", i)
	}
	verifyAgainAndAgain(b, testkit.Project(b, testkit.Files{
		"template-gen.yaml":       "targets: [{from: large, to: out.yaml}]",
		"base/kustomization.yaml": "resources: [objects.yaml]", "base/objects.yaml": objects.String(),
		"large/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml, target: {kind: Widget}}]",
		"large/patch.yaml":         "{kind: Widget, metadata: {name: any}, spec: {replicas: 3}}",
	}), Options{})
}
