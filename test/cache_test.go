package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

func widget(name, value string) string {
	return fmt.Sprintf("apiVersion: example.test/v1\nkind: Widget\nmetadata:\n  name: %s\nspec:\n  value: %s\n", name, value)
}

// cachedProject has each way of reading: a base, a link, an addon's listing, and another target's output.
func cachedProject(t testing.TB) string {
	t.Helper()
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml":              "defaults: {loadRestrictor: none}\ntargets: [{from: 'src/*', to: 'out/{name}.yaml'}]",
		"base/kustomization.yaml":        "resources: [w.yaml]",
		"base/w.yaml":                    widget("w", "0"),
		"other/kustomization.yaml":       "resources: [w.yaml]",
		"other/w.yaml":                   widget("w", "7"),
		"src/patched/kustomization.yaml": "resources: [../../base]\npatches: [{path: p.yaml}]",
		"src/patched/p.yaml":             widget("w", "1"),
		"src/linked/kustomization.yaml":  "resources: [../../link]",
		"src/chained/kustomization.yaml": "namePrefix: c-\nresources: [../../out/patched.yaml]",
		"src/addon/base/a.yaml":          widget("a", "2"),
		"src/addon/patches/1.yaml":       widget("a", "3"),
	})
	testkit.Must(t, os.Symlink("base", filepath.Join(dir, "link")))
	return dir
}

// rebuilt verifies, and returns the outputs that did not come from the cache.
func rebuilt(t testing.TB, dir string) string {
	t.Helper()
	var report struct {
		Outputs []struct {
			Path   string
			Cached bool
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "verify", "--format", "json").Stdout), &report))
	var built []string
	for _, output := range report.Outputs {
		if !output.Cached {
			built = append(built, strings.TrimSuffix(filepath.Base(output.Path), ".yaml"))
		}
	}
	return strings.Join(built, " ")
}

func wantRebuilt(t testing.TB, dir, want string) {
	t.Helper()
	if got := rebuilt(t, dir); got != want {
		t.Fatalf("built %q, want %q", got, want)
	}
}

const everyTarget = "addon chained linked patched"

func TestOnlyTheTargetsThatReadAnEditAreBuilt(t *testing.T) {
	t.Setenv("TEMPLATE_GEN_CACHE", t.TempDir())
	dir := cachedProject(t)
	wantRebuilt(t, dir, everyTarget)
	wantRebuilt(t, dir, "")
	wantRebuilt(t, cachedProject(t), "") // another checkout

	testkit.Write(t, dir, testkit.Files{"src/patched/p.yaml": widget("w", "5")})
	wantRebuilt(t, dir, "chained patched")
	testkit.Write(t, dir, testkit.Files{"base/w.yaml": widget("w", "6")}) // which the patch hides from the chain
	wantRebuilt(t, dir, "linked patched")
	testkit.Write(t, dir, testkit.Files{"src/addon/patches/2.yaml": widget("a", "4"), "src/patched/unread.yaml": "x"})
	wantRebuilt(t, dir, "addon")
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "defaults: {loadRestrictor: none, order: source}\ntargets: [{from: 'src/*', to: 'out/{name}.yaml'}]"})
	wantRebuilt(t, dir, everyTarget)

	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "defaults: {loadRestrictor: none, remote: true}\ntargets: [{from: 'src/*', to: 'out/{name}.yaml'}]"})
	wantRebuilt(t, dir, everyTarget)
	wantRebuilt(t, dir, "") // a remote source is allowed, but none is used
}

func TestABrokenCacheIsAMiss(t *testing.T) {
	cache, dir := t.TempDir(), cachedProject(t)
	t.Setenv("TEMPLATE_GEN_CACHE", cache)
	run(t, dir, "generate").Want(t, 0)
	for _, damage := range []func(string) string{
		func(entry string) string { return strings.Replace(entry, "value: ", "vAlue: ", 1) },
		func(entry string) string { return entry[:len(entry)/2] },
	} {
		for name, entry := range testkit.Snapshot(t, cache) {
			testkit.Write(t, cache, testkit.Files{name: damage(entry)})
		}
		wantRebuilt(t, dir, everyTarget)
		wantRebuilt(t, dir, "")
		run(t, dir, "verify").Want(t, 0)
	}
	t.Setenv("TEMPLATE_GEN_CACHE", filepath.Join(dir, "template-gen.yaml", "no-directory"))
	if result := run(t, dir, "verify").Want(t, 0); result.Stderr != "" {
		t.Errorf("an unwritable cache was remarked on: %s", result.Stderr)
	}
}

func TestRunsAtOnceShareACacheAndAProject(t *testing.T) {
	t.Setenv("TEMPLATE_GEN_CACHE", t.TempDir())
	reference := cachedProject(t)
	run(t, reference, "generate", "--no-cache").Want(t, 0)
	for range 5 {
		dir := cachedProject(t)
		results := make([]testkit.Result, 4)
		var runs sync.WaitGroup
		for i := range results {
			runs.Go(func() { results[i] = run(t, dir, "generate") })
		}
		runs.Wait()
		for _, result := range results {
			result.Want(t, 0)
		}
		wantFiles(t, dir, testkit.Snapshot(t, reference))
	}
}

// editOnce changes the project in a way that may well break it. An edit that does not apply is none.
func editOnce(t *testing.T, rt *rapid.T, dir string) {
	names := []string{
		"base/w.yaml", "other/w.yaml", "src/patched/p.yaml", "src/addon/base/a.yaml", "src/addon/base/b.yml", "src/addon/patches/1.yaml",
		"src/addon/patches/0.yaml", "base/kustomization.yaml", "base/kustomization.yml", "src/addon/kustomization.yaml", "out/patched.yaml",
	}
	name := rapid.SampledFrom(names).Draw(rt, "file")
	path, digit := filepath.Join(dir, name), fmt.Sprint(rapid.IntRange(0, 9).Draw(rt, "value"))
	switch rapid.SampledFrom([]string{"write", "write", "disguise", "disguise", "delete", "rename", "relink"}).Draw(rt, "edit") {
	case "write":
		content := widget(map[bool]string{true: "a", false: "w"}[strings.Contains(name, "addon")], digit)
		if strings.Contains(name, "kustomization") {
			content = "namespace: n" + digit + "\nresources: [w.yaml]"
		}
		testkit.Write(t, dir, testkit.Files{name: content})
	case "disguise": // the same size and the same time
		if info, err := os.Stat(path); err == nil {
			old := testkit.Read(t, path)
			testkit.Write(t, dir, testkit.Files{name: old[:len(old)-2] + digit + old[len(old)-1:]})
			testkit.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
		}
	case "delete":
		_ = os.Remove(path)
	case "rename":
		_ = os.Rename(path, filepath.Join(dir, rapid.SampledFrom(names).Draw(rt, "new name")))
	case "relink":
		testkit.Must(t, os.Remove(filepath.Join(dir, "link")))
		testkit.Must(t, os.Symlink(rapid.SampledFrom([]string{"base", "other", "other/w.yaml", "gone"}).Draw(rt, "destination"), filepath.Join(dir, "link")))
	}
}

func TestCachedAndUncachedRunsAgreeAfterAnyEdit(t *testing.T) {
	t.Setenv("TEMPLATE_GEN_CACHE", t.TempDir())
	var outcomes []string
	testkit.Property(t, "12", func(rt *rapid.T) {
		dir := cachedProject(t)
		run(t, dir, "generate").Want(t, 0)
		for range 5 {
			editOnce(t, rt, dir)
			// verify, unlike generate --stdout, shows every target that builds beside those that do not.
			cached, fresh := run(t, dir, "verify"), run(t, dir, "verify", "--no-cache")
			if cached != fresh {
				rt.Fatalf("cached:\n%s\nfresh:\n%s", cached.Output(), fresh.Output())
			}
			outcomes = append(outcomes, fresh.Output())
		}
	})
	if slices.Sort(outcomes); len(slices.Compact(outcomes)) < 15 {
		t.Errorf("the edits gave too few different results to test the cache")
	}
}
