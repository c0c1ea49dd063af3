package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// follow checks one ref of k, and returns the kustomization that it leads to, if any.
func (w *walk) follow(k *Kustomization, ref Ref) *Kustomization {
	if ref.Inline != nil {
		if ref.Role == Plugin {
			w.followPlugins(k, ref.Inline, false)
		}
		return nil
	}
	if ref.mayBeLiteral && w.namesNoFile(k, ref) {
		w.fail(misplacedLiteral(ref))
		return nil
	}
	if w.isRemote(k, ref) {
		return w.followRemote(k, ref)
	}
	w.NamesAbsolutePath = w.NamesAbsolutePath || filepath.IsAbs(ref.Value)
	name := w.name(k, ref.Value)
	entry, err := w.tree.Stat(name)
	switch {
	case isMissing(err):
		w.fail(w.missing(ref, name))
	case err != nil:
		w.fail(Unreadable(ref.Pos, ref.Value, err))
	case entry.IsDir && ref.Role.mayBeDir():
		return w.followDir(k, ref, name, entry.Path)
	case ref.Role == Component:
		w.fail(finding.At(ref.Pos, "%s is a file, and a component is a directory", ref.Value).
			Then("name the directory that holds the component's kustomization"))
	case !w.options.mayRead(k.Dir, entry.Path) && !entry.IsDir:
		w.fail(restricted(ref.Pos, k.Dir, ref.Value))
	default:
		w.followFile(k, ref, name)
	}
	return nil
}

// parseAhead starts to parse the large resources of k in parallel. In a controller's
// repository, every target would otherwise wait for the same CRDs, one after another.
func (w *walk) parseAhead(k *Kustomization) {
	const large = 16 << 10
	for _, ref := range k.Refs {
		if ref.Role != Resource || remote.IsHTTP(ref.Value) {
			continue
		}
		name := w.name(k, ref.Value)
		if entry, err := w.tree.Stat(name); err != nil || entry.IsDir || !w.options.mayRead(k.Dir, entry.Path) {
			continue
		}
		if file, err := w.tree.Read(name); err == nil && len(file.Data) >= large {
			go func() {
				defer func() { _ = recover() }() // follow meets the same crash or error again, and reports it
				_, _ = w.loader.parse(file)
			}()
		}
	}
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
	if err != nil || w.files[name] != nil {
		return parsed, err
	}
	w.files[name] = parsed
	w.Files = append(w.Files, parsed)
	return parsed, nil
}

func (w *walk) followDir(k *Kustomization, ref Ref, name, dir string) *Kustomization {
	isFetched := w.fetched[written{k.Dir, ref.Value}] != ""
	if isFetched {
		ref.Value = name // for messages, since the URL may hold credentials
	}
	if err := w.checkEntering(ref, dir, isFetched); err != nil {
		w.fail(err)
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
		w.fail(finding.At(ref.Pos, "%s is not a Component", ref.Value).
			Then("list it under resources, or give it kind: Component"))
	}
	w.dirs[name] = base
	if _, finished := w.contents[dir]; !finished {
		w.enter(base, isFetched)
	}
	if ref.Role == Plugin {
		w.top().contents.Unforeseen = true
		w.followPluginDir(k, base, map[string]bool{})
	}
	return base
}

// checkEntering returns why the directory that a ref leads to cannot be built from here, or nil.
func (w *walk) checkEntering(ref Ref, dir string, isFetched bool) error {
	if start := w.cycleThrough(dir, isFetched); start != nil {
		return finding.At(ref.Pos, "%s makes a cycle: it is, or contains, a directory that builds on this one",
			ref.Value).
			Noting(start.Pos(), "the cycle starts here").Then("move the shared files into a base of their own")
	}
	isOddPath := filepath.IsAbs(ref.Value) || slices.ContainsFunc(strings.Split(ref.Value, "/"), hasStrayDots)
	if isOddPath && !isFetched {
		return finding.At(ref.Pos, "kustomize refuses the path %s for a directory", ref.Value).
			Then("use a relative path in which .. stands only between slashes")
	}
	if len(w.stack) >= MaxOverlayDepth {
		return tooManyLayers(ref.Pos)
	}
	return nil
}

// cycleThrough returns the kustomization being followed that dir is, or contains. kustomize
// clones a repository anew for each URL, so what a directory contains counts only since the last URL.
func (w *walk) cycleThrough(dir string, isFetched bool) (start *frame) {
	inSameClone := !isFetched
	for _, above := range slices.Backward(w.stack) {
		if above.Dir == dir || inSameClone && tree.Within(dir, above.Dir) {
			start = above
		}
		inSameClone = inSameClone && !above.isFetched
	}
	return start
}

func hasStrayDots(element string) bool { return element != ".." && strings.Contains(element, "..") }
