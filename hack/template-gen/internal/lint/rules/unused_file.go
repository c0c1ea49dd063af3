package rules

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// UnusedFile is the name of the rule.
const UnusedFile = "unused-file"

var _ = register(Rule{
	Name:        UnusedFile,
	Severity:    finding.Warning,
	Description: "A YAML file in an overlay that nothing uses",
	each:        noteSourceDirs,
	all:         unusedFiles,
})

const unusedCause = "no target reads this file, and no other file names it"

// scaffolding matches the optional files that kubebuilder writes for every project or API.
var scaffolding = memo.Regexp(`(_(admin|editor|viewer)_role|/patches/(webhook|cainjection)_in_\w+|` +
	`/(manager_config_patch|controller_manager_config)|(^|/)config/samples/.*)\.yaml$`)

func unusedFiles(p *project.Project, selected []*project.Result) (found []*finding.Finding) {
	candidates := unreadFiles(p, selected)
	for _, f := range slice.FlatMap(selected, func(r *project.Result) []*finding.Finding { return r.Findings }) {
		if f.Rule == crdCopyRule { // that finding already says that nothing lists the file
			delete(candidates, f.Pos.File)
		}
	}
	dropMentioned(p, candidates)
	if len(candidates) == 0 {
		return nil
	}
	dropMaybeNeeded(p, candidates)
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		problem := finding.At(finding.Pos{File: name, Line: 1}, unusedCause).
			Then("list the file in a kustomization, or delete it")
		problem.HideLine = true
		found = append(found, problem)
	}
	return found
}

// dropMaybeNeeded removes the files in the directories of a target that does not build, and records them as skipped.
// A kustomization names its files even if it is broken, but an addon finds them by listing its directories.
func dropMaybeNeeded(p *project.Project, candidates map[string]bool) {
	names := slices.Collect(maps.Keys(candidates))
	for target, read := range p.Readers().Unfinished {
		dirs := slices.Clone(target.Sources)
		for _, name := range read {
			if source.IsKustomizationName(path.Base(name)) {
				dirs = append(dirs, path.Dir(name))
			}
		}
		for _, name := range names {
			if slices.ContainsFunc(dirs, func(dir string) bool { return tree.Within(dir, name) }) {
				delete(candidates, name)
				p.Skip(project.Skip{
					What:    name,
					Why:     "a target that does not build may need such a file",
					Targets: []string{target.Output},
				})
			}
		}
	}
}

// unreadFiles returns the YAML files in the selected templates' source directories that no target reads or keeps.
func unreadFiles(p *project.Project, selected []*project.Result) map[string]bool {
	dirs := slice.Set(slice.FlatMap(selected, func(r *project.Result) []string { return r.SourceDirs }))
	unread := map[string]bool{}
	for _, target := range p.Subject.Targets { // one that does not build has no result
		for _, dir := range target.Sources {
			if p.Plan.Tree.IsDir(dir) && tree.Within(".", dir) {
				dirs[dir] = true
			}
		}
	}
	for dir := range dirs {
		isPart := func(below string) bool { return dir != "." && belongsToParent(p, below) }
		for name := range p.Plan.Tree.Walk(dir, isPart) {
			if isUnreadSource(p, name) {
				unread[name] = true
			}
		}
	}
	for _, name := range slices.Concat(p.AllKept(), p.Plan.Kept(p.Plan.Inactive)) {
		delete(unread, name)
	}
	for _, target := range p.Plan.Inactive {
		delete(unread, target.Output)
	}
	return unread
}

// noteSourceDirs notes a template's overlays, and the directories of patches that they draw on.
func noteSourceDirs(t *project.Template) []*finding.Finding {
	dirs := map[string]bool{}
	for _, graph := range t.Trace.Graphs {
		for _, k := range graph.Kustomizations {
			dirs[k.Dir] = true
			for _, ref := range k.Refs {
				file := graph.YAML(k, ref)
				if file != nil && strings.Contains(path.Base(path.Dir(file.File)), "patch") {
					dirs[path.Dir(file.File)] = true
				}
			}
			beside := path.Join(path.Dir(k.Dir), source.AddonPatches)
			if k.Dir != "." && belongsToParent(t.Project, beside) {
				dirs[beside] = true
			}
		}
	}
	isInProject := func(dir string) bool { return tree.Within(".", dir) }
	t.Result.SourceDirs = slice.Filter(slices.Sorted(maps.Keys(dirs)), isInProject)
	return nil
}

// belongsToParent tells a subdirectory of an overlay from another overlay, an addon or a chart.
func belongsToParent(p *project.Project, dir string) bool {
	files := p.Plan.Tree
	return !strings.HasPrefix(path.Base(dir), ".") && len(source.KustomizationFiles(files, dir)) == 0 &&
		!source.IsAddon(files, dir) && !files.IsFile(path.Join(dir, "Chart.yaml"))
}

func isUnreadSource(p *project.Project, name string) bool {
	base := path.Base(name)
	switch {
	case !manifest.IsYAMLName(name), strings.HasPrefix(base, "."), source.IsKustomizationName(base):
		return false
	case name == p.Plan.Config.File, p.Plan.Producer(name) != nil, scaffolding().MatchString(name):
		return false
	case len(p.Readers().ByFile[name]) > 0:
		return false
	case path.Dir(name) != ".":
		return true
	}
	// A project's top directory holds the settings of other tools too.
	t, err := p.ReadFile(name)
	return err == nil && slices.ContainsFunc(t.Objects, isObjectOrJSONPatch)
}

func isObjectOrJSONPatch(o *project.Object) bool {
	isOperation := func(item *yaml.Node) bool { return manifest.Text(item, "op") != "" }
	return o.ID.Name != "" || slices.ContainsFunc(manifest.Items(o.Node), isOperation)
}
