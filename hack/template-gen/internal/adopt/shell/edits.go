package shell

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// Text is YAML as the commands leave it.
type Text struct {
	Text   string
	Lost   string   // why the text lacks an edit, if it does
	Images []string // those that the commands set in it, or in its sources
}

// Part is one build or one file within a file that the commands write.
type Part struct {
	Text
	Source string // the directory or the file
}

// File is a file that the commands write.
type File struct {
	Text
	Name   string
	CopyOf string // the project's file that it is an unchanged copy of, or ""
	Parts  []Part

	IsAsset bool // it was uploaded to the release
}

// IsOutside is true for a temporary file, and for one in a container.
func (f File) IsOutside() bool { return tree.Within(outsideDir, f.Name) }

// outsideDir is where the files outside the project seem to be, such as a temporary copy of config/.
const outsideDir = ".template-gen-outside"

// anyName gives any absolute path a name within the project.
func (m *model) anyName(abs string) string {
	if name, inside := m.name(abs); inside {
		return name
	}
	return path.Join(outsideDir, filepath.ToSlash(abs))
}

// edits lists the files that were written so far.
func (m *model) edits() (files []File) {
	m.lock.Lock()
	names := slices.Sorted(maps.Keys(m.written))
	m.lock.Unlock()
	for _, abs := range names {
		written, _ := m.lookUp(abs)
		if written == nil {
			continue
		}
		file := File{Text: m.render(written.text), Name: m.anyName(abs), CopyOf: written.copyOf}
		file.IsAsset = filepath.Dir(abs) == AssetsDir
		_, pieces := m.split(written.text)
		for _, p := range pieces {
			file.Parts = append(file.Parts, Part{p.actual, cmp.Or(p.dir, p.file)})
		}
		if written.unsure {
			file.Lost = cmp.Or(file.Lost, unsureReason)
		}
		files = append(files, file)
	}
	return files
}

// rewritten changes a stream's real text in a way that no target can. It returns the new stream.
func (m *model) rewritten(stream, reason string, change func(string) (string, error), images ...string) string {
	before := m.render(stream)
	_, pieces := m.split(stream)
	text, err := change(before.Text)
	if err != nil || len(pieces) > 1 {
		return m.spoil(stream, reason)
	}
	var changed piece
	if len(pieces) == 1 {
		changed = *pieces[0]
	}
	changed.actual = Text{text, before.Lost, slices.Concat(before.Images, images)}
	changed.problem = cmp.Or(changed.problem, reason)
	return m.marker(changed)
}
