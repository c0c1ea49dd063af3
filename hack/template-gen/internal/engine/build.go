// Package engine turns a source directory into the bytes that `kustomize build`
// gives for it, and says where each value came from. It keeps kustomize's global
// state, its crashes and its ways around the file system away from everything else.
//
// A build goes through three sub-packages in turn, and uses four more:
//
//	source   reads the files, and checks them before kustomize's code sees them
//	loop     applies the steps of each kustomization
//	printer  writes the objects
//	remote   fetches repositories, files and charts, and keeps the lock
//	fields   knows which fields hold labels, names and merge keys
//	failure  turns an error into a finding
//	trace    reads the history that loop keeps
//
// Only a build with Options.Reference goes to krusty, the library behind the
// kustomize command. The tests check that the loop gives the same bytes as krusty.
package engine

import (
	"errors"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/failure"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/printer"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// KustomizeVersion is the release of the kustomize command whose bytes a build gives.
const KustomizeVersion = loop.KustomizeVersion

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

	// Hermetic is set if the bytes follow from what was read through the tree alone. A
	// chart's do not: they also depend on helm's version, and may hold random values.
	Hermetic bool
	ByKrusty bool
}

// Builder shares work between the builds of one run. The zero Builder is ready,
// and safe for concurrent use.
type Builder struct {
	loader  source.Loader
	loop    loop.Cache
	printer printer.Printer
	tracer  trace.Tracer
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
	if err := graph.CheckFetched(); err != nil {
		return Result{}, err
	}
	contents := graph.Contents(graph.Root)
	krustyFetches := options.Reference && options.Remote && (len(graph.Remotes) > 0 || contents.Unforeseen)
	result := Result{
		Warnings: graph.Warnings(), ByKrusty: options.Reference,
		Hermetic: !krustyFetches && !contents.HasChart && !graph.NamesAbsolutePath,
	}
	var built trace.Build
	if !options.Reference || options.KeepQuotes { // only the loop knows where a value is written
		built, err = b.runLoop(graph, options)
		if err != nil {
			return result, err
		}
	}
	var documents []*yaml.Node
	if options.Reference {
		documents, result.Data, err = runKrusty(files, graph, options)
	} else {
		documents, result.Data, err = b.print(built)
	}
	if err == nil && options.KeepQuotes {
		result.Data, err = keepQuotes(result.Data, documents, b.tracer.Of([]trace.Build{built}, asObjects(documents)))
	}
	return result, err
}

// Steps builds a graph, and returns its objects with every step that made them.
func (b *Builder) Steps(graph *source.Graph, options Options) (*loop.Result, error) {
	built, err := b.runLoop(graph, options)
	return built.Result, err
}

func (b *Builder) runLoop(graph *source.Graph, options Options) (built trace.Build, err error) {
	built.Graph = graph
	run := func(has schemaNeed) (err error) {
		built.Result, err = b.loop.Build(graph, options.KeepOrder, has >= builtInSchema)
		return err
	}
	need := commonSchema
	if graph.HasSchema() {
		need = ownSchema
	}
	err = withKustomize(need, run)
	if errors.Is(err, loop.ErrNeedsSchema) {
		err = withKustomize(builtInSchema, run)
	}
	if err != nil {
		return built, failure.OfLoop(graph, err)
	}
	return built, nil
}

func (b *Builder) print(built trace.Build) (documents []*yaml.Node, data []byte, err error) {
	documents = slice.Map(built.Result.Objects, func(object *loop.Object) *yaml.Node { return object.Document() })
	data, err = b.printer.Print(documents)
	if unprintable, ok := errors.AsType[*printer.Error](err); ok {
		err = failure.OfPrinter(built.Graph, built.Result.Objects[unprintable.Index], err)
	}
	return documents, data, err
}

func asObjects(documents []*yaml.Node) []manifest.Object {
	return slice.Map(documents, func(document *yaml.Node) manifest.Object {
		return manifest.NewObject(kyaml.NewRNode(document).YNode())
	})
}

// Trace builds dir, and says where each value of its objects came from.
func (b *Builder) Trace(files *tree.Tree, dir string, options Options) (*trace.Template, error) {
	result, err := b.Build(files, dir, options)
	if err != nil {
		return nil, err
	}
	output, err := manifest.Parse(dir, result.Data)
	if err != nil {
		return nil, err
	}
	graph, err := b.Load(files, dir, options)
	if err != nil {
		return nil, err
	}
	return b.TraceOutput([]*source.Graph{graph}, options, output)
}

// TraceOutput says where each value of an output came from, which was built from
// graphs and files. A graph that this Builder has built is not built again.
func (b *Builder) TraceOutput(graphs []*source.Graph, options Options, output []manifest.Object,
	files ...trace.File) (*trace.Template, error) {
	var builds []trace.Build
	for _, graph := range graphs {
		built, err := b.runLoop(graph, options)
		if err != nil {
			return nil, err
		}
		builds = append(builds, built)
	}
	return b.tracer.Of(builds, output, files...), nil
}
