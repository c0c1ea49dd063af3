// Package change takes edits of sources to the disk. It builds the project as it would
// be with the edits, and then writes the sources and their outputs, all or none.
package change

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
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

// Replanned plans a project as it would be with some files written, of which the config may be one.
func Replanned(p *plan.Plan, files map[string][]byte) (*plan.Plan, error) {
	edited := p.Tree.WithEdits(files)
	cfg, err := config.Load(edited, p.Config.File)
	if err != nil {
		return nil, err
	}
	cfg.Profile = p.Config.Profile
	return plan.Partial(cfg, edited)
}

// WithNewTargets is With for edits that only make sense with their edit of the config.
func (p Project) WithNewTargets(sources []edit.Change) (*Edited, error) {
	edited, err := Replanned(p.Runner.Plan, contents(sources))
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

// Runners returns the project without the edits and with them, for checks of the results in a Pair.
func (e *Edited) Runners() (before, after *pipeline.Runner) {
	return e.before.Runner.ForReports(), e.runner.ForReports()
}

// Pair is a target's result before the edits and after them.
type Pair struct{ Old, New *pipeline.Result }

// Build builds targets both ways, with placeholders for the values from --set and --values.
func (e *Edited) Build(ctx context.Context, targets []*plan.Target) ([]Pair, error) {
	return e.build(ctx, e.before.Runner.ForReports(), e.runner.ForReports(), targets)
}

func (e *Edited) build(ctx context.Context, before, after *pipeline.Runner, targets []*plan.Target) ([]Pair, error) {
	pairs, err := pipeline.Each(ctx, after.Jobs(), targets, func(target *plan.Target) Pair {
		isSame := func(other *plan.Target) bool { return other.Entry == target.Entry && other.Output == target.Output }
		same := cmp.Or(slice.Find(after.Plan.Targets, isSame), target)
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
	for _, pair := range append(pairs, e.pages(ctx, targets)...) {
		changed := Output{Private: pair.New.Private}
		changed.Name, changed.New = pair.New.Target.Output, pair.New.Data
		if file, err := old.Tree.Read(changed.Name); err == nil {
			changed.Old = file.Data
			changed.wasStale = pair.Old.Target.Entry.Committed && !sameLines(file.Data, pair.Old.Data)
		} else if pair.New.Private || pair.New.Target.Entry.Processor != "" {
			continue // generate creates such a file for its owner alone
		}
		if !bytes.Equal(pair.Old.Data, pair.New.Data) && !sameLines(changed.Old, changed.New) {
			e.Outputs = append(e.Outputs, changed)
		}
	}
	return ctx.Err()
}

// pages builds, before and after the edits, each page that describes an edited file or one of these targets.
// A page proves nothing, so one that fails for a reason of its own stops no edit.
func (e *Edited) pages(ctx context.Context, targets []*plan.Target) (pairs []Pair) {
	isAffected := func(described *plan.Target) bool {
		return slices.ContainsFunc(targets, func(t *plan.Target) bool { return t.Output == described.Output }) ||
			slices.ContainsFunc(e.Sources, func(each edit.Change) bool { return each.Name == described.Output })
	}
	affected := slice.Filter(e.before.Runner.Plan.Targets, func(t *plan.Target) bool {
		now := cmp.Or(e.runner.Plan.Producer(t.Output), t) // the edits may give it more to describe
		return slices.ContainsFunc(slices.Concat(t.Described, now.Described), isAffected)
	})
	for _, page := range affected {
		if same := e.runner.Plan.Producer(page.Output); same != nil {
			pairs = append(pairs, Pair{e.before.Runner.Result(ctx, page), e.runner.Result(ctx, same)})
		}
	}
	return slice.Filter(pairs, func(pair Pair) bool { return !pair.New.Failed() })
}

// sameLines overlooks what git does to line ends in a checkout on Windows.
func sameLines(a, b []byte) bool {
	crlf, lf := []byte("\r\n"), []byte("\n")
	return bytes.Equal(bytes.ReplaceAll(a, crlf, lf), bytes.ReplaceAll(b, crlf, lf))
}
