package source

import (
	"cmp"
	"maps"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// HelmConfigHome is where helm finds its settings and plugins, or "" for an empty
// directory. A remote kustomization has no say in that.
func (k *Kustomization) HelmConfigHome(chart Chart) string {
	if tree.IsRemote(k.Dir) {
		return ""
	}
	return chart.ConfigHome
}

// ChartHome is the absolute path of the directory that holds a kustomization's charts.
func (g *Graph) ChartHome(k *Kustomization, chart Chart) string {
	return g.Abs(g.localName(k, cmp.Or(chart.ChartHome, types.HelmDefaultHome)))
}

// ChartFiles returns the files that helm reads for a chart. Those of a pulled chart
// have the names that they would have if helm had put it into the chart's home.
func (g *Graph) ChartFiles(k *Kustomization, chart Chart) (map[string][]byte, error) {
	if err := g.options.checkHelm(finding.Pos{}); err != nil {
		return nil, err
	}
	dir, err := g.findChart(k, chart, finding.Pos{}, func(k *Kustomization, request remote.Request) (string, error) {
		found, err := g.fetch(k, request)
		return found.Name, err
	})
	if err != nil {
		return nil, err
	}
	files, home := map[string][]byte{}, g.localName(k, chart.dir())
	for _, values := range chart.AdditionalValuesFiles {
		file, err := g.Open(k, values)
		if err != nil {
			return nil, err
		}
		files[g.localName(k, values)] = file.Data
	}
	return files, eachChartFile(g.tree, dir, func(name string) error {
		file, err := g.tree.Read(name)
		if err == nil {
			files[home+strings.TrimPrefix(name, dir)] = file.Data
		}
		return err
	})
}

// ProjectChartFiles is ChartFiles for all charts that the project's own kustomizations name, if any is pulled.
func (g *Graph) ProjectChartFiles() (map[string][]byte, error) {
	all := map[string][]byte{}
	for _, used := range g.charts {
		if len(g.pulled) == 0 || tree.IsRemote(used.k.Dir) {
			continue
		}
		files, err := g.ChartFiles(used.k, used.Chart)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, files)
	}
	return all, nil
}

// inPulledChart gives the remote name of a file in the home of a pulled chart, and any other name as it is.
func (g *Graph) inPulledChart(name string) string {
	for home := path.Dir(name); len(g.pulled) > 0 && home != path.Dir(home); home = path.Dir(home) {
		if dir := g.pulled[home]; dir != "" {
			return dir + strings.TrimPrefix(name, home)
		}
	}
	return name
}
