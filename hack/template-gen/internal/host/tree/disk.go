package tree

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// OnDisk opens the project whose root is dir.
func OnDisk(dir string) (*Tree, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	boundary := root
	if top, found := FindUp(root, ".git"); found {
		boundary = top
	}
	prefix, err := filepath.Rel(boundary, root)
	if err != nil {
		return nil, err
	}
	disk := &snapshot{store: diskStore(boundary), boundary: boundary, prefix: filepath.ToSlash(prefix)}
	return &Tree{snapshot: disk}, nil
}

// FindUp returns the nearest of dir and its parents that holds name.
func FindUp(dir, name string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// SameFile reports whether two names are one file on disk, as HA and ha are on macOS and Windows.
func (t *Tree) SameFile(a, b string) bool {
	first, errA := os.Stat(t.Abs(a))
	second, errB := os.Stat(t.Abs(b))
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// IsDirPath reports whether a path that the user named on the command line is a directory.
func IsDirPath(osPath string) bool {
	info, err := os.Stat(osPath)
	return err == nil && info.IsDir()
}

// ReadPath reads a file that the user named on the command line. It may lie
// anywhere, and may be a pipe, as with the shell's <(command).
func ReadPath(osPath string) ([]byte, error) {
	file, err := os.Open(osPath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	return readAll(file, info.Size())
}

// ReadAll reads a stream of at most MaxFileSize bytes.
func ReadAll(stream io.Reader) ([]byte, error) { return readAll(stream, 0) }

func readAll(stream io.Reader, expected int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(stream, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxFileSize {
		return nil, ErrTooLarge
	}
	return data.Bytes(), nil
}

type diskStore string

func (d diskStore) abs(full string) string { return filepath.Join(string(d), filepath.FromSlash(full)) }

func (d diskStore) lstat(full string) (fs.FileMode, error) {
	info, err := os.Lstat(d.abs(full))
	if err != nil {
		return 0, err
	}
	return info.Mode(), nil
}

func (d diskStore) has(full string) bool {
	_, err := d.lstat(full)
	return err == nil
}

func (d diskStore) isEmpty(dir string) bool {
	names, _ := d.list(dir) // one that is absent has none
	return len(names) == 0
}

func (d diskStore) readlink(full string) (string, error) { return os.Readlink(d.abs(full)) }

func (d diskStore) read(full string) ([]byte, error) { return ReadPath(d.abs(full)) }

func (d diskStore) list(full string) ([]string, error) {
	return namesOf(os.ReadDir(d.abs(full)))
}

func namesOf(entries []fs.DirEntry, err error) ([]string, error) {
	return slice.Map(entries, fs.DirEntry.Name), err
}
