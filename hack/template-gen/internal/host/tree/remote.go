package tree

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ErrNoRemotes is what Fetch gives in a tree that was not told where remote sources come from.
var ErrNoRemotes = errors.New("remote sources are not fetched here")

// Remote is a remote source as one run sees it.
type Remote struct {
	Name     string // of the file or directory in the tree
	Pin      string // the commit or the SHA-256 of its content
	IsLocked bool   // the lock gave the pin
	IsCommit bool   // its URL gave the pin
	Floats   string // why another run may get other content, if that is to be expected
}

// Remotes provides the remote sources of a tree. A request is a text that only Remotes understands.
type Remotes interface {
	// Resolve says what a request stands for. It need not fetch the content.
	Resolve(request string) (Remote, error)
	// Locks reports whether the lock has an entry for a request.
	Locks(request string) bool
	// Open returns the content of a source that Resolve has named.
	Open(root string) (*Mount, error)
}

// WithRemotes returns a tree in which Fetch works.
func (t *Tree) WithRemotes(remotes Remotes) *Tree {
	view := *t
	view.remotes = remotes
	return &view
}

// Fetch makes a remote source a part of the tree, under the name that it returns.
func (t *Tree) Fetch(request string) (Remote, error) {
	t.record(opFetch, request)
	return t.fetch(request)
}

func (t *Tree) fetch(request string) (Remote, error) {
	if t.remotes == nil {
		return Remote{}, ErrNoRemotes
	}
	return t.remotes.Resolve(request)
}

// Locks reports whether Fetch would go by the lock.
func (t *Tree) Locks(request string) bool { return t.remotes != nil && t.remotes.Locks(request) }

// RemoteRoot is the name under which the content of a URL lies in the tree.
func RemoteRoot(url string) string { return strings.ReplaceAll(url, "/", finding.URLSlash) }

// IsRemote reports whether a name is that of a remote file or directory.
func IsRemote(name string) bool { return strings.Contains(name, finding.URLSlash) }

// SplitRemote returns the root of a remote name, and the path below that.
func SplitRemote(name string) (root, within string) {
	root, within, _ = strings.Cut(name, "/")
	return root, path.Clean(within)
}

// Join is path.Join for a path that a source file gives. Such a path cannot lead into or
// out of a remote source: the name that it then gets is read as ErrOutside.
func Join(dir, relative string) string {
	if IsRemote(relative) {
		return "/"
	}
	if !IsRemote(dir) {
		return path.Join(dir, relative)
	}
	root, within := SplitRemote(dir)
	within = path.Join(within, relative)
	if path.IsAbs(relative) || !Within(".", within) {
		return root + "/.."
	}
	return path.Join(root, within)
}

// resolve finds a name in the project, or in the remote source that it starts with.
func (t *Tree) resolve(name string) (location, error) {
	if !IsRemote(name) {
		return t.snapshot.resolve(name)
	}
	if t.remotes == nil {
		return location{}, fs.ErrNotExist
	}
	root, within := SplitRemote(name)
	mount, err := t.remotes.Open(root)
	if err != nil {
		return location{}, err
	}
	return mount.resolve(within)
}

// Mount is the content of one remote source. It is its own boundary, which no link can leave.
type Mount struct{ snapshot }

// MountDir mounts files in which a symbolic link reads as its destination, as in a zip archive.
func MountDir(root string, files fs.FS) *Mount {
	return &Mount{snapshot{store: archiveStore{files}, prefix: ".", root: root}}
}

// MountFile mounts a single file, whose name is root itself.
func MountFile(root string, data []byte) *Mount {
	only := newOverlay(emptyStore{})
	only.add(".", fileWith(data))
	return &Mount{snapshot{store: only, prefix: ".", root: root}}
}

type archiveStore struct{ files fs.FS }

func (a archiveStore) lstat(full string) (fs.FileMode, error) {
	info, err := fs.Stat(a.files, full)
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

func (a archiveStore) readlink(full string) (string, error) {
	destination, err := a.read(full)
	return string(destination), err
}

func (a archiveStore) read(full string) ([]byte, error) {
	file, err := a.files.Open(full)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

func (a archiveStore) list(full string) ([]string, error) {
	return namesOf(fs.ReadDir(a.files, full))
}
