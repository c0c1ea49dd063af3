package convert

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// checkExcluded fails if the changes would reach what is excluded.
func checkExcluded(e change.Exclusion, changes []edit.Change, readers map[*plan.Target]string) error {
	var problems []*finding.Finding
	for _, each := range changes {
		if e.Covers(each.Name) {
			problems = append(problems, finding.In(each.Name,
				"this file is excluded, but an overlay that is being converted needs an edit to it").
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

// noteReleases points out the converted directories that are named for a release or for an old API version.
func (c *conversion) noteReleases(converted []string) {
	isOldVersion := func(name string) bool {
		return slices.ContainsFunc(c.Rules.Kinds, func(kind *fieldrules.Kind) bool {
			return name == kind.From || strings.HasSuffix(name, "-"+kind.From)
		})
	}
	for _, name := range converted {
		for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
			base := path.Base(dir)
			isRelease := releaseName().MatchString(base) && !c.kubernetesVersions[base] // which would be a flavor
			if isRelease || isOldVersion(base) {
				c.note(finding.In(dir, "this directory is named like an old version, and it is converted too").
					Then("if upgrade tests need it at the old version, convert with --exclude %s instead", base))
			}
		}
	}
}
