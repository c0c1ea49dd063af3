// Package fix applies the edits that lint attaches to its findings, and works out what
// each one does to the outputs.
package fix

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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
	Fixes []Fix
}

// Plan tries each fix alone, and leaves out those that break a build. The rest must build together.
func Plan(ctx context.Context, project change.Project, findings []*finding.Finding) (*Result, error) {
	inputs, err := project.Inputs(ctx)
	if err != nil {
		return nil, err
	}
	result, accepted := &Result{}, []finding.Fix(nil)
	for _, found := range findings {
		if len(found.Fixes) == 0 {
			continue
		}
		fix := Fix{Finding: found}
		var pairs []change.Pair
		_, pairs, fix.Refused = build(ctx, project, inputs, found.Fixes)
		if fix.Refused == nil {
			fix.Effect, accepted = effect(pairs), append(accepted, found.Fixes...)
		}
		result.Fixes = append(result.Fixes, fix)
	}
	var pairs []change.Pair
	result.Edited, pairs, err = build(ctx, project, inputs, accepted)
	if err != nil {
		return nil, err
	}
	targets := make([]*plan.Target, len(pairs))
	for i, pair := range pairs {
		targets[i] = pair.Old.Target
	}
	return result, result.Regenerate(ctx, targets)
}

// build applies fixes in memory, and builds every target that they can affect.
func build(ctx context.Context, project change.Project, inputs map[*plan.Target][]string, fixes []finding.Fix) (*change.Edited, []change.Pair, error) {
	changes, err := apply(project.Runner.Plan.Tree, fixes)
	if err != nil {
		return nil, nil, err
	}
	edited, err := project.With(changes)
	if err != nil {
		return nil, nil, err
	}
	changed, affected := map[string]bool{}, map[*plan.Target]bool{}
	for _, each := range changes {
		changed[each.Name] = true
	}
	for count := -1; count < len(affected); { // an output may be the input of another target
		count = len(affected)
		for target := range inputs {
			if !target.IsRun() && slices.ContainsFunc(inputs[target], func(name string) bool { return changed[name] }) {
				affected[target], changed[target.Output] = true, true
			}
		}
	}
	pairs, err := edited.Build(ctx, slices.DeleteFunc(project.Targets(), func(target *plan.Target) bool { return !affected[target] }))
	return edited, pairs, err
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
