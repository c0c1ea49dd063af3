package tree

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// inRepository reports whether the boundary is the top of a git checkout.
func (t *Tree) inRepository() bool { return diskStore(t.boundary).has(".git") }

// listIgnored lists the topmost files and directories that git ignores.
var listIgnored = []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}

// listedBy returns a test for the names that a git command lists, or that lie in a directory
// which it lists. Without a repository there are none.
func (t *Tree) listedBy(ctx context.Context, args ...string) (func(name string) bool, error) {
	if !t.inRepository() {
		return func(string) bool { return false }, nil
	}
	paths, err := t.repository(ctx).list(args...)
	isListed := slice.Set(paths)
	return func(name string) bool {
		full := path.Join(t.prefix, name)
		for dir := full; dir != path.Dir(dir); dir = path.Dir(dir) {
			if isListed[dir+"/"] {
				return true
			}
		}
		return isListed[full]
	}, err
}

// Ignored returns a test for the files that git ignores.
func (t *Tree) Ignored(ctx context.Context) (func(name string) bool, error) {
	return t.listedBy(ctx, listIgnored...)
}

// Untracked returns a test for the files that are on disk, and that git neither tracks nor
// ignores. In a hook, those are the files that the commit leaves out.
func (t *Tree) Untracked(ctx context.Context) (func(name string) bool, error) {
	return t.listedBy(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// Uncommitted returns those of the files whose content git does not have: they are changed
// and not staged, untracked or ignored. Without a repository that is all of them.
func (t *Tree) Uncommitted(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	isTracked, err := t.listedBy(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	isModified, err := t.listedBy(ctx, "ls-files", "-z", "--modified")
	if err != nil {
		return nil, err
	}
	return slice.Filter(names, func(name string) bool { return !isTracked(name) || isModified(name) }), nil
}

// SameInGit reports whether git would store two contents of a file as the same,
// because it converts line endings at that path.
func (t *Tree) SameInGit(ctx context.Context, name string, a, b []byte) bool {
	id := func(data []byte) []byte {
		hash := t.repository(ctx).command("hash-object", "--stdin", "--path="+path.Join(t.prefix, name))
		hash.Stdin = bytes.NewReader(data)
		printed, _ := hash.Output() // if git fails, the two count as different
		return printed
	}
	if !t.inRepository() {
		return false
	}
	first := id(a)
	return len(first) > 0 && bytes.Equal(first, id(b))
}

// Staged returns the working tree without its unstaged changes, which is t itself if there are none.
// Untracked files stay in it. Cancel ctx when done.
func (t *Tree) Staged(ctx context.Context) (*Tree, error) {
	if !t.inRepository() {
		return t, nil
	}
	repo := t.repository(ctx)
	entries, err := repo.list("ls-files", "-z", "--modified", "--stage")
	if err != nil || len(entries) == 0 {
		return t, err
	}
	staged, blobs := newOverlay(t.store), newBlobReader(repo)
	for _, entry := range entries {
		header, full, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(header) // mode, id, stage
		object := newGitObject(fields[0], fields[1])
		read := func() ([]byte, error) { return blobs.read(object.id) }
		if object.mode.IsRegular() {
			read = func() ([]byte, error) { return blobs.checkedOut(object.id, full, diskStore(t.boundary)) }
		}
		staged.add(full, &laidFile{object.mode, read})
	}
	return t.over(staged), nil
}
