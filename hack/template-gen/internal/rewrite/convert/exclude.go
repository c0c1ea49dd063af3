package convert

import (
	"path"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// checkExcluded fails if the changes would reach what is excluded.
func checkExcluded(e change.Exclusion, changes []edit.Change, readers map[*plan.Target]string) error {
	var problems []*finding.Finding
	for _, each := range changes {
		if e.Covers(each.Name) {
			problems = append(problems, finding.In(each.Name, "this file is excluded, but an overlay that is being converted needs an edit to it").
				Then("exclude the overlays that read it too, or give them their own copy"))
		}
	}
	for reader, name := range readers {
		if e.CoversTarget(reader) && !e.Covers(name) {
			problem := finding.In(name, "this file would be converted, but an excluded template reads it").
				Then("exclude this file too, or give that template its own copy")
			problem.Targets = []string{reader.Output}
			problems = append(problems, problem)
		}
	}
	return finding.Join(finding.Merge(problems))
}

var releaseName = memo.Regexp(`^(release-)?v?\d+\.\d+(\.(\d+|x))?$`)

// releaseNotes points out the directories with converted files that are named like a release.
func releaseNotes(converted []string) (notes []*finding.Finding) {
	for _, name := range converted {
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if releaseName().MatchString(path.Base(dir)) {
				notes = append(notes, finding.In(dir, "this directory is named like a release, and it is converted too").
					Then("if upgrade tests need it at the old version, convert with --exclude %s instead", path.Base(dir)))
			}
		}
	}
	return notes
}
