package tree

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// inRepository reports whether the boundary is the top of a git checkout.
func (t *Tree) inRepository() bool {
	top, found := FindUp(t.boundary, ".git")
	return found && top == t.boundary
}

// Uncommitted returns those of the files whose content git does not have: they are changed
// and not staged, untracked or ignored. Without a repository that is all of them.
func (t *Tree) Uncommitted(ctx context.Context, names []string) ([]string, error) {
	if !t.inRepository() || len(names) == 0 {
		return names, nil
	}
	repo := t.repository(ctx)
	tracked, err := repo.list("ls-files", "-z")
	if err != nil {
		return nil, err
	}
	modified, err := repo.list("ls-files", "-z", "--modified")
	if err != nil {
		return nil, err
	}
	return slice.Without(names, func(name string) bool {
		full := path.Join(t.prefix, name)
		return slices.Contains(tracked, full) && !slices.Contains(modified, full)
	}), nil
}

// SameInGit reports whether git would store two contents of a file as the same,
// because it converts line endings at that path.
func (t *Tree) SameInGit(ctx context.Context, name string, a, b []byte) bool {
	id := func(data []byte) []byte {
		hash := t.repository(ctx).command("hash-object", "--stdin", "--path="+path.Join(t.prefix, name))
		hash.Stdin = bytes.NewReader(data)
		printed, _ := hash.Output() // without git's word, the two differ
		return printed
	}
	if !t.inRepository() {
		return false
	}
	first := id(a)
	return len(first) > 0 && bytes.Equal(first, id(b))
}

// Untracked returns a test for the files that are on disk, and that git neither tracks nor
// ignores. In a hook, those are the files that the commit leaves out. Without a repository there are none.
func (t *Tree) Untracked(ctx context.Context) (func(name string) bool, error) {
	if !t.inRepository() {
		return func(string) bool { return false }, nil
	}
	names, err := t.repository(ctx).list("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	untracked := slice.Set(names)
	return func(name string) bool { return untracked[path.Join(t.prefix, name)] }, nil
}
