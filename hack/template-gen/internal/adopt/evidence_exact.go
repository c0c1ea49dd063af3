package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// This file finds the files on disk that hold exactly what overlays build.

const separator = "---\n"

// body is a file's text below its header.
func (r *repository) body(name string) string {
	_, body := shell.SplitHeader(r.text[name])
	return body
}

// mayWrite reports whether a file can be an overlay's output, whatever it holds.
func (r *repository) mayWrite(o *overlay, name string) bool {
	dir := path.Dir(name)
	switch {
	case slices.Contains(o.reads, name):
		return false
	case !r.read[name]:
		return true
	case len(source.KustomizationFiles(r.tree, dir)) > 0 || source.IsAddon(r.tree, path.Dir(dir)):
		return false // a resource beside its kustomization is a source
	}
	// Another overlay reads it. Only its name can show that it is an output as well.
	return strings.Contains(name, o.name()) || isFlavorName(name)
}

// matchesFile reports whether a pair gives the bytes that its output has.
func (r *repository) matchesFile(p *pair) bool {
	text, onDisk := r.text[p.output]
	entry := config.Entry{Header: p.header}
	return onDisk && text == entry.HeaderLines()+shell.Replace(r.built(p), p.replace)
}

// exactPairs returns every file that is a build, with or without a header.
func (f *pairing) exactPairs() (found []*pair) {
	byLength := map[int][]string{} // the order of the objects does not change the length
	for _, name := range f.files {
		if body := f.body(name); body != "" {
			byLength[len(body)] = append(byLength[len(body)], name)
		}
	}
	for _, o := range f.overlays {
		for _, name := range byLength[len(o.built)] {
			if i := slices.IndexFunc(orders, func(in order) bool { return o.builtIn(in) == f.body(name) }); i >= 0 && f.mayWrite(o, name) {
				found = append(found, f.pairOf(o, name, orders[i]))
			}
		}
	}
	return found
}

func (f *pairing) takeConcatenations() {
	for _, name := range f.files {
		for _, in := range orders {
			if f.isClaimed(name) {
				break
			}
			if parts := f.concatenation(name, in); len(parts) > 1 {
				p := f.pairOf(parts[0], name, in)
				for _, o := range parts[1:] {
					p.dirs, p.unrestricted = append(p.dirs, o.dir), p.unrestricted || o.needs.Unrestricted
				}
				f.take(p)
			}
		}
	}
}

// concatenation returns the fewest overlays whose builds, joined, are a file.
func (r *repository) concatenation(name string, in order) []*overlay {
	known := map[int][]*overlay{} // by the length of what is left
	var parts func(rest string) []*overlay
	parts = func(rest string) []*overlay {
		best, seen := known[len(rest)]
		if seen {
			return best
		}
		for _, o := range r.overlays {
			if o.built == "" || !strings.HasPrefix(rest[min(len(rest), len(o.built)):], separator) && len(rest) != len(o.built) {
				continue
			}
			after, fits := strings.CutPrefix(rest, o.builtIn(in))
			if !fits || !r.mayWrite(o, name) {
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
	return parts(r.body(name))
}

// takeCopies pairs the files that have the same bytes as another file. Equal bytes do
// not say which file is the copy, so it must lie where only outputs are expected.
func (f *pairing) takeCopies() {
	outputDirs, byText := map[string]bool{}, map[string][]string{}
	for _, p := range f.claimed {
		outputDirs[path.Dir(p.output)] = outputDirs[path.Dir(p.output)] || len(p.dirs) > 0
	}
	for _, name := range f.files {
		byText[f.text[name]] = append(byText[f.text[name]], name)
	}
	for _, name := range f.files {
		isUsedByTests := f.ignored[name] && slices.Contains(f.sourcePaths, name)
		if f.isClaimed(name) || f.body(name) == "" || !isTemplateName(name) || !outputDirs[path.Dir(name)] && !isUsedByTests {
			continue
		}
		var originals []*pair
		for _, other := range byText[f.text[name]] {
			switch output := f.claimed[slot{"", other}]; {
			case other == name:
			case output != nil && slices.Contains(f.pairs, output) && (isUsedByTests || path.Dir(other) == path.Dir(name)):
				second := *output
				second.output, second.ignored, second.replace = name, f.ignored[name], maps.Clone(output.replace)
				originals = append(originals[:0], &second)
			case output == nil && !f.ignored[other] && (f.ignored[name] || f.byDir[path.Dir(other)] != nil):
				originals = append(originals, &pair{output: name, file: other, style: style{ignored: f.ignored[name]}})
			}
		}
		if len(originals) == 1 {
			f.take(originals[0])
		}
	}
}
