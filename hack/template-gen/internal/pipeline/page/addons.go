package page

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// addon is something that a template installs.
type addon struct {
	phrase string // in Markdown
	name   string // of an image or a chart, which is the same in each version
}

func compareAddons(a, b addon) int { return strings.Compare(a.phrase, b.phrase) }

func isSameAddon(a, b addon) bool { return a.name != "" && a.name == b.name }

// findAddons returns the images of a template's workloads, those of the
// manifests that its machines and its ClusterResourceSets get, and its Helm charts.
func (t *template) findAddons() (addons []addon) {
	for _, object := range t.objects {
		switch {
		case capi.ClusterResourceSet.Is(object):
			for _, resource := range manifest.Items(manifest.Get(object.Node, "spec", "resources")) {
				kind, name := manifest.Text(resource, "kind"), manifest.Text(resource, "name")
				addons = append(addons, t.appliedFrom(kind, name)...)
			}
		case capi.HelmChartProxy.Is(object):
			addons = append(addons, t.chartOf(object.Node, "chartName"))
		case object.ID.Group != "" || object.ID.Kind == "Pod": // a ConfigMap or a Secret installs nothing by itself
			addons = append(addons, t.addonsIn(object.Node)...)
		}
	}
	slices.SortFunc(addons, compareAddons)
	return slices.Compact(addons)
}

// appliedFrom says what a ClusterResourceSet applies from one of its resources.
func (t *template) appliedFrom(kind, name string) (addons []addon) {
	holder := "the manifests in the " + markup.Text(kind) + " " + markup.Code(t.example(name))
	i := t.find(kind, name)
	switch {
	case i < 0:
		return []addon{{phrase: holder + " (not in the template)"}}
	case kind == "Secret": // nothing of its content may be shown
		return []addon{{phrase: holder}}
	}
	data := manifest.Get(t.objects[i].Node, "data")
	if data == nil {
		return nil
	}
	for _, value := range append([]*yaml.Node{data}, data.Content...) {
		if placeholder.Variable.IsAll(value.Value) {
			variable := placeholder.Plain(strings.TrimSpace(value.Value))
			addons = append(addons, addon{phrase: "the manifests in " + markup.Code(variable)})
		}
	}
	return append(addons, t.addonsIn(data)...)
}

func (t *template) chartOf(object *yaml.Node, nameField string) addon {
	spec := manifest.Get(object, "spec")
	chart := "the Helm chart " + markup.Code(t.example(manifest.Text(spec, nameField)))
	if version := t.example(manifest.Text(spec, "version")); version != "" {
		return addon{chart + " at " + markup.Code(version), chart}
	}
	return addon{chart + " at its latest version", chart}
}

// addonsIn also looks into texts that hold manifests, such as the file of a static Pod.
func (t *template) addonsIn(node *yaml.Node) (addons []addon) {
	if manifest.Text(node, "kind") == "HelmChart" { // as k3s and RKE2 install them
		return []addon{t.chartOf(node, "chart")}
	}
	for _, container := range image.Containers(node) {
		if full := t.example(manifest.Text(container, "image")); full != "" {
			name, _ := image.Split(full)
			addons = append(addons, addon{markup.Code(full), name})
		}
	}
	manifest.Walk(node, func(at manifest.Path, text *yaml.Node) {
		if !mayHoldAddon(text.Value) || secret.At(at, node).IsOpaque() {
			return
		}
		documents, err := unfilled.Embedded(text.Value)
		if err != nil {
			addons = append(addons, addon{phrase: "more, from a text that is not plain YAML"})
		}
		for _, document := range documents {
			addons = append(addons, t.addonsIn(document)...)
		}
	})
	return addons
}

var containersWithImage = memo.Regexp(`(?s)\bcontainers"?:.*\bimage"?:`)

func mayHoldAddon(text string) bool {
	return strings.Contains(text, "kind: HelmChart\n") ||
		strings.Contains(text, "containers") && containersWithImage().MatchString(text)
}
