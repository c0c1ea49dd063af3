package source

import (
	"errors"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ErrRemote is the error for a URL that only turns up during the build.
var ErrRemote = errors.New("the target has no remote: true")

// Remote is a place that names a URL, a git repository or a chart to pull.
type Remote struct {
	tree.Remote // zero if the tree fetches nothing
	Pos         finding.Pos
}

// written is a path or a URL, and the directory of the kustomization that has it.
type written struct{ dir, value string }

func (r Ref) request() remote.Request {
	return remote.Request{Pos: r.Pos, URL: r.Value, MayBeFile: r.Role != Component, MayBeDir: r.Role.mayBeDir()}
}

// isRemote reports whether kustomize goes around the file system for a ref. A file
// wins over a repository of the same name, such as app@v1/crds/all.yaml.
func (w *walk) isRemote(k *Kustomization, ref Ref) bool {
	if remote.IsHTTP(ref.Value) {
		return true
	}
	return ref.request().IsFetched() && (ref.Role == Component || !w.tree.IsFile(w.localName(k, ref.Value)))
}

// followRemote fetches what a ref names, and goes on as for a local file or directory.
func (w *walk) followRemote(k *Kustomization, ref Ref) *Kustomization {
	name, err := w.fetchAndNote(k, ref.request())
	if err != nil || name == "" {
		w.fail(err)
		return nil
	}
	w.fetched[written{k.Dir, ref.Value}] = name
	root, within := tree.SplitRemote(name)
	entry, err := w.tree.Stat(name)
	switch {
	case isMissing(err):
		w.fail(finding.At(ref.Pos, "%s has no directory %s", root, within).
			Then("correct the path or the ref in the URL"))
	case err != nil:
		w.fail(Unreadable(ref.Pos, name, err))
	case entry.IsDir:
		return w.followDir(k, ref, name, entry.Path)
	case name != root:
		w.fail(finding.At(ref.Pos, "%s is a file, and a git source must be a directory", name).
			Then("name a directory with a kustomization, or the file's URL over HTTP"))
	default:
		w.followFile(k, ref, name)
	}
	return nil
}

// fetchAndNote is fetch during the walk. The name is "" if the tree fetches nothing.
func (w *walk) fetchAndNote(k *Kustomization, request remote.Request) (name string, err error) {
	found, err := w.fetch(k, request)
	if errors.Is(err, ErrRemote) {
		err = finding.New("%.200s is remote, and this target may not use the network", remote.PublicURL(request.URL)).
			Then("copy it into the repository, or set remote: true on the target")
	}
	if err != nil && !errors.Is(err, tree.ErrNoRemotes) {
		problem := *finding.All(Unreadable(request.Pos, remote.PublicURL(request.URL), err))[0]
		problem.HideLine = problem.HideLine || evadesMasking(request.URL)
		return "", &problem
	}
	w.Remotes = append(w.Remotes, Remote{found, request.Pos})
	return found.Name, nil
}

// fetch makes a source that k names a part of the tree.
func (g *Graph) fetch(k *Kustomization, request remote.Request) (tree.Remote, error) {
	switch {
	case !g.options.Remote:
		return tree.Remote{}, ErrRemote
	case !request.IsFetched():
		return tree.Remote{}, notFetched(finding.Pos{}, request.URL)
	case strings.ContainsRune(request.URL+request.Chart+request.Version, 0):
		return tree.Remote{}, finding.New("the URL has a NUL in it").Then("remove it")
	case tree.IsRemote(k.Dir) && isOnThisMachine(request.URL) && !isOnThisMachine(finding.Readable(k.Dir)):
		return tree.Remote{}, finding.New("a remote source may not read a repository on this machine").
			Then("correct it where it is published")
	}
	return g.tree.Fetch(request.String())
}

func notFetched(pos finding.Pos, url string) error {
	problem := finding.At(pos, "%.200s is no path, and no URL that kustomize fetches here", remote.PublicURL(url)).
		Then("name a file over HTTP or, where a directory may stand, a git repository as HOST/OWNER/REPO//DIR")
	problem.HideLine = evadesMasking(url)
	return problem
}

// evadesMasking reports whether an address is so malformed that a quoted line might show its credentials.
func evadesMasking(address string) bool {
	lacksScheme := !strings.Contains(address, "://")
	return secret.HasMalformedLogin(address) || lacksScheme && remote.PublicURL(address) != address
}

func isOnThisMachine(url string) bool {
	return regexp.MustCompile(`(?i)^(git::)*file:`).MatchString(url)
}

// CheckFetched fails for a graph that was loaded through a tree which fetches nothing.
func (g *Graph) CheckFetched() error {
	for _, named := range g.Remotes {
		if named.Name == "" {
			return finding.At(named.Pos, "%v", tree.ErrNoRemotes).Then("copy it into the repository")
		}
	}
	return nil
}
