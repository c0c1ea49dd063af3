package plan

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Selector is a group, an output path or a source directory.
type Selector struct {
	Text string // as typed, which is how it names a group
	Path string // the same as a path from the project root
}

// Select returns the targets that any selector names, in the plan's order, or all
// if there is no selector. One that matches nothing is an error.
func (p *Plan) Select(selectors []Selector) ([]*Target, error) {
	if len(selectors) == 0 {
		return p.Targets, nil
	}
	var problems []*finding.Finding
	for _, selector := range selectors {
		if len(p.Matching([]Selector{selector})) == 0 {
			problems = append(problems, p.NoMatch(selector))
		}
	}
	if len(problems) > 0 {
		return nil, finding.Join(problems)
	}
	return p.Matching(selectors), nil
}

// Matching is Select without the error, and without the rule for no selector.
func (p *Plan) Matching(selectors []Selector) []*Target {
	chosen := map[*Target]bool{}
	for _, selector := range selectors {
		isGroup := p.IsGroup(selector.Text)
		for _, target := range p.Targets {
			if target.inGroup(selector.Text) || !isGroup && target.hasPath(selector.Path) {
				chosen[target] = true
			}
		}
	}
	return slice.Filter(p.Targets, func(t *Target) bool { return chosen[t] })
}

// IsGroup reports whether any target is in this group.
func (p *Plan) IsGroup(name string) bool {
	return slices.ContainsFunc(p.Targets, func(t *Target) bool { return t.inGroup(name) })
}

// NoMatch is the error for a selector that names nothing.
func (p *Plan) NoMatch(selector Selector) *finding.Finding {
	for _, target := range p.Inactive {
		if target.inGroup(selector.Text) || target.hasPath(selector.Path) {
			if profile := target.Entry.Profile; profile != "" {
				return finding.New("%q belongs to the profile %s", selector.Text, profile).
					Then("add --profile %s", profile)
			}
			return finding.New("the profile %s replaces %q", p.Config.Profile, selector.Text).
				Then("remove --profile, or name the output")
		}
	}
	var names []string
	for _, target := range p.Targets {
		if target.Entry.Group != "" {
			names = append(names, target.Entry.Group)
		}
		names = append(append(names, target.Output), target.Sources...)
	}
	problem := finding.New("%q is not a group, an output or a source directory", selector.Text).
		Then("run `template-gen list` to see them")
	if nearest := finding.Nearest(selector.Text, names); nearest != "" {
		return problem.Noting(finding.Pos{}, "the nearest is %s", nearest)
	}
	return problem
}

// One returns the single target that a selector names, or one for a source
// directory that is in no target, such as a base.
func (p *Plan) One(selector Selector) (*Target, error) {
	switch targets := p.Matching([]Selector{selector}); {
	case len(targets) == 1:
		return targets[0], nil
	case len(targets) > 1:
		return nil, finding.New("%q names %d targets", selector.Text, len(targets)).
			Then("name one output, such as %s", targets[0].Output)
	case slices.Contains(p.Kept(p.Targets), selector.Path):
		return KeptTarget(selector.Path), nil
	case source.IsBuildable(p.Tree, selector.Path):
		return p.TargetFor(selector.Path), nil
	}
	return nil, p.NoMatch(selector)
}
