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
//	patch, merge                 convert kustomize's patches
//	order                        tracks the order of a list that was a map, from patch to patch
//	component                    keeps a component right for all the overlays that use it
//	entry*, kustomization        update the entries that name patches, and add new ones
//	replacements, settings       convert the other parts of a kustomization; selector serves them all
//	exclude, proof, lint         check the result
//
// Below it, fieldrules applies the rules, ops applies patches, translate finds the operations that
// take the place of old ones, and classpatch converts the patches of a ClusterClass.
package convert

import (
	"context"
	"maps"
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
	Selected []*plan.Target
	Exclude  []string // globs; one with a slash starts at the project root, and any other is matched against names
	Linter   Linter
}

// Result is a conversion that has been proven, and is ready to be written.
type Result struct {
	*change.Edited
	Proven     int                // targets whose builds were compared
	Unselected []string           // outputs that were converted because they share a source with a selected one
	Overlays   []string           // directories that no target builds, and that were converted and proven for the same reason
	Unread     []string           // files with old objects that no target reads; only looked for if all targets are selected
	Manual     []*finding.Finding // the places to fix by hand
	Notes      []*finding.Finding // what else the user should know

	files  *edit.Files
	listed []*finding.Finding // the places of Manual that were found before the edits
	faults []*finding.Finding // the others, which lint found after them
}

// job is what stays the same in all attempts at a conversion.
type job struct {
	request  Request
	ctx      context.Context
	project  change.Project
	readers  *change.Readers
	excluded change.Exclusion
	kept     []*plan.Target // the hand-written templates of the selected entries

	avoidPreparing bool // see component.go
}

// Plan converts the selected targets, and every target and overlay that shares a converted source with them.
func Plan(ctx context.Context, project change.Project, request Request) (*Result, error) {
	excluded, err := change.NewExclusion(ctx, request.Exclude, project)
	if err != nil {
		return nil, err
	}
	readers, err := project.Readers(ctx)
	if err != nil {
		return nil, err
	}
	request.Selected = plan.Templates(request.Selected)
	j := &job{request: request, ctx: ctx, project: project, readers: readers, excluded: excluded}
	for _, name := range project.Runner.Plan.Kept(request.Selected) {
		if !j.excluded.Covers(name) {
			j.kept = append(j.kept, plan.KeptTarget(name))
		}
	}
	return j.run(slice.Filter(request.Selected, func(target *plan.Target) bool { return !j.excluded.CoversTarget(target) }))
}

// run starts again if further readers turn out to be affected, or if it assumed a wrong order of a list.
func (j *job) run(targets []*plan.Target) (*Result, error) {
	guesses := &orderGuesses{}
	for {
		c := newConversion(j, guesses)
		changes, err := c.convert(slices.Concat(targets, j.kept))
		if err != nil {
			return nil, err
		}
		readers := j.readers.Of(c.changedFiles(targets, changes))
		if err := checkExcluded(j.excluded, changes, readers); err != nil {
			return nil, err
		}
		provable, unproven := j.readers.Provable(j.ctx, readers)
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
	return slice.Filter(slices.Concat(c.readers.Targets, c.readers.Overlays), func(target *plan.Target) bool {
		return slices.Contains(targets, target) || slices.Contains(readers, target) || c.readOutputs[target.Output]
	})
}

// proven proves the changes on targets, and regenerates their outputs in memory.
func (c *conversion) proven(changes []edit.Change, targets []*plan.Target) (*Result, error) {
	edited, err := c.project.With(changes)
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
	result := &Result{Edited: edited, Proven: len(c.kept), files: c.files, listed: finding.Merge(c.manual)}
	result.faults = c.newFaults(edited, pairs)
	for _, target := range targets {
		switch {
		case !c.readers.IsOverlay(target):
			result.Proven++
			if !slices.Contains(c.request.Selected, target) {
				result.Unselected = append(result.Unselected, target.Output)
			}
		case !c.readers.IsPart(target):
			result.Overlays = append(result.Overlays, target.Output)
		}
	}
	if len(c.request.Selected) == len(c.readers.Targets) {
		result.Unread = c.unread(slices.Concat(c.readers.Targets, targets))
	}
	result.Manual = slices.Clone(c.manual)
	for _, fault := range result.faults {
		result.Manual = append(result.Manual, asPlace(fault, c.files.OldPos))
	}
	result.Manual = finding.Merge(result.Manual)
	c.noteReleases(append(c.changedFiles(targets, changes), result.Overlays...))
	result.Notes = finding.Merge(c.notes)
	for _, note := range result.Notes {
		note.Severity = finding.Warning
	}
	return result, c.ctx.Err()
}

// unread finds the YAML files that still hold old objects because no target reads them.
func (c *conversion) unread(targets []*plan.Target) (names []string) {
	known := maps.Clone(c.done)
	for _, target := range targets {
		known[target.Output] = true
		for _, name := range c.readers.Inputs(target) {
			known[name] = true
		}
	}
	files := c.runner.Plan.Tree
	for _, name := range files.Glob("**/*.{yaml,yml}") {
		file, err := files.Read(name)
		if err != nil || known[file.Path] || tree.Within("vendor", name) || c.excluded.Covers(name) {
			continue
		}
		if text := string(file.Data); c.mentionsOld(text) && len(c.leftovers(text)) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// Write writes all the files or none. Unless forced, it refuses to overwrite what git does not have.
func (r *Result) Write(ctx context.Context, force bool) error {
	if !force {
		if err := r.CheckCommitted(ctx); err != nil {
			return err
		}
	}
	if err := r.Edited.Write(ctx); err != nil {
		return err
	}
	r.Manual = nil
	for _, place := range r.listed {
		place.HideLine = place.HideLine || r.files.IsGone(place.Pos)
		place.Pos = r.files.NewPos(place.Pos)
		r.Manual = append(r.Manual, place)
	}
	for _, fault := range r.faults {
		r.Manual = append(r.Manual, asPlace(fault, func(pos finding.Pos) finding.Pos { return pos }))
	}
	for _, note := range r.Notes {
		note.Pos = r.files.NewPos(note.Pos)
	}
	r.Manual = finding.Merge(r.Manual)
	return nil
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
