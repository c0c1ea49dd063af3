package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// copyCheckout returns a copy of these files and directories of the checkout.
func copyCheckout(t *testing.T, names ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range names {
		from := filepath.Join(testkit.Root(t), name)
		if info, err := os.Stat(from); err == nil && info.IsDir() {
			testkit.Must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(from)))
		} else {
			testkit.Write(t, dir, testkit.Files{name: testkit.Read(t, from)})
		}
	}
	return dir
}

var (
	templateFiles = []string{"template-gen.yaml", "metadata.yaml", "kustomize", "templates", "test/e2e", "tools", "docs/flavors.md"}
	toolFiles     = []string{"Makefile", "go.mod", "go.sum", "hack", "docs", "template-gen.schema.json"}
)

// freshCheckout is all that the Makefile reads, with nothing built yet.
func freshCheckout(t *testing.T) string {
	t.Helper()
	return copyCheckout(t, slices.Concat(toolFiles, templateFiles)...)
}

// anywhereEnv builds as a release does, so that copies in different places share Go's build cache.
var anywhereEnv = []string{"GOFLAGS=-trimpath -buildvcs=false -modcacherw", "CGO_ENABLED=0", "GOWORK=off", "VERSION=", "PLATFORMS="}

func runWithEnv(t *testing.T, dir string, env []string, program string, args ...string) testkit.Result {
	t.Helper()
	cmd := testkit.Command(dir, program, args...)
	cmd.Env = append(cmd.Env, env...)
	return testkit.Run(t, cmd)
}

func runMake(t *testing.T, dir string, args ...string) testkit.Result {
	t.Helper()
	return runWithEnv(t, dir, anywhereEnv, "make", args...)
}

// editFile replaces text that has to be there.
func editFile(t *testing.T, dir, name, old, replacement string) {
	t.Helper()
	text := testkit.Read(t, dir, name)
	if !strings.Contains(text, old) {
		t.Fatalf("%s lacks %q", name, old)
	}
	testkit.Write(t, dir, testkit.Files{name: strings.ReplaceAll(text, old, replacement)})
}
