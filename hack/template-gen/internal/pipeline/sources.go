package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Sources is what a target is built from.
type Sources struct {
	Target *plan.Target
	Graphs []*source.Graph // one for each source directory; none for a file or a program
	Reads  tree.Accesses   // as far as reading got, if there is an error
	Err    error

	// Untracked says why the output depends on more than Reads, if it does.
	Untracked string
}

// Sources reads the sources of targets without building them, except for the outputs that they
// read. Under --no-exec it leaves out remote sources that it cannot have. The only error is that ctx ended.
func (r *Runner) Sources(ctx context.Context, targets []*plan.Target) ([]Sources, error) {
	return Each(ctx, r.options.Jobs, targets, func(target *plan.Target) Sources {
		sources := r.SourcesOf(ctx, target)
		if sources.Err != nil && r.options.NoExec && target.Entry.Remote {
			return r.LocalSourcesOf(ctx, target)
		}
		return sources
	})
}

// LocalSources is Sources without the remote ones. It says which files of the project are
// read, and spares the targets that were not selected a fetch.
func (r *Runner) LocalSources(ctx context.Context, targets []*plan.Target) ([]Sources, error) {
	return Each(ctx, r.options.Jobs, targets, func(t *plan.Target) Sources { return r.LocalSourcesOf(ctx, t) })
}

// LocalSourcesOf is LocalSources for one target.
func (r *Runner) LocalSourcesOf(ctx context.Context, target *plan.Target) Sources {
	return r.sourcesIn(r.Files(ctx).WithRemotes(nil), target)
}

// SourcesOf reads all the sources of one target.
func (r *Runner) SourcesOf(ctx context.Context, target *plan.Target) Sources {
	return r.sourcesIn(r.Files(ctx), target)
}

func (r *Runner) sourcesIn(files *tree.Tree, target *plan.Target) Sources {
	if target.IsPage() {
		return r.pageSources(target)
	}
	files, log := files.Recording()
	sources := Sources{Target: target}
	var errs []*finding.Finding
	if target.IsRun() {
		inputs, err := r.programInputs(files, target.Entry)
		errs, sources.Untracked = finding.All(err), inputs.untracked
	}
	for _, name := range target.Sources {
		if target.ReadsAsFile(name) {
			_, err := readSourceFile(files, target, name)
			errs = append(errs, finding.All(err)...)
			continue
		}
		graph, err := r.builder.Load(files, name, BuildOptions(target))
		if err != nil {
			errs = append(errs, finding.All(err)...)
			continue
		}
		sources.Graphs = append(sources.Graphs, graph)
		if graph.CheckFetched() != nil {
			sources.Untracked = "it has remote sources that were not fetched"
		}
	}
	sources.Untracked = cmp.Or(sources.Untracked, unpinnedReason(log.Accesses))
	if slices.ContainsFunc(log.Accesses.Remotes(), func(each tree.Remote) bool { return each.IsLocked }) {
		_, _ = files.Read(remote.LockFile) // only to record it
	}
	if reason := r.pluginReason(target); reason != "" {
		sources.Untracked = reason
		plugin := r.Plan.Config.Processors[target.Entry.Processor]
		for _, name := range r.namedIn(files, files.Search(), plugin.Command) {
			_, _ = files.Read(name) // only to record it
		}
	}
	sources.Reads, sources.Err = log.Accesses, reaching(target, finding.Join(errs))
	return sources
}

// reaching marks the findings of an error as affecting a target.
func reaching(target *plan.Target, err error) error {
	return finding.Join(finding.Reaching(target.Output, finding.All(err)))
}

// SourceErrors gathers the errors of sources, each once.
func SourceErrors(all []Sources) error {
	return finding.Merged(slice.Map(all, func(sources Sources) error { return sources.Err })...)
}

// Inputs are the files that a target reads, and the directories in which a new
// file counts too, such as those of an addon, a chart or a glob of reads.
func (s Sources) Inputs() []string {
	return slice.Unique(append(s.Reads.Files(), s.Reads.Listed()...))
}
