package modernize

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func newConversion(ctx context.Context, project change.Project, request Request) (*conversion, error) {
	excluded, err := change.NewExclusion(ctx, request.Exclude, project)
	if err != nil {
		return nil, err
	}
	readers, err := project.Readers(ctx)
	if err != nil {
		return nil, err
	}
	runner := project.Runner.ForReports()
	c := &conversion{ctx: ctx, runner: runner, files: runner.Files(ctx), readers: readers, excluded: excluded, draft: draft{}}
	chosen, err := c.choose(request.Selectors)
	if err != nil {
		return nil, err
	}
	all, err := runner.Sources(ctx, plan.WithoutPrograms(slices.Concat(readers.Targets, readers.Overlays)))
	if err != nil {
		return nil, err
	}
	var targets []*plan.Target // those that must build
	for _, sources := range all {
		c.addBuilds(sources)
		if !slices.Contains(chosen, sources.Target) {
			continue
		}
		hasWork := c.selectKustomizations(sources)
		if !readers.IsOverlay(sources.Target) && (hasWork || sources.Err != nil) {
			targets = append(targets, sources.Target)
		}
	}
	c.selected = slices.Compact(slices.Sorted(slices.Values(c.selected)))
	slices.SortStableFunc(c.builds, func(a, b *build) int {
		return cmp.Compare(len(a.graph.Kustomizations), len(b.graph.Kustomizations))
	})
	results, err := runner.Run(ctx, targets)
	if err == nil {
		_, err = pipeline.Problems(results)
	}
	return c, err
}

// choose returns the targets and the overlays that the selectors name, and that are not excluded.
func (c *conversion) choose(selectors []plan.Selector) (chosen []*plan.Target, err error) {
	if len(selectors) == 0 {
		overlays, err := c.ownOverlays()
		if err != nil {
			return nil, err
		}
		chosen = slices.Concat(c.readers.Targets, overlays)
	}
	for _, selector := range selectors {
		named := c.runner.Plan.Matching([]plan.Selector{selector})
		if len(named) == 0 {
			named = append(c.overlaysIn(selector.Path), c.targetsIn(selector.Path)...)
		}
		if len(named) == 0 {
			problem := c.runner.Plan.NoMatch(selector)
			if len(c.runner.Plan.Inactive) == 0 { // else it may name the profile to add
				problem.Then("name a target, or a directory that holds kustomizations")
			}
			return nil, problem
		}
		chosen = append(chosen, named...)
	}
	return slice.Filter(chosen, func(target *plan.Target) bool { return !c.excluded.CoversTarget(target) }), nil
}

// ownOverlays returns the overlays that are converted unasked. It points out the first other one with deprecated fields.
func (c *conversion) ownOverlays() (own []*plan.Target, err error) {
	isIgnored, err := c.runner.Plan.Tree.Ignored(c.ctx)
	if err != nil {
		return nil, err
	}
	var outside, ignored []string
	for _, overlay := range c.readers.Overlays {
		files := source.KustomizationFiles(c.files, overlay.Output)
		switch {
		case !tree.Within(".", overlay.Output):
			outside = append(outside, files...)
		case slices.ContainsFunc(files, isIgnored):
			ignored = append(ignored, files...)
		default:
			own = append(own, overlay)
		}
	}
	if i := slices.IndexFunc(outside, c.isDeprecated); i >= 0 {
		c.note(outsideTheProject(outside[i]))
	}
	if i := slices.IndexFunc(ignored, c.isDeprecated); i >= 0 {
		c.note(finding.In(ignored[i], "kustomizations that git ignores, such as this one, keep their deprecated fields").
			Then("to convert one, name its directory and add --force"))
	}
	return own, nil
}

func (c *conversion) isDeprecated(file string) bool {
	return !c.excluded.Covers(file) && len(deprecatedIn(c.text(file))) > 0
}

func outsideTheProject(file string) *finding.Finding {
	return finding.In(file, "kustomizations outside the project, such as this one, keep their deprecated fields").
		Then("run the command from a directory that holds them all, or move template-gen.yaml there")
}

func (c *conversion) overlaysIn(dir string) []*plan.Target {
	return slice.Filter(c.readers.Overlays, func(overlay *plan.Target) bool { return tree.Within(dir, overlay.Output) })
}

func (c *conversion) targetsIn(dir string) []*plan.Target {
	return slice.Filter(c.runner.Plan.Targets, func(target *plan.Target) bool {
		return slices.ContainsFunc(target.Sources, func(name string) bool { return tree.Within(dir, name) })
	})
}

func (c *conversion) addBuilds(sources pipeline.Sources) {
	for _, graph := range sources.Graphs {
		c.builds = append(c.builds, &build{graph: graph, options: pipeline.BuildOptions(sources.Target)})
	}
}

// selectKustomizations selects those that a target or an overlay reads. It reports whether one has a deprecated field.
func (c *conversion) selectKustomizations(sources pipeline.Sources) (hasWork bool) {
	var files []string
	if sources.Err != nil { // there may be no graph
		files = slice.Filter(c.readers.Inputs(sources.Target), func(name string) bool { return source.IsKustomizationName(path.Base(name)) })
	}
	for _, graph := range sources.Graphs {
		for _, k := range graph.Kustomizations {
			if !k.IsAddon {
				files = append(files, k.File)
			}
		}
	}
	for _, file := range files {
		switch {
		case c.mayEdit(file):
			c.selected = append(c.selected, file)
			hasWork = hasWork || c.isDeprecated(file)
		case !c.isDeprecated(file):
		case tree.IsRemote(file) || tree.Within(".", file):
			c.note(finding.In(file, "this kustomization is remote, vendored or generated, so it keeps its deprecated fields").
				Then("convert it where it comes from"))
		default:
			c.note(outsideTheProject(file))
		}
	}
	return hasWork
}

func (c *conversion) note(note *finding.Finding) { c.notes = append(c.notes, note) }

func (c *conversion) mayEdit(file string) bool {
	isVendored := vendored().MatchString(file)
	return tree.Within(".", file) && !c.excluded.Covers(file) && !isVendored && c.runner.Plan.Producer(file) == nil
}

var vendored = memo.Regexp(`(^|/)(vendor|node_modules)/`)

// isProvable reports whether a build that works reads a file. A component alone does not count: its patches meet no object.
func (c *conversion) isProvable(file string) bool {
	return slices.ContainsFunc(c.buildsReading(file), func(b *build) bool { return !b.graph.Root.IsComponent() })
}

// isRoot reports whether a file is the kustomization at the top of a build.
func (c *conversion) isRoot(file string) bool {
	return slices.ContainsFunc(c.builds, func(b *build) bool { return b.graph.Root.File == file })
}

// readersOf returns the targets and overlays on which an edit of files can be proven, and a finding for each other overlay.
func (c *conversion) readersOf(files ...string) (provable []*plan.Target, unproven []*finding.Finding) {
	provable, unproven = c.readers.Provable(c.ctx, c.readers.Of(files))
	provable = slice.Filter(plan.WithoutPrograms(provable), func(target *plan.Target) bool {
		return !c.excluded.CoversTarget(target) || !c.runner.Result(c.ctx, target).Failed()
	})
	return provable, slice.Filter(unproven, func(problem *finding.Finding) bool { return !c.excluded.Covers(problem.Pos.File) })
}

// whyUnbuilt is the finding for a kustomization that no working build reads.
func (c *conversion) whyUnbuilt(file string) *finding.Finding {
	dir := path.Dir(file)
	if !source.IsBuildable(c.files, dir) {
		return finding.In(file, "no overlay that builds uses this component, so it was not converted").
			Then("use it in an overlay and run the command again, or convert it by hand")
	}
	problem := finding.In(file, "this kustomization does not build, so it was not converted").
		Then("make it build and run the command again, or leave it out with --exclude")
	return c.notingWhyItFails(problem, dir)
}

// notingWhyItFails adds the first error of the overlay in a directory. It leaves out the line, which an edit may move.
func (c *conversion) notingWhyItFails(problem *finding.Finding, dir string) *finding.Finding {
	i := slices.IndexFunc(c.readers.Overlays, func(overlay *plan.Target) bool { return overlay.Output == dir })
	if i < 0 {
		return problem
	}
	result := c.runner.Result(c.ctx, c.readers.Overlays[i])
	if !result.Failed() {
		return problem
	}
	first := result.Errors[0]
	return problem.Noting(finding.Pos{File: first.Pos.File}, "%s", strings.TrimSuffix(first.Cause+"; "+first.Next, "; "))
}
