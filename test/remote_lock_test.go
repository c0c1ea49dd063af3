//go:build unix

package test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const lockFile = "template-gen.lock"

func TestALockedBuildUsesExactlyWhatTheLockNames(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, nil)
	first := u.commit(baseWith("first"))
	u.serve(testkit.Files{"/main/w.yaml": widget("served", "first")})
	dir := u.project(overlays("resources: ['SERVER/org/repo//base?ref=main']", "resources: ['SERVER/main/w.yaml']"))
	u.run(dir, "lint", "--strict").Want(t, 1, "it follows the branch main", "//base?ref=main']", "2 warnings")
	u.run(dir, "generate", "--update-lock").Want(t, 0, "locked "+u.url+"/org/repo@main at "+first[:12], "wrote "+lockFile, "2 templates written")
	lock := fmt.Sprintf("# Written by `template-gen generate --update-lock`. Commit this file.\nversion: 1\nremotes:\n"+
		"  - file: %s/main/w.yaml\n    sha256: %x\n  - git: %[1]s/org/repo\n    ref: main\n    commit: %[3]s\n",
		u.url, sha256.Sum256([]byte(widget("served", "first"))), first)
	if got := testkit.Read(t, dir, lockFile); got != lock {
		t.Fatalf("the lock is:\n%s\nwant:\n%s", got, lock)
	}
	testkit.Commit(t, dir)

	// With a warm cache nothing is contacted, even for a source that must be built again.
	u.commit(baseWith("second"))
	u.serve(testkit.Files{"/main/w.yaml": widget("served", "second")})
	u.asked()
	u.run(dir, "verify").Want(t, 0)
	u.run(dir, "lint", "--strict", "--no-exec").Want(t, 0)
	testkit.Write(t, dir, testkit.Files{"src/a/kustomization.yaml": testkit.Read(t, dir, "src/a/kustomization.yaml") + "# edited\n"})
	u.run(dir, "verify", "--no-exec").Want(t, 0)
	wantAbsent(t, u.run(dir, "deps").Want(t, 0, "out/a.yaml: \\\n  src/a/kustomization.yaml \\\n  "+lockFile+"\n").Output(), "incomplete", "http")
	u.run(dir, "deps", "--format", "json").Want(t, 0, `"url": "`+u.url+`/org/repo@main//base"`, `"pin": "`+first)
	u.run(dir, "diff", "--since", "HEAD", "--format", "json").Want(t, 0, `"same": true`)
	if asked := u.asked(); len(asked) > 0 {
		t.Errorf("warm runs asked for %v", asked)
	}

	// A cold cache gets the old commit, also from a server that hands out only the tips of its refs.
	u.run(dir, "verify", "--no-cache", "src/a").Want(t, 0)
	u.gitSettings("protocol.version", "0")
	u.run(dir, "verify", "--no-cache", "src/a").Want(t, 0)
	u.run(dir, "verify", "--no-cache", "src/b").Want(t, 2, "src/b/kustomization.yaml:1", "does not match "+lockFile, "--update-lock")
	u.run(dir, "verify", "--reference", "src/a").Want(t, 2, "has moved since it was locked")
	editFile(t, dir, lockFile, first, strings.Repeat("a", 40))
	u.run(dir, "verify", "src/a").Want(t, 2, "does not have the commit aaaaaaaaaaaa")
	testkit.Write(t, dir, testkit.Files{lockFile: lock})
	editFile(t, dir, "src/a/kustomization.yaml", "ref=main", "ref="+first)
	u.run(dir, "generate").Want(t, 2, "src/a/kustomization.yaml:1", "@"+first+" is not in "+lockFile)
	if testkit.Read(t, dir, lockFile) != lock {
		t.Error("the lock changed without --update-lock")
	}
}

func TestSinceBuildsEachSideUnderItsOwnLock(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, baseWith("first"))
	u.serve(testkit.Files{"/w.yaml": widget("served", "old")})
	files := overlays("resources: [../../shared]", "resources: ['SERVER/w.yaml']")
	files["shared/kustomization.yaml"] = "resources: ['REPO//base']\npatches:\n- target: {name: cloned}\n  patch: '- {op: add, path: /spec/a, value: 1}'\n"
	dir := u.project(files)
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	u.run(dir, "lint", "--strict").Want(t, 0)
	testkit.Commit(t, dir)

	u.commit(testkit.Files{"base/w.yaml": widget("renamed", "first")})
	u.serve(testkit.Files{"/w.yaml": widget("served", "new")})
	u.run(dir, "generate", "--update-lock").Want(t, 0, "moved file://"+u.repo+" from ")
	wantAbsent(t, u.run(dir, "diff", "--since", "HEAD").Want(t, 1, `Widget "renamed"`, "- old", "+ new", "2 changed").Output(), "not fully")
	u.run(dir, "lint", "--since", "HEAD").Want(t, 1, "shared/kustomization.yaml:3: error", "[dead-patch]")

	// The server no longer has the old file, so the committed output stands in for it.
	u.emptyCache()
	u.run(dir, "diff", "--since", "HEAD").Want(t, 1, "- old", "out/b.yaml: not fully compared", "2 changed, 1 not fully compared")
}

func TestSinceSaysThatAnOverlayWithoutAnOutputCannotBeComparedOnceItsRemoteIsGone(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, nil)
	u.serve(testkit.Files{"/w.yaml": widget("served", "old")})
	dir := u.project(overlays("resources: ['SERVER/w.yaml']"))
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "targets: [{from: 'src/*', remote: true}]\n"})
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	testkit.Commit(t, dir)
	u.serve(testkit.Files{"/w.yaml": widget("served", "new")})
	u.emptyCache()
	u.run(dir, "diff", "--since", "HEAD").Want(t, 2, "does not match") // today's side must build
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	u.run(dir, "diff", "--since", "HEAD").Want(t, 0, "src/a: not fully compared", "is gone")
	u.run(dir, "diff", "--since", "HEAD", "--format", "json").Want(t, 0, `"same": false`)

	// The impact of a template is not called none for want of its old side.
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "targets: [{from: src/a, to: a.yaml, committed: false, remote: true}]\n"})
	testkit.Commit(t, dir)
	u.serve(testkit.Files{"/w.yaml": widget("served", "newer")})
	u.emptyCache()
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	u.run(dir, "diff", "--since", "HEAD", "--impact").Want(t, 2, "as of HEAD")
}

func TestUpdateLockWithASelectorUpdatesOnlyItsSources(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, nil)
	publish := func(value string) {
		for _, name := range []string{"a", "a2", "b", "shared", "ci"} {
			u.serve(testkit.Files{"/" + name + ".yaml": widget(name, value)})
		}
	}
	publish("first")
	files := overlays("resources: ['SERVER/a.yaml']", "resources: ['SERVER/b.yaml', 'SERVER/shared.yaml']", "resources: ['SERVER/shared.yaml']")
	maps.Copy(files, testkit.Files{
		"template-gen.yaml":     "defaults: {remote: true}\ntargets: [{from: 'src/*', to: 'out/{name}.yaml'}, {from: ci, to: ci.yaml, profile: ci}]",
		"ci/kustomization.yaml": "resources: ['SERVER/ci.yaml']",
	})
	dir := u.project(files)
	u.run(dir, "generate", "--update-lock", "src/a").Want(t, 0, "warning: "+u.url+"/b.yaml is not in "+lockFile)
	u.run(dir, "generate", "--update-lock").Want(t, 0, "locked "+u.url+"/ci.yaml")
	u.run(dir, "generate", "--update-lock").Want(t, 0, lockFile+" is up to date")

	publish("second")
	editFile(t, dir, "src/a/kustomization.yaml", "a.yaml", "a2.yaml")
	updated := u.run(dir, "generate", "--update-lock", "src/a").Want(t, 0, "dropped "+u.url+"/a.yaml", "locked "+u.url+"/a2.yaml")
	wantAbsent(t, updated.Output(), "b.yaml", "shared", "ci.yaml")
	u.run(dir, "verify").Want(t, 0)
	u.run(dir, "generate", "--update-lock", "src/c", "--format", "json").
		Want(t, 0, `"remote": "`+u.url+`/shared.yaml"`, "out/b.yaml: warning: this output also uses "+u.url+"/shared.yaml")

	before := testkit.Snapshot(t, dir)
	editFile(t, dir, "src/a/kustomization.yaml", "a2.yaml", "gone.yaml")
	u.run(dir, "generate", "--update-lock").Want(t, 2, "404", "nothing was written")
	editFile(t, dir, "src/a/kustomization.yaml", "gone.yaml", "a2.yaml")
	wantFiles(t, dir, before)
	u.run(dir, "generate", "--update-lock", "--stdout").Want(t, 2, "cannot be combined")
}

func TestALockIsReadAsPeopleSaveItOrRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, nil)
	u.serve(testkit.Files{"/w.yaml": widget("w", "1")})
	dir := u.project(overlays("resources: ['SERVER/w.yaml']"))
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	lock := testkit.Read(t, dir, lockFile)
	testkit.Write(t, dir, testkit.Files{lockFile: "\uFEFF" + strings.ReplaceAll(lock, "\n", "\r\n")})
	u.run(dir, "generate", "--no-exec").Want(t, 0)
	u.run(dir, "generate", "--update-lock").Want(t, 0, lockFile+" is up to date")

	for damaged, want := range map[string]string{
		"": "one YAML document", "remotes: []": "no valid version",
		lock + "<<<<<<< ours\n=======\n>>>>>>> theirs\n":                                     lockFile + ":6: error",
		lock + "  - {git: a, commit: --flag}\n":                                              lockFile + ":6: error: this entry has no full commit",
		lock + "  - {file: '" + u.url + "/w.yaml', sha256: " + strings.Repeat("a", 64) + "}": "pins the same source to other content",
	} {
		testkit.Write(t, dir, testkit.Files{lockFile: damaged})
		u.run(dir, "verify").Want(t, 2, want, "--update-lock")
		u.run(dir, "generate", "--update-lock").Want(t, 0, "wrote "+lockFile)
	}
	testkit.Write(t, dir, testkit.Files{lockFile: "version: 2\n"})
	u.run(dir, "generate", "--update-lock").Want(t, 2, "the lock has version 2", "upgrade template-gen")
}

func TestNoCredentialOfAURLReachesTheLockOrAReport(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, baseWith("first"))
	u.serve(testkit.Files{"/main/w.yaml": widget("served", "1")})
	var sent atomic.Bool
	u.onRequest(func(r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "hunter2" && r.URL.Query().Get("token") == "hunter3" {
			sent.Store(true)
		}
	})
	const server = "http://hunter1:hunter2@ADDRESS"
	dir := u.project(overlays(
		"resources:\n- "+server+"/org/repo//base?token=hunter3\n- "+server+"/main/w.yaml?token=hunter3",
		"resources:\n- "+server+"/main/w.yaml?token=hunter3&append=%20%20more:%201",
	))
	output := u.run(dir, "lint").Want(t, 0, "floating-ref").Output()
	output += u.run(dir, "generate", "--update-lock").Want(t, 0).Output() + testkit.Read(t, dir, lockFile)
	for _, command := range [][]string{{"deps"}, {"graph"}, {"explain", "src/a"}} {
		output += u.run(dir, append(command, "--format", "json")...).Want(t, 0, u.url).Output()
	}
	if !sent.Load() || strings.Contains(testkit.Read(t, dir, "out/a.yaml"), "more") || !strings.Contains(testkit.Read(t, dir, "out/b.yaml"), "more") {
		t.Error("the server did not get the credentials, or two URLs that differ in their query were taken for one")
	}

	broken := u.project(overlays(
		"resources:\n- "+server+"/gone.yaml?token=hunter3", "resources:\n- "+server+"/org/gone//base", "resources:\n- "+server+"/org/repo//gone",
		"components:\n- "+server+"/org/repo//base", "resources:\n- http://hunter1:hunter2/hunter3@ADDRESS/w.yaml",
		"resources:\n- "+server+"/main/w.yaml?token=hunter3\n- "+server+"/main/w.yaml?token=hunter3",
		"patches:\n- path: "+server+"/main/w.yaml?token=hunter3", "resources:\n- "+server+"/org/repo//base\n- "+server+"/org/repo//base",
		"configMapGenerator:\n- name: c\n  envs:\n  - "+server+"/main/w.yaml?token=hunter3\n  - "+server+"/main/w.yaml?token=hunter3",
		"patchesJson6902:\n- target: {name: a}\n  path: "+server+"/main/w.yaml?token=hunter3",
	))
	for _, format := range []string{"text", "json"} {
		output += u.run(broken, "generate", "--format", format).Want(t, 2).Output()
	}
	output += u.run(broken, "verify", "--no-exec").Want(t, 2).Output()
	wantAbsent(t, output, "hunter")
}

func TestGenerateRemovesAHalfWrittenLock(t *testing.T) {
	const leftover = ".template-gen-KILLED.tmp"
	u := newUpstream(t, baseWith("1"))
	dir := u.project(overlays("resources: ['REPO//base']"))
	testkit.Write(t, dir, testkit.Files{leftover: "version: 1\n"})
	u.run(dir, "generate", "--update-lock").Want(t, 0)
	if _, isLeft := testkit.Snapshot(t, dir)[leftover]; isLeft {
		t.Errorf("%s is still there", leftover)
	}
}
