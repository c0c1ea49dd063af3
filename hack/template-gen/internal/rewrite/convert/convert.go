// Package convert moves a project's sources to new API versions, and proves the result.
//
// Whole objects are converted by the rules alone. A patch cannot be, because what it
// must say depends on the object that it meets. So the old sources are built first, to
// see each patch meet each object, and the patch is then edited until it is right for
// all of them. Last, the edited sources are built, and each output must equal the old
// output with the rules applied.
//
// In the order of the work:
//
//	conversion, record, locate find what the old builds read, and what each patch met
//	object*, class*            convert whole objects, and the patches of a ClusterClass
//	patch, merge, translate    convert kustomize's patches
//	order                      tracks the order of a list that was a map, from patch to patch
//	entry*, kustomization      update the entries that name patches, and add new ones
//	replacements, settings     convert the other parts of a kustomization; selector serves them all
//	proof                      compares the builds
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
)

// Result is a conversion that has been proven, and is ready to be written.
type Result struct {
	*change.Edited
	Proven     int                // targets whose builds were compared
	Unselected []string           // outputs that were converted because they share a source with a selected one
	Unread     []string           // files with old objects that no target reads; only looked for if all targets are selected
	Manual     []*finding.Finding // the places to fix by hand

	files *edit.Files
}

// Plan converts the selected targets, and all that share a converted source with them.
func Plan(ctx context.Context, project change.Project, set *fieldrules.Set, selected []*plan.Target) (*Result, error) {
	inputs, err := project.Inputs(ctx)
	if err != nil {
		return nil, err
	}
	var kept []*plan.Target
	for _, name := range project.Runner.Plan.Kept(selected) {
		kept = append(kept, plan.KeptTarget(name))
	}
	// It starts again if further targets turn out to be affected, or if it assumed a wrong order of a list.
	for targets, known := selected, (&orderGuesses{}); ; {
		s := newConversion(ctx, project, set, known)
		changes, err := s.convert(slices.Concat(targets, kept))
		if err != nil {
			return nil, err
		}
		if wider := s.withReaders(targets, changes, inputs); len(wider) > len(targets) {
			targets, known = wider, &orderGuesses{}
			continue
		}
		if known.correct() {
			continue
		}
		result, err := s.proven(changes, withoutPrograms(slices.Concat(targets, kept)))
		if err != nil {
			return nil, err
		}
		for _, target := range withoutPrograms(targets) {
			if !slices.Contains(selected, target) {
				result.Unselected = append(result.Unselected, target.Output)
			}
		}
		if len(selected) == len(project.Targets()) {
			result.Unread = s.unread(inputs)
		}
		return result, nil
	}
}

// proven proves the changes on targets, and regenerates their outputs in memory.
func (c *conversion) proven(changes []edit.Change, targets []*plan.Target) (*Result, error) {
	edited, err := c.project.With(changes)
	if err != nil {
		return nil, err
	}
	if err := c.prove(edited, targets); err != nil {
		return nil, err
	}
	return &Result{Edited: edited, Proven: len(targets), Manual: finding.Merge(c.manual), files: c.files}, edited.Regenerate(c.ctx, targets)
}

func withoutPrograms(targets []*plan.Target) []*plan.Target {
	return slices.DeleteFunc(slices.Clone(targets), (*plan.Target).IsRun)
}

// withReaders adds the targets that read an edited source or a converted output, and
// those whose output one of the targets reads.
func (c *conversion) withReaders(targets []*plan.Target, changes []edit.Change, inputs map[*plan.Target][]string) []*plan.Target {
	changed := map[string]bool{}
	for _, each := range changes {
		changed[each.Name] = true
	}
	for _, target := range targets {
		changed[target.Output] = changed[target.Output] || c.holdsOld[target.Output]
	}
	return slices.DeleteFunc(c.project.Targets(), func(target *plan.Target) bool {
		return !slices.Contains(targets, target) && !c.readOutputs[target.Output] &&
			!slices.ContainsFunc(inputs[target], func(name string) bool { return changed[name] })
	})
}

// unread finds the YAML files that still hold old objects because no target reads them.
func (c *conversion) unread(inputs map[*plan.Target][]string) (names []string) {
	known := maps.Clone(c.done)
	for _, target := range c.project.Targets() {
		known[target.Output] = true
		for _, name := range inputs[target] {
			known[name] = true
		}
	}
	files := c.runner.Plan.Tree
	for _, name := range files.Glob("**/*.{yaml,yml}") {
		if file, err := files.Read(name); err == nil && !known[file.Path] && !tree.Within("vendor", name) {
			if text := string(file.Data); c.mentionsOld(text) && len(c.leftovers(text)) > 0 {
				names = append(names, name)
			}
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
	for _, place := range r.Manual {
		old := place.Pos
		place.Pos = r.files.NewPos(old)
		place.HideLine = place.HideLine || r.files.IsGone(old)
	}
	r.Manual = finding.Merge(r.Manual)
	return nil
}

// convert edits the sources of targets, in memory.
func (c *conversion) convert(targets []*plan.Target) ([]edit.Change, error) {
	results, err := c.runner.Run(c.ctx, withoutPrograms(targets))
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
