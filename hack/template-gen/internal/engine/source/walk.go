package source

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io/fs"
	"path"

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
	contents  Contents
	digest    hash.Hash
	isFetched bool // a URL named it
}

// walk is one Load in progress.
type walk struct {
	*Graph
	stack    []*frame
	problems []*finding.Finding
}

func (w *walk) fail(err error) { w.problems = append(w.problems, finding.All(err)...) }

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

func (w *walk) read(name string) (*tree.File, error) {
	file, err := w.tree.Read(name)
	if err == nil {
		w.hasRead[file.Path] = true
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
	entry, err := w.tree.Stat(dir)
	if err != nil {
		w.fail(finding.In(dir, "cannot be built: %s", finding.Reason(err)))
		return nil
	}
	var k *Kustomization
	if len(KustomizationFiles(w.tree, entry.Path)) == 0 && IsAddon(w.tree, entry.Path) {
		k, err = w.addonKustomization(entry.Path)
	} else {
		k, err = w.readKustomization(entry.Path, finding.Pos{File: dir})
	}
	if err != nil {
		w.fail(err)
		return nil
	}
	w.enter(k, false)
	return k
}

func (w *walk) readKustomization(dir string, namedAt finding.Pos) (*Kustomization, error) {
	found := KustomizationFiles(w.tree, dir)
	switch {
	case len(found) == 0:
		return nil, finding.At(namedAt, "the directory %s has no kustomization", path.Base(dir)).
			Then("add a kustomization.yaml to it, or name its files instead")
	case len(found) > 1:
		return nil, finding.In(found[1], "a directory may have only one kustomization, and this one also has %s",
			path.Base(found[0])).
			Then("delete one of them")
	}
	file, err := w.read(found[0])
	if err != nil {
		return nil, Unreadable(finding.Pos{File: found[0]}, path.Base(found[0]), err)
	}
	if !w.options.mayRead(dir, file.Path) {
		return nil, restricted(finding.Pos{File: found[0]}, dir, "the link's destination")
	}
	return w.loader.kustomizations.Get(contentKey{found[0], file.Path, file.Digest}, func() (*Kustomization, error) {
		k, err := parseKustomization(dir, file.Path, file.Data)
		if err == nil {
			k.Name = path.Base(found[0])
		}
		return k, err
	})
}

func (w *walk) enter(k *Kustomization, isFetched bool) {
	own := &frame{Kustomization: k, contents: Contents{depth: 1, uses: 1}, digest: sha256.New(), isFetched: isFetched}
	w.stack = append(w.stack, own)
	w.count(path.Join(k.Dir, k.Name)+"\x00"+k.File, sha256.Sum256(k.Data))
	sum := &own.contents
	w.hasSchema = w.hasSchema || len(k.Spec.OpenAPI) > 0
	w.parseAhead(k)
	for _, ref := range k.Refs {
		if ref.Field[0] == "helmCharts" {
			continue // followChart reads its values
		}
		if base := w.follow(k, ref); base != nil {
			below := w.contents[base.Dir]
			w.count(base.Dir, below.Digest)
			sum.add(below)
		}
	}
	for i, chart := range k.Charts() {
		w.followChart(k, chart, k.Pos(k.Entry("helmCharts", i)...))
	}
	if len(w.problems) == 0 && sum.depth > MaxOverlayDepth {
		w.fail(tooManyLayers(k.Pos()))
	}
	if len(w.problems) == 0 && sum.uses > MaxOverlayUses {
		w.fail(finding.At(k.Pos(), "its bases are built more often than the limit of %d times", MaxOverlayUses).
			Then("list each base in fewer places"))
	}
	own.digest.Sum(sum.Digest[:0])
	w.stack = w.stack[:len(w.stack)-1]
	w.contents[k.Dir] = *sum
	w.Kustomizations = append(w.Kustomizations, k)
}

// add counts a base or a component, but for its digest.
func (c *Contents) add(base Contents) {
	c.depth = max(c.depth, base.depth+1)
	c.uses += base.uses
	c.HasChart = c.HasChart || base.HasChart
	c.Unforeseen = c.Unforeseen || base.Unforeseen
}

func tooManyLayers(pos finding.Pos) error {
	return finding.At(pos, "the overlays are stacked deeper than the limit of %d", MaxOverlayDepth).
		Then("merge some of the overlays")
}
