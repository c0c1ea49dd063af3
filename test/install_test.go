package test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const (
	toolModule       = "github.com/template-gen/template-gen"
	toolPackage      = toolModule + "/hack/template-gen"
	installedVersion = "v0.0.1"
)

// wantMainJob has an installed tool name its version and bring back a deleted template of a real repository.
func wantMainJob(t *testing.T, dir string, tool func(args ...string) testkit.Result) {
	t.Helper()
	tool("--version").Want(t, 0, "template-gen "+installedVersion+" (kustomize v5.8.2)")
	const output = "templates/cluster-template.yaml"
	committed := testkit.Read(t, dir, output)
	testkit.Must(t, os.Remove(filepath.Join(dir, output)))
	tool("verify").Want(t, 1, output)
	tool("generate").Want(t, 0)
	tool("verify").Want(t, 0, "22 templates are up to date")
	if testkit.Read(t, dir, output) != committed {
		t.Errorf("%s came back changed", output)
	}
}

func TestInstallFromArchive(t *testing.T) {
	testkit.Slow(t, "it compiles the tool again")
	t.Parallel()
	args := []string{"dist", "VERSION=" + installedVersion, "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH}
	first, second := freshCheckout(t), freshCheckout(t)
	runMake(t, first, args...).Want(t, 0)
	runWithEnv(t, second, slices.Concat(anywhereEnv, []string{"TZ=Asia/Tokyo", "GOFLAGS=-trimpath -buildvcs=false -tags=other"}), "make", args...).Want(t, 0)
	dist := testkit.Snapshot(t, filepath.Join(first, "dist"))
	if !maps.Equal(dist, testkit.Snapshot(t, filepath.Join(second, "dist"))) {
		t.Error("another checkout gave other bytes")
	}
	archive := fmt.Sprintf("template-gen_%s_%s_%s.tar.gz", installedVersion, runtime.GOOS, runtime.GOARCH)
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(dist[archive])), archive); dist["checksums.txt"] != want {
		t.Errorf("the checksums are %q, want %q", dist["checksums.txt"], want)
	}
	runMake(t, first, "dist", "VERSION=v1 -X a=b").Want(t, 2, "is not a version")

	unpacked := t.TempDir()
	runWithEnv(t, unpacked, nil, "tar", "-xzf", filepath.Join(first, "dist", archive)).Want(t, 0)
	if notices := testkit.Read(t, unpacked, "THIRD-PARTY-NOTICES.txt"); !strings.Contains(notices, "==== sigs.k8s.io/kustomize/api v") {
		t.Error("the notices lack kustomize's licence")
	}
	dir := testkit.Corpus(t, "capo")
	wantMainJob(t, dir, func(args ...string) testkit.Result {
		return runWithEnv(t, dir, []string{"PATH="}, filepath.Join(unpacked, "template-gen"), args...)
	})
}

// publishLocally tags the tool in a local repository. With the environment that it
// returns, Go takes the tool from there and all else from the machine's module cache.
// What it takes goes to a cache of its own, where the made-up version does no harm.
func publishLocally(t *testing.T) []string {
	t.Helper()
	repository := copyCheckout(t, toolFiles...)
	testkit.Commit(t, repository)
	testkit.Git(t, repository, "tag", installedVersion)
	// A build leaves out the go.mod files that it can do without, and `go get` reads them all.
	runWithEnv(t, testkit.Root(t), nil, "go", "mod", "graph").Want(t, 0)
	cache := strings.TrimSpace(runWithEnv(t, ".", nil, "go", "env", "GOMODCACHE").Want(t, 0).Stdout)
	return slices.Concat(anywhereEnv, testkit.GitEnv, []string{
		"GOMODCACHE=" + t.TempDir(), "GOPROXY=file://" + cache + "/cache/download", "GONOPROXY=" + toolModule, "GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + toolModule,
	})
}

func TestInstallWithGo(t *testing.T) {
	t.Parallel()
	testkit.Slow(t, "it installs the tool")
	env := publishLocally(t)

	t.Run("go install", func(t *testing.T) {
		dir, bin := testkit.Corpus(t, "capo"), t.TempDir()
		runWithEnv(t, dir, slices.Concat(env, []string{"GOBIN=" + bin}), "go", "install", toolPackage+"@"+installedVersion).Want(t, 0)
		wantMainJob(t, dir, func(args ...string) testkit.Result {
			return runWithEnv(t, dir, nil, filepath.Join(bin, "template-gen"), args...)
		})
	})

	page := testkit.Read(t, "../docs/installation.md")
	block := func(language string) string {
		_, rest, _ := strings.Cut(page, "```"+language+"\n")
		text, _, _ := strings.Cut(rest, "```")
		return strings.ReplaceAll(text, "VERSION", installedVersion)
	}
	env = append(env, "GOWORK=") // so that a go.work counts
	for name, layout := range repositoryLayouts {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Project(t, layout.files)
			testkit.Write(t, dir, testkit.Files{
				"Makefile":                             layout.makefile + block("make"),
				"kustomize/default/kustomization.yaml": "configMapGenerator: [{name: a}]\n",
			})
			runWithEnv(t, dir, env, "sh", "-ec", layout.prepare).Want(t, 0)
			before := testkit.Snapshot(t, dir)

			runWithEnv(t, dir, env, "sh", "-ec", block("sh")).Want(t, 0)
			runWithEnv(t, dir, env, "make", "generate-templates").Want(t, 0, "wrote templates/cluster-template.yaml")
			if again := runWithEnv(t, dir, env, "make", "verify-templates").Want(t, 0, "up to date"); strings.Contains(again.Stdout, " build ") {
				t.Errorf("make built the tool again:\n%s", again.Stdout)
			}
			runWithEnv(t, dir, nil, filepath.Join(dir, "bin/template-gen"), "--version").Want(t, 0, "template-gen "+installedVersion+" (kustomize v5.8.2)")

			after := testkit.Snapshot(t, dir)
			for _, added := range []string{"hack/template-gen/go.mod", "hack/template-gen/go.sum", "bin/template-gen", "templates/cluster-template.yaml"} {
				delete(after, added)
			}
			if !maps.Equal(before, after) {
				t.Errorf("installing changed other files: %v", slices.Sorted(maps.Keys(after)))
			}
			runWithEnv(t, dir, env, "sh", "-ec", layout.prepare).Want(t, 0)
		})
	}
}

// oldProvider needs an older Go than the tool, and an older version of one of its dependencies.
var oldProvider = testkit.Files{
	"go.mod":         "module example.test/provider\n\ngo 1.22\n\nrequire sigs.k8s.io/yaml v1.0.0\n\nreplace sigs.k8s.io/yaml => ./old\n",
	"provider.go":    "package provider\n\nimport _ \"sigs.k8s.io/yaml\"\n",
	"old/go.mod":     "module sigs.k8s.io/yaml\n",
	"old/package.go": "package yaml\n",
}

// repositoryLayouts are the kinds of repository that the installation page promises to work in.
// prepare runs before the install and after it. makefile is what the repository's Makefile starts with.
var repositoryLayouts = map[string]struct {
	files             testkit.Files
	prepare, makefile string
}{
	"older dependencies": {oldProvider, "go build ./...", "export GOOS = plan9\n"},
	"vendor":             {oldProvider, "test -d vendor || go mod vendor; go build -mod=vendor ./...", "export GOFLAGS += -mod=vendor\n"},
	"go.work":            {oldProvider, "test -f go.work || go work init .; go build ./...", ""},
	"no go.mod":          {nil, "test ! -f go.mod", ""},
}
