package tree

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// maxLinks is how many symbolic links one name may pass through, as on Linux.
const maxLinks = 40

// store is where files come from. Its paths are relative to the boundary and
// pass through no symbolic link, so that links are resolved, and confined, here alone.
type store interface {
	lstat(full string) (fs.FileMode, error)
	readlink(full string) (string, error)
	read(full string) ([]byte, error)
	list(full string) ([]string, error)
}

// snapshot is what the views of one tree share.
type snapshot struct {
	store    store
	history  *gitStore // nil for the working tree
	boundary string    // absolute, on disk
	prefix   string    // the project root, relative to the boundary
	root     string    // the name of a remote source; "" for the project
	outputs  map[string]bool

	modes    memo.Map[string, fs.FileMode]
	resolved memo.Map[string, location]
	files    memo.Map[string, *File]
	listings memo.Map[string, []string]
}

type location struct {
	in   *snapshot
	full string // relative to the boundary
	name string // relative to the project root
	mode fs.FileMode
}

func (s *snapshot) resolve(name string) (location, error) {
	return s.resolved.Get(name, func() (location, error) {
		if path.IsAbs(name) || filepath.IsAbs(name) {
			return location{}, ErrOutside
		}
		found, err := s.follow(path.Join(s.prefix, name))
		if err != nil {
			return location{}, err
		}
		rel, err := filepath.Rel(filepath.FromSlash(s.prefix), filepath.FromSlash(found.full))
		found.in, found.name = s, path.Join(s.root, filepath.ToSlash(rel))
		return found, err
	})
}

func (s *snapshot) follow(full string) (location, error) {
	at := location{full: ".", mode: fs.ModeDir}
	rest := strings.Split(full, "/")
	for links := 0; len(rest) > 0; {
		element := rest[0]
		rest = rest[1:]
		next := path.Join(at.full, element)
		switch {
		case !at.mode.IsDir():
			return at, fs.ErrNotExist
		case !Within(".", next):
			return at, ErrOutside
		case IsGitDir(element):
			return at, ErrGitDir
		}
		mode, err := s.modes.Get(next, func() (fs.FileMode, error) { return s.store.lstat(next) })
		if err != nil {
			return at, withoutPath(err)
		}
		if mode&fs.ModeSymlink == 0 {
			at = location{full: next, mode: mode}
			continue
		}
		links++
		if links > maxLinks {
			return at, ErrLinkLoop
		}
		target, err := s.store.readlink(next)
		if err != nil {
			return at, withoutPath(err)
		}
		if filepath.IsAbs(target) {
			target, err = filepath.Rel(s.boundary, target)
			if err != nil || s.root != "" {
				return at, ErrOutside
			}
			at.full = "."
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return at, nil
}
