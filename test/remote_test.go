//go:build unix

package test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestEachFormOfGitURLGivesKustomizesBytes(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "kustomize")
	library := testkit.Project(t, testkit.Files{"w.yaml": widget("submodule", "1")})
	testkit.Commit(t, library)
	u := newUpstream(t, baseWith("first"))
	first := u.commit(testkit.Files{"kustomization.yaml": "resources: [base]\nnamePrefix: top-\n"})
	testkit.Git(t, u.repo, "tag", "--annotate", "--message", "v1", "v1")
	testkit.Git(t, u.repo, "update-ref", "refs/pull/1/head", "HEAD")
	testkit.Git(t, u.repo, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "file://"+library, "vendored/library")
	_ = os.WriteFile(filepath.Join(u.repo, "caf\xe9"), nil, 0o666) // some file systems refuse a name that is not UTF-8
	testkit.Must(t, os.Symlink("base", filepath.Join(u.repo, "link")))
	u.serve(testkit.Files{"/w.yaml": widget("served", "1"), "/org/repo/base": "<html>a page about the repository</html>"})
	u.commit(u.fill(testkit.Files{
		"base/w.yaml":                    widget("cloned", "second"),
		"base/inner/kustomization.yaml":  "resources: ['REPO//base?ref=main']\nnameSuffix: -inner\n",
		"vendored/kustomization.yaml":    "resources: [library/w.yaml]\n",
		"nested/kustomization.yaml":      "resources: ['REPO//base?ref=v1', 'SERVER/w.yaml']\nconfigMapGenerator: [{name: c, literals: [a=b]}]\nnamespace: nested\n",
		"component/kustomization.yaml":   "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\nnameSuffix: -component\n",
		"transformer/kustomization.yaml": "resources: [t.yaml]\n",
		"transformer/t.yaml":             "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p}, prefix: p-, fieldSpecs: [{path: metadata/name}]}\n",
	}))
	testkit.Git(t, u.repo, "branch", "v1") // the tag wins
	testkit.Must(t, os.Symlink("repo", u.repo+".git"))
	mirror := "url.file://" + filepath.Dir(filepath.Dir(u.repo)) + "/.insteadOf"
	u.gitSettings(mirror, "https://github.com/", mirror, "git@example.test:", mirror, "ssh://git@example.test/")

	const origins = "\nbuildMetadata: [originAnnotations, transformerAnnotations]"
	files := overlays(
		"resources: ['REPO']"+origins, "resources: ['REPO//base?ref=v1&timeout=90']", "resources: ['git::REPO//link?version=main&submodules=false']",
		"resources: ['REPO.git/base?version=main&ref="+first+"']", "resources: ['REPO//base?ref=pull/1/head']", "resources: ['REPO//base?ref=heads/v1']",
		"resources: ['SERVER/org/repo//base?ref=v1']"+origins, "resources: ['SERVER/org/repo/base']",
		"resources: ['github.com/org/repo/base?ref=v1']"+origins, "resources: ['git@example.test:org/repo//base']", "resources: ['ssh://git@example.test/org/repo/base']",
		"resources: ['REPO//vendored']", "resources: ['REPO//nested?ref=main']"+origins, "resources: ['REPO//base/inner?ref=main', 'REPO//base?ref=v1']",
		"bases: ['REPO//base']\ncomponents: ['REPO//component']\ntransformers: ['REPO//transformer']"+origins,
		"resources: [app@v1/crds/w.yaml]",
	)
	files["src/p/app@v1/crds/w.yaml"] = widget("local", "1")
	dir := u.project(files)
	u.wantKustomizesBytes(dir)
	u.run(dir, "generate", "--update-lock").Want(t, 0, "16 templates are up to date")
	u.emptyCache()
	u.run(dir, "verify").Want(t, 0)
	u.run(u.project(overlays("resources: ['REPO//vendored?submodules=false']")), "generate").Want(t, 2, "library/w.yaml does not exist")
}

func TestSourcesOverHTTPSNeedACertificateThatIsTrusted(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("Go reads SSL_CERT_FILE only there")
	}
	testkit.Tool(t, "kustomize")
	u := newUpstream(t, baseWith("first"))
	u.serve(testkit.Files{"/w.yaml": widget("served", "1")})
	trust := u.useHTTPS()
	dir := u.project(overlays("resources: ['SERVER/org/repo//base?ref=main']", "resources: ['SERVER/w.yaml']"))
	u.run(dir, "generate").Want(t, 2, "git cannot fetch "+u.url, "src/b/kustomization.yaml:1: error: tls: ")
	trust()
	u.wantKustomizesBytes(dir)
}

func TestARepositoryOverSSH(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "kustomize")
	u := newUpstream(t, baseWith("first"))
	const banner = "for line in 1 2 3 4 5 6; do echo Welcome >&2; done\n"
	u.useSSH(banner)
	dir := u.project(overlays(
		"resources: ['git@127.0.0.1:org/repo//base?ref=main']\nbuildMetadata: [originAnnotations]",
		"resources: ['ssh://deploy@127.0.0.1:2222/org/repo/base']",
	))
	u.wantKustomizesBytes(dir)
	u.run(dir, "generate", "--update-lock").Want(t, 0, "locked git@127.0.0.1:org/repo@main", "locked ssh://127.0.0.1:2222/org/repo")

	// The error starts with the cause, and not with the server's banner.
	u.run(u.project(overlays("resources: ['git@127.0.0.1:org/repo//base?ref=abcdef1']")), "generate").
		Want(t, 2, "error: couldn't find remote ref abcdef1", "write all of its digits")
	u.useSSH(banner + "echo 'Permission denied (publickey).' >&2; exit 255")
	u.run(dir, "verify", "--no-cache").Want(t, 2, "src/a/kustomization.yaml:1: error: Permission denied (publickey).")
}

func TestSinceUsesTheCommittedOutputOnceTheOldURLIsDead(t *testing.T) {
	t.Parallel()
	for _, generate := range [][]string{{"generate"}, {"generate", "--update-lock"}} {
		u := newUpstream(t, nil)
		u.serve(testkit.Files{"/v1.yaml": widget("w", "old"), "/v2.yaml": widget("w", "new")})
		dir := u.project(overlays("resources: ['SERVER/v1.yaml']"))
		u.run(dir, generate...).Want(t, 0)
		testkit.Commit(t, dir)
		editFile(t, dir, "src/a/kustomization.yaml", "v1.yaml", "v2.yaml")
		u.run(dir, generate...).Want(t, 0)
		u.mu.Lock()
		delete(u.files, "/v1.yaml")
		u.mu.Unlock()
		u.run(dir, "diff", "--since", "HEAD", "--no-cache").Want(t, 1, "- old", "+ new", "not fully compared")
	}
}

func TestAURLInEachFieldGivesKustomizesBytes(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "kustomize")
	u := newUpstream(t, nil)
	u.serve(u.fill(testkit.Files{
		"/w.yaml": widget("w", "1"), "/org/repo/bare": widget("w", "1"), "/patch.yaml": widget("w", "patched"), "/empty.yaml": "",
		"/ops.json": `[{"op": "add", "path": "/spec/added", "value": 1}]`, "/env": "A=b\n", "/text": "text\n",
		"/replacements.yaml": "- {source: {kind: Widget}, targets: [{select: {kind: Widget}, fieldPaths: [spec.copy], options: {create: true}}]}",
		"/settings.yaml":     "commonLabels: [{path: spec/labels, create: true}]", "/crds.json": "{}",
		"/schema.json":      `{"swagger": "2.0", "definitions": {}}`,
		"/transformer.yaml": "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'SERVER/patch.yaml'}",
		"/generator.yaml":   "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: g}, envs: ['SERVER/env']}",
	}))
	const w = "resources: ['SERVER/w.yaml']\n"
	files := overlays(
		"resources: ['SERVER/org/repo/bare', 'SERVER/empty.yaml']\nbuildMetadata: [originAnnotations]", "resources: ['SERVER/w.yaml?append=%20%20more:%201']",
		w+"patches: [{path: 'SERVER/patch.yaml'}]", w+"patchesStrategicMerge: ['SERVER/patch.yaml']",
		w+"patchesJson6902: [{path: 'SERVER/ops.json', target: {name: w}}]", w+"replacements: [{path: 'SERVER/replacements.yaml'}]",
		w+"configurations: ['SERVER/settings.yaml']\ncrds: ['SERVER/crds.json']\ncommonLabels: {a: b}", w+"openapi: {path: 'SERVER/schema.json'}",
		"configMapGenerator: [{name: c, files: ['SERVER/text', 'key=SERVER/text'], envs: ['SERVER/env']}]\nsecretGenerator: [{name: s, envs: ['SERVER/env']}]",
		w+"transformers: ['SERVER/transformer.yaml']\ngenerators: ['SERVER/generator.yaml']", w+"transformers: [patched]",
	)
	files["src/k/patched/plugin.yaml"] = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: local.yaml}"
	files["src/k/patched/kustomization.yaml"] = `{resources: [plugin.yaml], patches: [{target: {name: p}, patch: '[{"op": "replace", "path": "/path", "value": "SERVER/late.yaml"}]'}]}`
	u.serve(testkit.Files{"/late.yaml": widget("w", "late")})
	dir := u.project(files)
	u.wantKustomizesBytes(dir)
	u.run(dir, "generate", "--update-lock").Want(t, 0, "/late.yaml", "11 templates are up to date")
	u.run(dir, "verify", "--reference").Want(t, 0)
}

func TestAPulledChartIsLockedAndStaysOutOfTheProject(t *testing.T) {
	t.Parallel()
	testkit.Tool(t, "helm")
	u := newUpstream(t, nil)
	u.publishChart("1.0.0", "old")
	u.publishChart("1.1.0", "new")
	const chart = "helmCharts: [{name: demo, repo: 'SERVER/charts', releaseName: r"
	u.commit(u.fill(testkit.Files{"base/kustomization.yaml": chart + ", version: 1.0.0, valuesFile: v.yaml}]", "base/v.yaml": "word: remote"}))
	u.serve(testkit.Files{"/values.yaml": "word: served"})
	files := overlays(
		chart+"}]", chart+", version: 1.0.0, valuesFile: charts/demo-1.0.0/demo/other.yaml}]",
		chart+", version: 1.0.0, valuesFile: 'SERVER/values.yaml', valuesInline: {a: b}}]", "resources: ['REPO//base']",
	)
	files["template-gen.yaml"] = "targets: [{from: 'src/*', to: 'out/{name}.yaml', remote: true, helm: true}]"
	dir := u.project(files)
	u.wantKustomizesBytes(dir, "--enable-helm")
	u.run(dir, "lint", "src/a", "src/b").Want(t, 0, "src/a/kustomization.yaml:1: warning", "the chart's newest version", "1 warning")
	u.run(dir, "generate", "--update-lock").Want(t, 0, "locked "+u.url+"/charts/demo at 1.1.0 (")
	before := testkit.Snapshot(t, dir)
	u.publishChart("1.2.0", "newer")
	u.asked()
	u.run(dir, "verify").Want(t, 0)
	if asked := u.asked(); len(asked) > 0 {
		t.Errorf("a warm run asked for %v", asked)
	}
	u.emptyCache()
	u.run(dir, "verify", "--reference", "src/a", "src/b").Want(t, 0)
	wantFiles(t, dir, before)
	if left, _ := filepath.Glob(filepath.Join(dir, "src/*/charts")); len(left) > 0 {
		t.Errorf("charts landed in %v", left)
	}

	// kustomize leaves a copy behind, which does not win over the lock.
	runWithEnv(t, dir, u.env, testkit.Tool(t, "kustomize"), "build", "--enable-helm", "src/a").Want(t, 0, "newer")
	u.run(dir, "verify", "src/a").Want(t, 0)
	u.publishChart("1.1.0", "replaced")
	u.emptyCache()
	u.run(dir, "verify", "src/a").Want(t, 2, "src/a/kustomization.yaml:1", "does not match template-gen.lock")
	testkit.Must(t, os.Remove(filepath.Join(dir, "template-gen.lock")))
	u.run(dir, "generate", "--update-lock", "src/a").Want(t, 0, "this chart is not locked, because it is read from src/a/charts/demo")
	editFile(t, dir, "src/b/kustomization.yaml", "version: 1.0.0", "version: 9.0.0")
	u.run(dir, "generate", "--update-lock", "src/b").Want(t, 2, `src/b/kustomization.yaml:1: error: chart "demo" version "9.0.0" not found`)
}

func TestWithoutALockEachRefIsAskedForOnceARun(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, baseWith("first"))
	u.serve(testkit.Files{"/w.yaml": widget("served", "first")})
	const both = "resources: ['SERVER/org/repo//base?ref=main', 'SERVER/w.yaml']"
	dir := u.project(overlays(both, both+"\nnamePrefix: b-", both+"\nnamePrefix: c-"))
	u.run(dir, "generate").Want(t, 0)
	testkit.Commit(t, dir)
	for _, command := range [][]string{{"verify"}, {"lint", "--since", "HEAD"}, {"diff", "--since", "HEAD"}} {
		u.asked()
		u.run(dir, command...).Want(t, 0)
		asked := slices.Sorted(slices.Values(u.asked()))
		if want := []string{"/org/repo/git-upload-pack", "/org/repo/info/refs", "/w.yaml"}; !slices.Equal(asked, want) {
			t.Errorf("%v asked for %v, want %v", command, asked, want)
		}
	}
	u.run(dir, "verify", "--no-exec").Want(t, 2, "src/a/kustomization.yaml:1", "--no-exec forbids", "--update-lock")

	u.commit(baseWith("moved"))
	u.run(dir, "verify").Want(t, 1, "+ moved", "3 templates are stale")
	u.serve(testkit.Files{"/w.yaml": widget("served", "changed")})
	u.run(dir, "verify").Want(t, 1, "+ changed")
}

func TestATargetThatIsNotSelectedIsNotFetched(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, nil)
	files := overlays("resources: [w.yaml]", "resources: ['SERVER/w.yaml']")
	files["src/a/w.yaml"], files["src/a/unused.yaml"], files["out/gone.yaml"] = widget("w", "1"), widget("w", "2"), widget("w", "3")
	dir := u.project(files)
	u.run(dir, "generate", "src/a", "--prune").Want(t, 0, "deleted out/gone.yaml")
	u.run(dir, "lint", "src/a").Want(t, 0, "[unused-file]")
	u.run(dir, "deps", "--no-exec").Want(t, 0, "src/b/kustomization.yaml", "remote sources that were not fetched")
	if asked := u.asked(); len(asked) > 0 {
		t.Errorf("the server was asked for %v", asked)
	}
}

func TestARemoteFileIsNamedByItsURLAndLine(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, testkit.Files{
		"base/kustomization.yaml": "resources: [w.yaml]\npatches:\n- target: {kind: Gadget}\n  patch: '- {op: remove, path: /spec}'\n",
		"base/w.yaml":             widget("cloned", "${SIZE-1}"), "base/unused.yaml": widget("unused", "1"),
		"broken/kustomization.yaml": "namePrefix: a\nresources:\n- gone.yaml\n",
	})
	testkit.Git(t, u.repo, "tag", "v1")
	u.serve(testkit.Files{"/org/repo/main/w.yaml": widget("served", "1"), "/bad.yaml": "kind: A\nmetadata:\n  name: [\n"})
	files := overlays("resources:\n- REPO//base?ref=v1\n- SERVER/org/repo/main/w.yaml")
	files["template-gen.yaml"] = "targets: [{from: src/a, to: cluster-template.yaml, remote: true}]\n"
	dir := u.project(files)
	base := "file://" + u.repo + "@v1//base/"
	u.run(dir, "generate").Want(t, 0)
	before := testkit.Snapshot(t, dir)

	found := u.run(dir, "lint").Want(t, 1, base+"w.yaml:6: error", "6 |   value: ${SIZE-1}", "this file is remote",
		base+"kustomization.yaml:3: warning: the patch matches no object", "src/a/kustomization.yaml:3: warning", "it follows main [floating-ref]", "1 error and 2 warnings")
	wantAbsent(t, found.Output(), "--fix", "unused")
	if again := u.run(dir, "lint"); again != found {
		t.Errorf("from the cache, lint printed:\n%s", again.Output())
	}
	u.run(dir, "lint", "--fix").Want(t, 1)
	wantFiles(t, dir, before)
	u.run(dir, "lint", "--format", "json").Want(t, 1, `"`+base+`w.yaml"`)
	u.run(dir, "lint", "--format", "github").Want(t, 1, "::error file=src/a/kustomization.yaml,line=2,", "in "+base+"w.yaml:6")
	wantAbsent(t, u.run(dir, "lint", "--format", "sarif").Want(t, 1, "in "+base+"w.yaml:6").Stdout, `"uri": "file:`, `\u0000`)
	u.run(dir, "explain", "cluster-template.yaml", "Widget/served", "spec.value").Want(t, 0, u.url+"/org/repo/main/w.yaml:6: introduced: 1")
	u.run(filepath.Join(dir, "src"), "explain", "a", "Widget/cloned", "spec.value").Want(t, 0, "  "+base+"w.yaml:6: introduced")
	u.run(dir, "graph", "--format", "json").Want(t, 0, `"file://`+u.repo+`@v1//base"`, `"`+u.url+`/org/repo/main/w.yaml"`)
	testkit.Write(t, dir, u.fill(testkit.Files{
		"template-gen.yaml": files["template-gen.yaml"] + "lint: {ignore: [{rule: variable, paths: ['REPO@*//**']}]}",
	}))
	u.run(dir, "lint").Want(t, 0, "1 ignored")

	for kustomization, want := range map[string]string{
		"resources: ['REPO//broken']":      "file://" + u.repo + "//broken/kustomization.yaml:3: error: gone.yaml does not exist\n  3 | - gone.yaml",
		"resources: ['SERVER/bad.yaml']":   u.url + "/bad.yaml:3: error: ",
		"resources: ['REPO//base?ref=v9']": "src/a/kustomization.yaml:1: error: couldn't find remote ref v9",
		"resources: ['REPO-gone//base']":   "src/a/kustomization.yaml:1: error: '" + u.repo + "-gone' does not appear to be a git repository",
		"resources: ['REPO//gone']":        "has no directory gone",
		"resources: ['REPO//base/w.yaml']": "a git source must be a directory",
		"resources: ['REPO?ref=--depth']":  "for a flag",
		"resources: ['SERVER/a/b/c.yaml']": "src/a/kustomization.yaml:1: error: the server answered 404 Not Found",
		"crds: ['REPO//base/w.yaml']":      "no URL that kustomize fetches here",
	} {
		u.run(u.project(overlays(kustomization)), "generate").Want(t, 2, want)
	}
}

func TestARemoteReadsNothingOutsideItself(t *testing.T) {
	t.Parallel()
	outside := testkit.Project(t, testkit.Files{"secret": "hunter2", "kustomization.yaml": "configMapGenerator: [{name: c, files: [secret]}]"})
	testkit.Commit(t, outside)
	embed := func(file string) string { return "configMapGenerator: [{name: c, files: ['k=" + file + "']}]" }
	cases := map[string]struct{ kustomization, want string }{
		"project":  {embed("../../secret"), "outside"},
		"base":     {"resources: [../../src/local]", "outside"},
		"absolute": {embed(outside + "/secret"), "outside"},
		"link":     {embed("link"), "outside"},
		"climbing": {embed("link"), "outside"},
		"git":      {embed("../.git/config"), ".git"},
		"sibling":  {embed("../README"), "always forbids in a remote source"},
		"local":    {"resources: ['file://" + outside + "']", "may not read a repository on this machine"},
		"chart":    {"helmGlobals: {chartHome: ../../src}\nhelmCharts: [{name: local}]", "outside"},
		"cycle":    {"resources: ['SERVER/org/repo//cycle']", "makes a cycle"},
		"large":    {embed("large"), "larger than the limit of 32 MiB"},
	}
	u, repository := newUpstream(t, nil), testkit.Files{"large/large": strings.Repeat("x", 32<<20+1)}
	files := testkit.Files{
		"template-gen.yaml": "targets: [{from: 'src/*', exclude: [local], to: 'out/{name}.yaml', remote: true, helm: true, loadRestrictor: none}]",
		"secret":            "hunter2", "src/local/kustomization.yaml": embed("../../secret"),
	}
	for name, test := range cases {
		repository[name+"/kustomization.yaml"] = test.kustomization
		files["src/to-"+name+"/kustomization.yaml"] = "resources: ['SERVER/org/repo//" + name + "']"
	}
	testkit.Write(t, u.repo, u.fill(repository))
	testkit.Must(t, os.Symlink(outside+"/secret", filepath.Join(u.repo, "link/link")))
	testkit.Must(t, os.Symlink("../../secret", filepath.Join(u.repo, "climbing/link")))
	u.commit(nil)
	dir := u.project(files)
	for name, test := range cases {
		result := u.run(dir, "generate", "--stdout", "src/to-"+name).Want(t, 2, "/org/repo//"+name+"/kustomization.yaml:", test.want)
		wantAbsent(t, result.Output(), "hunter2")
	}
}

func TestAFetchThatIsCutShortLeavesTheCacheSound(t *testing.T) {
	t.Parallel()
	u := newUpstream(t, baseWith("first"))
	dir := u.project(overlays("resources: ['SERVER/org/repo//base?ref=" + u.commit(nil) + "&timeout=20']"))
	u.env = append(u.env, "TMPDIR="+t.TempDir())
	cache := u.emptyCache()

	isFetching := make(chan struct{})
	u.onRequest(func(r *http.Request) {
		if r.Method == http.MethodPost {
			u.onRequest(nil)
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that git is gone
			close(isFetching)
			<-r.Context().Done()
		}
	})
	interrupted := testkit.Command(dir, binary, "generate")
	interrupted.Env = append(interrupted.Env, u.env...)
	testkit.Must(t, interrupted.Start())
	<-isFetching
	testkit.Must(t, interrupted.Process.Signal(os.Interrupt))
	if interrupted.Wait() == nil {
		t.Fatal("the interrupted run passed")
	}
	wantFiles(t, cache, testkit.Files{})

	var runs sync.WaitGroup
	results := make([]testkit.Result, 3)
	for i := range results {
		runs.Go(func() { results[i] = u.run(dir, "generate", "--stdout") })
	}
	runs.Wait()
	for _, result := range results {
		result.Want(t, 0, "value: first")
	}
	u.run(dir, "generate", "--no-exec").Want(t, 0)

	for name, entry := range testkit.Snapshot(t, cache) {
		testkit.Write(t, cache, testkit.Files{name: entry[:len(entry)/2]})
	}
	u.run(dir, "verify", "--no-exec").Want(t, 2, "is not in the cache")
	u.run(dir, "verify").Want(t, 0)

	u.onRequest(func(r *http.Request) { <-r.Context().Done() })
	u.run(u.project(overlays("components: ['SERVER/org/repo//base?timeout=300ms']")), "verify").Want(t, 2, "within 300ms", "add timeout=")
}
