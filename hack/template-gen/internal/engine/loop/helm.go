package loop

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// HelmConfig lets kustomize's plugin run the helm on PATH.
var HelmConfig = types.HelmConfig{Enabled: true, Command: "helm"}

// runHelm renders a local chart. helm can read only the disk, and the chart may be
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
	scratch, err := os.MkdirTemp("", "template-gen-chart-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	copied := scratchLoader{l.loader(), scratch}
	for name, data := range files {
		path := copied.inScratch(l.graph.Abs(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return nil, err
		}
	}
	if filepath.IsAbs(chart.ChartHome) {
		chart.ChartHome = copied.inScratch(chart.ChartHome)
	}
	if chart.ConfigHome == "" { // the plugin would leave its own behind if the config is wrong
		chart.ConfigHome = filepath.Join(scratch, ".helm")
	}
	plugin := builtins.NewHelmChartInflationGeneratorPlugin()
	helpers := resmap.NewPluginHelpers(copied, dependencies.GetFieldValidator(), factory, &types.PluginConfig{HelmConfig: HelmConfig})
	if err := plugin.Config(helpers, asConfig(chart)); err != nil {
		return nil, err
	}
	objects, err := plugin.Generate()
	if err != nil && strings.Contains(err.Error(), scratch) {
		err = errors.New(strings.ReplaceAll(err.Error(), scratch, ""))
	}
	return objects, err
}

// scratchLoader shows the plugin a directory in which each file lies under its own absolute path.
type scratchLoader struct {
	loader
	scratch string
}

func (s scratchLoader) inScratch(abs string) string {
	return filepath.Join(s.scratch, strings.TrimPrefix(abs, filepath.VolumeName(abs)))
}

func (s scratchLoader) Root() string { return s.inScratch(s.loader.Root()) }

func (s scratchLoader) Load(name string) ([]byte, error) {
	if abs, isCopy := strings.CutPrefix(name, s.scratch); isCopy {
		name = filepath.VolumeName(s.loader.Root()) + abs
	}
	return s.loader.Load(name)
}
