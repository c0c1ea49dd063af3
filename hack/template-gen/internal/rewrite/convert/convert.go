// Package convert moves a project's sources to new API versions, and proves the result.
//
// Whole objects are converted by the rules alone. A patch cannot be, because what it
// must say depends on the object that it meets. So the old sources are built first, to
// see each patch meet each object, and the patch is then edited until it is right for
// all of them. Last, the edited sources are built, and each output must equal the old
// output with the rules applied.
//
// The proof also covers the kustomizations that are no target, and lint must find nothing new.
//
// In the order of the work:
//
//	conversion, record, locate   find what the old builds read, and what each patch met
//	object*                      convert whole objects
//	dropped                      asks the outputs whether a dropped value is lost
//	patch, merge                 convert kustomize's patches
//	order                        tracks the order of a list that was a map, from patch to patch
//	component                    keeps a component right for all the overlays that use it
//	entry, kustomization         update the entries that name patches, and add new ones
//	replacements, settings       convert the other parts of a kustomization; selector serves them all
//	exclude, proof, lint         check the result
//
// Below it, fieldrules applies the rules, ops applies patches, translate finds the operations that
// take the place of old ones, and classpatch converts the patches of a ClusterClass.
package convert

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Request says what to convert.
type Request struct {
	Rules    *fieldrules.Set
	Selected []*plan.Target // nil for the targets of every profile
	Linter   Linter
}

// job is what stays the same in all attempts at a conversion.
type job struct {
	change.Scope
	request Request
	ctx     context.Context
	kept    []*plan.Target // the hand-written templates of the selected entries

	avoidPreparing bool // see component.go
}

// Plan converts the selected targets, and every target and overlay that shares a converted source with them.
func (r Request) Plan(ctx context.Context, scope change.Scope) (*change.Conversion, error) {
	if r.Selected == nil {
		r.Selected = scope.Readers.Targets
	}
	r.Selected = plan.Templates(r.Selected)
	kept := slice.Without(scope.Project.Runner.Plan.Kept(r.Selected), scope.Excluded.Covers)
	j := &job{Scope: scope, request: r, ctx: ctx, kept: slice.Map(kept, plan.KeptTarget)}
	return j.run(slice.Without(r.Selected, scope.Excluded.CoversTarget))
}

// run starts again if further readers turn out to be affected, or if it assumed a wrong order of a list.
func (j *job) run(targets []*plan.Target) (*change.Conversion, error) {
	guesses := &orderGuesses{learned: map[int]guessedState{}, assumed: map[*application]guessedState{}}
	for {
		c := newConversion(j, guesses)
		changes, err := c.convert(slices.Concat(targets, j.kept))
		if err != nil {
			return nil, err
		}
		changed := c.changedFiles(targets, changes)
		if err := checkExcluded(j.Excluded, changes, j.Readers.Of(changed)); err != nil {
			return nil, err
		}
		provable, unproven := j.Readers.Provable(j.ctx, changed)
		if wider := c.widen(targets, provable); len(wider) > len(targets) {
			return j.run(wider)
		}
		if guesses.correct() {
			continue
		}
		c.manual = append(c.manual, unproven...)
		result, err := c.proven(changes, plan.WithoutPrograms(targets))
		if err != nil && c.hasPrepared { // as when the component renames the object that must be prepared
			j.avoidPreparing = true
			return j.run(targets)
		}
		return result, err
	}
}

// changedFiles lists the edited sources, and the outputs that will be converted.
func (c *conversion) changedFiles(targets []*plan.Target, changes []edit.Change) (names []string) {
	names = slice.Map(changes, func(each edit.Change) string { return each.Name })
	for _, target := range targets {
		if c.holdsOld[target.Output] && target.HasOutput() {
			names = append(names, target.Output)
		}
	}
	return names
}

// widen adds readers to targets, and the targets whose output one of those reads.
func (c *conversion) widen(targets, readers []*plan.Target) []*plan.Target {
	return slice.Filter(c.Readers.All(), func(target *plan.Target) bool {
		return slices.Contains(targets, target) || slices.Contains(readers, target) || c.readOutputs[target.Output]
	})
}

// proven proves the changes on targets, and regenerates their outputs in memory.
func (c *conversion) proven(changes []edit.Change, targets []*plan.Target) (*change.Conversion, error) {
	edited, err := c.Project.With(changes)
	if err != nil {
		return nil, err
	}
	pairs, err := c.prove(edited, slices.Concat(targets, c.kept))
	if err != nil {
		return nil, err
	}
	if err := edited.Regenerate(c.ctx, targets); err != nil {
		return nil, err
	}
	result := &change.Conversion{Edited: edited, Proven: len(c.kept)}
	for _, target := range targets {
		switch {
		case !c.Readers.IsOverlay(target):
			result.Proven++
			if !slices.Contains(c.request.Selected, target) {
				result.Unselected = append(result.Unselected, target.Output)
			}
		case !c.Readers.IsPart(target):
			result.Overlays = append(result.Overlays, target.Output)
		}
	}
	if len(c.request.Selected) == len(c.Readers.Targets) {
		result.Unread, err = c.unread(slices.Concat(c.Readers.Targets, targets))
		if err != nil {
			return nil, err
		}
	}
	c.noteReleases(append(c.changedFiles(targets, changes), result.Overlays...))
	faults := c.newFaults(edited, pairs)
	result.Manual, result.Notes = c.placed(c.manual), c.placed(c.notes)
	result.Manual = finding.Merge(append(result.Manual, slice.Map(faults, c.asPlace)...))
	return result, c.ctx.Err()
}

// placed moves findings from the old files to the edited ones, unless those are not written.
func (c *conversion) placed(findings []*finding.Finding) []*finding.Finding {
	findings = finding.Merge(findings)
	for _, each := range findings {
		if !c.IsDryRun {
			each.HideLine = each.HideLine || c.files.IsGone(each.Pos)
			each.Pos = c.files.NewPos(each.Pos)
		}
	}
	return findings
}

// unread finds the YAML files that still hold old objects because no target reads them.
// What a build or a release has left behind is nobody's to convert.
func (c *conversion) unread(targets []*plan.Target) (names []string, err error) {
	known := maps.Clone(c.done)
	for _, target := range targets {
		known[target.Output] = true
		for _, name := range c.Readers.Inputs(target) {
			known[name] = true
		}
	}
	files := c.runner.Plan.Tree
	isIgnored, err := files.Ignored(c.ctx)
	if err != nil {
		return nil, err
	}
	isNoSource := func(name string) bool {
		isReleased := files.IsFile(path.Join(path.Dir(name), "checksums.txt"))
		return isReleased || isIgnored(name) || tree.Within("vendor", name)
	}
	for _, name := range slice.Without(files.Glob("**/*.{yaml,yml}"), isNoSource) {
		file, err := files.Read(name)
		if err != nil || known[file.Path] || c.Excluded.Covers(name) {
			continue
		}
		if text := string(file.Data); c.mentionsOld(text) && len(c.leftovers(text)) > 0 {
			names = append(names, name)
		}
	}
	return names, nil
}

// convert edits the sources of targets, in memory.
func (c *conversion) convert(targets []*plan.Target) ([]edit.Change, error) {
	results, err := c.runner.Run(c.ctx, plan.WithoutPrograms(targets))
	if err != nil {
		return nil, err
	}
	if _, err := pipeline.Problems(results); err != nil {
		return nil, err
	}
	c.learn(results)
	for _, target := range targets {
		if err := c.record(target); err != nil {
			return nil, err
		}
	}
	c.edit()
	return c.files.Changes()
}
