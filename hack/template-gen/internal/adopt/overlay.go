package adopt

import (
	"context"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// order is a value of the target key order.
type order int

const (
	sorted order = iota
	asWritten
)

var orders = []order{sorted, asWritten}

// overlay is one directory that can be a target's source.
type overlay struct {
	dir      string
	needs    source.Options // what its build must be allowed
	built    string         // empty if it was not built
	unsorted func() string  // builds it in source order, which few repositories need
	reads    []string
	failure  *finding.Finding
	bases    []*overlay
	isBase   bool
	graph    *source.Graph // nil if its sources cannot be read

	isLeftOut bool // it failed among the other targets too
}

func (o *overlay) name() string   { return path.Base(o.dir) }
func (o *overlay) parent() string { return path.Base(path.Dir(o.dir)) }

func (o *overlay) builtIn(in order) string {
	if in == asWritten && o.built != "" {
		return o.unsorted()
	}
	return o.built
}

// needsOutside reports whether building the overlay needs the network or helm.
func (o *overlay) needsOutside() bool { return o.needs.Remote || o.needs.Helm }

// isUnrestricted allows for an overlay that fails for lack of an output, which may lie anywhere.
func (o *overlay) isUnrestricted() bool {
	return o.needs.Unrestricted || o.failure != nil && !o.needsOutside()
}

// hasRead reports whether a file is among the sources. It takes a nil overlay too.
func (o *overlay) hasRead(name string) bool {
	return o != nil && (slices.Contains(o.reads, name) || o.graph != nil && o.graph.HasRead(name))
}

// isTemplate reports whether the overlay builds a cluster template or a ClusterClass.
func (o *overlay) isTemplate() bool { return holdsCluster.MatchString(o.built) }

var holdsCluster = regexp.MustCompile(`(?m)^kind: "?Cluster(Class)?"?\s*$`)

func (o *overlay) target(in order) *plan.Target {
	entry := config.NewEntry()
	entry.From = o.dir
	if o.needs.Unrestricted {
		entry.LoadRestrictor = "none"
	}
	if in == asWritten {
		entry.Order = "source"
	}
	return &plan.Target{Output: o.dir, Sources: []string{o.dir}, Entry: &entry}
}

// build builds each overlay, offline and without running a program.
func (r *repository) build(ctx context.Context, options pipeline.Options) error {
	var loader source.Loader
	var targets []*plan.Target
	for _, o := range r.overlays {
		r.load(&loader, o)
		if o.failure == nil {
			targets = append(targets, o.target(sorted))
		}
	}
	runner := pipeline.New(&plan.Plan{Config: config.Default(), Tree: r.tree}, options)
	results, err := runner.Run(ctx, targets)
	for _, result := range results {
		o := r.byDir[result.Target.Output]
		o.built, o.reads = string(result.Data), result.Reads.Files()
		if result.Failed() {
			o.failure = result.Errors[0]
		}
		o.unsorted = sync.OnceValue(func() string { return string(runner.Result(ctx, o.target(asWritten)).Data) })
		for _, name := range o.reads {
			r.read[name] = true
		}
	}
	return err
}

// load finds the fewest permissions that an overlay needs, and its bases.
func (r *repository) load(loader *source.Loader, o *overlay) {
	for _, needs := range []source.Options{
		{}, {Unrestricted: true}, {Remote: true}, {Helm: true}, {Remote: true, Helm: true},
		{Unrestricted: true, Remote: true}, {Unrestricted: true, Helm: true}, {Unrestricted: true, Remote: true, Helm: true},
	} {
		graph, err := loader.Load(r.tree, o.dir, needs) // follows no URL, and runs nothing
		if !needs.Remote && !needs.Helm {
			o.failure = nil
			if err != nil {
				o.failure = finding.All(err)[0]
			}
		}
		if err != nil {
			continue
		}
		o.needs, o.graph = needs, graph
		for _, k := range graph.Kustomizations {
			if base := r.byDir[k.Dir]; base != nil && k != graph.Root {
				o.bases, base.isBase = append(o.bases, base), true
			}
		}
		return
	}
}
