package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// suggestion is an entry that is written as a comment.
type suggestion struct {
	from, to string
	dirs     []string
	needs    source.Options
	remark   string
}

// suggest returns an entry for each overlay that has no output, and for each
// further copy of an output.
func suggest(r *repository, entries []*entry) []suggestion {
	used, taken := map[*overlay]bool{}, map[string]bool{}
	for _, e := range entries {
		for _, p := range e.pairs {
			taken[p.output] = true
			for _, o := range p.sources {
				used[o] = true
			}
		}
	}
	var all, copies []suggestion
	for _, o := range r.overlays {
		s := suggestion{from: o.dir, dirs: []string{o.dir}, needs: o.needs}
		isPlainBase := o.isBase && !o.hasBase && o.name() != usualDefault
		if !used[o] && !isPlainBase {
			if o.failure != nil && !o.needs.Remote && !o.needs.Helm {
				s.remark = "does not build"
			}
			s.to = r.suggestOutput(o, entries, taken)
			taken[s.to], all = true, append(all, s)
		}
		for _, name := range o.exact[sorted] {
			if used[o] && !taken[name] {
				s.to, s.dirs, s.remark = name, nil, "a copy"
				taken[s.to], copies = true, append(copies, s)
			}
		}
	}
	return append(r.foldSiblings(all), copies...)
}

func (r *repository) suggestOutput(o *overlay, entries []*entry, taken map[string]bool) string {
	// A file that is there is somebody's own, unless it could not be compared.
	isFree := func(name string) bool { return !taken[name] && (o.failure != nil || !exists(r.tree, name)) }
	for _, e := range entries {
		if e.from != "" && slices.Contains(r.matching(e.from), o.dir) && isFree(e.output(o.dir)) {
			return e.output(o.dir)
		}
	}
	usual := pattern{to: "templates/" + flavorStem + "-{name}.yaml", defaultFlavor: usualDefault}.output(o.dir)
	if len(entries) == 0 && o.dir != "." && strings.Contains(o.built[sorted], "\nkind: Cluster\n") && isFree(usual) {
		return usual
	}
	stem := o.dir
	if stem == "." {
		stem = "manifests"
	}
	for !isFree(stem + ".yaml") {
		stem += "-built"
	}
	return stem + ".yaml"
}

// foldSiblings makes one glob of the suggestions for a whole directory, such as an old API version's.
func (r *repository) foldSiblings(all []suggestion) (folded []suggestion) {
	covered := map[string]bool{}
	for _, s := range all {
		if covered[s.from] {
			continue
		}
		parent := path.Dir(s.from)
		glob := suggestion{from: path.Join(parent, "*"), to: path.Join(parent, "{name}.yaml"), needs: s.needs}
		var names []string
		for _, other := range all {
			if path.Dir(other.from) == parent && other.to == other.from+".yaml" && other.needs == s.needs && other.remark == "" {
				glob.dirs, names = append(glob.dirs, other.from), append(names, path.Base(other.from))
			}
		}
		if len(names) > 2 && !tree.IsGlob(parent) && slices.Equal(glob.dirs, r.matching(glob.from)) && len(source.YAMLFiles(r.tree, parent)) == 0 {
			glob.remark = strings.Join(names, ", ")
			s = glob
		}
		for _, dir := range s.dirs {
			covered[dir] = true
		}
		folded = append(folded, s)
	}
	return folded
}
