// Package testkit finds what tests need: the shared corpus, the pinned tools, and
// scratch projects.
package testkit

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
)

var moduleRoot = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOMOD").Output() })

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	goMod, err := moduleRoot()
	Must(t, err)
	return filepath.Dir(strings.TrimSpace(string(goMod)))
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Slow skips a test in the quick tier, which `make test` runs with -short.
func Slow(t Skipper, reason string) {
	if testing.Short() {
		t.Skip("left to `make test-all`: " + reason)
	}
}

// unavailable skips a test that lacks something, or fails it where .ci/run has provided everything.
func unavailable(t Skipper, reason string) {
	if os.Getenv("TEMPLATE_GEN_REQUIRE_ALL") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Skipper is a test, or a script's view of one.
type Skipper interface {
	Skip(...any)
	Fatal(...any)
}

// Shared is a path in ../shared.
func Shared(t testing.TB, name string) string {
	t.Helper()
	Slow(t, "it needs ../shared")
	path := filepath.Join(Root(t), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		unavailable(t, "it needs ../shared, which is not beside the checkout")
	}
	return path
}

// Corpora are the real repositories in ../shared/corpus.
var Corpora = []string{"capo", "capo-2022", "capz"}

// Corpus returns a writable copy of a directory in ../shared/corpus.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	return Copy(t, Shared(t, "corpus/"+name))
}

// Copy returns a writable copy of a directory.
func Copy(t testing.TB, dir string) string {
	t.Helper()
	copied := t.TempDir()
	Must(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

// Cases decodes a file of ../shared/cases.
func Cases[T any](t testing.TB, name string) (cases T) {
	t.Helper()
	Must(t, yaml.Unmarshal([]byte(Read(t, Shared(t, "cases/"+name))), &cases))
	return cases
}

// Files are file contents by their slash paths.
type Files map[string]string

// Project returns a new directory that holds files.
func Project(t testing.TB, files Files) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, files)
	return dir
}

// Write puts files into dir.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		Must(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Must(t, err)
	return string(data)
}

// Snapshot returns every regular file under dir.
func Snapshot(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	Must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = Read(t, dir, name)
		}
		return err
	}))
	return files
}
