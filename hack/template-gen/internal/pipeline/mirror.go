package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// workDir is the directory in which an entry's program runs. That is the project root,
// unless the inputs differ from the files on disk, as they do for an earlier commit
// and for another target's stale output. Then it is a mirror that is built in scratch.
func (r *Runner) workDir(scratch string, entry *config.Entry, inputs inputFiles) (string, error) {
	absent := slice.Without(r.inputsOnDisk(entry), r.files.IsFile) // the earlier commit did not have them
	if len(absent) == 0 && r.areOnDisk(inputs) {
		return r.disk.Root(), nil
	}
	m := mirror{disk: r.disk.Abs(r.disk.Top()), dir: scratch, own: map[string]bool{}}
	within := func(name string) string {
		rel, _ := filepath.Rel(m.disk, r.disk.Abs(name)) // both are absolute
		return rel
	}
	for _, name := range absent {
		m.own[within(name)] = true
	}
	// The copies come first, so that none can be written through a link into the working tree.
	for name, file := range inputs.byName {
		if err := m.write(within(name), file); err != nil {
			return "", err
		}
	}
	return filepath.Join(scratch, within(".")), m.linkAround(within("."))
}

// inputsOnDisk lists the files that an entry's program would read in the working tree.
func (r *Runner) inputsOnDisk(entry *config.Entry) []string {
	search := r.disk.Search()
	names := r.namedIn(r.disk, search, entry.Run)
	for _, pattern := range entry.Reads {
		names = append(names, r.matchReads(search, entry, pattern)...)
	}
	return names
}

func (r *Runner) areOnDisk(inputs inputFiles) bool {
	for name, file := range inputs.byName {
		onDisk, err := r.disk.Read(name)
		if err != nil || onDisk.Digest != file.Digest || r.disk.IsExecutable(name) != file.isExecutable {
			return false
		}
	}
	return true
}

// mirror is a directory that looks like the repository, but for some files.
type mirror struct {
	disk, dir string
	own       map[string]bool // the files that are not taken from the disk
}

func (m mirror) write(name string, file inputFile) error {
	m.own[name] = true
	mode := fs.FileMode(0o600)
	if file.isExecutable {
		mode = 0o700
	}
	copied := filepath.Join(m.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, file.Data, mode))
}

// linkAround creates the directories that lead to root and to the mirror's own
// files, and links everything else in those directories to the disk.
func (m mirror) linkAround(root string) error {
	dirs := map[string]bool{".": true}
	add := func(dir string) {
		for ; !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	add(root)
	for file := range m.own {
		add(filepath.Dir(file))
	}
	for dir := range dirs {
		if os.MkdirAll(filepath.Join(m.dir, dir), 0o700) != nil { // it was a file in the commit
			delete(dirs, dir)
		}
	}
	for dir := range dirs {
		entries, _ := os.ReadDir(filepath.Join(m.disk, dir)) // the directory may exist only in the commit
		for _, entry := range entries {
			name := filepath.Join(dir, entry.Name())
			if m.own[name] || tree.IsGitDir(entry.Name()) {
				continue
			}
			err := os.Symlink(filepath.Join(m.disk, name), filepath.Join(m.dir, name))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}
