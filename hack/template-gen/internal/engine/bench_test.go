package engine

import (
	"path"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

// This is for profiles. hack/bench has the figures, beside kustomize.
func BenchmarkEveryKustomization(b *testing.B) {
	for _, repository := range []string{"corpus/capo", "corpus/capz", "repos/linode", "repos/argocd"} {
		b.Run(path.Base(repository), func(b *testing.B) {
			files, err := tree.OnDisk(testkit.Shared(b, repository))
			testkit.Must(b, err)
			options := Options{}
			options.Unrestricted = true
			for b.Loop() {
				var builder Builder
				for name := range files.Walk(".", func(string) bool { return true }) {
					if strings.HasPrefix(path.Base(name), "kustomization.") {
						_, _ = builder.Build(files, path.Dir(name), options) // a component may not build alone
					}
				}
			}
		})
	}
}
