package pipeline

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// workDir is the directory in which an entry's program runs. That is the project root,
// unless the inputs differ from the files on disk, as they do for an earlier commit
// and for another target's stale output. Then it is a mirror that is built in scratch.
func (r *Runner) workDir(scratch string, entry *config.Entry, inputs inputFiles) (string, error) {
	m := mirror{disk: r.disk.Abs(r.disk.Top()), dir: scratch, own: map[string]bool{}}
	within := func(name string) string {
		rel, _ := filepath.Rel(m.disk, r.disk.Abs(name)) // both are absolute
		return rel
	}
	differs := false
	for name, file := range inputs.byName {
		onDisk, err := r.disk.Read(name)
		differs = differs || err != nil || onDisk.Digest != file.Digest || r.disk.IsExecutable(name) != file.isExecutable
		m.own[within(name)] = true
	}
	search := r.disk.Search()
	today := r.namedIn(r.disk, search, entry.Run)
	for _, pattern := range entry.Reads {
		today = append(today, r.matchReads(search, entry, pattern)...)
	}
	for _, name := range today {
		if !r.files.IsFile(name) { // the earlier commit did not have it
			differs, m.own[within(name)] = true, true
		}
	}
	if !differs {
		return r.disk.Root(), nil
	}
	// The copies come first, so that none can be written through a link into the working tree.
	for name, file := range inputs.byName {
		mode := fs.FileMode(0o600)
		if file.isExecutable {
			mode = 0o700
		}
		copied := filepath.Join(scratch, within(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, file.Data, mode)); err != nil {
			return "", err
		}
	}
	return filepath.Join(scratch, within(".")), m.linkAround(within("."))
}

// mirror is a directory that looks like the repository, but for some files.
type mirror struct {
	disk, dir string
	own       map[string]bool // the files that are not taken from the disk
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
	// A directory of today may have been a file in the commit.
	maps.DeleteFunc(dirs, func(dir string, _ bool) bool { return os.MkdirAll(filepath.Join(m.dir, dir), 0o700) != nil })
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
