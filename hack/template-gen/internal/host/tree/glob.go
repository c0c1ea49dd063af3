package tree

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// IsGlob reports whether a path has wildcards.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[{") }

// Match reports whether name fits a pattern in which ** spans directories.
func Match(pattern, name string) bool {
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

// Glob returns the sorted files and directories that fit a pattern. As in a
// shell, ** follows no symbolic link and enters no hidden directory.
func (t *Tree) Glob(pattern string) []string { return (&Search{tree: t}).Glob(pattern) }

// Search finds files as a program does, which is through symbolic links too.
type Search struct {
	// Unseen is a name that a program may read and the tree cannot, such as a link that
	// leaves the repository. It is nil if the search saw everything.
	Unseen *fs.PathError

	tree         *Tree
	followsLinks bool
	above        []string       // the directories that ** is in, with their links resolved
	visits       map[string]int // by directory, through links
}

// Search starts a search.
func (t *Tree) Search() *Search {
	return &Search{tree: t, followsLinks: true, visits: map[string]int{}}
}

// Glob returns the sorted files and directories that fit a pattern. ** enters no hidden directory.
func (s *Search) Glob(pattern string) []string {
	return s.sorted(".", strings.Split(path.Clean(pattern), "/"))
}

// Files returns the sorted files at or below name, except those in hidden directories.
func (s *Search) Files(name string) []string {
	if !s.tree.IsDir(name) {
		return []string{name}
	}
	return slices.DeleteFunc(s.sorted(name, []string{"**", "*"}), s.tree.IsDir)
}

func (s *Search) sorted(at string, elements []string) []string {
	clear(s.visits)
	return slice.Unique(s.glob(at, elements))
}

func (s *Search) glob(at string, elements []string) []string {
	if len(elements) == 0 {
		if _, err := s.tree.Stat(at); err != nil {
			s.note(err)
			return nil
		}
		return []string{at}
	}
	element, rest := elements[0], elements[1:]
	if !IsGlob(element) {
		return s.glob(path.Join(at, element), rest)
	}
	names, err := s.tree.List(at)
	if err != nil {
		s.note(err)
		return nil
	}
	var matches []string
	if element == "**" {
		matches = s.glob(at, rest)
	}
	for _, name := range names {
		child := path.Join(at, name)
		switch {
		case element != "**":
			if Match(element, name) {
				matches = append(matches, s.glob(child, rest)...)
			}
		case strings.HasPrefix(name, "."):
		case s.tree.isRealSubdir(at, name):
			matches = append(matches, s.glob(child, elements)...)
		case s.followsLinks && !s.tree.IsFile(child):
			matches = append(matches, s.throughLink(child, elements)...)
		case len(rest) == 0:
			matches = append(matches, s.glob(child, nil)...)
		}
	}
	return matches
}

// throughLink goes on with ** behind a link, unless that leads in a circle.
func (s *Search) throughLink(link string, elements []string) []string {
	destination, err := s.tree.Stat(link)
	if err != nil {
		s.note(err)
		return nil
	}
	parent, _ := s.tree.Stat(path.Dir(link)) // it has just been listed
	if destination.Path == parent.Path || slices.Contains(s.above, destination.Path) {
		return nil
	}
	s.visits[destination.Path]++
	if s.visits[destination.Path] > maxLinks { // links that fork again and again give too many names
		s.note(&fs.PathError{Path: link, Err: errors.New("too many symbolic links lead to it")})
		return nil
	}
	s.above = append(s.above, parent.Path, destination.Path)
	defer func() { s.above = s.above[:len(s.above)-2] }()
	return s.glob(link, elements)
}

// note keeps the first error that a program would not meet too.
func (s *Search) note(err error) {
	if s.Unseen == nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrLinkLoop) {
		s.Unseen, _ = errors.AsType[*fs.PathError](err)
	}
}

func (t *Tree) isRealSubdir(dir, name string) bool {
	parent, _ := t.Stat(dir)
	child, err := t.Stat(path.Join(dir, name))
	return err == nil && child.IsDir && child.Path == path.Join(parent.Path, name)
}

// Walk yields the files below dir in order, from each subdirectory that enter
// accepts. It follows no symbolic link to a directory.
func (t *Tree) Walk(dir string, enter func(dir string) bool) iter.Seq[string] {
	return func(yield func(string) bool) { t.walk(dir, enter, yield) }
}

func (t *Tree) walk(dir string, enter, yield func(string) bool) bool {
	names, _ := t.List(dir) // one that cannot be listed has no files to give
	for _, name := range names {
		child := path.Join(dir, name)
		if t.IsFile(child) && !yield(child) {
			return false
		}
		if t.isRealSubdir(dir, name) && enter(child) && !t.walk(child, enter, yield) {
			return false
		}
	}
	return true
}
