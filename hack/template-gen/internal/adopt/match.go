package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// match finds the files that hold exactly what an overlay builds.
func (r *repository) match() {
	read := map[string]bool{}
	for _, o := range r.overlays {
		for _, name := range o.reads {
			read[name] = true
		}
	}
	// A resource beside its kustomization is a source, even if some build gives its bytes.
	r.files = slices.DeleteFunc(r.files, func(name string) bool {
		dir := path.Dir(name)
		return read[name] && (len(source.KustomizationFiles(r.tree, dir)) > 0 || source.IsAddon(r.tree, path.Dir(dir)))
	})
	maps.DeleteFunc(r.text, func(name, _ string) bool { return !slices.Contains(r.files, name) })
	byText := map[string][]string{}
	for _, name := range r.files {
		byText[r.text[name]] = append(byText[r.text[name]], name)
	}
	for _, o := range r.overlays {
		for _, in := range orders {
			o.exact[in] = slices.DeleteFunc(slices.Clone(byText[o.built[in]]), func(name string) bool {
				// One that is read elsewhere needs its name to show that it is a chained output.
				return !o.mayWrite(name) || read[name] && !strings.Contains(name, o.name()) && !isFlavorName(name)
			})
		}
		if slices.ContainsFunc(slices.Concat(o.exact[:]...), func(name string) bool { return !r.ignored[name] }) {
			for _, in := range orders {
				o.exact[in] = slices.DeleteFunc(o.exact[in], func(name string) bool { return r.ignored[name] })
			}
		}
	}
}

func (o *overlay) mayWrite(name string) bool {
	return o.failure == nil && o.built[sorted] != "" && !slices.Contains(o.reads, name)
}

// concatenation returns the fewest overlays whose outputs, joined, are a file.
func (r *repository) concatenation(name string, in order) []*overlay {
	const separator = "---\n"
	known := map[int][]*overlay{} // by the length of what is left
	var parts func(rest string) []*overlay
	parts = func(rest string) []*overlay {
		best, seen := known[len(rest)]
		if seen {
			return best
		}
		for _, o := range r.overlays {
			after, fits := strings.CutPrefix(rest, o.built[in])
			if !fits || !o.mayWrite(name) {
				continue
			}
			found := []*overlay{o}
			if after != "" {
				if after, fits = strings.CutPrefix(after, separator); !fits || parts(after) == nil {
					continue
				}
				found = append(found, parts(after)...)
			}
			if best == nil || len(found) < len(best) || len(found) == len(best) && best[0].isBase && !o.isBase {
				best = found
			}
		}
		known[len(rest)] = best
		return best
	}
	return parts(r.text[name])
}

// nearness is above 0 if a file looks like an earlier or reformatted output of an
// overlay: it has half of the same objects, or three quarters of the same lines.
// The lines decide for a file that has conflict markers, or whose objects were renamed.
func (r *repository) nearness(o *overlay, name string) float64 {
	text, isFile := r.text[name]
	if !isFile || !o.mayWrite(name) {
		return 0
	}
	lines, objects := overlap(bareLines(text), bareLines(o.built[sorted])), overlap(identities(text), identities(o.built[sorted]))
	if objects < 0.5 && lines < 0.75 {
		return 0
	}
	return lines + objects
}

func bareLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \t\n-"); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

func identities(text string) []manifest.ID {
	objects, _ := manifest.Parse("", []byte(text)) // what is no YAML has no objects
	ids := make([]manifest.ID, len(objects))
	for i, object := range objects {
		ids[i] = object.ID
	}
	return ids
}

// overlap is the share of two lists' items that have a twin in the other.
func overlap[T comparable](a, b []T) float64 {
	unpaired, shared := map[T]int{}, 0
	for _, item := range a {
		unpaired[item]++
	}
	for _, item := range b {
		if unpaired[item]--; unpaired[item] >= 0 {
			shared += 2
		}
	}
	return float64(shared) / float64(max(1, len(a)+len(b)))
}
