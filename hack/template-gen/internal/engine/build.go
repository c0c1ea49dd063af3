// Package engine turns a source directory into the bytes that `kustomize build`
// gives for it. It keeps kustomize's global state, crashes and ways around the
// file system away from everything else.
//
// Most cluster templates are built by package replay, which shares bases between
// overlays. Whatever that cannot vouch for goes to krusty, the library behind the command.
package engine

import (
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// KustomizeVersion is the release of the kustomize command whose bytes a build gives.
const KustomizeVersion = "v5.8.2"

// Options are the target keys that change a build.
type Options struct {
	source.Options
	KeepOrder  bool
	KeepQuotes bool
	Reference  bool // build through krusty alone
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
	bases  replay.Bases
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
	err = withKustomize([]*source.Graph{graph}, options, func() error {
		if result.Data, err = b.run(files, graph, options); err != nil {
			return explain(graph, err)
		}
		return nil
	})
	return result, err
}

func (b *Builder) run(files *tree.Tree, graph *source.Graph, options Options) (data []byte, err error) {
	var objects []*resource.Resource
	replayed := false
	if !options.Remote && !options.Reference {
		objects, replayed = b.bases.Build(graph, options.KeepOrder)
	}
	if !replayed {
		if objects, err = runKrusty(files, graph, options); err != nil {
			return nil, err
		}
	}
	if options.KeepQuotes {
		return emitKeepingQuotes(graph, objects)
	}
	return emit(objects)
}

// Trace says where each value of the objects that were built from graphs came from.
func Trace(graphs []*source.Graph, built []manifest.Object) (traced *trace.Template, err error) {
	err = withKustomize(graphs, Options{}, func() error {
		traced = trace.Of(graphs, built)
		return nil
	})
	return traced, err
}
