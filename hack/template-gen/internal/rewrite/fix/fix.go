// Package fix applies the edits that lint attaches to its findings, and works out what
// each one does to the outputs.
package fix

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Fix is the fix of one finding.
type Fix struct {
	Finding *finding.Finding
	Effect  []diff.File // the outputs that it changes, if it is the only edit
	Refused error       // why it was not applied, if it was not
}

// Result is a set of fixes that builds, and is ready to be written.
type Result struct {
	*change.Edited
	Fixes    []Fix
	Unproven []*finding.Finding // for each overlay that reads a fixed file, and did not build before
}

// Plan tries each fix alone, and leaves out those that break a build. The rest must build together.
func Plan(ctx context.Context, project change.Project, findings []*finding.Finding) (*Result, error) {
	fixable := slice.Filter(findings, func(found *finding.Finding) bool { return len(found.Fixes) > 0 })
	if len(fixable) == 0 {
		return &Result{Edited: &change.Edited{}}, nil
	}
	readers, err := project.Readers(ctx)
	if err != nil {
		return nil, err
	}
	var fixes []Fix
	var accepted []finding.Fix
	for _, found := range fixable {
		alone, err := try(ctx, project, readers, found.Fixes)
		if err != nil {
			fixes = append(fixes, Fix{Finding: found, Refused: err})
			continue
		}
		fixes = append(fixes, Fix{Finding: found, Effect: effect(alone.pairs)})
		accepted = append(accepted, found.Fixes...)
	}
	all, err := try(ctx, project, readers, accepted)
	if err != nil {
		return nil, err
	}
	built := slice.Map(all.pairs, func(pair change.Pair) *plan.Target { return pair.Old.Target })
	return &Result{Edited: all.edited, Fixes: fixes, Unproven: all.unproven}, all.edited.Regenerate(ctx, built)
}

// trial is the project with some fixes, in memory.
type trial struct {
	edited   *change.Edited
	pairs    []change.Pair
	unproven []*finding.Finding
}

// try applies fixes, and builds every target and every other overlay that they can affect.
func try(ctx context.Context, project change.Project, readers *change.Readers, fixes []finding.Fix) (*trial, error) {
	changes, err := apply(project.Runner.Plan.Tree, fixes)
	if err != nil {
		return nil, err
	}
	edited, err := project.With(changes)
	if err != nil {
		return nil, err
	}
	names := slice.Map(changes, func(each edit.Change) string { return each.Name })
	provable, unproven := readers.Provable(ctx, names)
	pairs, err := edited.Build(ctx, slices.DeleteFunc(provable, (*plan.Target).IsRun))
	return &trial{edited, pairs, unproven}, err
}

func effect(pairs []change.Pair) (files []diff.File) {
	for _, pair := range pairs {
		name := pair.Old.Target.Output
		if result := diff.Outputs(name, pair.Old.Data, pair.New.Data, diff.Options{}); result.Differs() {
			files = append(files, diff.File{Path: name, Kind: diff.Changed, Result: result})
		}
	}
	return files
}
