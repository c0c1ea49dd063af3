package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsGlob reports whether a path has wildcards.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Match reports whether name fits a pattern in which ** spans directories.
func Match(pattern, name string) bool {
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

// Glob returns the sorted files and directories that fit a pattern. As in a
// shell, ** follows no symbolic link and enters no hidden directory.
func (t *Tree) Glob(pattern string) []string {
	matches := t.glob(".", strings.Split(path.Clean(pattern), "/"))
	slices.Sort(matches)
	return slices.Compact(matches)
}

func (t *Tree) glob(at string, elements []string) []string {
	if len(elements) == 0 {
		if _, err := t.Stat(at); err != nil {
			return nil
		}
		return []string{at}
	}
	element, rest := elements[0], elements[1:]
	if !IsGlob(element) {
		return t.glob(path.Join(at, element), rest)
	}
	names, err := t.List(at)
	if err != nil {
		return nil
	}
	var matches []string
	if element == "**" {
		matches = t.glob(at, rest)
	}
	for _, name := range names {
		child := path.Join(at, name)
		switch {
		case element != "**":
			if Match(element, name) {
				matches = append(matches, t.glob(child, rest)...)
			}
		case strings.HasPrefix(name, "."):
		case t.isRealSubdir(at, name):
			matches = append(matches, t.glob(child, elements)...)
		case len(rest) == 0:
			matches = append(matches, t.glob(child, nil)...)
		}
	}
	return matches
}

func (t *Tree) isRealSubdir(dir, name string) bool {
	parent, _ := t.Stat(dir)
	child, err := t.Stat(path.Join(dir, name))
	return err == nil && child.IsDir && child.Path == path.Join(parent.Path, name)
}
