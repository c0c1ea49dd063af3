package output

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// WriteAll writes and deletes several files, all or none. A nil value deletes the file.
// If the process is killed halfway, it leaves a journal from which Recover finishes the edit.
func (d *Dir) WriteAll(files map[string][]byte) error { return d.WriteAllAs(files, 0o666) }

// WriteAllAs is WriteAll with the mode of new files, from which the umask is taken.
func (d *Dir) WriteAllAs(files map[string][]byte, perm fs.FileMode) error {
	if len(files) == 0 {
		return nil
	}
	planned, err := d.planEdit(files)
	if err != nil {
		return err
	}
	log, err := d.startJournal(planned)
	if err != nil {
		return err
	}
	err = d.stage(planned, files, perm)
	if err == nil && !PassPointOfNoReturn() {
		err = context.Canceled
	}
	if err == nil {
		err = log.markStaged()
	}
	if err != nil {
		log.discard()
		return err
	}
	d.Sweep(planned.names()...)
	return d.commit(log)
}

func (d *Dir) planEdit(files map[string][]byte) (*edit, error) {
	planned := &edit{ID: rand.Text()[:8]}
	for _, name := range safeOrder(files) {
		if err := d.Check(name); err != nil {
			return nil, err
		}
		old, err := d.sum(name)
		if err != nil {
			return nil, failure(name, "write", err)
		}
		planned.Files = append(planned.Files, fileEdit{Name: name, Old: old, New: sumOf(files[name])})
		planned.NewDirs = append(planned.NewDirs, d.missingDirs(name)...)
	}
	return planned, nil
}

// safeOrder puts writes before deletions, so that a killed run loses no content. The exception is
// a file that is renamed to another case, since some file systems take the two names for one file.
func safeOrder(files map[string][]byte) []string {
	var renamed, written, deleted []string
	writtenInAnyCase := map[string]bool{}
	for name, data := range files {
		if data != nil {
			writtenInAnyCase[strings.ToLower(name)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch {
		case files[name] != nil:
			written = append(written, name)
		case writtenInAnyCase[strings.ToLower(name)]:
			renamed = append(renamed, name)
		default:
			deleted = append(deleted, name)
		}
	}
	return slices.Concat(renamed, written, deleted)
}

// missingDirs are the directories that writing a file would create, from the innermost.
func (d *Dir) missingDirs(name string) (missing []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := d.root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			missing = append(missing, dir)
		}
	}
	return missing
}

// stage puts both contents of each file beside it, so that only renames remain, in either direction.
func (d *Dir) stage(e *edit, files map[string][]byte, perm fs.FileMode) error {
	for _, step := range slice.Without(e.forward(), step.deletes) {
		if err := d.writeTemp(step.name, step.staged, files[step.name], perm); err != nil {
			return failure(step.name, "write", err)
		}
	}
	for _, step := range slice.Without(e.back(), step.deletes) {
		old, err := d.root.ReadFile(step.name)
		if err == nil {
			err = d.writeTemp(step.name, step.staged, old, perm)
		}
		if err != nil {
			return failure(step.name, "write", err)
		}
	}
	return nil
}

// commit renames the staged files into place. If one fails, it takes the others back.
func (d *Dir) commit(log *journal) error {
	forward, back := log.edit.forward(), log.edit.back()
	for done, step := range forward {
		err := d.apply(step)
		if err == nil {
			continue
		}
		problem := failure(step.name, "write", err)
		if err := d.applyAll(back[len(back)-done:]); err != nil {
			log.keep()
			return errors.Join(problem, err)
		}
		log.discard()
		return problem
	}
	log.discard()
	didWrite.Store(true)
	return nil
}

func (d *Dir) applyAll(steps []step) error {
	for _, step := range steps {
		if err := d.apply(step); err != nil {
			return finding.In(step.name,
				"an edit of several files is half done, because this one cannot be written: %s",
				finding.Reason(err)).
				Then("check the directory's permissions, and run the command again to finish the edit")
		}
	}
	return nil
}

func (d *Dir) apply(s step) error {
	if !s.deletes() {
		return d.root.Rename(s.staged, s.name)
	}
	if err := d.root.Remove(s.name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
