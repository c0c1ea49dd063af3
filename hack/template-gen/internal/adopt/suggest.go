package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// suggestion is an entry that is written as a comment.
type suggestion struct {
	from, to string
	dirs     []string
	needs    source.Options
	remark   string
}

// suggest returns an entry for each overlay that may have an output that was not
// found, and for each further copy of an output.
func suggest(f *pairing, entries []*entry) []suggestion {
	var all, copies []suggestion
	taken := map[string]bool{}
	for _, o := range f.overlays {
		if f.used[o.dir] || !f.mayHaveOutput(o) {
			continue
		}
		s := suggestion{from: o.dir, to: f.suggestOutput(o, entries, taken), dirs: []string{o.dir}, needs: o.needs}
		if o.failure != nil && !o.needsOutside() {
			s.remark = "does not build"
		}
		taken[s.to], all = true, append(all, s)
	}
	for _, p := range f.exactPairs() {
		if f.used[p.dirs[0]] && !f.isClaimed(p.output) && !taken[p.output] && !p.ignored && p.order == sorted && p.header == "" {
			taken[p.output] = true
			copies = append(copies, suggestion{from: p.dirs[0], to: p.output, needs: f.byDir[p.dirs[0]].needs, remark: "a copy"})
		}
	}
	return append(f.foldSiblings(all), copies...)
}

// mayHaveOutput is false for what is only a part of other overlays, or of the controller.
func (f *pairing) mayHaveOutput(o *overlay) bool {
	for dir := path.Dir(o.dir); dir != "."; dir = path.Dir(dir) {
		if name := path.Base(dir); name == "base" || name == "bases" {
			return false
		}
		if f.isController(dir) { // a provider builds it for a release, and another project into a file
			return o.dir == path.Join(dir, usualDefault) && len(f.claimed) == 0 && f.text["metadata.yaml"] == ""
		}
	}
	hasPairedSibling := slices.ContainsFunc(f.overlays, func(other *overlay) bool {
		return f.paired[other.dir] && path.Dir(other.dir) == path.Dir(o.dir)
	})
	isFlavor := o.isTemplate() && (len(o.bases) > 0 || o.name() == usualDefault || isTemplateName(o.dir))
	return !o.isBase || isFlavor && !hasPairedSibling
}

// isController reports whether a directory has the layout that kubebuilder gives config/.
func (r *repository) isController(dir string) bool {
	return r.byDir[path.Join(dir, usualDefault)] != nil && r.tree.IsDir(path.Join(dir, "manager"))
}

func (f *pairing) suggestOutput(o *overlay, entries []*entry, taken map[string]bool) string {
	// A file that is there is somebody's own, unless it could not be compared.
	isFree := func(name string) bool {
		return !taken[name] && !f.isClaimed(name) && (o.failure != nil || f.unexpressed[name] || !exists(f.tree, name))
	}
	var names []string
	for _, e := range entries {
		if e.from != "" && slices.Contains(f.matching(e.from), o.dir) && (!isTemplateName(o.dir) || stem(e.output(o.dir)) == o.name()) {
			names = append(names, e.output(o.dir))
		}
	}
	if o.dir != "." && o.isTemplate() && !isTemplateName(o.dir) {
		if !strings.Contains(o.dir, "test") {
			names = append(names, path.Join("templates", flavorFile(o.name())))
		}
		names = append(names, path.Join(path.Dir(o.dir), flavorFile(o.name())))
	}
	if i := slices.IndexFunc(names, isFree); i >= 0 {
		return names[i]
	}
	name := o.dir
	if name == "." {
		name = "manifests"
	}
	for !isFree(name + ".yaml") {
		name += "-built"
	}
	return name + ".yaml"
}

// foldSiblings makes one glob of the suggestions for a whole directory.
func (r *repository) foldSiblings(all []suggestion) (folded []suggestion) {
	covered := map[string]bool{}
	for _, s := range all {
		if covered[s.from] {
			continue
		}
		for _, general := range generalise(&pair{output: s.to, dirs: s.dirs}) {
			glob := suggestion{from: general.from, to: general.to, needs: s.needs}
			for _, other := range all {
				if slices.Contains(r.matching(glob.from), other.from) && other.to == general.output(other.from) && other.needs == s.needs && other.remark == "" {
					glob.dirs = append(glob.dirs, other.from)
				}
			}
			if len(glob.dirs) > 2 && !isWide(glob.from) && slices.Equal(glob.dirs, r.matching(glob.from)) {
				s = glob
				break
			}
		}
		for _, dir := range s.dirs {
			covered[dir] = true
		}
		folded = append(folded, s)
	}
	return folded
}
