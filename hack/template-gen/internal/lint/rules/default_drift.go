package rules

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var _ = register(Rule{
	Name:        "default-drift",
	Severity:    finding.Warning,
	Description: "A version or an image whose default differs between the flavors of one group",
	each:        noteDefaults,
	all:         driftingDefaults,
})

var (
	versionOrImage = regexp.MustCompile(`(^|_)(VERSION|IMAGE|TAG|RELEASE)(_|$)`)
	sizeOrCount    = regexp.MustCompile(`_(SIZE|COUNT|GI?B|ID)(_|$)`) // these differ between flavors on purpose
	versionNumber  = regexp.MustCompile(`v?\d[\d.]*|@sha256:\w+`)
)

func isCompared(use *placeholder.Use) bool {
	return use.HasDefault() && !placeholder.Has(use.Default) && versionOrImage.MatchString(use.Name) &&
		!sizeOrCount.MatchString(use.Name)
}

// noteDefaults records the first default of each such variable. The variable rule reports a second one in the same template.
func noteDefaults(t *project.Template) []*finding.Finding {
	if !t.IsForClusterctl() {
		return nil
	}
	for _, value := range t.Values() {
		for _, use := range placeholder.Uses(value.Node.Value) {
			isNoted := slices.ContainsFunc(t.Result.Defaults, func(d project.Default) bool { return d.Variable == use.Name })
			if !isNoted && isCompared(use) && !value.IsSecret() {
				text, pos := strings.Trim(use.Default, `"' `), value.Object.PosWithin(value.Path, use.Offset, use.Start())
				t.Result.Defaults = append(t.Result.Defaults, project.Default{Variable: use.Name, Text: text, Pos: pos, Template: t.Name})
			}
		}
	}
	return nil
}

func driftingDefaults(p *project.Project, checked []*project.Result) (found []*finding.Finding) {
	// Defaults that differ in more than their numbers are different things, such as images of two systems.
	type key struct{ group, variable, withoutNumbers string }
	var keys []key
	defaults := map[key][]project.Default{}
	for _, r := range checked {
		for _, d := range r.Defaults {
			k := key{flavorGroup(p, r.Name), d.Variable, versionNumber.ReplaceAllString(d.Text, "#")}
			if defaults[k] == nil {
				keys = append(keys, k)
			}
			defaults[k] = append(defaults[k], d)
		}
	}
	for _, k := range keys {
		leading := leadingDefault(defaults[k])
		for _, d := range defaults[k] {
			if d.Text != leading.Text {
				problem := finding.At(d.Pos, "%s has another default here than in other flavors: %q", d.Variable, project.Excerpt(d.Text)).
					Then("use one default in all flavors, or give this variable another name").Marking(d.Text).
					Noting(leading.Pos, "it is %q in %s", project.Excerpt(leading.Text), path.Base(leading.Template))
				found = append(found, finding.Reaching(d.Template, []*finding.Finding{problem})...)
			}
		}
	}
	return found
}

// flavorGroup tells which templates are flavors of each other: those of one group, or else of one directory.
func flavorGroup(p *project.Project, template string) string {
	if target := p.Plan.Producer(template); target != nil && target.Entry.Group != "" {
		return "group " + target.Entry.Group
	}
	for _, entry := range p.Plan.Config.Targets {
		if entry.Group != "" && project.MatchesAny(entry.Keep, template) {
			return "group " + entry.Group
		}
	}
	return "directory " + path.Dir(template)
}

// leadingDefault returns the one that the others should follow: the newest version, or else the most common text.
func leadingDefault(defaults []project.Default) project.Default {
	count := map[string]int{}
	for _, d := range defaults {
		count[d.Text]++
	}
	return slices.MaxFunc(defaults, func(a, b project.Default) int {
		return cmp.Or(versionIn(a.Text).Compare(versionIn(b.Text)), cmp.Compare(count[a.Text], count[b.Text]))
	})
}

// versionIn reads a version, or the tag of an image. It is 0.0.0 for any other text.
func versionIn(text string) semver.Version {
	version, _ := semver.ParseTolerant(text[strings.LastIndex(text, ":")+1:])
	return version
}
