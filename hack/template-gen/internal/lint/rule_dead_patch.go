package lint

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const deadPatchRule = "dead-patch"

var _ = register(Rule{
	Name:        deadPatchRule,
	Severity:    finding.Error,
	Description: "A patch, replacement, `images` entry or `replace` key that matches nothing",
	each:        noteSelectors,
	all:         deadPatches,
})

// selector identifies the target of a patch or replacement across the builds that it is part of.
type selector struct {
	Pos  finding.Pos
	Text string
}

// selectorUse is what a selector met in one build.
type selectorUse struct {
	Selector selector
	Dead     *finding.Finding // nil if it matched
	IsShared bool             // it is in a component or a file of its own, and so meets the objects of whichever overlay lists it
}

// noteSelectors reports nothing yet, since a selector that is dead here may match in another target.
func noteSelectors(_ *project, t *template) []*finding.Finding {
	if why := t.trace.Untraced; why != "" {
		t.result.Untraced = true
		t.skip(Skip{What: "the patches of " + t.name, Why: why})
	}
	for _, s := range t.trace.Selections {
		use := selectorUse{Selector: selector{s.Pos, describeSelector(s.Selector)}}
		use.IsShared = s.Step.Kustomization.IsComponent() || s.Pos.File != s.Step.Kustomization.File
		if s.Selected == 0 {
			use.Dead = deadSelection(s)
		}
		t.result.Selectors = append(t.result.Selectors, use)
	}
	return nil
}

func deadPatches(p *project, selected []*result) (found []*finding.Finding) {
	alive, seen := map[selector]bool{}, map[*result]bool{}
	noteAlive := func(r *result) {
		if !seen[r] {
			for _, use := range r.Selectors {
				alive[use.Selector] = alive[use.Selector] || use.Dead == nil
			}
		}
		seen[r] = true
	}
	for _, r := range selected {
		noteAlive(r)
	}
	unsure := map[string]bool{} // by file: whether a target that reads it could not be followed
	first, otherUsers := map[selector]*finding.Finding{}, sync.OnceValue(p.listedOutsideTargets)
	for _, r := range selected {
		for _, use := range r.Selectors {
			file := use.Selector.Pos.File
			if _, known := unsure[file]; !known && !alive[use.Selector] {
				users := p.resultsReading(file)
				unsure[file] = slices.ContainsFunc(users, func(r *result) bool { return r.failure != nil || r.Untraced })
				for _, user := range users {
					noteAlive(user)
				}
			}
			switch {
			case alive[use.Selector]:
			case unsure[file]:
				p.skip(Skip{Rule: deadPatchRule, What: "the patches of " + file, Why: "a target that uses them does not build, or cannot be traced"})
			default:
				if first[use.Selector] == nil { // the nearest object differs between targets, and one finding serves them all
					first[use.Selector] = withOtherUsers(use, otherUsers)
				}
				found = append(found, finding.Reaching(r.Name, []*finding.Finding{first[use.Selector]})...)
			}
		}
	}
	return append(found, deadReplaceKeys(p)...)
}

// withOtherUsers makes a finding a warning if a kustomization that is in no target uses the selector too.
func withOtherUsers(use selectorUse, otherUsers func() map[string]finding.Pos) *finding.Finding {
	if !use.IsShared {
		return use.Dead
	}
	problem := *use.Dead
	if user := cmp.Or(otherUsers()[problem.Pos.File], otherUsers()[path.Dir(problem.Pos.File)]); user.File != "" {
		problem.Notes, problem.Fixes = slices.Clone(problem.Notes), nil
		problem.Noting(user, "it may match in another kustomization, which is not part of any target").AsWarning()
	}
	return &problem
}

func deadReplaceKeys(p *project) (found []*finding.Finding) {
	for _, unused := range p.runner.UnusedReplacements(p.ctx, p.subject.Targets) {
		problem := finding.At(unused.Pos, "the replace key %q matches in none of the entry's outputs", excerpt(unused.Old)).
			Then("spell it as kustomize prints it, or remove it").Marking(unused.Old).AsWarning()
		for _, built := range unused.Results {
			problem.Targets = append(problem.Targets, built.Target.Output)
		}
		found = append(found, problem)
	}
	return found
}
