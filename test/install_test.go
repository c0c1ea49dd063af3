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
	runMake(t, first, "dist", "VERSION=v1 -X a=b").Want(t, 2, "is no version")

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
	testkit.Shared(t, "corpus")
	env := publishLocally(t)

	t.Run("go install", func(t *testing.T) {
		dir, bin := testkit.Corpus(t, "capo"), t.TempDir()
		runWithEnv(t, dir, slices.Concat(env, []string{"GOBIN=" + bin}), "go", "install", toolPackage+"@"+installedVersion).Want(t, 0)
		wantMainJob(t, dir, func(args ...string) testkit.Result {
			return runWithEnv(t, dir, nil, filepath.Join(bin, "template-gen"), args...)
		})
	})

	t.Run("go tool", func(t *testing.T) {
		dir := testkit.Corpus(t, "capo")
		runWithEnv(t, dir, env, "go", "mod", "init", "example.test/provider").Want(t, 0)
		runWithEnv(t, dir, env, "go", "get", "-tool", toolPackage+"@"+installedVersion).Want(t, 0)
		// `go tool` ignores -trimpath, and would compile everything again from the scratch cache.
		runWithEnv(t, dir, env, "go", "mod", "edit", "-replace", toolModule+"="+testkit.Root(t)).Want(t, 0)
		wantMainJob(t, dir, func(args ...string) testkit.Result {
			return runWithEnv(t, dir, []string{"GOPROXY=off", "GOWORK=off"}, "go", append([]string{"tool", "template-gen"}, args...)...)
		})
	})
}
