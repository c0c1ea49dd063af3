package output

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// edit is one file of WriteAll, with its new and its old content in temporary files.
// An empty next means that the file is deleted, and an empty previous that it is new.
type edit struct{ name, next, previous string }

// WriteAll writes and deletes several files, all or none. A nil value deletes the file.
func (d *Dir) WriteAll(files map[string][]byte) error {
	var edits []*edit
	defer func() {
		for _, e := range edits { // a temporary file that was renamed is gone already
			_, _ = d.root.Remove(e.next), d.root.Remove(e.previous)
		}
	}()
	names := safeOrder(files)
	for _, name := range names {
		if err := d.Check(name); err != nil {
			return err
		}
	}
	d.Sweep(names...)
	for _, name := range names {
		e := &edit{name: name}
		edits = append(edits, e)
		if err := d.prepare(e, files[name]); err != nil {
			return failure(name, "write", err)
		}
	}
	for i, e := range edits {
		if err := d.install(e.next, e.name); err != nil {
			problems := failure(e.name, "write", err)
			for _, done := range edits[:i] {
				if err := d.install(done.previous, done.name); err != nil {
					problems = errors.Join(problems, notRestored(done, err))
					done.previous = ""
				}
			}
			return problems
		}
	}
	return nil
}

// safeOrder puts writes before deletions, so that a killed run loses no content. The exception is
// a file that is renamed to another case, since some file systems take the two names for one file.
func safeOrder(files map[string][]byte) []string {
	var renamed, written, deleted []string
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		switch {
		case files[name] != nil:
			written = append(written, name)
		case slices.ContainsFunc(names, func(other string) bool { return files[other] != nil && strings.EqualFold(other, name) }):
			renamed = append(renamed, name)
		default:
			deleted = append(deleted, name)
		}
	}
	return slices.Concat(renamed, written, deleted)
}

func (d *Dir) prepare(e *edit, data []byte) error {
	old, err := d.root.ReadFile(e.name)
	if err == nil {
		e.previous, err = d.writeTemp(e.name, old, 0o666)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err == nil && data != nil {
		e.next, err = d.writeTemp(e.name, data, 0o666)
	}
	return err
}

// install renames temp to name, or deletes name if temp is "".
func (d *Dir) install(temp, name string) error {
	if temp != "" {
		return d.root.Rename(temp, name)
	}
	if err := d.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func notRestored(e *edit, err error) error {
	problem := finding.In(e.name, "cannot undo the change to it: %s", finding.Reason(err))
	if e.previous == "" {
		return problem.Then("delete the file")
	}
	return problem.Then("its old content is in %s", e.previous)
}
