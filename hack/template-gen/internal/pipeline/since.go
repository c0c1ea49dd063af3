package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Comparison is what the change since a commit does to the templates.
type Comparison struct {
	Ref         string
	Files       []diff.File // the templates whose bytes differ, by path
	Compared    int         // the selected templates of both sides, including those of NotCompared
	Pages       int         // those of Compared that are pages, and no templates
	NotCompared []Gap       // by path; a change to the known sources of such a template is still in Files
	HadNoConfig bool        // the commit is from before the config, so today's config was used
	Warnings    []*finding.Finding
	Err         error // every target that failed, on either side

	Past, Now *Runner  // the two sides, whose results may be shown
	selected  []string // nil for all
}

// Selects reports whether the command line asks for a template. Without selectors, it asks for any.
func (c *Comparison) Selects(output string) bool {
	return c.selected == nil || slices.Contains(c.selected, output)
}

// File returns the entry of Files for a template, or nil.
func (c *Comparison) File(output string) *diff.File {
	if i := slices.IndexFunc(c.Files, func(file diff.File) bool { return file.Path == output }); i >= 0 {
		return &c.Files[i]
	}
	return nil
}

// Gap is a template that may have changed in a way that --since cannot see.
type Gap struct{ Output, Reason string }

// Differs reports whether any template was added, removed or changed in its objects.
func (c *Comparison) Differs() bool { return slices.ContainsFunc(c.Files, diff.File.Differs) }

// side is the project at one of the two times.
type side struct {
	filled    *Runner // with the values from outside the config
	shown     *Runner // with placeholders for them
	templates map[string]*plan.Target
	results   []*Result
}

func newSide(r *Runner) *side {
	s := &side{filled: r, shown: r.ForReports(), templates: map[string]*plan.Target{}}
	if !r.HasOutsideValues() {
		s.shown = r.withPlaceholders() // it also builds what lacks a value
	}
	for _, name := range r.Plan.Kept(r.Plan.Targets) {
		s.templates[name] = plan.KeptTarget(name)
	}
	for _, target := range r.Plan.Targets {
		s.templates[target.Output] = target
	}
	return s
}

func (s *side) build(ctx context.Context, names []string, progress func(done, total int)) (err error) {
	own := slice.Filter(names, func(name string) bool { return s.templates[name] != nil })
	targets := slice.Map(own, func(name string) *plan.Target { return s.templates[name] })
	s.results, err = s.shown.run(ctx, targets, progress)
	return err
}

// result builds a template with one of the side's two runners. It is nil if this side has no such template.
func (s *side) result(ctx context.Context, r *Runner, name string) *Result {
	if s.templates[name] == nil {
		return nil
	}
	return r.Result(ctx, s.templates[name])
}

// Since builds the selected templates from their sources, as they are and as they
// were at a git revision. A selector may name a template that only one side has.
// The commit can be read until ctx ends.
func (r *Runner) Since(ctx context.Context, ref string, selectors []plan.Selector) (*Comparison, error) {
	r, _, err := r.complete(ctx) // what a sparse checkout leaves out has not been removed
	if err != nil {
		return nil, err
	}
	pastPlan, err := r.Plan.AtCommit(ctx, ref)
	if err != nil {
		return nil, err
	}
	past, now := newSide(New(pastPlan, r.options)), newSide(r)
	names, err := selectInBoth(now, past, selectors)
	if err != nil {
		return nil, err
	}
	// The old commit is built first, so that each unchanged target is then in the cache.
	for _, s := range []*side{past, now} {
		if err := s.build(ctx, names, r.options.Progress); err != nil {
			return nil, err
		}
	}
	c := &Comparison{Ref: ref, Compared: len(names), Past: past.shown, Now: now.shown}
	c.HadNoConfig = pastPlan.Config == r.Plan.Config && pastPlan.Config.File != ""
	if len(selectors) > 0 {
		c.selected = names
	}
	c.Warnings, c.Err = Problems(now.results)
	c.Warnings = append(c.Warnings, pastPlan.Tree.CommitWarnings()...)
	_, pastErr := Problems(slice.Without(past.results, lacksRemote))
	c.Err = errors.Join(c.Err, plan.AsOf(ref, withoutRepeats(pastErr, c.Err)))
	for _, name := range names {
		if cmp.Or(now.templates[name], past.templates[name]).IsPage() {
			c.Pages++
		}
		if reason := gapIn(past.result(ctx, past.shown, name), now.result(ctx, now.shown, name)); reason != "" {
			c.NotCompared = append(c.NotCompared, Gap{name, reason})
		}
	}
	files, err := Each(ctx, r.options.Jobs, names, func(name string) diff.File { return compare(ctx, name, past, now) })
	c.Files = slices.DeleteFunc(files, func(file diff.File) bool { return file.Result == nil })
	return c, err
}

// withoutRepeats drops the old commit's errors that the working tree has too, such as a missing program.
func withoutRepeats(past, now error) error {
	return finding.Join(slices.DeleteFunc(finding.All(past), func(old *finding.Finding) bool {
		isSame := func(f *finding.Finding) bool { return f.Cause == old.Cause && f.Pos.File == old.Pos.File }
		return slices.ContainsFunc(finding.All(now), isSame)
	}))
}

// selectInBoth lists the templates that the selectors name on either side. A group includes its keep files.
func selectInBoth(now, past *side, selectors []plan.Selector) ([]string, error) {
	var names []string
	if len(selectors) == 0 {
		names = slices.AppendSeq(slices.Collect(maps.Keys(now.templates)), maps.Keys(past.templates))
	}
	for _, selector := range selectors {
		before := len(names)
		for _, s := range []*side{now, past} {
			p := s.filled.Plan
			targets := p.Matching([]plan.Selector{selector})
			for _, target := range targets {
				names = append(names, target.Output)
			}
			if p.IsGroup(selector.Text) {
				names = append(names, p.Kept(targets)...)
			} else if s.templates[selector.Path] != nil {
				names = append(names, selector.Path)
			}
		}
		if len(names) == before {
			return nil, now.filled.Plan.NoMatch(selector)
		}
	}
	return slice.Unique(names), nil
}

// gapIn says why two results cannot be fully compared, or returns "".
func gapIn(before, after *Result) string {
	if before != nil && lacksRemote(before) {
		return oldRemoteGone + ", and no committed output can stand in for that side"
	}
	if before == nil || after == nil || before.Failed() || after.Failed() {
		return ""
	}
	return cmp.Or(after.Untracked, before.Untracked)
}

// compare gives a File without a Result if there is nothing to say.
func compare(ctx context.Context, name string, past, now *side) diff.File {
	before, after := past.result(ctx, past.shown, name), now.result(ctx, now.shown, name)
	switch {
	case before != nil && before.Failed() || after != nil && after.Failed():
		return diff.File{}
	case before == nil:
		whole := compareOutputs(after.Target, nil, after.Data, diff.Options{})
		return diff.File{Path: name, Kind: diff.Added, Result: whole}
	case after == nil:
		whole := compareOutputs(before.Target, before.Data, nil, diff.Options{})
		return diff.File{Path: name, Kind: diff.Removed, Result: whole}
	}
	options := diff.Options{QuotesCount: after.Target.Entry.KeepsQuotes() || before.Target.Entry.KeepsQuotes()}
	file := diff.File{Path: name, Kind: diff.Changed}
	file.Result = compareOutputs(after.Target, before.Data, after.Data, options)
	switch {
	case file.Differs():
	case headerDiffers(before.Target, after.Target) && !bytes.Equal(before.Data, after.Data):
		file.Result = diff.Unexplained(name, "its header changes")
	case (before.Private || after.Private) && hiddenChange(ctx, name, past, now, options):
		file.Result = hiddenDiff(name)
	case bytes.Equal(before.Data, after.Data):
		return diff.File{}
	}
	return file
}

// headerDiffers is false if one side is hand-written, since the comments of such a file count as formatting.
func headerDiffers(before, after *plan.Target) bool {
	return !before.IsKept() && !after.IsKept() && before.Entry.HeaderLines() != after.Entry.HeaderLines()
}

// hiddenChange reports a change that the placeholders cover up. If the values
// were not given, it goes by whether the config still fills them in the same way.
func hiddenChange(ctx context.Context, name string, past, now *side, options diff.Options) bool {
	before, after := past.result(ctx, past.filled, name), now.result(ctx, now.filled, name)
	if !before.Failed() && !after.Failed() {
		return diff.Outputs(name, before.Data, after.Data, options).Differs()
	}
	before, after = past.result(ctx, past.shown, name), now.result(ctx, now.shown, name)
	return before.privateSettings != after.privateSettings
}
