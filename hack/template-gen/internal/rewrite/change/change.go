// Package change takes edits of sources to the disk. It builds the project as it would
// be with the edits, and then writes the sources and their outputs, all or none.
package change

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Project is a project before any edit.
type Project struct {
	Runner  *pipeline.Runner
	options pipeline.Options
	targets []*plan.Target
}

// NewProject prepares to build a plan, with and without edits.
func NewProject(p *plan.Plan, options pipeline.Options) Project {
	targets := plan.Templates(p.Targets)
	for _, target := range plan.Templates(p.Inactive) {
		// Its output is not written, so it need not have the values that its profile gives.
		unfilled, entry := *target, *target.Entry
		unfilled.Entry, entry.Processor, entry.Replace = &entry, "", nil
		targets = append(targets, &unfilled)
	}
	return Project{pipeline.New(p, options), options, targets}
}

// Targets are those of every profile, without the pages.
func (p Project) Targets() []*plan.Target { return slices.Clone(p.targets) }

// Inputs returns the files that each target reads, without symbolic links. For a target that cannot
// be loaded, they are those that were read before it failed, and those that its kustomizations name.
func (p Project) Inputs(ctx context.Context) (map[*plan.Target][]string, error) {
	runner := p.Runner.ForReports()
	all, err := runner.Sources(ctx, p.Targets())
	inputs, files := map[*plan.Target][]string{}, runner.Files(ctx)
	for _, sources := range all {
		names := realPaths(files, sources.Reads.Files())
		if sources.Err != nil {
			names = withNamedFiles(files, names)
		}
		inputs[sources.Target] = names
	}
	return inputs, err
}

func realPaths(files *tree.Tree, names []string) (paths []string) {
	for _, name := range names {
		if entry, err := files.Stat(name); err == nil {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// commentOrWord cuts a kustomization into what may be paths, even if it is not YAML.
var commentOrWord = memo.Regexp(`#.*|[^\s,\[\]{}"'=]+`)

// withNamedFiles adds the files and the kustomizations that any word of a kustomization names, and so on.
func withNamedFiles(files *tree.Tree, names []string) []string {
	for i := 0; i < len(names); i++ {
		file, err := files.Read(names[i])
		if err != nil || !source.IsKustomizationName(path.Base(names[i])) {
			continue
		}
		for _, word := range commentOrWord().FindAllString(string(file.Data), -1) {
			name := tree.Join(path.Dir(names[i]), word)
			named := realPaths(files, append(source.KustomizationFiles(files, name), name))
			names = append(names, slice.Without(named, func(each string) bool { return slices.Contains(names, each) })...)
		}
	}
	return names
}

// Edited is a project with some sources changed, in memory.
type Edited struct {
	Sources []edit.Change
	Outputs []Output // set by Regenerate

	before Project
	runner *pipeline.Runner
}

// Output is an output that the edits change.
type Output struct {
	edit.Change
	Private  bool // it holds a value from --set or --values
	wasStale bool // the file on disk was not what the old sources gave
}

// With lays edited sources over the project.
func (p Project) With(sources []edit.Change) (*Edited, error) {
	old := p.Runner.Plan
	edited, err := plan.Partial(old.Config, old.Tree.WithEdits(contents(sources)))
	if err != nil {
		return nil, err
	}
	return &Edited{Sources: sources, before: p, runner: pipeline.New(edited, p.options)}, nil
}

func contents(changes []edit.Change) map[string][]byte {
	files := map[string][]byte{}
	for _, change := range changes {
		files[change.Name] = change.New
	}
	return files
}

// Pair is a target's result before the edits and after them.
type Pair struct{ Old, New *pipeline.Result }

// Build builds targets both ways, with placeholders for the values from --set and --values.
func (e *Edited) Build(ctx context.Context, targets []*plan.Target) ([]Pair, error) {
	return e.build(ctx, e.before.Runner.ForReports(), e.runner.ForReports(), targets)
}

func (e *Edited) build(ctx context.Context, before, after *pipeline.Runner, targets []*plan.Target) ([]Pair, error) {
	all := after.Plan.Targets
	pairs, err := pipeline.Each(ctx, after.Jobs(), targets, func(target *plan.Target) Pair {
		same := target
		if i := slices.IndexFunc(all, func(t *plan.Target) bool { return t.Entry == target.Entry && t.Output == target.Output }); i >= 0 {
			same = all[i]
		}
		return Pair{before.Result(ctx, target), after.Result(ctx, same)}
	})
	if err != nil {
		return nil, err
	}
	results := slice.Map(pairs, func(pair Pair) *pipeline.Result { return pair.New })
	_, err = pipeline.Problems(results)
	return pairs, err
}

// Regenerate builds the outputs of targets that this profile writes, and the pages about them.
// A program's output is left out, because the program would read the old sources from the disk.
func (e *Edited) Regenerate(ctx context.Context, targets []*plan.Target) error {
	old := e.before.Runner.Plan
	targets = slice.Without(targets, func(t *plan.Target) bool { return old.Producer(t.Output) != t || t.IsRun() })
	pairs, err := e.build(ctx, e.before.Runner, e.runner, targets)
	if err != nil {
		return err
	}
	pages, err := e.pages(ctx, targets)
	if err != nil {
		return err
	}
	for _, pair := range append(pairs, pages...) {
		changed := Output{Change: edit.Change{Name: pair.New.Target.Output, New: pair.New.Data}, Private: pair.New.Private}
		if file, err := old.Tree.Read(changed.Name); err == nil {
			changed.Old = file.Data
			changed.wasStale = pair.Old.Target.Entry.Committed && !bytes.Equal(withoutCR(file.Data), withoutCR(pair.Old.Data))
		} else if pair.New.Private || pair.New.Target.Entry.Processor != "" {
			continue // generate creates such a file for its owner alone
		}
		if !bytes.Equal(pair.Old.Data, pair.New.Data) && !bytes.Equal(withoutCR(changed.Old), withoutCR(changed.New)) {
			e.Outputs = append(e.Outputs, changed)
		}
	}
	return nil
}

// withoutCR undoes what git does to line ends in a checkout on Windows.
func withoutCR(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }

// CheckCommitted fails if Write would overwrite something that git does not have.
func (e *Edited) CheckCommitted(ctx context.Context) error {
	var names []string
	for _, source := range e.Sources {
		if source.Old != nil {
			names = append(names, source.Name)
		}
	}
	for _, changed := range e.Outputs {
		if changed.wasStale {
			names = append(names, changed.Name)
		}
	}
	names, err := e.before.Runner.Plan.Tree.Uncommitted(ctx, names)
	if err != nil || len(names) == 0 {
		return err
	}
	problem := finding.In(names[0], "this file is untracked or has unstaged changes, so git could not undo an edit").
		Then("commit or stage your changes, or add --force")
	for _, name := range names[1:] {
		problem.Noting(finding.Pos{File: name}, "the same goes for this file")
	}
	return problem
}

// Write writes the sources and the outputs, all or none.
func (e *Edited) Write(ctx context.Context) error {
	files := contents(e.Sources)
	for _, changed := range e.Outputs {
		files[changed.Name] = changed.New
	}
	for _, source := range e.Sources {
		if err := output.CheckName(source.Name); err != nil {
			return finding.In(source.Name, "this source needs an edit, but %v", err).
				Then("move template-gen.yaml to a directory that holds all the sources")
		}
	}
	dir, err := output.Open(e.before.Runner.Plan.Tree.Root())
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := e.checkUnchanged(); err != nil {
		return err
	}
	return dir.WriteAll(files)
}

// checkUnchanged fails if a source was saved since it was read, as by an editor or another run.
func (e *Edited) checkUnchanged() error {
	for _, source := range e.Sources {
		if source.Old == nil {
			continue
		}
		now, err := tree.ReadPath(e.before.Runner.Plan.Tree.Abs(source.Name))
		if err != nil || !bytes.Equal(now, source.Old) {
			return finding.In(source.Name, "this file was changed while the command ran").Then("run the command again")
		}
	}
	return nil
}
