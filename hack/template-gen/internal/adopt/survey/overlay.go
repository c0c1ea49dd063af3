package survey

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Order is a value of the target key order.
type Order int

// The values of order.
const (
	Sorted Order = iota
	AsWritten
)

// Orders lists them, the usual one first.
var Orders = []Order{Sorted, AsWritten}

// OrderOf is the order in which kustomize prints objects with some flags.
func OrderOf(flags shell.Flags) Order {
	if flags.SourceOrder {
		return AsWritten
	}
	return Sorted
}

// Overlay is one directory that can be a target's source.
type Overlay struct {
	Dir     string
	Needs   source.Options // what its build must be allowed
	Built   string         // empty if it was not built
	Reads   []string
	Failure *finding.Finding
	Bases   []*Overlay
	IsBase  bool

	IsLeftOut bool // it failed among the other targets too

	unsorted func() string // builds it in source order, which few repositories need
	graph    *source.Graph // nil if its sources cannot be read
}

// Name is the name of the overlay's directory.
func (o *Overlay) Name() string { return path.Base(o.Dir) }

// Parent is the name of the directory above it.
func (o *Overlay) Parent() string { return path.Base(path.Dir(o.Dir)) }

// BuiltIn is the build with its objects in some order.
func (o *Overlay) BuiltIn(in Order) string {
	if in == AsWritten && o.Built != "" {
		return o.unsorted()
	}
	return o.Built
}

// NeedsOutside reports whether building the overlay needs the network or helm.
func (o *Overlay) NeedsOutside() bool { return o.Needs.Remote || o.Needs.Helm }

// IsUnrestricted allows for an overlay that fails for lack of an output, which may lie anywhere.
func (o *Overlay) IsUnrestricted() bool {
	return o.Needs.Unrestricted || o.Failure != nil && !o.NeedsOutside()
}

// HasRead reports whether a file is among the sources. It takes a nil overlay too.
func (o *Overlay) HasRead(name string) bool {
	return o != nil && (slices.Contains(o.Reads, name) || o.graph != nil && o.graph.HasRead(name))
}

// IsTemplate reports whether the overlay builds a cluster template or a ClusterClass.
func (o *Overlay) IsTemplate() bool { return HoldsCluster(o.Built) }

var (
	clusterKind = memo.Regexp(`(?m)^kind: "?Cluster(Class)?"?\s*$`)
	crdKind     = memo.Regexp(`(?m)^kind: "?CustomResourceDefinition\b`)
)

// HoldsCluster reports whether a text has a Cluster or a ClusterClass.
func HoldsCluster(text string) bool { return clusterKind().MatchString(text) }

// HoldsCRD reports whether a text has a CustomResourceDefinition.
func HoldsCRD(text string) bool { return crdKind().MatchString(text) }

func (o *Overlay) target(in Order) *plan.Target {
	entry := config.NewEntry()
	entry.From = o.Dir
	if o.Needs.Unrestricted {
		entry.LoadRestrictor = "none"
	}
	if in == AsWritten {
		entry.Order = "source"
	}
	return &plan.Target{Output: o.Dir, Sources: []string{o.Dir}, Entry: &entry}
}

// Build builds each overlay, offline and without running a program.
func (r *Repository) Build(ctx context.Context, options pipeline.Options) error {
	var loader source.Loader
	var targets []*plan.Target
	for _, o := range r.Overlays {
		r.load(&loader, o)
		if o.Failure == nil {
			targets = append(targets, o.target(Sorted))
		}
	}
	runner := pipeline.New(&plan.Plan{Config: config.Default(), Tree: r.Tree}, options)
	results, err := runner.Run(ctx, targets)
	for _, result := range results {
		o := r.ByDir[result.Target.Output]
		o.Built, o.Reads = string(result.Data), result.Reads.Files()
		if result.Failed() {
			o.Failure = result.Errors[0]
		}
		o.unsorted = sync.OnceValue(func() string { return string(runner.Result(ctx, o.target(AsWritten)).Data) })
		for _, name := range o.Reads {
			r.Read[name] = true
		}
	}
	return err
}

// NeedsOf is what the builds of some directories must be allowed.
func (r *Repository) NeedsOf(dirs []string) (needs source.Options) {
	for _, dir := range dirs {
		if o := r.ByDir[dir]; o != nil {
			needs.Unrestricted = needs.Unrestricted || o.Needs.Unrestricted
			needs.Remote, needs.Helm = needs.Remote || o.Needs.Remote, needs.Helm || o.Needs.Helm
		}
	}
	return needs
}

// BuildOf is the build of a directory, or "" if there is none.
func (r *Repository) BuildOf(dir string, in Order) string {
	if o := r.ByDir[dir]; o != nil {
		return o.BuiltIn(in)
	}
	return ""
}

// BuildWith builds a directory as if some files had other contents. It also returns the files that the build reads.
func (r *Repository) BuildWith(
	ctx context.Context, dir string, in Order, contents map[string][]byte, options pipeline.Options,
) (built string, reads []string) {
	o := r.ByDir[dir]
	if o != nil && o.graph != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(contents)), o.HasRead) {
		return o.BuiltIn(in), o.Reads
	}
	edited := &Overlay{Dir: dir, Needs: source.Options{Unrestricted: true}}
	options.Cache, options.Progress = nil, nil
	runner := pipeline.New(&plan.Plan{Config: config.Default(), Tree: r.Tree.WithEdits(contents)}, options)
	result := runner.Result(ctx, edited.target(in))
	return string(result.Data), result.Reads.Files()
}

// load finds the fewest permissions that an overlay needs, and its bases.
func (r *Repository) load(loader *source.Loader, o *Overlay) {
	for _, needs := range []source.Options{
		{}, {Unrestricted: true}, {Remote: true}, {Helm: true}, {Remote: true, Helm: true},
		{Unrestricted: true, Remote: true}, {Unrestricted: true, Helm: true},
		{Unrestricted: true, Remote: true, Helm: true},
	} {
		graph, err := loader.Load(r.Tree, o.Dir, needs) // follows no URL, and runs nothing
		if !needs.Remote && !needs.Helm {
			o.Failure = nil
			if err != nil {
				o.Failure = finding.All(err)[0]
			}
		}
		if err != nil {
			continue
		}
		o.Needs, o.graph = needs, graph
		for _, k := range graph.Kustomizations {
			if base := r.ByDir[k.Dir]; base != nil && k != graph.Root {
				o.Bases, base.IsBase = append(o.Bases, base), true
			}
		}
		return
	}
}
