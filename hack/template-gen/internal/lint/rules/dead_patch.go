package rules

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// DeadPatch is the name of the rule.
const DeadPatch = "dead-patch"

var _ = register(Rule{
	Name:        DeadPatch,
	Severity:    finding.Error,
	Description: "A patch, replacement, `images` entry or `replace` key that matches nothing",
	each:        noteSelectors,
	all:         deadPatches,
})

// noteSelectors reports nothing yet, since a selector that is dead here may match in another target.
func noteSelectors(t *project.Template) []*finding.Finding {
	for _, s := range t.Trace.Selections {
		if isCAInjection(s) || isForMissingMonitor(s) {
			continue
		}
		use := project.SelectorUse{Selector: project.Selector{Pos: s.Pos, Text: describeSelector(s.Selector)}}
		use.IsShared = s.Step.Kustomization.IsComponent() || s.Pos.File != s.Step.Kustomization.File
		if s.Selected == 0 {
			use.Dead = deadSelection(s)
		}
		t.Result.Selectors = append(t.Result.Selectors, use)
	}
	return nil
}

// isCAInjection reports whether a selector is one of the three that kubebuilder writes for cert-manager's
// CA. Each means "all objects of this kind, if there are any", so most projects have one that matches nothing.
func isCAInjection(s trace.Selection) bool {
	kinds := []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", crd.Kind}
	return s.Step.Kind == loop.Replacement && s.Selector.Name == "" && slices.Contains(kinds, s.Selector.Kind)
}

// isForMissingMonitor reports whether a replacement is kubebuilder's for its ServiceMonitor, which is
// optional, in a build that has none.
func isForMissingMonitor(s trace.Selection) bool {
	const kind = "ServiceMonitor"
	return s.Step.Kind == loop.Replacement && s.Selector.Kind == kind && s.Selected == 0 &&
		!slices.ContainsFunc(s.Candidates, func(c trace.Candidate) bool { return c.ID.Kind == kind })
}

// deadPatches reports the selectors that match nothing in any target that uses them.
func deadPatches(p *project.Project, selected []*project.Result) (found []*finding.Finding) {
	matched := matchedSelectors(selected)
	otherUsers := sync.OnceValue(func() map[string]finding.Pos { return listedOutsideTargets(p) })
	// The nearest object differs between targets, and the first target's finding serves them all.
	first := map[project.Selector]*finding.Finding{}
	byFile := map[string]*selectorFile{}
	for _, r := range selected {
		for _, use := range r.Selectors {
			if matched[use.Selector] {
				continue
			}
			name := use.Selector.Pos.File
			if byFile[name] == nil {
				byFile[name] = checkReaders(p, name)
			}
			switch file := byFile[name]; {
			case file.matched[use.Selector]:
			case file.hasFailedReader:
				p.Skip(project.Skip{What: "the patches of " + name, Why: "a target that uses them does not build"})
			default:
				if first[use.Selector] == nil {
					first[use.Selector] = withOtherUsers(use, otherUsers)
				}
				found = append(found, finding.Reaching(r.Name, []*finding.Finding{first[use.Selector]})...)
			}
		}
	}
	return append(found, deadReplaceKeys(p)...)
}

// selectorFile is what became of a file's selectors in all targets that read it, whether they are selected or not.
type selectorFile struct {
	matched         map[project.Selector]bool
	hasFailedReader bool
}

func checkReaders(p *project.Project, file string) *selectorFile {
	readers := p.ResultsReading(file)
	hasFailed := func(r *project.Result) bool { return r.Failure != nil }
	return &selectorFile{matchedSelectors(readers), slices.ContainsFunc(readers, hasFailed)}
}

// matchedSelectors returns the selectors that match an object in at least one of some templates.
func matchedSelectors(results []*project.Result) map[project.Selector]bool {
	matched := map[project.Selector]bool{}
	for _, r := range results {
		for _, use := range r.Selectors {
			if use.Dead == nil {
				matched[use.Selector] = true
			}
		}
	}
	return matched
}

// withOtherUsers makes a finding a warning if a kustomization that is in no target uses the selector too.
func withOtherUsers(use project.SelectorUse, otherUsers func() map[string]finding.Pos) *finding.Finding {
	if !use.IsShared {
		return use.Dead
	}
	problem := *use.Dead
	user := cmp.Or(otherUsers()[problem.Pos.File], otherUsers()[path.Dir(problem.Pos.File)])
	if user.File != "" {
		problem.Notes, problem.Fixes = slices.Clone(problem.Notes), nil
		problem.Noting(user, "it may match in another kustomization, which is not part of any target").AsWarning()
	}
	return &problem
}

func deadReplaceKeys(p *project.Project) (found []*finding.Finding) {
	for _, unused := range p.Runner.UnusedReplacements(p.Ctx, p.Subject.Targets) {
		problem := finding.At(unused.Pos, "the replace key %q matches in none of the entry's outputs",
			project.Excerpt(unused.Old)).
			Then("write it as kustomize prints it, or remove it").Marking(unused.Old).AsWarning()
		for _, built := range unused.Results {
			problem.Targets = append(problem.Targets, built.Target.Output)
		}
		found = append(found, problem)
	}
	return found
}

// listedOutsideTargets returns the paths that are listed by the kustomizations that no target reads,
// each with one such place.
func listedOutsideTargets(p *project.Project) map[string]finding.Pos {
	listed := map[string]finding.Pos{}
	for _, name := range ownFiles(p) {
		if !source.IsKustomizationName(path.Base(name)) || len(p.Readers().ByFile[name]) > 0 {
			continue
		}
		t, err := p.ReadFile(name)
		if err != nil || len(t.Objects) == 0 {
			continue
		}
		manifest.Walk(t.Objects[0].Node, func(_ manifest.Path, node *yaml.Node) {
			if node.Value != "" {
				listed[path.Join(path.Dir(name), node.Value)] = manifest.PosOf(name, node)
			}
		})
	}
	return listed
}
