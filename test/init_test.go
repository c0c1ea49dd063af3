package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

// sourcesByOutput is what the config in dir plans.
func sourcesByOutput(t testing.TB, dir string) map[string]string {
	t.Helper()
	var listed struct {
		Targets []struct {
			Output  string
			Sources []string
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "list", "--format", "json").Want(t, 0).Stdout), &listed))
	sources := map[string]string{}
	for _, target := range listed.Targets {
		if target.Output != "" && !slices.Equal(target.Sources, []string{target.Output}) { // not a hand-written file
			sources[target.Output] = strings.Join(target.Sources, "+")
		}
	}
	return sources
}

func TestInitAdoptsTheCorpus(t *testing.T) {
	for _, name := range testkit.Corpora {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Corpus(t, name)
			want, before := sourcesByOutput(t, dir), testkit.Snapshot(t, dir)
			testkit.Must(t, os.Remove(filepath.Join(dir, "template-gen.yaml")))
			if name == "capz" { // its Makefile pipes this build through envsubst; the corpus's config leaves it out
				want["templates/addons/calico.yaml"] = "templates/addons/calico"
			}

			run(t, dir, "init").Want(t, 0)
			run(t, dir, "verify").Want(t, 0)
			if got := sourcesByOutput(t, dir); !maps.Equal(got, want) {
				t.Errorf("the targets are\n%v\nwant\n%v", got, want)
			}
			after := testkit.Snapshot(t, dir)
			deleted, written := before["template-gen.yaml"], after["template-gen.yaml"]
			if strings.Count(written, "\n") > 2*strings.Count(deleted, "\n") || len(written) > 2*len(deleted) {
				t.Errorf("the config is over twice as long as the one deleted:\n%s", written)
			}
			if before["template-gen.yaml"] = written; !maps.Equal(before, after) {
				t.Error("init changed a file other than the config")
			}
		})
	}
}

// layout is a repository to adopt.
type layout testkit.Files

// overlay adds a source whose two objects kustomize would swap, and returns its sorted output.
func (l layout) overlay(dir, value string) string {
	l[dir+"/kustomization.yaml"] = "resources: [objects.yaml]\n"
	l[dir+"/objects.yaml"] = unsortedOutput(value)
	return sortedOutput(value)
}

const namespaceText = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: demo\n"

func settingsText(value string) string {
	return "apiVersion: v1\ndata:\n  value: " + value + "\nkind: ConfigMap\nmetadata:\n  name: settings\n"
}
func sortedOutput(value string) string   { return namespaceText + "---\n" + settingsText(value) }
func unsortedOutput(value string) string { return settingsText(value) + "---\n" + namespaceText }

// flavors adds the usual layout, with two current outputs.
func (l layout) flavors() {
	l["out/cluster-template.yaml"] = l.overlay("k/default", "one")
	l["out/cluster-template-ha.yaml"] = l.overlay("k/ha", "two")
}

const flavorsEntry = "- group: out\n    from: k/*\n"

func TestInitFolds(t *testing.T) {
	testkit.Slow(t, "it adopts many projects")
	const handWritten = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: mine\n"
	for name, c := range map[string]struct {
		lay     func(layout)
		targets int
		holds   []string // parts of the config
		stale   []string
	}{
		"named for the parent": {func(l layout) {
			l["out/a.yml"], l["out/b.yml"] = l.overlay("addons/a/prod", "one"), l.overlay("addons/b/prod", "two")
			l.overlay("addons/a/dev", "three")
		}, 2, []string{"from: addons/*/prod\n    to: out/{parent}.yml", "- from: addons/a/dev\n"}, nil},
		"versioned directories": {func(l layout) {
			for _, version := range []string{"v1.9", "v1.10"} {
				l["data/"+version+"/cluster-template.yaml"] = l.overlay("data/"+version+"/cluster-template", "one")
				l["data/"+version+"/cluster-template-ha.yaml"] = l.overlay("data/"+version+"/cluster-template-ha", "two")
			}
		}, 4, []string{"from: data/*/cluster-template*\n    to: data/{parent}/{name}.yaml"}, nil},
		"two versions with one output": {func(l layout) {
			for _, version := range []string{"v1.9", "v1.10"} {
				l["out/a.yaml"], l["out/b.yaml"] = l.overlay("k/"+version+"/a", "one"), l.overlay("k/"+version+"/b", "two")
			}
		}, 2, []string{"from: k/v1.10/*\n", "- from: k/v1.9/*\n"}, nil},
		"sources at two depths": {func(l layout) {
			l["out/a.yaml"], l["out/b.yaml"] = l.overlay("k/a", "one"), l.overlay("k/more/b", "two")
		}, 2, []string{"from: k/**\n"}, nil},
		"output within its source": {func(l layout) {
			l["k/a/built.yaml"], l["k/b/built.yaml"] = l.overlay("k/a", "one"), l.overlay("k/b", "two")
		}, 2, []string{"to: k/{name}/built.yaml"}, nil},
		"source order": {func(l layout) {
			l.flavors()
			l["out/cluster-template.yaml"], l["out/cluster-template-ha.yaml"] = unsortedOutput("one"), unsortedOutput("two")
		}, 2, []string{flavorsEntry, "order: source"}, nil},
		"load restrictor": {func(l layout) {
			l.flavors()
			l["k/ha/kustomization.yaml"], l["shared.yaml"] = "resources: [../../shared.yaml]\n", unsortedOutput("two")
		}, 2, []string{flavorsEntry, "loadRestrictor: none"}, nil},
		"a default that keeps its name": {func(l layout) {
			l["out/t-default.yaml"], l["out/t-ha.yaml"] = l.overlay("k/default", "one"), l.overlay("k/ha", "two")
		}, 2, []string{`defaultFlavor: ""`}, nil},
		"joined builds": {func(l layout) {
			l["all.yaml"] = l.overlay("b", "two") + "---\n" + l.overlay("a", "one")
		}, 1, []string{"concat: [b, a], to: all.yaml"}, nil},
		"unrelated names": {func(l layout) {
			l["dist/install.yaml"] = l.overlay("config/default", "one")
			l.overlay("config/samples", "two")
		}, 1, []string{"- {group: dist, from: config/default, to: dist/install.yaml}"}, nil},
		"one output is no pattern for all its neighbours": {func(l layout) {
			l["calico.yaml"], l["metadata.yaml"] = l.overlay("calico", "one"), handWritten
		}, 1, []string{"from: calico, to: calico.yaml}"}, nil},
		"a stale default flavor": {func(l layout) {
			l.flavors()
			l["k/tagged/kustomization.yaml"] = "resources: [../default]\ncommonAnnotations: {a: b, c: d}\n"
			l["out/cluster-template.yaml"] = strings.ReplaceAll(sortedOutput("one"), "metadata:\n", "metadata:\n  annotations:\n    a: b\n")
		}, 2, []string{"exclude: [default]\n    defaultFlavor: tagged"}, []string{"out/cluster-template.yaml"}},
		"CRLF and a BOM": {func(l layout) {
			l.flavors()
			for name, text := range l {
				l[name] = strings.ReplaceAll(text, "\n", "\r\n")
			}
			l["out/cluster-template.yaml"] = "\uFEFF" + l["out/cluster-template.yaml"]
		}, 2, []string{flavorsEntry}, nil},
		"twins": {func(l layout) {
			l.flavors()
			l["out/cluster-template-twin.yaml"] = l.overlay("k/twin", "two")
			l.overlay("k/a-triplet", "two")
		}, 3, []string{"exclude: [a-triplet]", "- from: k/a-triplet\n"}, nil},
		"copies and vendored sources": {func(l layout) {
			l.flavors()
			l["docs/old/cluster-template.yaml"], l["docs/old/cluster-template-ha.yaml"] = sortedOutput("one"), sortedOutput("two")
			l["vendor/x/out.yaml"] = l.overlay("vendor/x/k", "three")
		}, 2, []string{flavorsEntry, "# - {from: k/ha, to: docs/old/cluster-template-ha.yaml} # a copy"}, nil},
		"a source is no output": {func(l layout) {
			l.flavors()
			l.overlay("k/x", "three")
			l["k/y/kustomization.yaml"], l["k/y/x.yaml"] = "resources: [x.yaml]\n", sortedOutput("three")
		}, 2, []string{"exclude: [x, \"y\"]"}, nil},
		"ignored by git": {func(l layout) {
			l.flavors()
			l[".gitignore"] = "/e2e/*.yaml\n/tmp/\n"
			l["e2e/a.yaml"], l["e2e/b.yaml"] = l.overlay("e2e/a", "three"), l.overlay("e2e/b", "four")
			l["tmp/out.yaml"], l["tmp/cluster-template.yaml"] = l.overlay("tmp/k", "five"), sortedOutput("one")
		}, 4, []string{flavorsEntry, "to: e2e/{name}.yaml\n    committed: false"}, nil},
		"a broken source": {func(l layout) {
			l.flavors()
			l["k/bad/kustomization.yaml"], l["out/cluster-template-bad.yaml"] = "resources: [gone.yaml]\n", sortedOutput("three")
		}, 2, []string{"exclude: [bad]", "# - {from: k/bad} # does not build"}, nil},
		"hand-written, also in an overlay's place": {func(l layout) {
			l.flavors()
			l.overlay("k/mine", "three")
			l["out/cluster-template-mine.yaml"], l["out/cluster-template-[1].yaml"] = handWritten, sortedOutput("four")
		}, 2, []string{"exclude: [mine]", `keep: ["out/cluster-template-\\[1\\].yaml", out/cluster-template-mine.yaml]`}, nil},
		"a header": {func(l layout) {
			l.flavors()
			l["out/cluster-template.yaml"], l["out/cluster-template-ha.yaml"] = "# made\n---\n"+sortedOutput("one"), "# made\n---\n"+sortedOutput("two")
		}, 2, []string{flavorsEntry, `header: "# made\n---"`}, nil},
		"variables that were filled in": {func(l layout) {
			l.flavors()
			l.overlay("k/paths", "${DIR}/etcd/${FILE} ${DIR} ${KEPT}")
			l["out/cluster-template-paths.yaml"] = sortedOutput("/a/etcd/b/etcd/ca.crt /a/etcd/b ${KEPT}")
			l.overlay("k/open", "${FILE}")
			l["out/cluster-template-open.yaml"] = sortedOutput("${FILE}")
		}, 4, []string{"${DIR}", ": /a/etcd/b", ": ca.crt"}, nil},
		"an example that was filled in once": {func(l layout) {
			l.flavors()
			l.overlay("base", "${NAME}")
			l["docs/example.yaml"] = sortedOutput("mine")
		}, 2, []string{"- from: base\n"}, nil},
		"a credential in an ignored output": {func(l layout) {
			l.overlay("e2e/a", "${API_TOKEN}")
			l[".gitignore"], l["e2e/a.yaml"] = "/e2e/*.yaml\n", sortedOutput("hunter2")
		}, 1, []string{"${API_TOKEN}: << .API_TOKEN >>"}, nil},
		"a copy of a file in an overlay, and a second name for an output": {func(l layout) {
			l.flavors()
			l["k/ha/example.yaml"], l["out/cluster-template-example.yaml"] = handWritten, handWritten
			l["out/cluster-template-one.yaml"] = sortedOutput("one")
		}, 4, []string{"file: k/ha/example.yaml, to: out/cluster-template-example.yaml", "from: k/default, to: out/cluster-template-one.yaml"}, nil},
		"formatted by an older kustomize": {func(l layout) {
			l.overlay("k/a", "some words")
			l["deploy/all.yaml"] = sortedOutput("some\n    words")
		}, 1, []string{"from: k/a, to: deploy/all.yaml"}, []string{"deploy/all.yaml"}},
		"every output is stale": {func(l layout) {
			l.overlay("flavors/default", "new")
			l.overlay("flavors/ha", "newer")
			l["templates/cluster-template.yaml"], l["templates/cluster-template-ha.yaml"] = sortedOutput("old"), sortedOutput("older")
		}, 2, []string{"from: flavors/*"}, []string{"templates/cluster-template-ha.yaml", "templates/cluster-template.yaml"}},
		"one output among many overlays": {func(l layout) {
			l["out/cluster-template.yaml"] = l.overlay("k/default", "one")
			for _, name := range []string{"a", "b", "c"} {
				l.overlay("k/"+name, name+name)
			}
		}, 1, []string{"from: k/default, to: out/cluster-template.yaml}"}, nil},
		"a default among parents": {func(l layout) {
			l["out/t.yaml"], l["out/t-b.yaml"] = l.overlay("k/default/prod", "one"), l.overlay("k/b/prod", "two")
		}, 2, []string{"from: k/*/prod\n    defaultFlavor: default\n"}, nil},
		"near, in the pattern": {func(l layout) {
			l.flavors()
			l.overlay("k/edited", "three")
			l.overlay("k/merged", "four")
			l["out/cluster-template-edited.yaml"] = sortedOutput("old")
			l["out/cluster-template-merged.yaml"] = "<<<<<<< ours\n=======\n>>>>>>> theirs\n" + sortedOutput("four")
		}, 4, []string{flavorsEntry + "    to:"}, []string{"out/cluster-template-edited.yaml", "out/cluster-template-merged.yaml"}},
		"near, outside the pattern": {func(l layout) {
			l.flavors()
			l.overlay("other/x", "three")
			l["other/x.yaml"] = sortedOutput("old")
		}, 2, []string{"- from: other/x\n"}, nil},
		"near, with an exact match elsewhere": {func(l layout) {
			l.flavors()
			l["elsewhere.yaml"], l["out/cluster-template-x.yaml"] = l.overlay("k/x", "three"), sortedOutput("old")
		}, 3, []string{"from: k/x, to: elsewhere.yaml", "keep: [out/cluster-template-x.yaml]"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			files := layout{}
			c.lay(files)
			dir := testkit.Project(t, testkit.Files(files))
			testkit.Commit(t, dir)
			report, config := adopt(t, dir, "")
			if len(report.Outputs) != c.targets || !slices.Equal(report.Stale, c.stale) {
				t.Errorf("%+v, want %d outputs and stale %v, from:\n%s", report, c.targets, c.stale, config)
			}
			wantParts(t, config, c.holds...)
			run(t, dir, "verify").Want(t, min(1, len(c.stale)), c.stale...)
		})
	}
}

func TestInitContactsNoURL(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	files := layout{"k/remote/kustomization.yaml": "resources: [" + server.URL + "/a.yaml]\n", "out/cluster-template-remote.yaml": namespaceText}
	files["chart/kustomization.yaml"] = "helmCharts: [{name: a, repo: '" + server.URL + "'}]\n"
	files.flavors()
	dir := testkit.Project(t, testkit.Files(files))
	report, config := adopt(t, dir, "")
	if !slices.Equal(report.Unchecked, []string{"out/cluster-template-remote.yaml"}) || len(report.Kept) > 0 {
		t.Errorf("the remote overlay's output is not a target: %+v", report)
	}
	wantParts(t, config, "\n  - {group: out, from: k/remote, to: out/cluster-template-remote.yaml, remote: true}",
		"# - {from: chart, remote: true, helm: true}")
	testkit.Write(t, dir, testkit.Files{"more/kustomization.yaml": "resources: [../out/cluster-template-remote.yaml]\nnameSuffix: -more\n"})
	if report, _ := adopt(t, dir, "", "--update"); !slices.Equal(report.Unchecked, []string{"more"}) {
		t.Errorf("the overlay that reads the remote one's output is not left unchecked: %+v", report)
	}
	if requests.Load() > 0 {
		t.Errorf("%d requests were made", requests.Load())
	}
}

// Whatever the names, the config covers each output, and generate --prune then changes nothing.
func TestInitIsExactOnAnyLayout(t *testing.T) {
	testkit.Slow(t, "it adopts many projects")
	word := rapid.SampledFrom([]string{"default", "a", "a-a", "b", "1.0", "true", "x y", "é", "[a]", "a*", "#c", "a: b", "a,b", "cluster-template"})
	shape := rapid.SampledFrom([]string{"", "out/cluster-template-N.yaml", "out/cluster-template.yaml", "N.yaml", "P/N.yaml", "out/P.yml", "out/P-N.yaml"})
	testkit.Property(t, "25", func(r *rapid.T) {
		files, want := layout{}, map[string]string{}
		files["anchor.yaml"], want["anchor.yaml"] = files.overlay("src/anchor", "anchor"), "src/anchor"
		for i := range rapid.IntRange(1, 8).Draw(r, "overlays") {
			parent, name := rapid.SampledFrom([]string{"k", "a", "v[1]"}).Draw(r, "parent"), word.Draw(r, "name")
			dir, output := path.Join("src", parent, name), strings.NewReplacer("N", name, "P", parent).Replace(shape.Draw(r, "shape"))
			if files[dir+"/objects.yaml"] != "" || files[output] != "" {
				continue
			}
			if built := files.overlay(dir, fmt.Sprint("v", i)); output != "" && rapid.IntRange(0, 4).Draw(r, "generated") > 0 {
				files[output], want[output] = built, dir
			} else if output != "" {
				files[output] = "kind: Mine\n"
			}
		}
		dir := testkit.Project(t, testkit.Files(files))
		adopted, pruned := run(t, dir, "init"), run(t, dir, "generate", "--prune")
		if adopted.Code != 0 || pruned.Code != 0 {
			r.Fatalf("%s%s", adopted.Output(), pruned.Output())
		}
		after := testkit.Snapshot(t, dir)
		files["template-gen.yaml"] = after["template-gen.yaml"]
		if got := sourcesByOutput(t, dir); !maps.Equal(got, want) || !maps.Equal(after, testkit.Files(files)) {
			r.Fatalf("the targets are %v, want %v, from:\n%s%s", got, want, after["template-gen.yaml"], pruned.Output())
		}
	})
}
