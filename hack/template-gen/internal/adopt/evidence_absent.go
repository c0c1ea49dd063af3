package adopt

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file pairs overlays with outputs that are not on disk, as in a fresh clone.

func (f *pairing) takeAbsentFiles(ctx context.Context) {
	for _, p := range f.testPairs() {
		f.takeAbsent(f.ByDir[p.dirs[0]], p.output)
	}
	var beside []string
	for _, o := range f.unpaired() {
		// If rules build the directories beside it, they would build this one too if it had an output.
		if survey.IsTemplateName(o.Dir) && !f.ruleDirs[path.Dir(o.Dir)] {
			beside = append(beside, o.Dir+".yaml")
		}
	}
	f.AskGit(ctx, beside)
	for _, name := range beside {
		if f.Ignored[name] {
			f.takeAbsent(f.ByDir[strings.TrimSuffix(name, ".yaml")], name)
		}
	}
}

func (f *pairing) takeAbsent(o *survey.Overlay, name string) {
	isTaken := f.isThere(name) || f.unexpressed[name]
	if isTaken || f.paired[o.Dir] || !survey.IsOutputName(name) || !f.canBuild(o) {
		return
	}
	p := f.pairOf(name, survey.Sorted, o.Dir)
	p.ignored, p.inferred, p.unrestricted = true, true, o.IsUnrestricted()
	f.take(p)
}

// canBuild reports whether an overlay builds, or fails only for lack of another target's output.
func (f *pairing) canBuild(o *survey.Overlay) bool {
	if o.Failure == nil || o.NeedsOutside() || o.IsLeftOut {
		return !o.IsLeftOut
	}
	return slices.ContainsFunc(f.pairs, func(p *pair) bool { return f.lacks(o, p.output) })
}

// lacks reports whether an overlay fails because a file does not exist.
func (r *repository) lacks(o *survey.Overlay, name string) bool {
	if o.Failure == nil || survey.Exists(r.Tree, name) {
		return false
	}
	relative, _ := filepath.Rel(path.Dir(o.Failure.Pos.File), name) // both are relative to the project
	return strings.Contains(o.Failure.Cause, name) || hasWord(o.Failure.Cause, filepath.ToSlash(relative))
}

// isGeneratedSource reports whether an overlay needs a file that is not committed.
func (r *repository) isGeneratedSource(name string) bool {
	if r.Read[name] && r.Ignored[name] {
		return true
	}
	return name != "" && slices.ContainsFunc(r.Overlays, func(o *survey.Overlay) bool { return r.lacks(o, name) })
}

// readTestConfigs lists the templates that Cluster API's e2e configs name as a sourcePath.
func (r *repository) readTestConfigs() {
	for _, name := range r.Files {
		if !strings.Contains(r.Text[name], "sourcePath") || r.Ignored[name] {
			continue
		}
		documents, _ := manifest.Decode(name, []byte(r.Text[name])) // a text that is not YAML is no config
		for _, document := range documents {
			manifest.Walk(manifest.Get(document, "providers"), func(at manifest.Path, node *yaml.Node) {
				file := path.Join(path.Dir(name), node.Value)
				isPath := len(at) > 0 && at[len(at)-1] == "sourcePath" && !path.IsAbs(node.Value)
				isTemplate := survey.IsTemplateName(file) && survey.IsOutputName(file) && !strings.Contains(file, "$")
				if isPath && isTemplate && !slices.Contains(r.sourcePaths, file) {
					r.sourcePaths = append(r.sourcePaths, file)
				}
			})
		}
	}
}

// unsourced lists the templates that the e2e tests need, and that nothing gives.
func (f *pairing) unsourced() []string {
	return slice.Without(f.sourcePaths, f.isThere)
}

// isThere reports whether a file exists, or is an output.
func (f *pairing) isThere(name string) bool { return f.isClaimed(name) || survey.Exists(f.Tree, name) }

// testPairs finds the overlay for each of those templates, where only one is likely.
func (f *pairing) testPairs() (found []*pair) {
	for _, name := range f.unsourced() {
		best, tied := f.nearestNamesake(name)
		if best != nil && !tied {
			found = append(found, &pair{output: name, dirs: []string{best.Dir}})
		}
	}
	isFound := slice.Set(slice.Map(found, func(p *pair) string { return p.dirs[0] }))
	return slice.Without(found, func(p *pair) bool {
		o := f.ByDir[p.dirs[0]]
		hasRival := slices.ContainsFunc(found, func(other *pair) bool {
			return other != p && other.dirs[0] == o.Dir && closeness(o, other.output) >= closeness(o, p.output)
		})
		// If a flavor beside default has no output, cluster-template.yaml may be built from that one.
		isBase := slices.ContainsFunc(f.unpaired(), func(other *survey.Overlay) bool {
			return path.Dir(other.Dir) == path.Dir(o.Dir) && slices.Contains(other.Bases, o) && !isFound[other.Dir]
		})
		return hasRival || isBase && o.Name() == survey.UsualDefault
	})
}

var versionName = memo.Regexp(`^(v\d.*|main)$`)

// nearestNamesake finds the overlay that is named after a template, and nearest to it.
func (f *pairing) nearestNamesake(name string) (best *survey.Overlay, tied bool) {
	for _, o := range f.Overlays {
		isNamesake := o.Name() == survey.Stem(name) || flavorFile(o.Name()) == survey.Stem(name)+".yaml"
		dirs := []string{o.Parent(), path.Base(path.Dir(name))}
		otherVersion := dirs[0] != dirs[1] && slice.All(dirs, versionName().MatchString)
		isPart := o.Failure == nil && !o.IsTemplate() && !survey.IsTemplateName(o.Dir)
		if !isNamesake || otherVersion || isPart || closeness(o, name) == 0 {
			continue
		}
		switch {
		case best == nil || closeness(o, name) > closeness(best, name):
			best, tied = o, false
		case closeness(o, name) == closeness(best, name):
			tied = true
		}
	}
	return best, tied
}

// closeness counts the directories that an overlay and a file share. It is 0 if they share none.
func closeness(o *survey.Overlay, name string) int {
	shared := sharedDirs(path.Dir(o.Dir), name)
	if shared == 0 {
		return 0
	}
	return 4*shared + 2*oneIf(o.Parent() == path.Base(path.Dir(name))) + oneIf(o.Name() == survey.Stem(name))
}
