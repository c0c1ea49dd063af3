package source

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

func load(sources testkit.Files, options Options) (*Graph, error) {
	files := map[string][]byte{}
	for name, content := range sources {
		files[name] = []byte(content)
	}
	return new(Loader).Load(tree.InMemory(files), "a", options)
}

func TestAWrongEntryIsReportedAtItsLine(t *testing.T) {
	for entry, cause := range map[string]string{
		"resources: [nothing.yaml]":                   "nothing.yaml does not exist",
		"resources: ['']":                             "resources has an empty entry",
		"resources: [../base/w.yaml]":                 "outside the kustomization's directory",
		"resources: [../component]":                   "is a Component",
		"components: [../base]":                       "is not a Component",
		"resources: [x..y/../../base]":                "kustomize refuses the path",
		"resources: [..]":                             "makes a cycle",
		"crds: ['https://example.test/c']":            "is remote",
		"helmCharts: [{name: c}]":                     "there is no chart at a/charts/c",
		"helmCharts: [{name: c, repo: 'oci://r'}]":    "is remote",
		"transformers: ['{apiVersion: v1, kind: X}']": "not one of kustomize's built-in plugins",
		"patches: [{target: {kind: No}}]":             "patches.target.kind cannot hold a value of type bool",
		"resource: []":                                `no field "resource"`,
	} {
		_, err := load(testkit.Files{
			"a/kustomization.yaml": "# a comment\n" + entry, "base/w.yaml": "", "base/kustomization.yaml": "resources: [w.yaml]",
			"component/kustomization.yaml": "kind: Component\nnamespace: n1",
		}, Options{Helm: true})
		if all := finding.All(err); len(all) != 1 || all[0].Pos.String() != "a/kustomization.yaml:2" || !strings.Contains(all[0].Cause, cause) {
			t.Errorf("%s gave %v, want %q", entry, err, cause)
		}
	}
}

// The loop shares a base by its digest, so the digest must cover every file that the base reads.
func TestTheDigestChangesWithEachFileThatIsRead(t *testing.T) {
	sources := testkit.Files{
		"a/kustomization.yaml":   "resources: [../b]\n",
		"b/kustomization.yaml":   "resources: [w.yaml]\ntransformers: [plugin.yaml]\nconfigMapGenerator: [{name: c, files: [data]}]\nhelmCharts: [{name: c, valuesFile: values.yaml}]\n",
		"b/plugin.yaml":          "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: patch.yaml}\n",
		"b/charts/c/templates/t": "", "b/w.yaml": "", "b/patch.yaml": "", "b/data": "", "b/values.yaml": "",
	}
	digest := func(sources testkit.Files) tree.Digest {
		graph, err := load(sources, Options{Helm: true})
		testkit.Must(t, err)
		return graph.Contents(graph.Root).Digest
	}
	for name := range sources {
		edited := maps.Clone(sources)
		if edited[name] += "# edited\n"; digest(edited) == digest(sources) {
			t.Errorf("an edit of %s leaves the digest as it is", name)
		}
	}
	unrelated := maps.Clone(sources)
	if unrelated["b/notes.txt"] = "new"; digest(unrelated) != digest(sources) {
		t.Error("a file that is not read changes the digest")
	}
}

func TestOnlyASourceThatIsFetchedMakesAGraphRemote(t *testing.T) {
	for kustomization, want := range map[string]bool{
		"resources: []": false, "resources: ['github.com/org/repo//dir']": true,
		"helmCharts: [{name: here, repo: 'https://example.test'}]": false, "helmCharts: [{name: absent, repo: 'https://example.test'}]": true,
	} {
		graph, err := load(testkit.Files{"a/kustomization.yaml": kustomization, "a/charts/here/Chart.yaml": ""}, Options{Remote: true, Helm: true})
		if testkit.Must(t, err); (len(graph.Remotes) > 0) != want {
			t.Errorf("%s: remote is %v", kustomization, graph.Remotes)
		}
	}
}

func TestAFileIsPlainOnlyIfKustomizeReadsTheSameDocuments(t *testing.T) {
	for text, want := range map[string]bool{
		"a: 1\n---\nb: 2\n": true, "# top\n--- # next\r\na: 1\r\n": true, "a: |\n  ---\n": true, "a: 1\n# between\nb: 2\n": true,
		"a: 1\n# below\n\n": false, "a: 1\n  # below\n---\nb: 2\n": false,
		"a: &x 1\nb: *x\n": false, "a: 1\n--- {b: 2}\n": false, "a: 1\n...\n---\nb: 2\n": false, "a: 1\r---\rb: 2": false, "<<: {a: 1}": false, "a: [": false,
	} {
		file, err := ParseYAML("f.yaml", []byte(text))
		if testkit.Must(t, err); file.IsPlain() != want {
			t.Errorf("%q: plain is %v", text, !want)
		}
	}
}

func TestANumberInPlaceOfTextIsReportedInItsOwnEntry(t *testing.T) {
	_, err := load(testkit.Files{"a/kustomization.yaml": "images:\n- name: a\n  newTag: '1.9'\n- name: b\n  newTag: 1.10\n"}, Options{})
	if err == nil || finding.All(err)[0].Pos.Line != 5 || !strings.Contains(err.Error(), "in quotes") {
		t.Errorf("got %v", err)
	}
}

func TestABrokenLinkIsCalledOne(t *testing.T) {
	root := testkit.Project(t, testkit.Files{"kustomization.yaml": "resources: [link.yaml]"})
	testkit.Must(t, os.Symlink("gone.yaml", root+"/link.yaml"))
	files, err := tree.OnDisk(root)
	testkit.Must(t, err)
	if _, err := new(Loader).Load(files, ".", Options{}); err == nil || !strings.Contains(err.Error(), "link.yaml is a symbolic link to a path that does not exist") {
		t.Errorf("got %v", err)
	}
}
