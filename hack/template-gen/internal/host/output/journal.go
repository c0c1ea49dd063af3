package output

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// JournalName is the file that exists while several files are being edited. Its first line is the
// edit, as JSON. stagedMark follows once every file is staged, and before the first is replaced.
const JournalName = ".template-gen-edit"

const stagedMark = "staged"

// lockPatience is how long a run waits for another's edit, which takes milliseconds.
const lockPatience = 10 * time.Second

// journal is the open journal. Its lock ends with the process, which tells a killed edit from a running one.
type journal struct {
	dir      *Dir
	file     *lockedfile.File
	edit     *edit
	isStaged bool
}

func anotherEdit() error {
	return finding.In(JournalName, "another run of template-gen is editing these files").
		Then("run the command again when that run has ended")
}

func (d *Dir) startJournal(e *edit) (*journal, error) {
	file, err := d.lockJournal(os.O_CREATE | os.O_EXCL)
	if errors.Is(err, fs.ErrExist) || errors.Is(err, errJournalGone) {
		return nil, anotherEdit()
	} else if err != nil {
		return nil, failure(JournalName, "create", err)
	}
	log := &journal{dir: d, file: file, edit: e}
	if err := json.NewEncoder(file).Encode(e); err != nil {
		log.discard()
		return nil, failure(JournalName, "write", err)
	}
	return log, nil
}

func (j *journal) markStaged() error {
	if _, err := io.WriteString(j.file, stagedMark+"\n"); err != nil {
		return failure(JournalName, "write", err)
	}
	return nil
}

// abandonedJournal waits for a running edit to end. It returns the journal that a killed one left, or nil.
func (d *Dir) abandonedJournal() (*journal, error) {
	if err := d.Check(JournalName); err != nil {
		return nil, err
	}
	file, err := d.lockJournal(0)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, errJournalGone):
		return nil, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, anotherEdit()
	case err != nil:
		return nil, failure(JournalName, "open", err)
	}
	log := &journal{dir: d, file: file, edit: &edit{}}
	if err := log.read(); err != nil {
		log.keep()
		return nil, finding.In(JournalName, "an edit was interrupted, and this record of it cannot be read").
			Then("check the files that `git status` lists, and delete each file whose name starts with %s", JournalName)
	}
	return log, nil
}

func (j *journal) read() error {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	record, rest, isWhole := strings.Cut(string(data), "\n")
	if !isWhole { // its run was killed before it staged anything
		return nil
	}
	j.isStaged = strings.TrimSpace(rest) == stagedMark
	if err := json.Unmarshal([]byte(record), j.edit); err != nil {
		return err
	}
	// A journal may have come with the repository, so its names are as little trusted as a config's.
	for _, step := range j.edit.forward() {
		if err := errors.Join(j.dir.Check(step.name), j.dir.Check(step.staged)); err != nil {
			return err
		}
	}
	return nil
}

var errJournalGone = errors.New("the run that held the journal has deleted it")

func (d *Dir) lockJournal(flag int) (*lockedfile.File, error) {
	var file *lockedfile.File
	locked := make(chan error, 1)
	go func() {
		var err error
		file, err = lockedfile.OpenFile(filepath.Join(d.root.Name(), JournalName), os.O_RDWR|flag, 0o666)
		locked <- err
	}()
	select {
	case err := <-locked:
		if err != nil {
			return nil, err
		}
	case <-time.After(lockPatience):
		return nil, os.ErrDeadlineExceeded
	}
	held, heldErr := file.Stat()
	current, currentErr := d.root.Lstat(JournalName)
	if heldErr != nil || currentErr != nil || !os.SameFile(held, current) {
		_ = file.Close() // nothing was written
		return nil, errJournalGone
	}
	return file, nil
}

// keep leaves the journal and the staged files to a later run.
func (j *journal) keep() { _ = j.file.Close() } // its writes are not buffered

// discard deletes the staged files, and then the journal. What it cannot delete, the next run tries again.
func (j *journal) discard() {
	root := j.dir.root
	for _, step := range slices.Concat(j.edit.forward(), j.edit.back()) {
		_ = root.Remove(step.staged)
	}
	for _, dir := range j.edit.NewDirs {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() && CheckName(dir) == nil {
			_ = root.Remove(dir) // it fails for one that holds a file
		}
	}
	err := root.Remove(JournalName)
	j.keep()
	if err != nil { // Windows deletes no file that is open
		_ = root.Remove(JournalName)
	}
}
