package lint

import (
	"bytes"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

// FuzzFile lints any text as a file that holds its own CRDs too. No rule may crash,
// and each finding has a next step and a line of the file.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"a: [${A}, ${B:=x}]\nb: ${B:=y} # template-gen:ignore variable\nb: |\n  x=1; echo ${x} ${C/a\n  b/c}\n",
		"# ${\nkind: Secret\ndata: {a: \"${A\\\n  B}\"}\n---\n- ${A:=${B}\n- '{}'\n",
		"apiVersion: cluster.x-k8s.io/v1\nkind: ClusterClass\nmetadata: {name: c}\n" +
			"spec:\n  ref: {kind: Cluster, name: x}\n" +
			"  patches:\n  - enabledIf: '{{ range .a }}{{ $.b }}{{ else if (.c).d }}{{ end }}'\n---\n" +
			"apiVersion: cluster.x-k8s.io/v1\nkind: Cluster\nspec: {topology: {class: c, variables: [{name: v}]}}\n",
		"kind: CustomResourceDefinition\nspec:\n  group: g\n  names: {kind: K}\n  versions:\n" +
			"  - {name: v, served: true, schema: {openAPIV3Schema: {properties: " +
			"{a: {type: array, items: {enum: [1, x], pattern: a, multipleOf: 2}}, " +
			"b: {default: 1, oneOf: [{required: [c]}], nullable: true}}}}}\n" +
			"---\napiVersion: g/v\nkind: K\na:\n- ${A:=2}\n- null\nb: {c: 1}\n",
	} {
		f.Add([]byte(seed))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		cfg := config.Default()
		if bytes.Contains(data, []byte("CustomResourceDefinition")) {
			testkit.Write(t, dir, testkit.Files{"crds.yaml": string(data)})
			cfg.Schemas = []config.Schema{{Path: "crds.yaml"}}
		}
		files, err := tree.OnDisk(dir)
		testkit.Must(t, err)
		p, err := plan.Partial(cfg, files)
		testkit.Must(t, err)
		subject := Subject{Runner: pipeline.New(p, pipeline.Options{})}
		subject.Files = []*tree.File{tree.NewFile("f.yaml", data)}
		report, err := Run(t.Context(), subject, Options{})
		testkit.Must(t, err)
		for _, found := range report.Findings {
			if found.Pos.File != "f.yaml" || found.Pos.Line < 1 || strings.TrimSpace(found.Next) == "" {
				t.Errorf("%+v lacks a place or a next step", found)
			}
		}
	})
}
