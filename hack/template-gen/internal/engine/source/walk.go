package source

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// The limits on one build's overlays.
const (
	MaxOverlayDepth = 100
	MaxOverlayUses  = 10_000 // a base counts each time it is reached, so diamonds multiply
)

// frame is a kustomization whose refs are being followed.
type frame struct {
	*Kustomization
	contents Contents
	digest   hash.Hash
}

// walk is one Load in progress.
type walk struct {
	loader   *Loader
	files    *tree.Tree
	options  Options
	graph    *Graph
	stack    []*frame
	problems []*finding.Finding
}

func (w *walk) fail(err error) { w.problems = append(w.problems, finding.All(err)...) }

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

func (w *walk) read(name string) (*tree.File, error) {
	file, err := w.files.Read(name)
	if err == nil {
		w.graph.read[file.Path] = file.Digest
		w.count(file.Path, file.Digest)
	}
	return file, err
}

// count adds a file or a base to the digest of the kustomization that names it.
func (w *walk) count(name string, digest tree.Digest) {
	if len(w.stack) > 0 {
		w.top().digest.Write(append([]byte(name+"\x00"), digest[:]...))
	}
}

func (w *walk) top() *frame { return w.stack[len(w.stack)-1] }

func (w *walk) root(dir string) *Kustomization {
	entry, err := w.files.Stat(dir)
	if err != nil {
		w.fail(finding.In(dir, "cannot be built: %s", finding.Reason(err)))
		return nil
	}
	var k *Kustomization
	if len(KustomizationFiles(w.files, entry.Path)) == 0 && IsAddon(w.files, entry.Path) {
		k, err = w.addonKustomization(entry.Path)
	} else {
		k, err = w.readKustomization(entry.Path, finding.Pos{File: dir})
	}
	if err != nil {
		w.fail(err)
		return nil
	}
	w.enter(k)
	return k
}

func (w *walk) readKustomization(dir string, namedAt finding.Pos) (*Kustomization, error) {
	found := KustomizationFiles(w.files, dir)
	switch {
	case len(found) == 0:
		return nil, finding.At(namedAt, "the directory %s has no kustomization", path.Base(dir)).
			Then("add a kustomization.yaml to it, or name its files instead")
	case len(found) > 1:
		return nil, finding.In(found[1], "kustomize takes one kustomization for a directory, and there is %s too", path.Base(found[0])).
			Then("delete one of them")
	}
	file, err := w.read(found[0])
	if err != nil {
		return nil, Unreadable(finding.Pos{File: found[0]}, path.Base(found[0]), err)
	}
	if !w.options.Unrestricted && !tree.Within(dir, file.Path) {
		return nil, restricted(finding.Pos{File: found[0]}, "the link's destination")
	}
	return w.loader.kustomizations.Get(contentKey{found[0], file.Path, file.Digest}, func() (*Kustomization, error) {
		k, err := parseKustomization(dir, file.Path, file.Data)
		if err == nil {
			k.Name = path.Base(found[0])
		}
		return k, err
	})
}

func (w *walk) enter(k *Kustomization) {
	own := &frame{Kustomization: k, contents: Contents{depth: 1, uses: 1}, digest: sha256.New()}
	w.stack = append(w.stack, own)
	w.count(path.Join(k.Dir, k.Name)+"\x00"+k.File, sha256.Sum256(k.Data))
	sum := &own.contents
	w.graph.hasSchema = w.graph.hasSchema || len(k.Spec.OpenAPI) > 0
	for _, ref := range k.Refs {
		if ref.Field[0] == "helmCharts" {
			continue // followChart reads its values
		}
		if base := w.follow(k, ref); base != nil {
			below := w.graph.contents[base.Dir]
			w.count(base.Dir, below.Digest)
			sum.depth, sum.uses = max(sum.depth, below.depth+1), sum.uses+below.uses
			sum.HasChart, sum.Unforeseen = sum.HasChart || below.HasChart, sum.Unforeseen || below.Unforeseen
		}
	}
	for i, chart := range k.Charts() {
		field, index := k.ChartEntry(i)
		w.followChart(k, chart, k.Pos(field, strconv.Itoa(index)))
	}
	if len(w.problems) == 0 && sum.depth > MaxOverlayDepth {
		w.fail(tooManyLayers(k.Pos()))
	}
	if len(w.problems) == 0 && sum.uses > MaxOverlayUses {
		w.fail(finding.At(k.Pos(), "its bases are built more often than the limit of %d times", MaxOverlayUses).Then("name each base fewer times"))
	}
	own.digest.Sum(sum.Digest[:0])
	w.stack = w.stack[:len(w.stack)-1]
	w.graph.contents[k.Dir] = *sum
	w.graph.Kustomizations = append(w.graph.Kustomizations, k)
}

func hasStrayDots(element string) bool { return element != ".." && strings.Contains(element, "..") }

func tooManyLayers(pos finding.Pos) error {
	return finding.At(pos, "the overlays are stacked deeper than the limit of %d", MaxOverlayDepth).Then("fold some of them together")
}

// follow checks one ref of k, and returns the kustomization that it leads to, if any.
func (w *walk) follow(k *Kustomization, ref Ref) *Kustomization {
	if ref.Inline != nil {
		if ref.Role == Plugin {
			w.followPlugins(k, ref.Inline, false)
		}
		return nil
	}
	if isRemote(ref.Value, ref.Role.mayBeDir()) {
		w.needRemote(ref.Pos, ref.Value)
		return nil
	}
	w.graph.NamesAbsolutePath = w.graph.NamesAbsolutePath || filepath.IsAbs(ref.Value)
	name := w.graph.name(k, ref.Value)
	entry, err := w.files.Stat(name)
	switch {
	case isMissing(err):
		w.fail(w.missing(ref, name))
	case err != nil:
		w.fail(Unreadable(ref.Pos, ref.Value, err))
	case entry.IsDir && ref.Role.mayBeDir():
		return w.followDir(k, ref, name, entry.Path)
	case ref.Role == Component:
		w.fail(finding.At(ref.Pos, "%s is a file, and a component is a directory", ref.Value).Then("name its directory"))
	case !w.options.Unrestricted && !tree.Within(k.Dir, entry.Path) && !entry.IsDir:
		w.fail(restricted(ref.Pos, ref.Value))
	default:
		w.followFile(k, ref, name)
	}
	return nil
}

func (w *walk) followFile(k *Kustomization, ref Ref, name string) {
	var file *YAML
	var err error
	if ref.Role == Data {
		_, err = w.read(name)
	} else {
		file, err = w.readYAML(name)
	}
	switch {
	case err != nil:
		w.fail(Unreadable(ref.Pos, ref.Value, err))
	case ref.Role == Plugin:
		w.followPlugins(k, file, false)
	}
}

func (w *walk) readYAML(name string) (*YAML, error) {
	file, err := w.read(name)
	if err != nil {
		return nil, err
	}
	parsed, err := w.loader.parse(file)
	if err != nil || w.graph.files[name] != nil {
		return parsed, err
	}
	w.graph.files[name] = parsed
	w.graph.Files = append(w.graph.Files, parsed)
	return parsed, nil
}

func (w *walk) followDir(k *Kustomization, ref Ref, name, dir string) *Kustomization {
	if i := slices.IndexFunc(w.stack, func(above *frame) bool { return tree.Within(dir, above.Dir) }); i >= 0 {
		w.fail(finding.At(ref.Pos, "%s makes a cycle: it is, or contains, a directory that is being built", ref.Value).
			Noting(w.stack[i].Pos(), "being built").Then("move what both need into a base beside them"))
		return nil
	}
	if filepath.IsAbs(ref.Value) || slices.ContainsFunc(strings.Split(ref.Value, "/"), hasStrayDots) {
		w.fail(finding.At(ref.Pos, "kustomize refuses the path %s for a directory", ref.Value).
			Then("use a relative path in which .. stands only between slashes"))
		return nil
	}
	if len(w.stack) >= MaxOverlayDepth {
		w.fail(tooManyLayers(ref.Pos))
		return nil
	}
	base, err := w.readKustomization(dir, ref.Pos)
	switch {
	case err != nil:
		w.fail(err)
		return nil
	case base.IsComponent() && ref.Role != Component:
		w.fail(finding.At(ref.Pos, "%s is a Component", ref.Value).Then("list it under components"))
	case !base.IsComponent() && ref.Role == Component:
		w.fail(finding.At(ref.Pos, "%s is no Component", ref.Value).Then("list it under resources, or give it kind: Component"))
	}
	w.graph.dirs[name] = base
	if _, finished := w.graph.contents[dir]; !finished {
		w.enter(base)
	}
	if ref.Role == Plugin {
		w.top().contents.Unforeseen = true
		w.followPluginDir(k, base, map[string]bool{})
	}
	return base
}
