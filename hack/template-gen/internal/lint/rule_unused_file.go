package lint

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

const unusedFileRule = "unused-file"

var _ = register(Rule{
	Name:        unusedFileRule,
	Severity:    finding.Warning,
	Description: "A YAML file in an overlay that nothing uses",
	all:         unusedFiles,
})

const unusedCause = "no target reads this file, and no other file names it"

func unusedFiles(p *project, selected []*template) (found []*finding.Finding) {
	candidates := map[string]bool{}
	for dir := range p.sourceDirs(selected) {
		for name := range p.plan.Tree.Walk(dir, func(below string) bool { return dir != "." && p.belongsToParent(below) }) {
			if p.mayBeSource(name) {
				candidates[name] = true
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	for _, sources := range p.sources() {
		if sources.Err != nil {
			return nil // it may need any of them
		}
		for _, name := range sources.Reads.Files() {
			delete(candidates, name)
		}
	}
	for _, name := range p.plan.Kept(p.plan.Targets) {
		delete(candidates, name)
	}
	dropMentioned(p, candidates)
	for _, name := range slices.Sorted(maps.Keys(candidates)) {
		found = append(found, finding.At(finding.Pos{File: name, Line: 1}, unusedCause).
			Then("list it in a kustomization, or delete it").AsWarning())
	}
	return found
}

// sourceDirs returns the overlays of templates, and the directories of patches that they draw on.
func (p *project) sourceDirs(templates []*template) map[string]bool {
	dirs := map[string]bool{}
	for _, t := range templates {
		for _, graph := range t.graphs {
			for _, k := range graph.Kustomizations {
				dirs[k.Dir] = true
				for _, ref := range k.Refs {
					if file := graph.YAML(k, ref); file != nil && strings.Contains(path.Base(path.Dir(file.File)), "patch") {
						dirs[path.Dir(file.File)] = true
					}
				}
				if beside := path.Join(path.Dir(k.Dir), source.AddonPatches); k.Dir != "." && p.belongsToParent(beside) {
					dirs[beside] = true
				}
			}
		}
	}
	maps.DeleteFunc(dirs, func(dir string, _ bool) bool { return !tree.Within(".", dir) })
	return dirs
}

// belongsToParent tells a subdirectory of an overlay from another overlay, an addon or a chart.
func (p *project) belongsToParent(dir string) bool {
	files := p.plan.Tree
	return !strings.HasPrefix(path.Base(dir), ".") && len(source.KustomizationFiles(files, dir)) == 0 &&
		!source.IsAddon(files, dir) && !files.IsFile(path.Join(dir, "Chart.yaml"))
}

func (p *project) mayBeSource(name string) bool {
	base := path.Base(name)
	if !manifest.IsYAMLName(name) || strings.HasPrefix(base, ".") || source.IsKustomizationName(base) ||
		name == p.plan.Config.File || p.plan.Producer(name) != nil {
		return false
	}
	if path.Dir(name) != "." {
		return true
	}
	// A project's top holds the settings of other tools too.
	t, err := p.plainFile(name)
	return err == nil && slices.ContainsFunc(t.objects, func(o *object) bool {
		return o.ID.Name != "" || slices.ContainsFunc(manifest.Items(o.Node), func(item *yaml.Node) bool { return manifest.Text(item, "op") != "" })
	})
}
