package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// isEmpty reports whether the repository has nothing to adopt.
func (f *pairing) isEmpty() bool { return len(f.Overlays)+len(f.Unfilled)+len(f.handWritten()) == 0 }

// handWritten lists the templates that the repository ships or tests, and that no overlay builds.
func (f *pairing) handWritten() []string {
	isTemplate := f.isTemplateFile
	if len(f.Overlays) == 0 && !slices.ContainsFunc(f.Files, isTemplate) { // then they lie in an unusual place
		isTemplate = func(name string) bool { return survey.IsTemplateName(name) || f.holdsClusterAPICluster(name) }
	}
	return slice.Filter(f.Files, func(name string) bool {
		isGenerated := f.Ignored[name] || f.isClaimed(name) || f.unexpressed[name] && !f.Read[name] ||
			slices.Contains(f.orphans, name) && f.looksBuilt(name) // its overlay was deleted
		return !isGenerated && isTemplate(name)
	})
}

// holdsClusterAPICluster is false for the Cluster of another tool, such as kind.
func (r *repository) holdsClusterAPICluster(name string) bool {
	return survey.HoldsCluster(r.Text[name]) && strings.Contains(r.Text[name], capi.Group+"/")
}

// isTemplateFile reports whether a file is a whole template, and neither a part of an overlay nor a copy in the docs.
func (r *repository) isTemplateFile(name string) bool {
	dirs := strings.Split(path.Dir(name), "/")
	switch {
	case path.Dir(name) == "templates":
		return survey.IsTemplateName(name) || !r.Read[name] && survey.HoldsCluster(r.Text[name])
	case slices.Contains(r.sourcePaths, name):
		return true
	case survey.IsExample(name):
		hasVariables := r.holdsClusterAPICluster(name) && placeholder.Variable.In(r.Text[name])
		return (survey.IsTemplateName(name) || hasVariables) && !r.Read[name]
	}
	isUsualPlace := slices.Contains([]string{".", "templates", "e2e"}, dirs[0]) ||
		dirs[0] == "test" && (slices.Contains(dirs, "e2e") || slices.Contains(dirs, "templates"))
	isInChart := r.Tree.IsFile(path.Join(path.Dir(path.Dir(name)), "Chart.yaml"))
	isPart := isInChart || r.Read[name] || r.liesInOverlay(name)
	return survey.IsTemplateName(name) && isUsualPlace && !isPart && !slices.Contains(dirs, "testdata")
}

func (r *repository) liesInOverlay(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if len(source.KustomizationFiles(r.Tree, dir)) > 0 {
			return true
		}
	}
	return false
}

// keepEntries returns one keep-only entry for each group of hand-written files.
func keepEntries(names []string, planned *plan.Plan) []*entry {
	files := planned.Tree.WithOutputs(planned.Outputs()) // beside generated files, a glob would hide the orphans
	return slice.Map(slice.GroupBy(names, groupOf), func(group []string) *entry {
		return &entry{pattern: pattern{to: group[0]}, keep: survey.WithGlobs(group, files)}
	})
}
