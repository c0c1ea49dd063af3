package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// stagingPrefix is followed by the id of the process that fills the staging directory.
const stagingPrefix = ".template-gen-release-"

// repository is the directory on disk that holds each provider's versions under its label.
type repository struct {
	dir     string
	labels  []string
	trusted string // dir or a parent, which the user chose; no link below it is followed
}

// newRepository returns the repository in dir, or in the default place if that is "".
func newRepository(root, dir string, providers []*provider) repository {
	r := repository{dir: filepath.Clean(dir), trusted: filepath.Clean(dir)}
	if dir == "" {
		r.dir, r.trusted = filepath.Join(root, DefaultDir), root
	}
	r.labels = slice.Map(providers, func(p *provider) string { return p.label })
	if len(providers) > 1 {
		r.labels = append(r.labels, assetsLabel)
	}
	return r
}

func (r repository) versionDir(label, version string) string {
	return filepath.Join(r.dir, label, version)
}

// holds reports whether a path on disk belongs to a release, finished or not.
func (r repository) holds(osPath string) bool {
	dir, err := filepath.EvalSymlinks(r.dir)
	if err != nil {
		return false
	}
	isUnder := func(label string) bool {
		return tree.Within(filepath.ToSlash(filepath.Join(dir, label)), filepath.ToSlash(osPath))
	}
	return slices.ContainsFunc(r.labels, isUnder) || strings.HasPrefix(osPath, filepath.Join(dir, stagingPrefix))
}

// dirFinder gives the directory in which a label's files are staged.
type dirFinder func(label string) string

// publish lets fill make a directory for each label, adds the checksums, and moves all into place or none.
func (r repository) publish(ctx context.Context, version string, fill func(dirFinder) error) ([]Directory, error) {
	if err := r.sweep(ctx); err != nil {
		return nil, err
	}
	if err := r.checkPlaces(ctx, version); err != nil {
		return nil, err
	}
	for _, label := range r.labels {
		defer removeIfEmpty(missingDirs(filepath.Join(r.dir, label)))
	}
	staging := repository{dir: r.newStagingName()} // so that a plugin sees the names that its directory will have
	defer os.RemoveAll(staging.dir)
	if err := os.MkdirAll(staging.dir, 0o777); err != nil {
		return nil, cannotWrite(r.dir, err)
	}
	if err := fill(func(label string) string { return staging.versionDir(label, version) }); err != nil {
		return nil, err
	}
	var written []Directory
	ready := readyRelease{Version: version}
	for _, label := range r.labels {
		staged, final := staging.versionDir(label, version), r.versionDir(label, version)
		if !isRealDir(staged) { // fill left it out
			ready.Removed = append(ready.Removed, label)
			continue
		}
		sums, err := writeChecksums(ctx, staged)
		if err != nil {
			return nil, cannotWrite(final, err)
		}
		ready.Staged = append(ready.Staged, label)
		written = append(written, Directory{Label: label, Path: filepath.ToSlash(final), Files: sums})
	}
	if err := r.checkPlaces(ctx, version); err != nil { // again, as a plugin may have taken hours
		return nil, err
	}
	return written, r.commit(staging, ready)
}

func (r repository) checkPlaces(ctx context.Context, version string) error {
	for _, label := range r.labels {
		if err := r.checkPlace(ctx, r.versionDir(label, version)); err != nil {
			return err
		}
	}
	return nil
}

// checkPlace refuses a path through a symbolic link, and a directory that holds anything but an earlier release.
func (r repository) checkPlace(ctx context.Context, final string) error {
	for dir := final; dir != r.trusted; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return finding.In(filepath.ToSlash(dir),
				"this is a file or a symbolic link, and the release needs a directory here").
				Then("remove it, or choose another directory with -o")
		}
	}
	// Look more than once, since another run may be moving its release in right now.
	for range 3 {
		if _, err := os.Lstat(final); err != nil || isUntouched(ctx, final) {
			return ctx.Err()
		}
	}
	return finding.In(filepath.ToSlash(final),
		"this directory has files that differ from its %s, so it is not replaced", checksumsName).
		Then("move it away, or choose another directory with -o")
}

func (r repository) newStagingName() string {
	return filepath.Join(r.dir, fmt.Sprintf("%s%d-%s", stagingPrefix, os.Getpid(), rand.Text()))
}

// sweep finishes the moves of runs that were killed, and removes their staging directories. Each is
// renamed first, so that if its run is still alive, that run fails instead of publishing a part.
func (r repository) sweep(ctx context.Context) error {
	entries, _ := os.ReadDir(r.dir) // there may be none yet
	for _, entry := range entries {
		var pid int
		_, err := fmt.Sscanf(entry.Name(), stagingPrefix+"%d-", &pid)
		if err != nil || !entry.IsDir() || isRunning(pid) {
			continue
		}
		taken := repository{dir: r.newStagingName()}
		if os.Rename(filepath.Join(r.dir, entry.Name()), taken.dir) != nil {
			continue
		}
		if err := r.finish(ctx, taken); err != nil {
			return err
		}
		os.RemoveAll(taken.dir)
	}
	return nil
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
	return finding.In(filepath.ToSlash(dir), "cannot write the release: %s", finding.Reason(err)).
		Then("check the permissions and the free space")
}
