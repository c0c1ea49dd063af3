package tree

import (
	"context"
	"path"
)

// Untracked returns a test for the files that are on disk, and that git neither tracks nor
// ignores. In a hook, those are the files that the commit leaves out. Without a repository there are none.
func (t *Tree) Untracked(ctx context.Context) (func(name string) bool, error) {
	untracked := map[string]bool{}
	if t.inRepository() {
		names, err := repository{ctx: ctx, dir: t.boundary}.list("ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			untracked[name] = true
		}
	}
	return func(name string) bool { return untracked[path.Join(t.prefix, name)] }, nil
}
