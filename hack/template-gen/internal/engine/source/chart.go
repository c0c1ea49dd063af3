package source

import (
	"cmp"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ChartPlugin is the built-in plugin that runs helm.
const ChartPlugin = "HelmChartInflationGenerator"

// Chart is the config of that plugin: an entry of helmCharts, together with helmGlobals.
type Chart struct {
	types.HelmGlobals
	types.HelmChart
}

// Charts returns the kustomization's charts.
func (k *Kustomization) Charts() []Chart {
	charts := make([]Chart, len(k.Spec.HelmCharts))
	for i, chart := range k.Spec.HelmCharts {
		charts[i] = Chart{*cmp.Or(k.Spec.HelmGlobals, &types.HelmGlobals{}), chart}
	}
	return charts
}

// ChartEntry says where one of Charts is written. Those of the old field come last.
func (k *Kustomization) ChartEntry(index int) (field string, entry int) {
	if own := len(manifest.Items(k.Node("helmCharts"))); index >= own {
		return "helmChartInflationGenerator", index - own
	}
	return "helmCharts", index
}

// dir is where the chart lies, or where helm puts it when it pulls it.
func (c Chart) dir() string {
	home := cmp.Or(c.ChartHome, types.HelmDefaultHome)
	if c.Version != "" && c.Repo != "" {
		home = filepath.Join(home, c.Name+"-"+c.Version)
	}
	return filepath.Join(home, c.Name)
}

// followChart reads all that helm will read.
func (w *walk) followChart(k *Kustomization, chart Chart, pos finding.Pos) {
	w.top().contents.HasChart = true
	dir := w.graph.name(k, chart.dir())
	switch {
	case !w.options.Helm:
		w.fail(finding.At(pos, "a Helm chart needs the helm program, which this target may not run").Then("set helm: true on the target"))
		return
	case chart.Name == "":
		w.fail(finding.At(pos, "the chart has no name").Then("add name"))
		return
	case w.files.IsDir(dir):
		if err := eachChartFile(w.files, dir, func(name string) error { _, err := w.read(name); return err }); err != nil {
			w.fail(Unreadable(pos, "the chart "+dir, err))
		}
	case chart.Repo != "":
		w.needRemote(pos, chart.Repo)
	default:
		w.fail(finding.At(pos, "there is no chart at %s", dir).Then("correct name or helmGlobals.chartHome, or add repo"))
	}
	for _, values := range append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...) {
		// A file within a chart that helm has yet to pull is not there.
		if name := w.graph.name(k, values); values != "" && (w.files.IsDir(dir) || !tree.Within(dir, name)) {
			ref := Ref{Role: Settings, Field: manifest.Path{"helmCharts"}, Pos: pos, Value: values}
			if i := slices.IndexFunc(k.Refs, func(own Ref) bool { return own.Field[0] == "helmCharts" && own.Value == values }); i >= 0 {
				ref = k.Refs[i]
			}
			w.follow(k, ref)
		}
	}
}

// ChartFiles returns the files that helm reads for a local chart, by their names in the tree.
func (g *Graph) ChartFiles(k *Kustomization, chart Chart) (map[string][]byte, error) {
	dir := g.name(k, chart.dir())
	switch {
	case !g.options.Helm:
		return nil, finding.New("a Helm chart needs the helm program, which this target may not run").Then("set helm: true on the target")
	case !g.tree.IsDir(dir) && chart.Repo != "":
		return nil, ErrRemote
	}
	files := map[string][]byte{}
	for _, values := range chart.AdditionalValuesFiles {
		file, err := g.Open(k, values)
		if err != nil {
			return nil, err
		}
		files[g.name(k, values)] = file.Data
	}
	return files, eachChartFile(g.tree, dir, func(name string) error {
		file, err := g.tree.Read(name)
		if err == nil {
			files[name] = file.Data
		}
		return err
	})
}
