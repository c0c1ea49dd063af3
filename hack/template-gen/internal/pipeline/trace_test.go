package pipeline

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

func open(t testing.TB, dir string, options Options) *Runner {
	t.Helper()
	files, err := tree.OnDisk(dir)
	testkit.Must(t, err)
	cfg, err := config.Load(files, config.FileName)
	testkit.Must(t, err)
	p, err := plan.New(cfg, files)
	testkit.Must(t, err)
	return New(p, options)
}

func TestTraceFindsEveryValueOfTheCorpus(t *testing.T) {
	for _, corpus := range testkit.Corpora {
		runner := open(t, testkit.Shared(t, "corpus/"+corpus), Options{})
		results, err := runner.Run(t.Context(), runner.Plan.Targets)
		testkit.Must(t, err)
		for _, result := range results {
			template, err := runner.Trace(t.Context(), result)
			testkit.Must(t, err)
			checkSources(t, runner, result.Target.Output, template)
		}
	}
}

// checkSources demands that each scalar is traced to a source that spells it, or
// else to a line of a kustomization.
func checkSources(t *testing.T, runner *Runner, output string, template *trace.Template) {
	t.Helper()
	for _, object := range template.Objects {
		manifest.Walk(object.Node, func(at manifest.Path, node *yaml.Node) {
			write := object.LastWrite(at)
			if !runner.Plan.Tree.IsFile(write.Pos.File) || write.Pos.Line == 0 {
				t.Errorf("%s: %s of %s has no place: %v", output, at, object.ID, write.Pos)
			}
			if len(node.Content) > 0 || node.Value == "" || write.Step != nil && write.Step.Source == nil && (write.Source == nil || object.ID.Kind == "Secret") {
				return
			}
			if write.Source == nil || write.Source.Value != node.Value && !manifest.Equal(write.Source, node) {
				t.Errorf("%s: %s of %s is %.40q, which is not what %v says", output, at, object.ID, node.Value, write.Pos)
			}
		})
	}
}
