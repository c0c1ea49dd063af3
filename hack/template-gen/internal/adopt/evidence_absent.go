package adopt

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file pairs overlays with outputs that are not on disk, as in a fresh clone.

func (f *pairing) takeAbsentFiles(ctx context.Context) {
	for _, p := range f.testPairs() {
		f.takeAbsent(f.byDir[p.dirs[0]], p.output)
	}
	var beside []string
	for _, o := range f.unpaired() {
		// If rules build the directories beside it, they would build this one too if it had an output.
		if isTemplateName(o.dir) && !f.ruleDirs[path.Dir(o.dir)] {
			beside = append(beside, o.dir+".yaml")
		}
	}
	f.askGit(ctx, beside)
	for _, name := range beside {
		if f.ignored[name] {
			f.takeAbsent(f.byDir[strings.TrimSuffix(name, ".yaml")], name)
		}
	}
}

func (f *pairing) takeAbsent(o *overlay, name string) {
	if exists(f.tree, name) || f.isClaimed(name) || f.unexpressed[name] || f.paired[o.dir] || !isOutputName(name) || !f.canBuild(o) {
		return
	}
	p := f.pairOf(o, name, sorted)
	p.ignored, p.inferred, p.unrestricted = true, true, o.isUnrestricted()
	f.take(p)
}

// canBuild reports whether an overlay builds, or fails only for lack of another target's output.
func (f *pairing) canBuild(o *overlay) bool {
	if o.failure == nil || o.needsOutside() || o.isLeftOut {
		return !o.isLeftOut
	}
	return slices.ContainsFunc(f.pairs, func(p *pair) bool {
		dir := path.Dir(o.failure.Pos.File)
		relative, _ := filepath.Rel(dir, p.output) // both are relative to the project
		return !exists(f.tree, p.output) && (strings.Contains(o.failure.Cause, p.output) || hasWord(o.failure.Cause, filepath.ToSlash(relative)))
	})
}

// readTestConfigs lists the templates that Cluster API's e2e configs name as a sourcePath.
func (r *repository) readTestConfigs() {
	for _, name := range r.files {
		if !strings.Contains(r.text[name], "sourcePath") || r.ignored[name] {
			continue
		}
		documents, _ := manifest.Decode(name, []byte(r.text[name])) // a text that is not YAML is no config
		for _, document := range documents {
			manifest.Walk(manifest.Get(document, "providers"), func(at manifest.Path, node *yaml.Node) {
				file := path.Join(path.Dir(name), node.Value)
				if len(at) > 0 && at[len(at)-1] == "sourcePath" && !path.IsAbs(node.Value) && !strings.Contains(file, "$") &&
					isOutputName(file) && isTemplateName(file) && !slices.Contains(r.sourcePaths, file) {
					r.sourcePaths = append(r.sourcePaths, file)
				}
			})
		}
	}
}

// unsourced lists the templates that the e2e tests need, and that nothing gives.
func (f *pairing) unsourced() []string {
	return slice.Filter(f.sourcePaths, func(name string) bool { return !f.isClaimed(name) && !exists(f.tree, name) })
}

// testPairs finds the overlay for each of those templates, where only one is likely.
func (f *pairing) testPairs() (found []*pair) {
	for _, name := range f.unsourced() {
		best, tied := f.nearestNamesake(name)
		if best != nil && !tied {
			found = append(found, &pair{output: name, dirs: []string{best.dir}})
		}
	}
	all := slices.Clone(found)
	isFound := func(dir string) bool { return slices.ContainsFunc(all, func(p *pair) bool { return p.dirs[0] == dir }) }
	return slices.DeleteFunc(found, func(p *pair) bool {
		o := f.byDir[p.dirs[0]]
		hasRival := slices.ContainsFunc(all, func(other *pair) bool {
			return other != p && other.dirs[0] == o.dir && closeness(o, other.output) >= closeness(o, p.output)
		})
		// If a flavor beside default has no output, cluster-template.yaml may be built from that one.
		mayBeBase := o.name() == usualDefault && o.isBase && slices.ContainsFunc(f.unpaired(), func(other *overlay) bool {
			return path.Dir(other.dir) == path.Dir(o.dir) && slices.Contains(other.bases, o) && !isFound(other.dir)
		})
		return hasRival || mayBeBase
	})
}

var versionName = regexp.MustCompile(`^(v\d.*|main)$`)

// nearestNamesake finds the overlay that is named after a template, and nearest to it.
func (f *pairing) nearestNamesake(name string) (best *overlay, tied bool) {
	for _, o := range f.overlays {
		isNamesake := o.name() == stem(name) || flavorFile(o.name()) == stem(name)+".yaml"
		outputDir := path.Base(path.Dir(name))
		otherVersion := versionName.MatchString(o.parent()) && versionName.MatchString(outputDir) && o.parent() != outputDir
		isPart := o.failure == nil && !o.isTemplate() && !isTemplateName(o.dir)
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
func closeness(o *overlay, name string) int {
	shared := sharedDirs(path.Dir(o.dir), name)
	if shared == 0 {
		return 0
	}
	return 4*shared + 2*oneIf(o.parent() == path.Base(path.Dir(name))) + oneIf(o.name() == stem(name))
}
