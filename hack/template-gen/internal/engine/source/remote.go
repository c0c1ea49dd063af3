package source

import (
	"path"
	"regexp"
	"strconv"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// These are the spellings for which kustomize's loader goes around the file
// system: a URL in any field, and a git source where a directory may stand.
var (
	urlPattern  = regexp.MustCompile(`(?i)^(https?:|oci://)`)
	repoPattern = regexp.MustCompile(`(?i)^(git::)?((ssh|https?|file)://|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:])`)
	credentials = regexp.MustCompile(`(://)(?:[^/\s]*@)?([^?\s]*)(?:\?[^\s"')]*)?`)
)

func isRemote(value string, mayBeDir bool) bool {
	return urlPattern.MatchString(value) || mayBeDir && repoPattern.MatchString(value)
}

// withoutCredentials drops the user, the password and the query from each URL in a text.
func withoutCredentials(text string) string { return credentials.ReplaceAllString(text, "$1$2") }

func (w *walk) needRemote(pos finding.Pos, url string) {
	if !w.options.Remote {
		w.fail(finding.At(pos, "%.200s is remote, and this target may open no connection", withoutCredentials(url)).
			Then("copy it into the repository, or set remote: true on the target"))
	}
}

func (w *walk) needHelm(pos finding.Pos) {
	if !w.options.Helm {
		w.fail(finding.At(pos, "a Helm chart needs the helm program, and this target may start none").Then("set helm: true on the target"))
	}
}

// checkCharts asks for what a kustomization's charts need. helm pulls a chart
// only if it is not in the chart home yet.
func (w *walk) checkCharts(k *Kustomization) {
	home := "charts"
	if k.Spec.HelmGlobals != nil && k.Spec.HelmGlobals.ChartHome != "" {
		home = k.Spec.HelmGlobals.ChartHome
	}
	for i, chart := range k.Spec.HelmCharts {
		pos := k.Pos("helmCharts", strconv.Itoa(i))
		w.needHelm(pos)
		local := w.graph.name(k, home)
		if chart.Version != "" && chart.Repo != "" {
			local = path.Join(local, chart.Name+"-"+chart.Version)
		}
		// helm may create the directory, so the snapshot is asked only if it may not.
		if w.options.Helm && chart.Repo != "" && !w.options.Remote && !w.files.IsDir(path.Join(local, chart.Name)) {
			w.needRemote(pos, chart.Repo)
		}
	}
}
