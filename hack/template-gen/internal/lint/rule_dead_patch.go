package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const deadPatchRule = "dead-patch"

var _ = register(Rule{
	Name:        deadPatchRule,
	Severity:    finding.Error,
	Description: "A patch or replacement that matches no object",
	all:         deadPatches,
})

// selector is one target of a patch or replacement, whichever builds it is part of.
type selector struct {
	pos  finding.Pos
	text string
}

func selectorOf(s trace.Selection) selector { return selector{s.Pos, describeSelector(s.Selector)} }

func deadPatches(p *project, selected []*template) (found []*finding.Finding) {
	alive := map[selector]bool{}
	mark := func(t *template) {
		for _, s := range t.trace.Selections {
			alive[selectorOf(s)] = alive[selectorOf(s)] || s.Selected > 0 || t.trace.Partial
		}
	}
	for _, t := range selected {
		mark(t)
	}
	suspects := map[string]bool{} // by file
	for s, isAlive := range alive {
		if !isAlive {
			suspects[s.pos.File] = true
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	users, unsure := p.usersOf(suspects)
	for _, t := range users {
		mark(t)
	}
	for _, t := range selected {
		for _, s := range t.trace.Selections {
			if !alive[selectorOf(s)] && !unsure[s.Pos.File] {
				found = append(found, finding.Reaching(t.name, []*finding.Finding{deadSelection(t, s)})...)
			}
		}
	}
	return found
}

// usersOf returns the templates of all targets that read one of some files. A
// file is unsure if a target that reads it does not build.
func (p *project) usersOf(files map[string]bool) (users []*template, unsure map[string]bool) {
	var targets []*plan.Target
	reads := map[*plan.Target][]string{}
	for _, sources := range p.sources() {
		if read := slices.DeleteFunc(sources.Reads.Files(), func(file string) bool { return !files[file] }); len(read) > 0 {
			targets, reads[sources.Target] = append(targets, sources.Target), read
		}
	}
	_ = p.traceAll(targets) // check sees that ctx ended
	unsure = map[string]bool{}
	for _, target := range targets {
		if t, _ := p.built(target); t != nil {
			users = append(users, t)
			continue
		}
		for _, file := range reads[target] {
			unsure[file] = true
		}
	}
	return users, unsure
}

func deadSelection(t *template, s trace.Selection) *finding.Finding {
	what, next := "patch", "correct the target, or remove the patch"
	if s.Step.Kind == replay.Replacement {
		what, next = "replacement", "correct the target, or remove it"
	}
	if name := s.Selector.Name; strings.Contains(name, "${") && slices.ContainsFunc(s.Candidates, func(c trace.Candidate) bool { return c.ID.Name == name }) {
		next = fmt.Sprintf("name is a regular expression, so write '%s'", regexp.QuoteMeta(name))
	}
	problem := finding.At(s.Pos, "the %s selects no object with %s", what, describeSelector(s.Selector)).Then("%s", next)
	if len(s.Candidates) == 0 {
		return problem
	}
	nearest := slices.MinFunc(s.Candidates, func(a, b trace.Candidate) int {
		return slices.Compare(remoteness(s.Selector, a), remoteness(s.Selector, b))
	})
	return problem.Noting(t.upstream(trace.Write{Pos: nearest.Origin}).Pos, "nearest: %s %q of %s", nearest.ID.Kind, nearest.ID.Name, cmp.Or(nearest.APIVersion, "no API version"))
}

// remoteness ranks an object by how little of a selector would have to change.
func remoteness(s types.Selector, c trace.Candidate) []int {
	miss := func(pattern, text string) int {
		if matches, _ := regexp.MatchString("^(?:"+pattern+")$", text); matches || pattern == "" {
			return 0
		}
		return distance(pattern, text)
	}
	kind := miss(s.Kind, c.ID.Kind)
	if strings.HasPrefix(c.ID.Kind, s.Kind) { // KubeadmConfigTemplate for KubeadmConfig
		kind = min(kind, 1)
	}
	return []int{kind, miss(s.Name, c.ID.Name), miss(s.Group, c.ID.Group), miss(s.Namespace, c.ID.Namespace)}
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
