package lint

import (
	"slices"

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
}

// noteSelectors reports nothing yet, since a selector that is dead here may match in another target.
func noteSelectors(_ *project, t *template) []*finding.Finding {
	if why := t.trace.Untraced; why != "" {
		t.result.Untraced = true
		t.skip(Skip{What: "the patches of " + t.name, Why: why})
	}
	for _, s := range t.trace.Selections {
		use := selectorUse{Selector: selector{s.Pos, describeSelector(s.Selector)}}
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
	first := map[selector]*finding.Finding{}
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
					first[use.Selector] = use.Dead
				}
				found = append(found, finding.Reaching(r.Name, []*finding.Finding{first[use.Selector]})...)
			}
		}
	}
	return append(found, deadReplaceKeys(p)...)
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
