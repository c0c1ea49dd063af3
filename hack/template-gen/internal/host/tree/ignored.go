package tree

import (
	"context"
	"path"
	"slices"
)

// Ignored returns a test for the files that git ignores. Without a repository there are none.
func (t *Tree) Ignored(ctx context.Context) (func(name string) bool, error) {
	var ignored []string
	if t.inRepository() {
		var err error
		ignored, err = t.repository(ctx).list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		if err != nil {
			return nil, err
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(ignored, func(top string) bool { return Within(path.Clean(top), path.Join(t.prefix, name)) })
	}, nil
}
