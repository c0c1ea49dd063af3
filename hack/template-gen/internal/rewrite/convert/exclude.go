package convert

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// exclusion is what --exclude leaves at the old version.
type exclusion struct {
	globs   []string
	outputs map[string]bool // of the targets that it covers
}

// newExclusion refuses a glob that matches nothing, because what it was meant for would be converted.
func newExclusion(ctx context.Context, globs []string, project change.Project) (exclusion, error) {
	e := exclusion{outputs: map[string]bool{}}
	for _, typed := range globs {
		glob := path.Clean(typed)
		if !strings.Contains(typed, "/") {
			glob = "**/" + glob
		}
		if len(project.Runner.Files(ctx).Glob(glob)) == 0 {
			return e, finding.New("--exclude %s matches no file or directory", path.Clean(typed)).Then("correct the glob")
		}
		e.globs = append(e.globs, glob)
	}
	for _, target := range project.Targets() {
		e.outputs[target.Output] = e.coversTarget(target)
	}
	return e, nil
}

// covers reports whether a glob matches a file or one of the directories above it.
func (e exclusion) covers(name string) bool {
	for at := name; at != "." && at != "/"; at = path.Dir(at) {
		if slices.ContainsFunc(e.globs, func(glob string) bool { return tree.Match(glob, at) }) {
			return true
		}
	}
	return e.outputs[name]
}

func (e exclusion) coversTarget(target *plan.Target) bool {
	hasOtherSource := slices.ContainsFunc(target.Sources, func(name string) bool { return !e.covers(name) })
	return e.covers(target.Output) || len(target.Sources) > 0 && !hasOtherSource
}

// check fails if the changes would reach what is excluded.
func (e exclusion) check(changes []edit.Change, readers map[*plan.Target]string) error {
	var problems []*finding.Finding
	for _, each := range changes {
		if e.covers(each.Name) {
			problems = append(problems, finding.In(each.Name, "this file is excluded, but an overlay that is being converted needs an edit to it").
				Then("exclude the overlays that read it too, or give them their own copy"))
		}
	}
	for reader, name := range readers {
		if e.coversTarget(reader) && !e.covers(name) {
			problem := finding.In(name, "this file would be converted, but an excluded template reads it").
				Then("exclude this file too, or give that template its own copy")
			problem.Targets = []string{reader.Output}
			problems = append(problems, problem)
		}
	}
	return finding.Join(finding.Merge(problems))
}

var releaseName = regexp.MustCompile(`^(release-)?v?\d+\.\d+(\.(\d+|x))?$`)

// releaseNotes points out the directories with converted files that are named like a release.
func releaseNotes(converted []string) (notes []*finding.Finding) {
	for _, name := range converted {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if releaseName.MatchString(path.Base(dir)) {
				notes = append(notes, finding.In(dir, "this directory is named like a release, and it is converted too").
					Then("if upgrade tests need it at the old version, convert with --exclude %s instead", path.Base(dir)))
			}
		}
	}
	return notes
}
