//go:build unix

package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestNoOutputIsWrittenOutsideTheProject(t *testing.T) {
	for to, cause := range map[string]string{
		"../x.yaml": "outside", "a/../../x.yaml": "outside", "ABSOLUTE/x.yaml": "outside", ".git/config": ".git", "sub/.GIT/hooks/x": ".git",
		"file-link": "symbolic link", "dangling-link": "symbolic link", "dir-link/x.yaml": "symbolic link", "git-link/config": "symbolic link",
	} {
		top := testkit.Project(t, testkit.Files{"outside/x.yaml": "mine", "project/.git/config": "mine", "project/a/kustomization.yaml": "resources: []"})
		dir := filepath.Join(top, "project")
		testkit.Write(t, dir, testkit.Files{"template-gen.yaml": fmt.Sprintf("targets: [{from: a, to: %q}]", strings.Replace(to, "ABSOLUTE", top, 1))})
		for link, destination := range map[string]string{"file-link": "../outside/x.yaml", "dangling-link": "../outside/new", "dir-link": "../outside", "git-link": ".git"} {
			testkit.Must(t, os.Symlink(destination, filepath.Join(dir, link)))
		}
		before := testkit.Snapshot(t, top)
		run(t, dir, "generate", "--prune").Want(t, 2, cause)
		run(t, dir, "verify").Want(t, 2, cause)
		wantFiles(t, top, before)
	}
}

func TestABuildReadsNothingOutsideTheRepository(t *testing.T) {
	top := testkit.Project(t, testkit.Files{
		"secret.txt": "hunter2", "base/kustomization.yaml": "resources: []", "repo/shared.txt": "shared", "repo/project/own.txt": "own",
		"repo/project/template-gen.yaml": "targets: [{from: a, to: out.yaml, loadRestrictor: none}]",
	})
	dir := filepath.Join(top, "repo/project")
	testkit.Must(t, os.Symlink("../../secret.txt", filepath.Join(dir, "link.txt")))
	embed := func(file string) testkit.Result {
		testkit.Write(t, dir, testkit.Files{"a/kustomization.yaml": fmt.Sprintf("configMapGenerator: [{name: c, files: ['k=%s']}]", file)})
		return run(t, dir, "generate", "--stdout")
	}
	embed("../own.txt").Want(t, 0, "k: own")
	embed("../../shared.txt").Want(t, 2, "outside the repository")

	testkit.Git(t, filepath.Join(top, "repo"), "init", "--quiet")
	embed("../../shared.txt").Want(t, 0, "k: shared")
	embed("../../.git/config").Want(t, 2, ".git")
	for _, file := range []string{"../../../secret.txt", "../link.txt", filepath.Join(top, "secret.txt")} {
		embed(file).Want(t, 2, "outside the repository")
	}
	testkit.Write(t, dir, testkit.Files{"a/kustomization.yaml": "resources: [../../../base]"})
	run(t, dir, "generate").Want(t, 2, "outside the repository")
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "targets: [{file: ../../secret.txt, to: out.yaml}]"})
	run(t, dir, "generate").Want(t, 2, "outside the repository")
}

// spies puts programs on PATH that only leave a mark, and returns whether any ran.
func spies(t *testing.T, programs ...string) (ran func() bool) {
	t.Helper()
	dir := t.TempDir()
	mark := filepath.Join(dir, "ran")
	for _, program := range programs {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n: > '"+mark+"'\nexit 1\n"), 0o777))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() bool { return os.Remove(mark) == nil }
}

func TestNothingIsContactedWithoutRemote(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(widget("remote", "1")))
	}))
	defer server.Close()
	ran := spies(t, "git", "helm")
	plugin := func(kind, fields string) string {
		return fmt.Sprintf("{apiVersion: builtin, kind: %s, metadata: {name: p}, %s}", kind, fields)
	}
	project := func(kustomization, options string) string {
		fill := strings.NewReplacer("URL", server.URL+"/w.yaml?token=hunter2", "HOST", server.Listener.Addr().String()).Replace
		return testkit.Project(t, testkit.Files{
			"template-gen.yaml": "targets: [{from: a, to: out.yaml" + options + "}]", "a/kustomization.yaml": fill(kustomization),
			"a/plugin.yaml":                fill(plugin("PatchTransformer", "path: 'URL'")),
			"a/base/kustomization.yaml":    fill("resources: ['URL']"),
			"a/plugins/kustomization.yaml": "resources: [plugin.yaml]",
			"a/plugins/plugin.yaml":        fill(plugin("PatchTransformer", "path: 'URL'")),
			"a/patched/plugin.yaml":        plugin("PatchTransformer", "path: local.yaml"),
			"a/patched/kustomization.yaml": fill(`{resources: [plugin.yaml], patches: [{target: {name: p}, patch: '[{"op": "replace", "path": "/path", "value": "URL"}]'}]}`),
		})
	}
	for _, kustomization := range []string{
		"resources: ['URL']", "Resources: ['URL']", "bases: ['URL']", "components: ['URL']", "resources: [base]", "resources: ['HTTP://HOST/w.yaml']",
		"resources: ['http://HOST/org/repo//dir?ref=main']", "resources: ['git::http://HOST/org/repo']", "resources: ['ssh://git@HOST/org/repo']",
		"resources: ['git@127.0.0.1:org/repo']", "resources: ['file:///no/such/repo']",
		"crds: ['URL']", "configurations: ['URL']", "openapi: {path: 'URL'}", "replacements: [{path: 'URL'}]",
		"patches: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']", "patchesStrategicMerge: ['URL: x']", "patchesJson6902: [{path: 'URL', target: {name: a}}]",
		"configMapGenerator: [{name: c, files: ['k=http://HOST/w']}]", "configMapGenerator: [{name: c, envs: ['URL']}]", "secretGenerator: [{name: c, env: 'URL'}]",
		"generators: ['URL']", "transformers: ['URL']", "validators: ['URL']", "transformers: [plugin.yaml]", "transformers: [plugins]", "transformers: [patched]",
		`transformers: ["` + plugin("PatchStrategicMergeTransformer", "paths: ['URL']") + `"]`,
		`transformers: ["` + plugin("ReplacementTransformer", "replacements: [{path: 'URL'}]") + `"]`,
		`generators: ["` + plugin("ConfigMapGenerator", "files: ['http://HOST/w']") + `"]`,
	} {
		result := run(t, project(kustomization, ""), "generate").Want(t, 2, "remote: true")
		if requests.Swap(0) > 0 || ran() || strings.Contains(result.Output(), "hunter2") {
			t.Errorf("%s reached out, or showed the token:\n%s", kustomization, result.Output())
		}
	}

	const chart = "helmCharts: [{name: chart, repo: 'http://HOST/charts'}]"
	run(t, project(chart, ""), "generate").Want(t, 2, "helm: true")
	run(t, project(chart, ", helm: true"), "generate").Want(t, 2, "remote: true")
	run(t, project(chart, ", helm: true, remote: true"), "generate", "--no-exec").Want(t, 2, "--no-exec")
	run(t, project("resources: ['URL']", ", remote: true"), "generate", "--no-exec").Want(t, 2, "--no-exec")
	for _, flags := range [][]string{{"generate", "--no-exec"}, {"generate", "--no-exec", "--reference"}} {
		run(t, project("helmCharts: [{name: base}]", ", helm: true"), flags...).
			Want(t, 2, "a/kustomization.yaml:1: error: a Helm chart needs the helm program, which --no-exec forbids")
		run(t, project("configMapGenerator: [{name: c}]", ", helm: true"), flags...).Want(t, 0, "1 template written")
	}
	if requests.Swap(0) > 0 || ran() {
		t.Error("a chart or --no-exec reached out")
	}

	// krusty has its own ways to the network.
	run(t, project("transformers: [patched]", ""), "generate", "--reference").Want(t, 2, "remote: true")
	if requests.Swap(0) > 0 {
		t.Error("--reference reached out")
	}

	// The same sources do reach the server and the spies once they may.
	run(t, project("resources: ['URL']", ", remote: true"), "generate", "--stdout").Want(t, 0, "name: remote")
	run(t, project(chart, ", helm: true, remote: true"), "generate").Want(t, 2)
	if requests.Load() != 1 || !ran() {
		t.Errorf("with remote: true there were %d requests, want 1, and a run of helm", requests.Load())
	}
}

func TestAGitSourceAndAChartBuildAsInKustomize(t *testing.T) {
	upstream := testkit.Project(t, testkit.Files{"base/kustomization.yaml": "resources: [w.yaml]", "base/w.yaml": widget("cloned", "1")})
	testkit.Commit(t, upstream)
	helm := testkit.Project(t, testkit.Files{"out.yaml": widget("charted", "1")})
	script := "#!/bin/sh\nif [ \"$1\" = version ]; then echo v3.0.0; else cat '" + helm + "/out.yaml'; fi\n"
	testkit.Must(t, os.WriteFile(filepath.Join(helm, "helm"), []byte(script), 0o777))
	clones := t.TempDir()
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml":          "targets: [{from: a, to: out.yaml, remote: true, helm: true}]",
		"a/kustomization.yaml":       "resources: ['file://" + upstream + "//base']\nhelmCharts: [{name: chart}]\npatches: [{path: p.yaml}]",
		"a/p.yaml":                   widget("cloned", "2"),
		"a/charts/chart/values.yaml": "a: 1\n",
	})
	kustomize := testkit.Tool(t, "kustomize")
	t.Setenv("PATH", helm+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", clones)
	want := testkit.Run(t, testkit.Command(dir, kustomize, "build", "--enable-helm", "a")).Want(t, 0, "cloned", "charted").Stdout
	if got := run(t, dir, "generate", "--stdout").Want(t, 0).Stdout; got != want {
		t.Errorf("got:\n%s\nkustomize:\n%s", got, want)
	}
	wantFiles(t, clones, testkit.Files{})
}

func TestNamesAndValuesForgeNoCommandOrEscape(t *testing.T) {
	const forged = `"x\n::error::forged\r::add-mask::y \e[31m ##[error]forged \u202e` + "``` <b>" + `"`
	flavor := "kustomize/a\n::error::forged\x1b[31m\u009b,line=9"
	dir := testkit.Project(t, testkit.Files{flavor + "/kustomization.yaml": "resources: [w.yaml]", flavor + "/w.yaml": widget(forged, "1")})
	run(t, dir, "generate").Want(t, 0)
	testkit.Commit(t, dir)
	testkit.Write(t, dir, testkit.Files{
		flavor + "/w.yaml":               widget(forged, forged) + "  " + forged + ": [" + forged + "]\n  '::error::forged': {a: 1}\n",
		"kustomize/b/kustomization.yaml": "resources: [" + forged + "]",
	})
	command := regexp.MustCompile(`(?m)^\s*::(error::|add-mask)|##\[|[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202e}]|^::[^:]*,line=9`)
	for _, args := range [][]string{{"list"}, {"verify"}, {"diff", "--since", "HEAD"}, {"lint"}, {"explain", flavor, "Widget", "spec"}, {"graph", flavor}, {"generate"}} {
		for _, format := range []string{"text", "json", "github", "markdown"} {
			cmd := testkit.Command(dir, binary, append(args, "--format", format)...)
			cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true")
			if output := testkit.Run(t, cmd).Output(); output == "" || command.MatchString(output) {
				t.Errorf("%v as %s printed %q in:\n%s", args, format, command.FindString(output), output)
			}
		}
	}
}

func TestARemoteFilePastALimitIsRefused(t *testing.T) {
	hostile := widget("w", "1") + strings.Repeat("  a: 1\n", 5000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(hostile)) }))
	defer server.Close()
	upstream := testkit.Project(t, testkit.Files{"base/kustomization.yaml": "resources: [w.yaml]", "base/w.yaml": hostile})
	testkit.Commit(t, upstream)
	for _, kustomization := range []string{
		"resources: ['file://" + upstream + "//base']", "resources: ['" + server.URL + "/w.yaml']", "patches: [{path: '" + server.URL + "/w.yaml'}]",
	} {
		dir := testkit.Project(t, testkit.Files{"template-gen.yaml": "targets: [{from: a, to: out.yaml, remote: true}]", "a/kustomization.yaml": kustomization})
		refuses(t, dir, []string{"generate"}, "is given more than")
	}
}
