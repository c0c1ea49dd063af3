package source

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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
	globals := *cmp.Or(k.Spec.HelmGlobals, &types.HelmGlobals{})
	return slice.Map(k.Spec.HelmCharts, func(chart types.HelmChart) Chart { return Chart{globals, chart} })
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
	if err := w.options.checkHelm(pos); err != nil {
		w.fail(err)
		return
	}
	if chart.Name == "" {
		w.fail(finding.At(pos, "the chart has no name").Then("add name"))
		return
	}
	home := w.localName(k, chart.dir())
	dir, err := w.findChart(k, chart, pos, w.fetchAndNote)
	w.fail(err)
	if dir != "" {
		w.charts = append(w.charts, usedChart{k, chart})
		w.readChart(dir, pos)
	}
	for _, values := range append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...) {
		if values == "" || dir != home && tree.Within(home, w.localName(k, values)) { // read with the pulled chart
			continue
		}
		ref := Ref{Role: Settings, Field: manifest.Path{"helmCharts"}, Pos: pos, Value: values}
		namesValues := func(own Ref) bool { return own.Field[0] == "helmCharts" && own.Value == values }
		if i := slices.IndexFunc(k.Refs, namesValues); i >= 0 {
			ref = k.Refs[i]
		}
		w.follow(k, ref)
	}
}

func (w *walk) readChart(dir string, pos finding.Pos) {
	err := eachChartFile(w.tree, dir, func(name string) error {
		_, err := w.read(name)
		return err
	})
	if err != nil {
		w.fail(Unreadable(pos, "the chart "+dir, err))
	}
}

// checkHelm returns why the chart at pos may not be rendered, or nil.
func (o Options) checkHelm(pos finding.Pos) error {
	switch {
	case !o.Helm:
		return finding.At(pos, "a Helm chart needs the helm program, which this target may not run").
			Then("set helm: true on the target")
	case o.NoExec:
		return finding.At(pos, "a Helm chart needs the helm program, which --no-exec forbids").
			Then("run without --no-exec if you trust this config")
	}
	return nil
}

// usedChart is a chart, and the kustomization that its paths are relative to.
type usedChart struct {
	k *Kustomization
	Chart
}

type fetchFunc func(*Kustomization, remote.Request) (name string, err error)

// findChart returns the directory of a chart, and pulls the chart if it must. As in kustomize, a
// copy in the chart's home wins, unless the lock has the chart: kustomize leaves such copies behind.
func (g *Graph) findChart(k *Kustomization, chart Chart, pos finding.Pos, fetch fetchFunc) (dir string, err error) {
	home := g.localName(k, chart.dir())
	if pulled := g.pulled[home]; pulled != "" {
		return pulled, nil
	}
	request := remote.Request{
		Pos: pos, URL: chart.Repo, ConfigHome: k.HelmConfigHome(chart),
		Chart: chart.Name, Version: chart.Version, Devel: chart.Devel,
	}
	entry, err := g.tree.Stat(home)
	switch {
	case errors.Is(err, tree.ErrOutside) && tree.IsRemote(k.Dir):
		return "", Unreadable(pos, "the chart "+chart.dir(), err)
	case entry.IsDir && (chart.Repo == "" || !g.options.Remote || !g.tree.Locks(request.String())):
		if chart.Repo != "" {
			g.ChartCopies = append(g.ChartCopies, ChartCopy{home, pos})
		}
		return home, nil
	case chart.Repo == "":
		return "", finding.At(pos, "there is no chart at %s", home).
			Then("correct name or helmGlobals.chartHome, or add repo")
	case strings.Contains(chart.Name+" "+chart.Version, ".."):
		return "", finding.At(pos, "the name and the version of a chart to pull cannot have .. in them").
			Then("correct them")
	}
	dir, err = fetch(k, request)
	if dir != "" {
		g.pulled[home] = dir
	}
	return dir, err
}

// ChartCopy is a directory of the project that stands in for a chart which has a repo.
type ChartCopy struct {
	Dir string
	Pos finding.Pos
}
