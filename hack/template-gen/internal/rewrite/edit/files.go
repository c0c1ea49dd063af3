package edit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Change is a file's content before and after. Old is nil for a new file, and New
// for a deleted one.
type Change struct {
	Name     string
	Old, New []byte
}

// Files are the files of a project that are open for editing, each once.
type Files struct {
	tree    *tree.Tree
	open    map[string]*File
	created map[string][]byte
}

// NewFiles reads through a tree.
func NewFiles(files *tree.Tree) *Files {
	return &Files{tree: files, open: map[string]*File{}, created: map[string][]byte{}}
}

// Open opens a file, or returns the File that is open already.
func (s *Files) Open(name string) (*File, error) {
	read, err := s.tree.Read(name)
	if err != nil {
		return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).
			Then("check that it exists, and its permissions")
	}
	if s.open[read.Path] == nil {
		file, err := Parse(read.Path, read.Data)
		if err != nil {
			return nil, err
		}
		s.open[read.Path] = file
	}
	return s.open[read.Path], nil
}

// Create adds a file beside one that is open, with the same line ends. Its name is the
// other's with a suffix, and with a number if that is taken.
func (s *Files) Create(beside *File, suffix, text string) (name string) {
	stem := strings.TrimSuffix(beside.name, path.Ext(beside.name)) + suffix
	name = FreeName(stem, ".yaml", func(name string) bool { return s.created[name] != nil || s.exists(name) })
	s.created[name] = beside.withLineEnds(text)
	return name
}

// CreateDir adds a directory that holds one file, with the line ends of an open file. The
// directory's name gets a number if it is taken, unless it was created with the same text.
func (s *Files) CreateDir(dir, file, text string, like *File) (name string) {
	data := like.withLineEnds(text)
	name = FreeName(dir, "", func(name string) bool {
		earlier := s.created[path.Join(name, file)]
		return earlier != nil && !bytes.Equal(earlier, data) || s.exists(name)
	})
	s.created[path.Join(name, file)] = data
	return name
}

func (s *Files) exists(name string) bool { return s.tree.IsFile(name) || s.tree.IsDir(name) }

// FreeName puts a number between a stem and its ending if the name is taken.
func FreeName(stem, ending string, isTaken func(string) bool) string {
	name := stem + ending
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, ending)
	}
	return name
}

func (f *File) withLineEnds(text string) []byte {
	if bytes.Contains(f.data, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text)
}

// Changes lists the files that changed, by name. A file that lost all its documents is deleted.
func (s *Files) Changes() ([]Change, error) {
	var changes []Change
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(s.open)) {
		file := s.open[name]
		data, err := file.Bytes()
		switch {
		case err != nil:
			errs = append(errs, err)
		case bytes.Equal(data, file.data):
		case file.IsEmpty():
			changes = append(changes, Change{Name: name, Old: file.data})
		default:
			changes = append(changes, Change{Name: name, Old: file.data, New: data})
		}
	}
	for name, data := range s.created {
		changes = append(changes, Change{Name: name, New: data})
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return changes, errors.Join(errs...)
}

// IsGone reports whether Changes removed the line at a position.
func (s *Files) IsGone(pos finding.Pos) bool {
	file := s.open[pos.File]
	return file != nil && file.moved != nil && file.moved[pos.Line] == 0
}

// OldPos is the inverse of NewPos. For a new line, it is the nearest old line above.
func (s *Files) OldPos(pos finding.Pos) finding.Pos {
	if file := s.open[pos.File]; file != nil && file.moved != nil {
		nearest := 0
		for old, now := range file.moved {
			if now <= pos.Line && (now > file.moved[nearest] || now == file.moved[nearest] && old < nearest) {
				nearest = old
			}
		}
		pos.Line = nearest
	}
	return pos
}

// NewPos is where a position is after Changes.
func (s *Files) NewPos(pos finding.Pos) finding.Pos {
	if file := s.open[pos.File]; file != nil {
		pos.Line = file.newLine(pos.Line)
	}
	return pos
}
