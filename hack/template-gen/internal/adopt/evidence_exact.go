package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the files on disk that hold exactly what overlays build.

const separator = "---\n"

// mayWrite reports whether a file can be an overlay's output, whatever it holds.
func (r *repository) mayWrite(o *survey.Overlay, name string) bool {
	dir := path.Dir(name)
	switch {
	case slices.Contains(o.Reads, name):
		return false
	case !r.Read[name]:
		return true
	case slices.ContainsFunc(o.Reads, func(read string) bool { return r.Text[read] == r.Text[name] }):
		return false // two sources are equal, and each is passed on by an overlay
	case len(source.KustomizationFiles(r.Tree, dir)) > 0 || source.IsAddon(r.Tree, path.Dir(dir)):
		return false // a resource beside its kustomization is a source
	}
	// Another overlay reads it. Only its name can show that it is an output as well.
	return strings.Contains(name, o.Name()) || survey.IsFlavorName(name)
}

// matchesFile reports whether a pair gives the bytes that its output has.
func (r *repository) matchesFile(p *pair) bool {
	text, onDisk := r.Text[p.output]
	entry := config.Entry{Header: p.header}
	return onDisk && text == entry.HeaderLines()+shell.Replace(r.built(p), p.replace)
}

// exactPairs returns every file that is a build, with or without a header.
func (f *pairing) exactPairs() (found []*pair) {
	byLength := map[int][]string{} // the order of the objects does not change the length
	for _, name := range f.Files {
		if body := f.body(name); body != "" {
			byLength[len(body)] = append(byLength[len(body)], name)
		}
	}
	for _, o := range f.Overlays {
		for _, name := range byLength[len(o.Built)] {
			i := slices.IndexFunc(survey.Orders, func(in survey.Order) bool { return o.BuiltIn(in) == f.body(name) })
			if i >= 0 && f.mayWrite(o, name) {
				found = append(found, f.pairOf(name, survey.Orders[i], o.Dir))
			}
		}
	}
	return found
}

func (f *pairing) takeConcatenations(ofFiles bool) {
	built := slice.Filter(f.Overlays, func(o *survey.Overlay) bool { return o.Built != "" })
	// Of two equal builds, the top overlay's counts.
	slices.SortStableFunc(built, func(a, b *survey.Overlay) int { return oneIf(a.IsBase) - oneIf(b.IsBase) })
	candidates := slice.Map(built, func(o *survey.Overlay) string { return o.Dir })
	if ofFiles {
		candidates = append(candidates, f.Files...)
	}
	for _, name := range f.Files {
		if ofFiles && (!survey.IsTemplateName(name) || f.Read[name]) { // a source may match two others by chance
			continue
		}
		for _, in := range survey.Orders {
			if f.isClaimed(name) || !strings.Contains(f.body(name), separator) {
				break
			}
			if parts := f.concatenation(name, candidates, in); len(parts) > 1 {
				f.take(f.pairOf(name, in, parts...))
			}
		}
	}
}

// concatenation returns the fewest overlays and files that, joined, are a file.
func (r *repository) concatenation(name string, candidates []string, in survey.Order) []string {
	known := map[int][]string{} // by the length of what is left
	var parts func(rest string) []string
	parts = func(rest string) (best []string) {
		for _, candidate := range candidates {
			after, fits := r.cutPart(rest, candidate, name, in)
			if !fits {
				continue
			}
			more := remembered(known, len(after), func() []string { return parts(after) })
			if (after == "" || more != nil) && (best == nil || len(more)+1 < len(best)) {
				best = append([]string{candidate}, more...)
			}
		}
		return best
	}
	return parts(r.body(name))
}

// cutPart takes an overlay's build or a file, and the separator after it, off what is left of an output.
func (r *repository) cutPart(rest, part, output string, in survey.Order) (after string, fits bool) {
	o, text := r.ByDir[part], r.Text[part]
	if o != nil {
		text = o.Built // the order of the objects does not change the length
	}
	if text == "" || len(text) > len(rest) || part == output || o == nil && r.Ignored[part] {
		return "", false
	}
	after, fits = strings.CutPrefix(rest[len(text):], separator)
	if !fits && after != "" || fits && after == "" {
		return "", false
	}
	if o != nil {
		return after, strings.HasPrefix(rest, o.BuiltIn(in)) && r.mayWrite(o, output)
	}
	return after, strings.HasPrefix(rest, text) && strings.HasSuffix(text, "\n")
}

// takeCopies pairs the files that have the same bytes as another file. Equal bytes do
// not say which file is the copy, so it must lie where only outputs are expected.
func (f *pairing) takeCopies() {
	outputDirs, byText := map[string]bool{}, map[string][]string{}
	for _, p := range f.claimed {
		outputDirs[path.Dir(p.output)] = outputDirs[path.Dir(p.output)] || len(p.dirs) > 0
	}
	for _, name := range f.Files {
		byText[f.Text[name]] = append(byText[f.Text[name]], name)
	}
	for _, name := range f.Files {
		isUsedByTests := f.Ignored[name] && slices.Contains(f.sourcePaths, name)
		isExpected := survey.IsTemplateName(name) && (outputDirs[path.Dir(name)] || isUsedByTests)
		if f.isClaimed(name) || f.body(name) == "" || !isExpected {
			continue
		}
		var originals []*pair
		for _, other := range byText[f.Text[name]] {
			switch output := f.claimed[slot{"", other}]; {
			case other == name:
			case slices.Contains(f.pairs, output) && (isUsedByTests || path.Dir(other) == path.Dir(name)):
				second := *output
				second.output, second.ignored, second.replace = name, f.Ignored[name], maps.Clone(output.replace)
				originals = append(originals[:0], &second)
			case output == nil && !f.Ignored[other] && (f.Ignored[name] || f.ByDir[path.Dir(other)] != nil):
				originals = append(originals, &pair{output: name, file: other, style: style{ignored: f.Ignored[name]}})
			}
		}
		if len(originals) == 1 {
			f.take(originals[0])
		}
	}
}
