package tree

import (
	"iter"
	"path"
)

// Walk yields the files below dir in order, from each subdirectory that enter
// accepts. It follows no symbolic link to a directory.
func (t *Tree) Walk(dir string, enter func(dir string) bool) iter.Seq[string] {
	return func(yield func(string) bool) { t.walk(dir, enter, yield) }
}

func (t *Tree) walk(dir string, enter, yield func(string) bool) bool {
	names, _ := t.List(dir) // one that cannot be listed has no files to give
	for _, name := range names {
		child := path.Join(dir, name)
		if t.IsFile(child) && !yield(child) || t.isRealSubdir(dir, name) && enter(child) && !t.walk(child, enter, yield) {
			return false
		}
	}
	return true
}
