package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// stagingPrefix is followed by the id of the process that fills the staging directory.
const stagingPrefix = ".template-gen-release-"

// repository is the directory on disk that holds a provider's versions under its label.
type repository struct {
	dir     string
	label   string
	trusted string // dir or a parent, which the user chose; no link below it is followed
}

func (r repository) versionDir(version string) string { return filepath.Join(r.dir, r.label, version) }

// holds reports whether a path on disk belongs to a release, finished or not.
func (r repository) holds(osPath string) bool {
	dir, err := filepath.EvalSymlinks(r.dir)
	return err == nil && (tree.Within(filepath.ToSlash(filepath.Join(dir, r.label)), filepath.ToSlash(osPath)) ||
		strings.HasPrefix(osPath, filepath.Join(dir, stagingPrefix)))
}

// publish lets fill write a version's files, adds the checksums, and moves the whole into place.
func (r repository) publish(ctx context.Context, version string, fill func(dir string) error) ([]Checksum, error) {
	final := r.versionDir(version)
	if err := r.checkPlace(ctx, final); err != nil {
		return nil, err
	}
	r.sweep()
	defer removeIfEmpty(missingDirs(filepath.Dir(final)))
	staging := r.newStagingName()
	defer os.RemoveAll(staging)
	staged := filepath.Join(staging, r.label, version) // so that the plugin sees the names it will have
	if err := os.MkdirAll(staged, 0o777); err != nil {
		return nil, cannotWrite(r.dir, err)
	}
	if err := fill(staged); err != nil {
		return nil, err
	}
	sums, err := checksums(ctx, staged)
	if err == nil {
		err = os.WriteFile(filepath.Join(staged, checksumsName), []byte(checksumsText(sums)), builtMode)
	}
	if err != nil {
		return nil, cannotWrite(final, err)
	}
	if err := r.checkPlace(ctx, final); err != nil { // again, as the plugin may have taken hours
		return nil, err
	}
	if err := swap(staged, final, staging); err != nil {
		return nil, cannotWrite(final, err)
	}
	return sums, nil
}

// checkPlace refuses a path through a symbolic link, and a directory that holds anything but an earlier release.
func (r repository) checkPlace(ctx context.Context, final string) error {
	for dir := final; dir != r.trusted; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return finding.In(filepath.ToSlash(dir), "this is a file or a symbolic link, and the release needs a directory here").Then("remove it, or choose another directory with -o")
		}
	}
	// Look more than once, since another run may be moving its release in right now.
	for range 3 {
		if _, err := os.Lstat(final); err != nil || isUntouched(ctx, final) {
			return ctx.Err()
		}
	}
	return finding.In(filepath.ToSlash(final), "this directory has files that differ from its %s, so it is not replaced", checksumsName).Then("move it away, or choose another directory with -o")
}

// swap puts staged in the place of final, and what was there into the directory aside.
func swap(staged, final, aside string) (err error) {
	const attempts = 5 // another run may get there first
	for attempt := range attempts {
		if err = os.MkdirAll(filepath.Dir(final), 0o777); err != nil {
			return err
		}
		earlier := filepath.Join(aside, fmt.Sprint("earlier-", attempt))
		if err = os.Rename(final, earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err = os.Rename(staged, final); err == nil {
			return nil
		}
		_ = os.Rename(earlier, final) // there may have been none
	}
	return err
}

func (r repository) newStagingName() string {
	return filepath.Join(r.dir, fmt.Sprintf("%s%d-%s", stagingPrefix, os.Getpid(), rand.Text()))
}

// sweep removes the staging directories of runs that were killed. Each is renamed
// first, so that if its run is still alive, that run fails instead of publishing a part.
func (r repository) sweep() {
	entries, _ := os.ReadDir(r.dir) // there may be none yet
	for _, entry := range entries {
		var pid int
		if _, err := fmt.Sscanf(entry.Name(), stagingPrefix+"%d-", &pid); err != nil || isRunning(pid) {
			continue
		}
		if taken := r.newStagingName(); os.Rename(filepath.Join(r.dir, entry.Name()), taken) == nil {
			os.RemoveAll(taken)
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// missingDirs lists dir and those of its parents that do not exist, the deepest first.
func missingDirs(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return nil
	}
	return append([]string{dir}, missingDirs(filepath.Dir(dir))...)
}

func removeIfEmpty(dirs []string) {
	for _, dir := range dirs {
		_ = os.Remove(dir) // it fails for one that holds a release
	}
}

func cannotWrite(dir string, err error) error {
	return finding.In(filepath.ToSlash(dir), "cannot write the release: %s", finding.Reason(err)).Then("check the permissions and the free space")
}
