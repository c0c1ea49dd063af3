package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// deadSelection says why a selector matched nothing, and how to fix it if there is only one way.
func deadSelection(s trace.Selection) *finding.Finding {
	if s.Step.Kind == loop.Images {
		return deadImage(s)
	}
	what, node := "patch", manifest.Get(s.Step.Config, "target")
	if s.Step.Kind == loop.Replacement {
		what, node = "replacement", nil
	}
	problem := finding.At(s.Pos, "the %s matches no object with %s", what, describeSelector(s.Selector)).Then("correct the target, or remove the %s", what)
	if len(s.Candidates) == 0 {
		return problem
	}
	intended, matches := intendedSelector(s)
	if len(matches) == 0 {
		intended, matches = s.Selector, s.Candidates
	}
	nearest := nearestCandidate(intended, matches)
	field := fieldAtFault(s.Selector, intended, nearest)
	if field == "kind" && finding.Distance(strings.ToLower(s.Selector.Kind), strings.ToLower(nearest.ID.Kind)) <= 2 { // a typo
		problem.Next = "change the kind to " + nearest.ID.Kind
	}
	if key, value := manifest.Field(node, field); key != nil && key.Line >= s.Pos.Line {
		problem.Pos.Line, problem.Mark = key.Line, value.Value
	}
	suggest(problem, s, intended, node)
	return problem.Noting(nearest.Origin, "the nearest is %s %q, which is %s", nearest.ID.Kind, nearest.ID.Name, cmp.Or(nearest.APIVersion, "without an API version"))
}

func deadImage(s trace.Selection) *finding.Finding {
	name := s.Selector.Name
	problem := finding.At(s.Pos, "the images entry %q matches no image", name).Then("give the image's full name without its tag, or remove the entry").Marking(name).AsWarning()
	nearest := finding.Nearest(name, s.Images)
	if i := slices.IndexFunc(s.Images, func(image string) bool { return strings.Contains(image, "/"+name) }); i >= 0 {
		nearest = s.Images[i]
	}
	if nearest != "" {
		problem.Noting(finding.Pos{}, "the nearest is %s", nearest)
	}
	return problem
}

var unescapedVariable = regexp.MustCompile(`\\.|\$\{[^{}]*\}`)

// intendedSelector corrects two faults: a ${VAR} in the name, which is a regular expression,
// and a version that leaves out the only object that matches otherwise. It returns what would match then.
func intendedSelector(s trace.Selection) (intended types.Selector, matches []trace.Candidate) {
	intended = s.Selector
	intended.Name = unescapedVariable.ReplaceAllStringFunc(intended.Name, func(part string) string {
		if part[0] == '\\' {
			return part
		}
		return regexp.QuoteMeta(part)
	})
	if slices.ContainsFunc(s.Candidates, func(c trace.Candidate) bool { return project.HasVariable(c.ID.Name) && c.ID.Name == s.Selector.Name }) {
		intended.Name = regexp.QuoteMeta(s.Selector.Name)
	}
	if matches = s.Matching(intended); len(matches) > 0 {
		return intended, matches
	}
	intended.Version = ""
	if matches = s.Matching(intended); len(matches) != 1 {
		return s.Selector, nil
	}
	intended.Version = versionOf(matches[0])
	return intended, matches
}

// suggest words the change from a selector to the intended one, and attaches it as a fix where it is certain.
func suggest(problem *finding.Finding, s trace.Selection, intended types.Selector, node *yaml.Node) {
	var steps []string
	var fixes []finding.Fix
	isCertain := true
	change := func(field, old, next, step string) {
		if old == next {
			return
		}
		value := manifest.Get(node, field)
		if isCertain = isCertain && value != nil && value.Line >= s.Pos.Line && next != ""; isCertain {
			fixes = append(fixes, finding.Fix{Pos: finding.Pos{File: s.Pos.File, Line: value.Line, Column: value.Column}, Old: old, New: next})
		}
		steps = append(steps, step)
	}
	change("name", s.Selector.Name, intended.Name, "name is a regular expression, so write '"+intended.Name+"'")
	change("version", s.Selector.Version, intended.Version, "change the version to "+intended.Version)
	if len(steps) > 0 {
		problem.Next = strings.Join(steps, ", and ")
	}
	if isCertain && !project.HasVariable(intended.Version) {
		problem.Fixes = fixes
	}
}

func versionOf(c trace.Candidate) string {
	return c.APIVersion[strings.LastIndex(c.APIVersion, "/")+1:]
}

// fieldAtFault is the field of a selector to point at, or "" if the nearest object differs in several.
func fieldAtFault(s, intended types.Selector, c trace.Candidate) string {
	switch {
	case s.Name != intended.Name:
		return "name"
	case s.Version != intended.Version:
		return "version"
	}
	var missed []string
	for _, field := range [][3]string{
		{"kind", s.Kind, c.ID.Kind}, {"name", s.Name, c.ID.Name}, {"group", s.Group, c.ID.Group},
		{"namespace", s.Namespace, cmp.Or(c.ID.Namespace, "default")}, {"version", s.Version, versionOf(c)},
	} {
		if !matchesPattern(field[1], field[2]) {
			missed = append(missed, field[0])
		}
	}
	if len(missed) != 1 {
		return ""
	}
	return missed[0]
}

var patterns memo.Map[string, *regexp.Regexp]

func matchesPattern(pattern, text string) bool {
	compiled, err := patterns.Get(pattern, func() (*regexp.Regexp, error) { return regexp.Compile("^(?:" + pattern + ")$") })
	return pattern == "" || err == nil && compiled.MatchString(text)
}

// nearestCandidate is the object for which the least of a selector would have to change.
func nearestCandidate(s types.Selector, candidates []trace.Candidate) (nearest trace.Candidate) {
	miss := func(pattern, text string) int {
		if matchesPattern(pattern, text) {
			return 0
		}
		return project.NameDistance(pattern, text)
	}
	var least []int
	for _, c := range candidates {
		kind := miss(s.Kind, c.ID.Kind)
		if strings.HasPrefix(c.ID.Kind, s.Kind) { // KubeadmConfigTemplate for KubeadmConfig
			kind = min(kind, 1)
		}
		changes := []int{kind, miss(s.Name, c.ID.Name), miss(s.Group, c.ID.Group), miss(s.Namespace, c.ID.Namespace), miss(s.Version, versionOf(c))}
		if least == nil || slices.Compare(changes, least) < 0 {
			nearest, least = c, changes
		}
	}
	return nearest
}

func describeSelector(s types.Selector) string {
	var parts []string
	for _, field := range [][2]string{
		{"group", s.Group}, {"version", s.Version}, {"kind", s.Kind}, {"name", s.Name}, {"namespace", s.Namespace},
		{"labelSelector", s.LabelSelector}, {"annotationSelector", s.AnnotationSelector},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+": "+field[1])
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
