package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func open(t *testing.T, dir string) *Tree {
	t.Helper()
	files, err := OnDisk(dir)
	testkit.Must(t, err)
	return files
}

func text(t *testing.T, files *Tree, name string) string {
	t.Helper()
	file, err := files.Read(name)
	testkit.Must(t, err)
	return string(file.Data)
}

func wantNames(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// linkedProject is a repository whose project root is sub, with symbolic links of every kind.
func linkedProject(t *testing.T) string {
	outer := testkit.Project(t, testkit.Files{
		"outside.txt": "outside", "repo/top.txt": "top", "repo/sub/a/one.yaml": "1", "repo/sub/a/b/two.yaml": "2", "repo/sub/.hidden/three.yaml": "3",
	})
	for link, target := range map[string]string{"link": "a", "up": "../top.txt", "out": "../../outside.txt", "loop": "loop", "git": "../.git/HEAD"} {
		if err := os.Symlink(target, filepath.Join(outer, "repo/sub", link)); err != nil {
			t.Skip("symbolic links are not available:", err)
		}
	}
	testkit.Commit(t, filepath.Join(outer, "repo"))
	return filepath.Join(outer, "repo/sub")
}

func TestDiskAndCommitAnswerAlike(t *testing.T) {
	disk := open(t, linkedProject(t))
	past, err := disk.AtCommit(t.Context(), "HEAD")
	testkit.Must(t, err)
	for side, files := range map[string]*Tree{"disk": disk, "commit": past} {
		for name, want := range map[string]error{
			"link/one.yaml": nil, "up": nil, "../top.txt": nil,
			"out": ErrOutside, "../../outside.txt": ErrOutside, "/top.txt": ErrOutside, "loop": ErrLinkLoop,
			"git": ErrGitDir, "../.GIT/HEAD": ErrGitDir, "a": ErrIsDir, "none": fs.ErrNotExist, "a/one.yaml/below": fs.ErrNotExist,
		} {
			if _, err := files.Read(name); !errors.Is(err, want) {
				t.Errorf("%s: reading %s gives %v, want %v", side, name, err, want)
			}
		}
		if entry, _ := files.Stat("link/b"); entry != (Entry{Path: "a/b", IsDir: true}) {
			t.Errorf("%s: link/b is %+v", side, entry)
		}
		wantNames(t, side+": **", files.Glob("**/*.yaml"), "a/b/two.yaml", "a/one.yaml")
		wantNames(t, side+": *", files.Glob("*/*.yaml"), ".hidden/three.yaml", "a/one.yaml", "link/one.yaml")
		wantNames(t, side+": walk", slices.Collect(files.Walk(".", func(dir string) bool { return dir != "a/b" })), ".hidden/three.yaml", "a/one.yaml", "up")
	}
}

func TestRecordNoticesEveryChangeThatMatters(t *testing.T) {
	for change, matters := range map[string]bool{"read.txt": true, "missed.txt": true, "listed/new.txt": true, "unrelated.txt": false, "listed/old.txt": false} {
		dir := testkit.Project(t, testkit.Files{"read.txt": "old", "listed/old.txt": "old"})
		files, log := open(t, dir).Recording()
		_, _, _ = text(t, files, "read.txt"), files.IsFile("missed.txt"), files.Glob("listed/*")
		wantNames(t, "files", log.Accesses.Files(), "read.txt")
		wantNames(t, "directories", log.Accesses.Listed(), "listed")

		testkit.Write(t, dir, testkit.Files{change: "new"})
		if !files.Unchanged(log.Accesses) {
			t.Errorf("a snapshot saw the change to %s", change)
		}
		if noticed := !open(t, dir).Unchanged(log.Accesses); noticed != matters {
			t.Errorf("writing %s: noticed is %t, want %t", change, noticed, matters)
		}
	}
}

func TestOutputsAndEditsLieOverTheDisk(t *testing.T) {
	disk := open(t, testkit.Project(t, testkit.Files{"d/changed": "old", "d/deleted": "old", "d/stale": "old"}))
	files := disk.WithEdits(map[string][]byte{"d/changed": []byte("edited"), "d/deleted": nil, "d/new/file": []byte("added")}).
		WithOutputs([]string{"d/stale", "d/missing"}).
		Fresh(func(name string) (*File, error) { return NewFile(name, []byte("fresh")), nil })
	wantNames(t, "listing", files.Glob("d/*"), "d/changed", "d/missing", "d/new", "d/stale")
	for name, want := range map[string]string{"d/changed": "edited", "d/new/file": "added", "d/stale": "fresh", "d/missing": "fresh"} {
		if got := text(t, files, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if files.IsFile("d/deleted") || text(t, disk, "d/changed") != "old" {
		t.Error("an edit is not seen, or has reached the tree below")
	}
}

func TestCommitBorrowsOnlyWhatGitIgnores(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{"tracked": "old", "vendored/file": "old"})
	testkit.Commit(t, dir)
	testkit.Git(t, dir, "rm", "-r", "--cached", "vendored")
	testkit.Write(t, dir, testkit.Files{
		".gitignore": "charts/\nvendored/\n", "tracked": "new", "vendored/file": "new", "new/untracked": "new", "new/charts/a/Chart.yaml": "pulled",
	})
	disk := open(t, dir)
	past, err := disk.AtCommit(t.Context(), "HEAD")
	testkit.Must(t, err)
	wantNames(t, "files", slices.Collect(past.Walk(".", func(string) bool { return true })), "new/charts/a/Chart.yaml", "tracked", "vendored/file")
	for name, want := range map[string][2]string{"tracked": {"old", ""}, "vendored/file": {"old", ""}, "new/charts/a/Chart.yaml": {"pulled", "new/charts"}} {
		if got := [2]string{text(t, past, name), past.IgnoredSource(name)}; got != want {
			t.Errorf("%s: content and origin are %q, want %q", name, got, want)
		}
	}

	testkit.Git(t, dir, "add", ".gitignore")
	uncommitted, err := disk.Uncommitted(t.Context(), []string{".gitignore", "tracked", "new/untracked", "vendored/file"})
	testkit.Must(t, err)
	wantNames(t, "uncommitted", uncommitted, "tracked", "new/untracked", "vendored/file")
}
