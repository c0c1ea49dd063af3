package plan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// IsPage reports whether the target is a page of Markdown that describes templates, and no template itself.
func (t *Target) IsPage() bool { return t.Entry.IsPage() }

// Templates returns all targets but the pages.
func Templates(targets []*Target) []*Target { return slice.Without(targets, (*Target).IsPage) }

// WithKept returns the templates among some targets, and a target for each file that their entries keep.
func (p *Plan) WithKept(targets []*Target) []*Target {
	return append(Templates(targets), slice.Map(p.Kept(targets), KeptTarget)...)
}

// selectorOf reads a selector that is written in the config.
func selectorOf(text string) Selector { return Selector{Text: text, Path: path.Clean(text)} }

// fillPages gives each page its templates. It drops a page whose selectors name none, and says why.
func (p *Plan) fillPages() (unmatched []*finding.Finding) {
	for _, page := range slice.Filter(p.Targets, (*Target).IsPage) {
		problems := p.findDescribed(page)
		unmatched = append(unmatched, problems...)
		if len(problems) == len(page.Entry.Describe) {
			p.Targets = slices.DeleteFunc(p.Targets, func(t *Target) bool { return t == page })
			delete(p.byOutput, page.Output)
		}
	}
	return unmatched
}

// findDescribed gives a page its templates. It says why if one of the page's selectors names none.
func (p *Plan) findDescribed(page *Target) (problems []*finding.Finding) {
	for i, text := range page.Entry.Describe {
		pos := page.Entry.Pos("describe", strconv.Itoa(i))
		named := p.templatesNamed(selectorOf(text), page.Entry.Profile)
		switch {
		case len(named) > 0:
		case len(p.Matching([]Selector{selectorOf(text)})) > 0:
			problems = append(problems, finding.At(pos, "%q has no template that a page could describe", text).
				Then("name a group whose entries write or keep YAML files"))
		default:
			problem := p.NoMatch(selectorOf(text))
			problem.Pos = pos
			problems = append(problems, problem)
		}
		for _, target := range named {
			isListed := slices.ContainsFunc(page.Described, func(t *Target) bool { return t.Output == target.Output })
			if !isListed && !isExcluded(page.Entry, target.Output) {
				page.Described = append(page.Described, target)
			}
		}
	}
	return problems
}

// templatesNamed returns the YAML files, written or kept, that a selector names. A group includes its keep files.
// A template that a profile adds is only for the pages of that profile.
func (p *Plan) templatesNamed(selector Selector, profile string) []*Target {
	targets := slice.Filter(Templates(p.Matching([]Selector{selector})), func(t *Target) bool {
		return t.Entry.Profile == "" || t.Entry.Profile == profile || t.replaced != nil
	})
	if p.IsGroup(selector.Text) {
		targets = p.WithKept(targets)
	} else if slices.Contains(p.Kept(p.Targets), selector.Path) {
		targets = append(targets, KeptTarget(selector.Path))
	}
	return slice.Filter(targets, func(t *Target) bool { return !t.IsBuildOnly() && manifest.IsYAMLName(t.Output) })
}

// ReleasedBy returns the infrastructure provider whose release has a template under its own name, or "".
func (p *Plan) ReleasedBy(template string) string {
	releases, _ := p.Config.Releases() // release and lint report a section that is wrong
	for _, release := range releases {
		targets := p.Targets
		if release.Templates != nil {
			targets = p.Matching(slice.Map(release.Templates, selectorOf))
		}
		isShipped := slices.ContainsFunc(p.WithKept(targets), func(t *Target) bool { return t.Output == template })
		for _, file := range release.Files {
			if tree.Match(path.Clean(file.From), template) {
				isShipped = file.To == "" || file.To == path.Base(template)
			}
		}
		// clusterctl's config spells the type InfrastructureProvider.
		if isShipped && strings.HasPrefix(strings.ToLower(release.Provider.Type), "infrastructure") {
			return release.Provider.Name
		}
	}
	return ""
}
