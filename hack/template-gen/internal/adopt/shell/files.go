package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// scratchDir is where the model's temporary files are.
const scratchDir = "/dev/null/tmp"

// writtenFile is a file as the commands left it. In model.written, nil is a deleted file.
type writtenFile struct {
	text    string
	line    int
	earlier *writtenFile // what it replaced
	copyOf  string       // the project's file that it is an unchanged copy of
	unsure  bool         // a command that may not run wrote it
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "/") {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// name is an absolute path's name within the project.
func (m *model) name(abs string) (name string, inside bool) {
	name = m.Files.Name(abs)
	return name, filepath.IsLocal(name)
}

func (m *model) lookUp(abs string) (file *writtenFile, changed bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	file, changed = m.written[abs]
	if file != nil {
		snapshot := *file // another command of the pipeline may be adding to it
		return &snapshot, true
	}
	return nil, changed
}

// read returns a file's stream. A YAML file from the disk is a marker.
func (m *model) read(abs string) (stream string, exists bool) {
	name, inside := m.name(abs)
	switch file, changed := m.lookUp(abs); {
	case file != nil && file.unsure:
		return m.spoil(file.text, unsureReason), true
	case file != nil:
		return file.text, true
	case changed || !inside:
		return "", false
	}
	if original := m.Original(name); original != name {
		name = original
	} else if stream, generated := m.readGenerated(abs); generated {
		return stream, true
	}
	file, err := m.Files.Read(name)
	if err != nil {
		return "", false
	}
	text := manifest.Clean(string(file.Data))
	if header, _ := SplitHeader(text); manifest.IsYAMLName(name) && header != text {
		return m.marker(piece{file: name, text: text, actual: Text{Text: text}}), true
	}
	return text, true
}

// readOrSpoil is read for a file that a program needs.
func (m *model) readOrSpoil(abs string) string {
	stream, exists := m.read(abs)
	if !exists {
		return m.marker(piece{problem: m.describe(abs) + " does not exist, and init found no command that writes it"})
	}
	return stream
}

func (m *model) describe(abs string) string {
	if unknown.In(abs) {
		return "a path that depends on " + unknown.Describe(abs) + ","
	}
	if name, inside := m.name(abs); inside {
		return name
	}
	return "a path outside the project"
}

func (m *model) write(abs, text string) {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.written[abs] = &writtenFile{text: text, line: m.line, earlier: m.written[abs], unsure: m.unsure.Load() > 0}
}

// noteCopy remembers where a file that was just written came from.
func (m *model) noteCopy(from, to string) {
	m.lock.Lock()
	defer m.lock.Unlock()
	name, inside := m.name(from)
	switch source, copied := m.written[from], m.written[to]; {
	case copied == nil:
	case source != nil:
		copied.copyOf = source.copyOf
	case inside:
		copied.copyOf = name
	}
}

func (m *model) remove(abs string) {
	names := m.below(abs)
	m.lock.Lock()
	defer m.lock.Unlock()
	for _, name := range names {
		if file := m.written[name]; file != nil && m.unsure.Load() > 0 {
			file.unsure = true
		} else {
			m.written[name] = nil
		}
	}
}

// below lists a file, or the files in a directory and all its subdirectories.
func (m *model) below(abs string) (files []string) {
	m.walk(abs, 0, func(name string, isDir bool, _ int) bool {
		if !isDir {
			files = append(files, name)
		}
		return true
	})
	return files
}

// walk visits abs, and what is below each directory for which visit returns true.
func (m *model) walk(abs string, depth int, visit func(abs string, isDir bool, depth int) bool) {
	const deepest = 20 // links may form a loop
	if isDir, exists := m.stat(abs); exists && visit(abs, isDir, depth) && isDir && depth < deepest && m.step(0) {
		for _, child := range m.list(abs) {
			m.walk(filepath.Join(abs, child), depth+1, visit)
		}
	}
}

func (m *model) list(abs string) (names []string) {
	if name, inside := m.name(abs); inside {
		names, _ = m.Files.List(name) // a directory that is not there is empty
	} else if rest, above := strings.CutPrefix(m.Files.Root(), strings.TrimSuffix(abs, "/")+"/"); above {
		names = []string{strings.Split(rest, "/")[0]}
	}
	names = slices.Clone(names)
	m.lock.Lock()
	defer m.lock.Unlock()
	for name, file := range m.written {
		rest, within := strings.CutPrefix(name, abs+string(filepath.Separator))
		if child, _, _ := strings.Cut(rest, string(filepath.Separator)); within && file != nil {
			names = append(names, child)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		file, changed := m.written[filepath.Join(abs, name)]
		return changed && file == nil
	})
	return slice.Unique(names)
}

func (m *model) stat(abs string) (isDir, exists bool) {
	if file, changed := m.lookUp(abs); changed && file != nil {
		return false, true
	} else if name, inside := m.name(abs); inside && !changed {
		if found, err := m.Files.Stat(name); err == nil {
			return found.IsDir, true
		}
	}
	_, isMade := m.made.Load(abs)
	isDir = isMade || len(m.list(abs)) > 0
	return isDir, isDir
}
