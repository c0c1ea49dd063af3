// Package build turns a source directory into the bytes that `kustomize build`
// gives for it. It keeps kustomize's global state, crashes and ways around the
// file system away from everything else.
package build

import (
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/tree"
)

// KustomizeVersion is the release of the kustomize command whose bytes a build gives.
const KustomizeVersion = "v5.8.2"

// Options are the target keys that change a build.
type Options struct {
	source.Options
	KeepOrder  bool
	KeepQuotes bool
}

// Result is a successful build.
type Result struct {
	Data     []byte
	Warnings []*finding.Finding

	// Hermetic is set if the bytes follow from what was read through the tree alone.
	Hermetic bool
}

// Builder shares work between the builds of one run. The zero Builder is ready,
// and safe for concurrent use.
type Builder struct {
	loader source.Loader
}

// Load reads and checks the sources of a build without running it.
func (b *Builder) Load(files *tree.Tree, dir string, options Options) (*source.Graph, error) {
	return b.loader.Load(files, dir, options.Options)
}

// Build builds dir, reading only through files.
func (b *Builder) Build(files *tree.Tree, dir string, options Options) (Result, error) {
	graph, err := b.Load(files, dir, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{Warnings: graph.Warnings(), Hermetic: !options.Remote && !options.Helm && !graph.NamesAbsolutePath}
	err = withKustomize(graph, options, func() error {
		var objects []*resource.Resource
		if objects, err = runKrusty(files, graph, options); err != nil {
			return explain(files, graph, err)
		}
		result.Data, err = emit(objects)
		if err != nil {
			return explain(files, graph, err)
		}
		return nil
	})
	return result, err
}
