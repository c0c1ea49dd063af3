package test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// flavor adds an overlay that builds a Cluster, on top of another overlay if one is named.
func (l layout) flavor(dir, base string) {
	if base != "" {
		l[dir+"/kustomization.yaml"] = "resources: [../" + base + "]\nnameSuffix: -" + filepath.Base(dir) + "\n"
		return
	}
	l[dir+"/kustomization.yaml"] = "resources: [cluster.yaml]\n"
	l[dir+"/cluster.yaml"] = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: demo\n"
}

func (l layout) testConfig(sourcePaths ...string) {
	l["e2e/config/demo.yaml"] = "providers:\n- name: demo\n  versions:\n  - files:\n    - sourcePath: ../" +
		strings.Join(sourcePaths, "\n    - sourcePath: ../") + "\n"
}

func TestInitOnAFreshClone(t *testing.T) {
	for name, c := range map[string]struct {
		lay       func(layout)
		want      map[string]string
		unsourced []string
	}{
		"ignored beside its overlay": {func(l layout) {
			l[".gitignore"] = "/e2e/v1/cluster*.yaml\n"
			l.flavor("e2e/v1/cluster-template", "")
			l.flavor("e2e/v1/clusterclass-small", "")
			l.flavor("e2e/v1/bases", "")
			l.flavor("e2e/v2/cluster-template", "")
		}, map[string]string{"e2e/v1/cluster-template.yaml": "e2e/v1/cluster-template", "e2e/v1/clusterclass-small.yaml": "e2e/v1/clusterclass-small"}, nil},
		"named by an e2e config": {func(l layout) {
			l.flavor("e2e/data/sources/default", "")
			l.flavor("e2e/data/sources/ha", "default")
			l.flavor("templates/flavors/ha", "")
			l.testConfig("data/made/cluster-template.yaml", "data/made/cluster-template-ha.yaml", "data/made/cluster-template-gone.yaml")
		}, map[string]string{
			"e2e/data/made/cluster-template.yaml": "e2e/data/sources/default", "e2e/data/made/cluster-template-ha.yaml": "e2e/data/sources/ha",
		}, []string{"e2e/data/made/cluster-template-gone.yaml"}},
		"default may be only a base": {func(l layout) {
			l.flavor("e2e/k/default", "")
			l.flavor("e2e/k/tagged", "default")
			l.testConfig("made/cluster-template.yaml")
		}, map[string]string{}, []string{"e2e/made/cluster-template.yaml"}},
		"versions": {func(l layout) {
			l.flavor("e2e/v1.1/cluster-template-a", "")
			l.flavor("e2e/main/cluster-template-a", "")
			l.flavor("e2e/main/b", "")
			l.testConfig("_out/cluster-template-a.yaml", "main/cluster-template-b.yaml", "v1.1/cluster-template-b.yaml")
		}, map[string]string{"e2e/main/cluster-template-b.yaml": "e2e/main/b"}, []string{"e2e/_out/cluster-template-a.yaml", "e2e/v1.1/cluster-template-b.yaml"}},
		"an overlay that reads an ignored output": {func(l layout) {
			l[".gitignore"] = "/e2e/*.yaml\n"
			l.flavor("e2e/cluster-template", "")
			l.flavor("e2e/cluster-template-more", "cluster-template.yaml")
		}, map[string]string{"e2e/cluster-template.yaml": "e2e/cluster-template", "e2e/cluster-template-more.yaml": "e2e/cluster-template-more"}, nil},
		"built only for a release": {func(l layout) {
			l.flavor("k/a", "")
			l.flavor("k/b", "a")
			l.overlay("config/default", "controller")
			l["Makefile"] = "templates:\n\tkustomize build k/a > templates/cluster-template-a.yaml\n" +
				"release:\n\tkustomize build config/default > out/infrastructure-components.yaml\n\tcp templates/*.yaml out/\n" +
				"\tfor n in $$(find k -mindepth 1 -type d -printf '%f\\n'); do kustomize build k/$$n > out/cluster-template-$$n.yaml; done\n"
		}, map[string]string{"templates/cluster-template-a.yaml": "k/a", "out/cluster-template-b.yaml": "k/b"}, nil},
		"a script that inherits from make": {func(l layout) {
			l.flavor("k/a", "")
			l["Makefile"] = "export OUT := made\ntemplates:\n\thack/all.sh\n"
			l["hack/all.sh"] = "\"$(dirname \"$0\")/gen-template.sh\" a\n"
			l["hack/gen-template.sh"] = "kustomize build k/${1:-a} > ${OUT:-.}/cluster-template.yaml\n"
		}, map[string]string{"made/cluster-template.yaml": "k/a"}, nil},
		"another target edits the build": {func(l layout) {
			l.flavor("k/a", "")
			l["Makefile"] = "raw:\n\tkustomize build k/a > cluster-template.yaml\ntemplates:\n\t$(MAKE) raw\n\tyq -i .a=1 cluster-template.yaml\n"
		}, map[string]string{}, nil},
		"a script that no Makefile calls": {func(l layout) {
			l.flavor("k/a", "")
			l["hack/gen-flavors.sh"] = "kustomize build k/a > made/cluster-template.yaml\n"
		}, map[string]string{"made/cluster-template.yaml": "k/a"}, nil},
		"a base that is copied from a release directory": {func(l layout) {
			l[".gitignore"] = "/out\n/e2e/**/cluster*.yaml\n"
			l["e2e/a/kustomization.yaml"] = "resources: [cluster-template.yaml]\n"
			l["Makefile"] = "templates:\n\tgo run ./gen --output-dir out\n\tcp out/cluster-template-mine.yaml e2e/a/cluster-template.yaml\n" +
				"\tcp out/cluster-template-unknown.yaml e2e/a/\n\tkustomize build e2e/a > e2e/cluster-template-a.yaml\n"
		}, map[string]string{"e2e/a/cluster-template.yaml": "templates/cluster-template-mine.yaml", "e2e/cluster-template-a.yaml": "e2e/a"}, nil},
		"the Makefile knows better than the names": {func(l layout) {
			l[".gitignore"] = "/e2e/*.yaml\n"
			l.flavor("e2e/cluster-template-a", "")
			l.flavor("e2e/cluster-template-unused", "")
			l["Makefile"] = "templates:\n\tkustomize build e2e/cluster-template-a > e2e/cluster-template.yaml\n"
		}, map[string]string{"e2e/cluster-template.yaml": "e2e/cluster-template-a"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{"templates/cluster-template-mine.yaml": namespaceText}
			c.lay(files)
			dir := testkit.Project(t, testkit.Files(files))
			testkit.Commit(t, dir)
			report, config := adopt(t, dir, "")
			if got := sourcesByOutput(t, dir); !maps.Equal(got, c.want) || !slices.Equal(report.Unsourced, c.unsourced) || len(report.Inferred) != len(c.want) {
				t.Errorf("the targets are %v, want %v, with %+v from:\n%s", got, c.want, report, config)
			}
			run(t, dir, "verify").Want(t, 0)
		})
	}
}

func TestInitPairsIgnoredOutputsOfTheCorpus(t *testing.T) {
	const e2e = "test/e2e/data/infrastructure-azure/v1beta1/"
	dir := testkit.Corpus(t, "capz")
	want := sourcesByOutput(t, dir)
	maps.DeleteFunc(want, func(name, _ string) bool { return !strings.HasPrefix(name, e2e) })
	for _, name := range append(slices.Collect(maps.Keys(want)), "template-gen.yaml") {
		testkit.Must(t, os.Remove(filepath.Join(dir, name)))
	}
	testkit.Write(t, dir, testkit.Files{".gitignore": e2e + "cluster-template*.yaml\n"})
	testkit.Git(t, dir, "init", "--quiet")
	run(t, dir, "init").Want(t, 0)
	run(t, dir, "verify").Want(t, 0)
	got := sourcesByOutput(t, dir)
	maps.DeleteFunc(got, func(name, _ string) bool { return !strings.HasPrefix(name, e2e) })
	if !maps.Equal(got, want) || len(want) == 0 {
		t.Errorf("the e2e targets are\n%v\nwant\n%v", got, want)
	}
}

func TestInitAdoptsOtherRepositories(t *testing.T) {
	for name, c := range map[string]struct {
		outputs           int
		flavor, newOutput string
	}{
		"linode": {35, "templates/flavors/k3s/edge", "templates/cluster-template-k3s-edge.yaml"},
		"argocd": {10, "manifests/edge", "manifests/edge.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "repos/"+name))
			want := testkit.Snapshot(t, dir)
			report, config := adopt(t, dir, "")
			if len(report.Outputs) != c.outputs || len(report.Stale) > 0 || strings.Count(config, "\n") > 45 {
				t.Errorf("%+v, want %d current outputs from a short config:\n%s", report, c.outputs, config)
			}
			run(t, dir, "verify", "--no-exec").Want(t, 0)
			added := layout{}
			added.overlay(c.flavor, "new")
			testkit.Write(t, dir, testkit.Files(added))
			run(t, dir, "generate", "--prune").Want(t, 0)
			maps.Copy(want, added)
			want["template-gen.yaml"], want[c.newOutput] = config, testkit.Read(t, dir, c.newOutput)
			if !maps.Equal(testkit.Snapshot(t, dir), want) {
				t.Errorf("a file other than %s was changed", c.newOutput)
			}
		})
	}
}
