package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// isEmpty reports whether the repository has nothing to adopt.
func (f *pairing) isEmpty() bool { return len(f.overlays)+len(f.unfilled)+len(f.handWritten()) == 0 }

// handWritten lists the templates that the repository ships or tests, and that no overlay builds.
func (f *pairing) handWritten() []string {
	isTemplate := f.isTemplateFile
	if len(f.overlays) == 0 && !slices.ContainsFunc(f.files, isTemplate) { // then they lie in an unusual place
		isTemplate = func(name string) bool { return isTemplateName(name) || f.holdsClusterAPICluster(name) }
	}
	return slice.Filter(f.files, func(name string) bool {
		isGenerated := f.ignored[name] || f.isClaimed(name) || f.unexpressed[name] && !f.read[name] ||
			slices.Contains(f.orphans, name) && f.looksBuilt(name) // its overlay was deleted
		return !isGenerated && isTemplate(name)
	})
}

// holdsClusterAPICluster is false for the Cluster of another tool, such as kind.
func (r *repository) holdsClusterAPICluster(name string) bool {
	return holdsCluster.MatchString(r.text[name]) && strings.Contains(r.text[name], capi.Group+"/")
}

func isExample(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"examples", "example", "samples", "sample"}, top)
}

// isTemplateFile reports whether a file is a whole template, and neither a part of an overlay nor a copy in the docs.
func (r *repository) isTemplateFile(name string) bool {
	dirs := strings.Split(path.Dir(name), "/")
	switch {
	case path.Dir(name) == "templates":
		return isTemplateName(name) || !r.read[name] && holdsCluster.MatchString(r.text[name])
	case slices.Contains(r.sourcePaths, name):
		return true
	case isExample(name):
		hasVariables := r.holdsClusterAPICluster(name) && placeholder.Variable.In(r.text[name])
		return (isTemplateName(name) || hasVariables) && !r.read[name]
	}
	isUsualPlace := slices.Contains([]string{".", "templates", "e2e"}, dirs[0]) ||
		dirs[0] == "test" && (slices.Contains(dirs, "e2e") || slices.Contains(dirs, "templates"))
	isInChart := r.tree.IsFile(path.Join(path.Dir(path.Dir(name)), "Chart.yaml"))
	return isTemplateName(name) && isUsualPlace && !isInChart && !slices.Contains(dirs, "testdata") && !r.read[name] && !r.liesInOverlay(name)
}

func (r *repository) liesInOverlay(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if len(source.KustomizationFiles(r.tree, dir)) > 0 {
			return true
		}
	}
	return false
}

// keepEntries returns one keep-only entry for each group of hand-written files.
func (f *pairing) keepEntries(names []string) (entries []*entry) {
	byGroup := map[string]*entry{}
	for _, name := range names {
		e := byGroup[groupOf(name)]
		if e == nil {
			e = &entry{pattern: pattern{to: name}}
			byGroup[groupOf(name)], entries = e, append(entries, e)
		}
		if pattern := f.keepPattern(name, names); !slices.Contains(e.keep, pattern) {
			e.keep = append(e.keep, pattern)
		}
	}
	return entries
}

// keepPattern is a glob for a file and its neighbours, if all that the glob matches is
// hand-written. Beside generated files, a glob would hide the orphans.
func (f *pairing) keepPattern(name string, all []string) string {
	for _, glob := range templateGlobs(name) {
		matches, isExact := f.tree.Glob(glob), true
		for _, match := range matches {
			isExact = isExact && slices.Contains(all, match)
		}
		for claim := range f.claimed {
			isExact = isExact && !tree.Match(glob, claim.output)
		}
		if isExact && len(matches) > 1 {
			return glob
		}
	}
	return configedit.Literal(name)
}

// templateGlobs returns the glob for a template and the others of its kind beside it, if it has a usual name.
func templateGlobs(name string) (globs []string) {
	for _, prefix := range templateStems {
		if strings.HasPrefix(path.Base(name), prefix) {
			globs = append(globs, path.Join(configedit.Literal(path.Dir(name)), prefix+"*"+path.Ext(name)))
		}
	}
	return globs
}
