package configedit

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// KeptGroup is the group of the entry that keeps a file. An entry that takes the file over
// needs that group, so that selectors and release.templates still find the file.
func KeptGroup(p *plan.Plan, name string) string {
	keepsIt := func(pattern string) bool { return slices.Contains(matching(p, pattern), name) }
	for _, entry := range p.Config.Targets {
		if slices.ContainsFunc(entry.Keep, keepsIt) {
			return entry.Group
		}
	}
	return ""
}

// unkeep takes files out of a map's keep, and reports whether that took the last one.
// A glob that matches one of them becomes the names of the hand-written files that are left.
func unkeep(p *plan.Plan, holder *yaml.Node, names []string) (emptied bool) {
	keep := manifest.Get(holder, "keep")
	if len(manifest.Items(keep)) == 0 {
		return false
	}
	isTaken := func(name string) bool { return slices.Contains(names, name) }
	var items []*yaml.Node
	for _, item := range keep.Content {
		matches := matching(p, item.Value)
		if !slices.ContainsFunc(matches, isTaken) {
			items = append(items, item)
			continue
		}
		for _, name := range matches {
			if !isTaken(name) && p.Producer(name) == nil {
				items = append(items, manifest.String(Literal(name)))
			}
		}
	}
	keep.Content = items
	if len(items) == 0 {
		manifest.Delete(holder, "keep")
	}
	return len(items) == 0
}

// matching lists the files that an item of keep stands for. A file may have brackets in its name.
func matching(p *plan.Plan, pattern string) []string {
	pattern = path.Clean(pattern)
	if p.Tree.IsFile(pattern) {
		return []string{pattern}
	}
	return slices.DeleteFunc(p.Tree.Glob(pattern), p.Tree.IsDir)
}
