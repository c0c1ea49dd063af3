package modernize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// findBuilds loads every reader, and selects the kustomizations to convert.
func (c *conversion) findBuilds(selectors []plan.Selector) error {
	chosen, err := c.choose(selectors)
	if err != nil {
		return err
	}
	all, err := c.runner.Sources(c.ctx, plan.WithoutPrograms(c.Readers.All()))
	if err != nil {
		return err
	}
	var targets []*plan.Target // those that must build
	for _, sources := range all {
		for _, graph := range sources.Graphs {
			c.builds = append(c.builds, &build{graph: graph, options: pipeline.BuildOptions(sources.Target)})
		}
		if !slices.Contains(chosen, sources.Target) {
			continue
		}
		hasWork := c.selectKustomizations(sources)
		if !c.Readers.IsOverlay(sources.Target) && (hasWork || sources.Err != nil) {
			targets = append(targets, sources.Target)
		}
	}
	c.selected = slice.Unique(c.selected)
	slices.SortStableFunc(c.builds, func(a, b *build) int {
		return cmp.Compare(len(a.graph.Kustomizations), len(b.graph.Kustomizations))
	})
	results, err := c.runner.Run(c.ctx, targets)
	if err == nil {
		_, err = pipeline.Problems(results)
	}
	return err
}

// choose returns the targets and the overlays that the selectors name, and that are not excluded.
func (c *conversion) choose(selectors []plan.Selector) (chosen []*plan.Target, err error) {
	if len(selectors) == 0 {
		overlays, err := c.ownOverlays()
		if err != nil {
			return nil, err
		}
		chosen = slices.Concat(c.Readers.Targets, overlays)
	}
	for _, selector := range selectors {
		named := c.runner.Plan.Matching([]plan.Selector{selector})
		if len(named) == 0 {
			named = c.readersIn(selector.Path)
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
	return slice.Without(chosen, c.Excluded.CoversTarget), nil
}

// ownOverlays returns the overlays that are converted unasked. It points out the first other one with deprecated
// fields.
func (c *conversion) ownOverlays() (own []*plan.Target, err error) {
	isIgnored, err := c.runner.Plan.Tree.Ignored(c.ctx)
	if err != nil {
		return nil, err
	}
	var outside, ignored []string
	for _, overlay := range c.Readers.Overlays {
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
	if file := slice.Find(outside, c.isDeprecated); file != "" {
		c.note(outsideTheProject(file))
	}
	if file := slice.Find(ignored, c.isDeprecated); file != "" {
		c.note(finding.In(file, "kustomizations that git ignores, such as this one, keep their deprecated fields").
			Then("to convert one, name its directory and add --force"))
	}
	return own, nil
}

func (c *conversion) isDeprecated(file string) bool {
	return !c.Excluded.Covers(file) && len(deprecatedIn(c.text(file))) > 0
}

func outsideTheProject(file string) *finding.Finding {
	return finding.In(file, "kustomizations outside the project, such as this one, keep their deprecated fields").
		Then("run the command from a directory that holds them all, or move template-gen.yaml there")
}

// readersIn returns the overlays and the targets of this profile that have a source in a directory.
func (c *conversion) readersIn(dir string) []*plan.Target {
	return slice.Filter(slices.Concat(c.Readers.Overlays, c.runner.Plan.Targets), func(target *plan.Target) bool {
		return slices.ContainsFunc(target.Sources, func(name string) bool { return tree.Within(dir, name) })
	})
}

// selectKustomizations selects those that a target or an overlay reads. It reports whether one has a deprecated field.
func (c *conversion) selectKustomizations(sources pipeline.Sources) (hasWork bool) {
	var files []string
	if sources.Err != nil { // there may be no graph
		isKustomization := func(name string) bool { return source.IsKustomizationName(path.Base(name)) }
		files = slice.Filter(c.Readers.Inputs(sources.Target), isKustomization)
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
			c.note(finding.In(file,
				"this kustomization is remote, vendored or generated, so it keeps its deprecated fields").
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
	return tree.Within(".", file) && !c.Excluded.Covers(file) && !isVendored && c.runner.Plan.Producer(file) == nil
}

var vendored = memo.Regexp(`(^|/)(vendor|node_modules)/`)

// isProvable reports whether a build that works reads a file. A component alone does not count: its patches meet
// no object.
func (c *conversion) isProvable(file string) bool {
	return slices.ContainsFunc(c.buildsReading(file), func(b *build) bool { return !b.graph.Root.IsComponent() })
}

// isRoot reports whether a file is the kustomization at the top of a build.
func (c *conversion) isRoot(file string) bool {
	return slices.ContainsFunc(c.builds, func(b *build) bool { return b.graph.Root.File == file })
}

// readersOf returns the targets and overlays on which an edit of files can be proven, and a finding for each other
// overlay.
func (c *conversion) readersOf(files ...string) (provable []*plan.Target, unproven []*finding.Finding) {
	provable, unproven = c.Readers.Provable(c.ctx, files)
	provable = slice.Filter(plan.WithoutPrograms(provable), func(target *plan.Target) bool {
		return !c.Excluded.CoversTarget(target) || !c.runner.Result(c.ctx, target).Failed()
	})
	return provable, slice.Without(unproven, func(f *finding.Finding) bool { return c.Excluded.Covers(f.Pos.File) })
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
	overlay := slice.Find(c.Readers.Overlays, func(overlay *plan.Target) bool { return overlay.Output == dir })
	if overlay == nil || !c.runner.Result(c.ctx, overlay).Failed() {
		return problem
	}
	first := c.runner.Result(c.ctx, overlay).Errors[0]
	text := strings.TrimSuffix(first.Cause+"; "+first.Next, "; ")
	return problem.Noting(finding.Pos{File: first.Pos.File}, "%s", text)
}
