package rules

import (
	"cmp"
	"fmt"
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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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
	problem := finding.At(s.Pos, "the %s matches no object with %s", what, describeSelector(s.Selector)).
		Then("correct the target, or remove the %s", what)
	if len(s.Candidates) == 0 {
		return problem
	}
	intended := intendedSelector(s)
	nearest, missed := nearestCandidate(s, intended)
	switch advice := adviceFor(s.Selector, nearest, missed); {
	case len(missed) == 0: // the intended selector matches
		missed = missedFields(s, s.Selector)[nearest]
		suggest(problem, s, intended, node)
	case advice != "" && !isGuess(s, nearest, missed):
		problem.Next = advice
	}
	if len(missed) > 0 {
		key, value := manifest.Field(node, missed[0])
		if key != nil && key.Line >= s.Pos.Line {
			problem.Pos.Line, problem.Mark = key.Line, value.Value
		}
	}
	return problem.Noting(nearest.Origin, "the nearest is %s", describeCandidate(nearest, missed))
}

// editsOfTypo is the most edits by which a name differs from its misspelling.
const editsOfTypo = 3

// isGuess reports whether a selector's name is so far from a candidate's that it may not mean that candidate.
func isGuess(s trace.Selection, c trace.Candidate, missed []string) bool {
	name := strings.ReplaceAll(s.Selector.Name, `\`, "")
	if !slices.Contains(missed, "name") || project.NameDistance(name, c.ID.Name) <= editsOfTypo {
		return false
	}
	isRival := func(other trace.Candidate) bool { return other != c && other.ID.Kind == c.ID.Kind }
	return s.Selector.Kind == "" || slices.ContainsFunc(s.Candidates, isRival)
}

// describeCandidate names an object, and says what it has in the fields that a selector misses.
func describeCandidate(c trace.Candidate, missed []string) string {
	text := fmt.Sprintf("%s %q", c.ID.Kind, c.ID.Name)
	switch {
	case slices.Contains(missed, "group"), slices.Contains(missed, "version"):
		return text + ", which is " + cmp.Or(c.APIVersion, "without an API version")
	case slices.Contains(missed, "namespace") && c.ID.Namespace == "":
		return text + ", which has no namespace at this step of the build"
	case slices.Contains(missed, "namespace"):
		return fmt.Sprintf("%s, which is in the namespace %q", text, c.ID.Namespace)
	case slices.Contains(missed, "labelSelector"):
		return text + ", whose labels do not match at this step of the build"
	case slices.Contains(missed, "annotationSelector"):
		return text + ", whose annotations do not match at this step of the build"
	}
	return text
}

// adviceFor says how to make a selector match an object. It is "" if the selector probably means another object.
func adviceFor(s types.Selector, c trace.Candidate, missed []string) string {
	isNamed := s.Name != "" && !slices.Contains(missed, "name")
	if slices.Contains(missed, "kind") && !isNamed && kindDistance(s.Kind, c.ID.Kind) > 2 {
		return ""
	}
	has := map[string]string{
		"group": c.ID.Group, "version": versionOf(c.APIVersion), "kind": c.ID.Kind,
		"name": c.ID.Name, "namespace": c.ID.Namespace,
	}
	var steps []string
	for _, field := range missed {
		switch value, isID := has[field]; {
		case !isID:
			steps = append(steps, "correct the "+field)
		case value == "":
			steps = append(steps, "remove the "+field)
		case placeholder.Variable.In(value): // each field is a regular expression
			steps = append(steps, "change the "+field+" to '"+regexp.QuoteMeta(value)+"'")
		default:
			steps = append(steps, "change the "+field+" to "+value)
		}
	}
	return strings.Join(steps, ", and ")
}

func deadImage(s trace.Selection) *finding.Finding {
	name := s.Selector.Name
	problem := finding.At(s.Pos, "the images entry %q matches no image", name).
		Then("give the image's full name without its tag, or remove the entry").Marking(name).AsWarning()
	withRegistry := slice.Find(s.Images, func(image string) bool { return strings.Contains(image, "/"+name) })
	if nearest := cmp.Or(withRegistry, finding.Nearest(name, s.Images)); nearest != "" {
		problem.Noting(finding.Pos{}, "the nearest is %s", nearest)
	}
	return problem
}

// intendedSelector corrects two faults: a ${VAR} in the name, which is a regular expression,
// and a version that leaves out the only object that matches otherwise.
func intendedSelector(s trace.Selection) types.Selector {
	intended := s.Selector
	unescaped := strings.ReplaceAll(intended.Name, `\$`, placeholder.Mask(`\$`))
	intended.Name = placeholder.Restore(placeholder.Variable.Replace(unescaped, regexp.QuoteMeta))
	hasLiteralName := func(c trace.Candidate) bool { return c.ID.Name == s.Selector.Name }
	if placeholder.Variable.In(s.Selector.Name) && slices.ContainsFunc(s.Candidates, hasLiteralName) {
		intended.Name = regexp.QuoteMeta(s.Selector.Name)
	}
	if len(s.Matching(intended)) > 0 {
		return intended
	}
	intended.Version = ""
	matches := s.Matching(intended)
	if len(matches) != 1 {
		return s.Selector
	}
	intended.Version = versionOf(matches[0].APIVersion)
	return intended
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
		isCertain = isCertain && value != nil && value.Line >= s.Pos.Line && next != ""
		if isCertain {
			pos := finding.Pos{File: s.Pos.File, Line: value.Line, Column: value.Column}
			fixes = append(fixes, finding.Fix{Pos: pos, Old: old, New: next})
		}
		steps = append(steps, step)
	}
	change("name", s.Selector.Name, intended.Name, "name is a regular expression, so write '"+intended.Name+"'")
	change("version", s.Selector.Version, intended.Version, "change the version to "+intended.Version)
	if len(steps) > 0 {
		problem.Next = strings.Join(steps, ", and ")
	}
	if isCertain && !placeholder.Variable.In(intended.Version) {
		problem.Fixes = fixes
	}
}

// versionOf returns an API version without its group.
func versionOf(apiVersion string) string {
	return apiVersion[strings.LastIndex(apiVersion, "/")+1:]
}

// selectorField is one condition of a selector.
type selectorField struct {
	name  string
	value *string
}

func fieldsOf(s *types.Selector) []selectorField {
	return []selectorField{
		{"group", &s.Group}, {"version", &s.Version}, {"kind", &s.Kind},
		{"name", &s.Name}, {"namespace", &s.Namespace},
		{"labelSelector", &s.LabelSelector}, {"annotationSelector", &s.AnnotationSelector},
	}
}

// missedFields returns the fields of a selector that each candidate does not match. It asks
// the build's own matching, which also knows the names that an object had earlier.
func missedFields(s trace.Selection, selector types.Selector) map[trace.Candidate][]string {
	missed := map[trace.Candidate][]string{}
	for i, field := range fieldsOf(&selector) {
		var alone types.Selector
		*fieldsOf(&alone)[i].value = *field.value
		matches := slice.Set(s.Matching(alone))
		for _, c := range s.Candidates {
			if !matches[c] {
				missed[c] = append(missed[c], field.name)
			}
		}
	}
	return missed
}

// nearestCandidate is the object for which the least of a selector would have to change, and the fields to change.
func nearestCandidate(s trace.Selection, selector types.Selector) (nearest trace.Candidate, fields []string) {
	missed := missedFields(s, selector)
	var least []int
	for _, c := range s.Candidates {
		var kindEdits, nameEdits int
		if slices.Contains(missed[c], "kind") {
			kindEdits = 1 + kindDistance(selector.Kind, c.ID.Kind)
		}
		if slices.Contains(missed[c], "name") {
			nameEdits = 1 + project.NameDistance(strings.ReplaceAll(selector.Name, `\`, ""), c.ID.Name)
		}
		changes := []int{kindEdits, nameEdits, len(missed[c])}
		if least == nil || slices.Compare(changes, least) < 0 {
			nearest, least = c, changes
		}
	}
	return nearest, missed[nearest]
}

// kindDistance is the number of edits between two kinds. Case is free, and a Template at the end is one edit.
func kindDistance(a, b string) int {
	if a+"Template" == b || a == b+"Template" {
		return 1
	}
	return finding.Distance(a, b)
}

func describeSelector(s types.Selector) string {
	var parts []string
	for _, field := range fieldsOf(&s) {
		if *field.value != "" {
			parts = append(parts, field.name+": "+*field.value)
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
