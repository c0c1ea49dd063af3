package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "default-drift",
	Severity:    finding.Warning,
	Description: "A version or an image whose default differs between the flavors of one group",
	each:        noteDefaults,
	all:         driftingDefaults,
})

var (
	versionOrImage = memo.Regexp(`(?i)(^|_)(VERSION|VER|IMAGE|TAG|RELEASE)(_|$)`)
	sizeOrCount    = memo.Regexp(`(?i)_(SIZE|COUNT|GI?B|ID)(_|$)`) // these differ between flavors on purpose
	versionNumber  = memo.Regexp(`v?\d[\d.]*(-(alpha|beta|rc)[\d.]*)?|@sha256:\w+`)
	// versionOrImageText matches a default that tells what it is, whatever the variable is called.
	versionOrImageText = memo.Regexp(
		`^(v\d+\.\d+[\w.+-]*|\d+\.\d+\.\d+|[\w.-]+(/[\w.-]+)+:[\w.-]+|[\w-]+:v?\d+\.[\w.-]+)$`)
	number = memo.Regexp(`\d+`)
)

func isCompared(use *placeholder.Use) bool {
	if !use.HasDefault() || placeholder.Has(use.Default) || sizeOrCount().MatchString(use.Name) {
		return false
	}
	return versionOrImage().MatchString(use.Name) || versionOrImageText().MatchString(defaultText(use))
}

func defaultText(use *placeholder.Use) string { return strings.Trim(use.Default, `"' `) }

// noteDefaults records the first default of each such variable.
// The variable rule reports a second one in the same template.
func noteDefaults(t *project.Template) []*finding.Finding {
	if !t.IsForClusterctl() {
		return nil
	}
	isNoted := map[string]bool{}
	for _, value := range t.Values() {
		for _, use := range placeholder.Uses(value.Node.Value) {
			if isNoted[use.Name] || !isCompared(use) || value.IsSecret() {
				continue
			}
			isNoted[use.Name] = true
			t.Result.Defaults = append(t.Result.Defaults, project.Default{
				Template: t.Name, Variable: use.Name, Text: defaultText(use),
				Pos: value.Object.PosWithin(value.Path, use.Offset, use.Start()),
			})
		}
	}
	return nil
}

// driftKey groups the defaults that are compared with each other.
// Defaults that differ in more than their numbers are different things, such as images of two systems.
// An image's registry does not count.
type driftKey struct{ group, variable, withoutNumbers string }

func driftingDefaults(p *project.Project, selected []*project.Result) (found []*finding.Finding) {
	keyOf := func(d project.Default) driftKey {
		withoutNumbers := versionNumber().ReplaceAllString(withoutRegistry(d.Text), "#")
		return driftKey{flavorGroup(p, d.Template), d.Variable, withoutNumbers}
	}
	own := defaultsIn(selected)
	all := slices.Concat(own, defaultsIn(otherFlavors(p, selected)))
	slices.SortStableFunc(all, func(a, b project.Default) int { return cmp.Compare(a.Template, b.Template) })
	alike := map[driftKey][]project.Default{}
	for _, d := range all {
		alike[keyOf(d)] = append(alike[keyOf(d)], d)
	}
	for _, d := range own {
		leading := leadingDefault(alike[keyOf(d)])
		if withoutRegistry(d.Text) == withoutRegistry(leading.Text) {
			continue
		}
		problem := finding.At(d.Pos, "%s has another default here than in other flavors: %q",
			d.Variable, project.Excerpt(d.Text)).
			Then("use one default in all flavors, or give this variable another name").Marking(d.Text).
			Noting(leading.Pos, "it is %q in %s", project.Excerpt(leading.Text), path.Base(leading.Template))
		found = append(found, finding.Reaching(d.Template, []*finding.Finding{problem})...)
	}
	return found
}

var registry = memo.Regexp(`^[\w-]+(\.[\w-]+)+(:\d+)?/`)

func withoutRegistry(text string) string { return registry().ReplaceAllString(text, "") }

func defaultsIn(results []*project.Result) []project.Default {
	return slice.FlatMap(results, func(r *project.Result) []project.Default { return r.Defaults })
}

// otherFlavors checks the templates that are not selected, and may give the same variables another default.
func otherFlavors(p *project.Project, selected []*project.Result) []*project.Result {
	defaults := defaultsIn(selected)
	isSelected := slice.Set(slice.Map(selected, func(r *project.Result) string { return r.Name }))
	groups := slice.Set(slice.Map(defaults, func(d project.Default) string { return flavorGroup(p, d.Template) }))
	variables := slice.Unique(slice.Map(defaults, func(d project.Default) string { return d.Variable }))
	isFlavor := func(name string) bool { return !isSelected[name] && groups[flavorGroup(p, name)] }
	return p.ResultsMentioning(variables, isFlavor)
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

// leadingDefault returns the default that all should have: the newest version, or else the most common text.
func leadingDefault(defaults []project.Default) project.Default {
	count := map[string]int{}
	for _, d := range defaults {
		count[d.Text]++
	}
	return slices.MaxFunc(defaults, func(a, b project.Default) int {
		return cmp.Or(
			versionIn(a.Text).Compare(versionIn(b.Text)),
			slices.Compare(numbersIn(a.Text), numbersIn(b.Text)),
			cmp.Compare(count[a.Text], count[b.Text]),
		)
	})
}

// versionIn reads a version, or the tag of an image. It is 0.0.0 for any other text.
func versionIn(text string) semver.Version {
	version, _ := semver.ParseTolerant(text[strings.LastIndex(text, ":")+1:])
	return version
}

// numbersIn orders names such as ubuntu-2404-kube-v1.33.1. A digest has no order.
func numbersIn(text string) []int {
	name, _, _ := strings.Cut(text, "@")
	return slice.Map(number().FindAllString(name, -1), func(digits string) int {
		value, _ := strconv.Atoi(digits) // too many digits give the greatest int
		return value
	})
}
