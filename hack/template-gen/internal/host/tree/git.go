package tree

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ErrNoHistory marks a file whose content at a commit is not in this clone.
var ErrNoHistory = errors.New("this clone does not have its content")

// AtCommit returns the same project as a checkout of a git revision would have it. The
// revision may be BRANCH..., for the commit at which the current branch left BRANCH.
// Cancel ctx when done, to end the git processes behind it.
//
// Files that git ignores, such as a pulled chart, have no history. They are
// taken from the working tree, and IgnoredSource names them.
func (t *Tree) AtCommit(ctx context.Context, ref string) (*Tree, error) {
	repo := t.repository(ctx)
	commit, warning, err := repo.baseline(ref)
	if err != nil {
		return nil, err
	}
	past, err := openCommit(repo, commit)
	if err != nil {
		return nil, err
	}
	if warning != nil {
		past.warnings = append(past.warnings, warning)
	}
	view := t.over(past)
	view.history = past
	return view, nil
}

// CommitWarnings says what may mislead in a comparison with a tree that AtCommit gave.
func (t *Tree) CommitWarnings() []*finding.Finding { return t.history.warnings }

// IgnoredSource returns the git-ignored file or directory that a name of an earlier commit
// was taken from, or "" if it comes from the commit.
func (t *Tree) IgnoredSource(name string) string {
	found, err := t.resolve(name)
	if err != nil || t.history == nil || IsRemote(name) || t.outputs[found.full] {
		return ""
	}
	owner, within, err := t.history.owner(found.full)
	if err != nil || owner.ignoredRoot(within) == "" {
		return ""
	}
	return t.Name(owner.disk.abs(owner.ignoredRoot(within)))
}

type gitObject struct {
	mode fs.FileMode
	id   string
}

func newGitObject(mode, id string) gitObject {
	switch mode {
	case "040000", submoduleMode:
		return gitObject{fs.ModeDir, id}
	case "120000":
		return gitObject{fs.ModeSymlink, id}
	case "100755":
		return gitObject{0o755, id}
	}
	return gitObject{0o644, id}
}

// gitStore is one commit of one repository.
type gitStore struct {
	disk       diskStore
	objects    map[string]gitObject
	children   map[string][]string
	submodules map[string]func() (*gitStore, error)
	ignored    map[string]bool // the topmost ignored paths on disk that the commit does not have
	blobs      *blobReader
	warnings   []*finding.Finding
}

func openCommit(repo repository, commit string) (*gitStore, error) {
	// Asking for sizes here would make a partial clone fetch every file.
	listing, err := repo.list("ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	g := &gitStore{
		disk:       diskStore(repo.dir),
		objects:    map[string]gitObject{".": {mode: fs.ModeDir}},
		children:   map[string][]string{},
		submodules: map[string]func() (*gitStore, error){},
		ignored:    map[string]bool{},
		blobs:      newBlobReader(repo),
	}
	for _, line := range listing {
		header, full, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, type, id
		object := newGitObject(fields[0], fields[2])
		if fields[0] == submoduleMode {
			open := func() (*gitStore, error) { return openSubmodule(repo, commit, full, object.id) }
			g.submodules[full] = sync.OnceValues(open)
		}
		g.objects[full] = object
		g.children[path.Dir(full)] = append(g.children[path.Dir(full)], path.Base(full))
	}
	return g, g.addIgnored(repo)
}

func (g *gitStore) addIgnored(repo repository) error {
	ignored, err := repo.list(listIgnored...)
	for _, full := range ignored {
		full = path.Clean(full)
		if _, wasTracked := g.objects[full]; wasTracked || g.ignoredRoot(full) != "" {
			continue
		}
		g.ignored[full] = true
		for {
			dir := path.Dir(full)
			g.children[dir] = append(g.children[dir], path.Base(full))
			if _, isKnown := g.objects[dir]; isKnown {
				break
			}
			g.objects[dir] = gitObject{mode: fs.ModeDir}
			full = dir
		}
	}
	return err
}

func (g *gitStore) ignoredRoot(full string) string {
	for ; full != "."; full = path.Dir(full) {
		if g.ignored[full] {
			return full
		}
	}
	return ""
}

// owner returns the repository that holds a path, and the path within it.
func (g *gitStore) owner(full string) (*gitStore, string, error) {
	for dir, open := range g.submodules {
		if within, isBelow := strings.CutPrefix(full, dir+"/"); isBelow {
			submodule, err := open()
			if err != nil {
				return nil, "", err
			}
			return submodule.owner(within)
		}
	}
	return g, full, nil
}

func (g *gitStore) lstat(full string) (fs.FileMode, error) {
	g, full, err := g.owner(full)
	if err != nil {
		return 0, err
	}
	if g.ignoredRoot(full) != "" {
		return g.disk.lstat(full)
	}
	object, found := g.objects[full]
	if !found {
		return 0, fs.ErrNotExist
	}
	return object.mode, nil
}

func (g *gitStore) readlink(full string) (string, error) {
	g, full, err := g.owner(full)
	if err != nil {
		return "", err
	}
	if g.ignoredRoot(full) != "" {
		return g.disk.readlink(full)
	}
	target, err := g.blobs.read(g.objects[full].id)
	return string(target), err
}

func (g *gitStore) read(full string) ([]byte, error) {
	g, full, err := g.owner(full)
	if err != nil {
		return nil, err
	}
	if g.ignoredRoot(full) != "" {
		return g.disk.read(full)
	}
	return g.blobs.checkedOut(g.objects[full].id, full, g.disk)
}

func (g *gitStore) list(full string) ([]string, error) {
	g, full, err := g.owner(full + "/.")
	if err != nil {
		return nil, err
	}
	full = path.Clean(full)
	if g.ignoredRoot(full) != "" {
		return g.disk.list(full)
	}
	if _, found := g.objects[full]; !found {
		return nil, fs.ErrNotExist
	}
	return slices.Clone(g.children[full]), nil
}
