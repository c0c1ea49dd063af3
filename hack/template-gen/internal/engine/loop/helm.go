package loop

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
)

// HelmConfig lets kustomize's plugin run the helm on PATH.
var HelmConfig = types.HelmConfig{Enabled: true, Command: "helm"}

// runHelm renders a chart. helm can read only the disk, and the chart may be remote, be
// in a git commit or hold another target's output. So helm gets a scratch copy.
func (l layer) runHelm(config []byte) (resmap.ResMap, error) {
	if !l.hasWholeSchema { // the plugin merges the values
		return nil, ErrNeedsSchema
	}
	var chart source.Chart
	if err := k8syaml.Unmarshal(config, &chart); err != nil {
		return nil, err
	}
	files, err := l.graph.ChartFiles(l.k, chart)
	if err != nil {
		return nil, err
	}
	return child.InScratch(func(scratch string) (resmap.ResMap, error) { return l.renderChart(chart, files, scratch) })
}

func (l layer) renderChart(chart source.Chart, files map[string][]byte, scratch string) (resmap.ResMap, error) {
	if err := CopyForHelm(l.graph, files, scratch); err != nil {
		return nil, err
	}
	copied := scratchLoader{l.loader(), scratch}
	chart.ChartHome = InScratch(scratch, l.graph.ChartHome(l.k, chart))
	// The plugin would leave a directory of its own behind if the config is wrong.
	chart.ConfigHome = cmp.Or(l.k.HelmConfigHome(chart), filepath.Join(scratch, ".helm"))
	plugin := builtins.NewHelmChartInflationGeneratorPlugin()
	helpers := helpersFor(copied, &types.PluginConfig{HelmConfig: HelmConfig})
	if err := plugin.Config(helpers, asConfig(chart)); err != nil {
		return nil, err
	}
	objects, err := plugin.Generate()
	if err != nil && strings.Contains(err.Error(), scratch) {
		err = errors.New(strings.ReplaceAll(err.Error(), scratch, ""))
	}
	return objects, err
}

// CopyForHelm writes files of a graph into a directory, each under its own absolute path.
func CopyForHelm(graph *source.Graph, files map[string][]byte, scratch string) error {
	for name, data := range files {
		path := InScratch(scratch, graph.Abs(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// InScratch is where CopyForHelm puts a file.
func InScratch(scratch, abs string) string {
	return filepath.Join(scratch, strings.TrimPrefix(abs, filepath.VolumeName(abs)))
}

// scratchLoader shows the plugin its kustomization as a part of the scratch directory.
type scratchLoader struct {
	loader
	scratch string
}

func (s scratchLoader) Root() string { return InScratch(s.scratch, s.loader.Root()) }

func (s scratchLoader) Load(name string) ([]byte, error) {
	if relative, err := filepath.Rel(s.Root(), name); err == nil && strings.HasPrefix(name, s.scratch) {
		name = relative
	}
	return s.loader.Load(name)
}
