package page

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// findAddons returns what a template installs, each as a phrase of Markdown: the images of its workloads,
// of the manifests that its machines and its ClusterResourceSets get, and its Helm charts.
func (t *template) findAddons() []string {
	var phrases []string
	for _, object := range t.objects {
		switch {
		case capi.ClusterResourceSet.Is(object):
			for _, resource := range manifest.Items(manifest.Get(object.Node, "spec", "resources")) {
				phrases = append(phrases, t.appliedFrom(manifest.Text(resource, "kind"), manifest.Text(resource, "name"))...)
			}
		case capi.HelmChartProxy.Is(object):
			phrases = append(phrases, t.chartOf(object.Node, "chartName"))
		case object.ID.Group != "" || object.ID.Kind == "Pod": // a ConfigMap or a Secret installs nothing by itself
			phrases = append(phrases, t.addonsIn(object.Node)...)
		}
	}
	return slice.Unique(phrases)
}

// appliedFrom says what a ClusterResourceSet applies from one of its resources.
func (t *template) appliedFrom(kind, name string) (phrases []string) {
	holder := "the manifests in the " + markup.Text(kind) + " " + markup.Code(t.example(name))
	i := t.find(kind, name)
	switch {
	case i < 0:
		return []string{holder + " (not in the template)"}
	case kind == "Secret": // nothing of its content may be shown
		return []string{holder}
	}
	data := manifest.Get(t.objects[i].Node, "data")
	if data == nil {
		return nil
	}
	for _, value := range append([]*yaml.Node{data}, data.Content...) {
		if placeholder.Variable.IsAll(value.Value) {
			phrases = append(phrases, "the manifests in "+markup.Code(placeholder.Plain(strings.TrimSpace(value.Value))))
		}
	}
	return append(phrases, t.addonsIn(data)...)
}

func (t *template) chartOf(object *yaml.Node, nameField string) string {
	spec := manifest.Get(object, "spec")
	chart := "the Helm chart " + markup.Code(t.example(manifest.Text(spec, nameField)))
	if version := t.example(manifest.Text(spec, "version")); version != "" {
		return chart + " at " + markup.Code(version)
	}
	return chart + " at its latest version"
}

// addonsIn also looks into texts that hold manifests, such as the file of a static Pod.
func (t *template) addonsIn(node *yaml.Node) (phrases []string) {
	if manifest.Text(node, "kind") == "HelmChart" { // as k3s and RKE2 install them
		return []string{t.chartOf(node, "chart")}
	}
	for _, container := range image.Containers(node) {
		if name := manifest.Text(container, "image"); name != "" {
			phrases = append(phrases, markup.Code(t.example(name)))
		}
	}
	manifest.Walk(node, func(at manifest.Path, text *yaml.Node) {
		if !mayHoldAddon(text.Value) || secret.At(at, node).IsOpaque() {
			return
		}
		documents, err := unfilled.Embedded(text.Value)
		if err != nil {
			phrases = append(phrases, "more, from a text that is not plain YAML")
		}
		for _, document := range documents {
			phrases = append(phrases, t.addonsIn(document)...)
		}
	})
	return phrases
}

var hasContainers = matcher(`(?s)\bcontainers"?:.*\bimage"?:`)

func mayHoldAddon(text string) bool {
	return strings.Contains(text, "kind: HelmChart\n") || strings.Contains(text, "containers") && hasContainers(text)
}
