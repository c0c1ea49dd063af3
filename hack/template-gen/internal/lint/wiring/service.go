package wiring

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

func (c *checker) checkService(index int) {
	service := c.Objects[index]
	selector := manifest.Get(service.Node, "spec", "selector")
	if !manifest.IsMap(selector) || len(selector.Content) == 0 || manifest.Text(service.Node, "spec", "type") == "ExternalName" {
		return
	}
	var selected []pod
	for _, p := range c.pods {
		if c.mayShareNamespace(p.ID.Namespace, service.ID.Namespace) && len(p.unmet(selector)) == 0 {
			selected = append(selected, p)
		}
	}
	if len(selected) == 0 {
		c.explainNoPod(index, selector)
		return
	}
	ports := manifest.Path{"spec", "ports"}
	for i := range manifest.Items(ports.In(service.Node)) {
		c.checkTargetPort(Place{index, ports.Index(i).Key("targetPort")}, selected)
	}
}

// addedLabels are those that Kubernetes' controllers put on the Pods that they create.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash", "pod-template-hash",
	"job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// unmet returns the keys of a selector that the Pod's labels fail, whatever is filled in.
func (p pod) unmet(selector *yaml.Node) (keys []string) {
	labels := p.get("metadata", "labels")
	if labels != nil && placeholder.Any.In(labels.Value) {
		return nil
	}
	for key, wanted := range manifest.Fields(selector) {
		isMet := slices.Contains(addedLabels, key.Value)
		for name, value := range manifest.Fields(labels) {
			isMet = isMet || placeholder.MayEqual(key.Value, name.Value) && placeholder.MayEqual(wanted.Value, value.Value)
		}
		if !isMet {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// explainNoPod reports a Service that selects nothing, if it is evidently meant for a Pod of the manifest.
func (c *checker) explainNoPod(index int, selector *yaml.Node) {
	service := c.Objects[index]
	candidates := slices.DeleteFunc(slices.Clone(c.pods), func(p pod) bool { return !isMeantFor(service, selector, p) })
	if len(candidates) == 0 && c.ownsNamespace(service.ID.Namespace) {
		candidates = c.pods
	}
	if len(candidates) == 0 {
		return
	}
	nearest := slices.MinFunc(candidates, func(a, b pod) int { return len(a.unmet(selector)) - len(b.unmet(selector)) })
	if nearest.mayLabelItself(selector) {
		return
	}
	found := finding.New("the Service %q selects no Pod of its manifest", service.ID.Name)
	workload := fmt.Sprintf("the %s %q", nearest.ID.Kind, nearest.ID.Name)
	unmet := nearest.unmet(selector)
	if len(unmet) == 0 {
		c.report(Place{index, manifest.Path{"metadata", "namespace"}}, found.Then("put the two into one namespace"),
			Place{nearest.index, manifest.Path{"metadata", "namespace"}}, workload+" has the labels, but is in another namespace")
		return
	}
	c.report(Place{index, manifest.Path{"spec", "selector", unmet[0]}}, found.Then("make the selector and the Pod's labels agree"),
		nearest.place("metadata", "labels"), fmt.Sprintf("the Pods of %s lack %s: %s", workload, unmet[0], manifest.Text(selector, unmet[0])))
}

// mayLabelItself reports whether a selector only adds labels to a StatefulSet's. Such Pods often mark their leader as they run.
func (p pod) mayLabelItself(selector *yaml.Node) bool {
	unmet := p.unmet(selector)
	contradicts := slices.ContainsFunc(unmet, func(key string) bool { return p.get("metadata", "labels", key) != nil })
	return p.ID.Kind == "StatefulSet" && !contradicts && len(unmet) > 0 && len(unmet) < len(selector.Content)/2
}

// isMeantFor reports whether a Service is named after a workload, or its selector only misspells the Pod's labels.
func isMeantFor(service manifest.Object, selector *yaml.Node, p pod) bool {
	if service.ID.Name == p.ID.Name {
		return true
	}
	unmet := p.unmet(selector)
	return len(unmet) > 0 && !slices.ContainsFunc(unmet, func(key string) bool {
		return !isTypo(manifest.Text(selector, key), manifest.Text(p.get("metadata", "labels", key)))
	})
}

func (c *checker) checkTargetPort(at Place, selected []pod) {
	target := c.node(at)
	if target == nil || target.Value == "" || manifest.ScalarOf(target).Type != "string" || placeholder.Any.In(target.Value) {
		return
	}
	var names []string
	for _, p := range selected {
		for _, container := range image.Containers(p.get("spec")) {
			ports := manifest.Get(container, "ports")
			if placeholder.Any.In(manifest.Text(container) + manifest.Text(ports)) {
				return
			}
			for _, port := range manifest.Items(ports) {
				names = append(names, manifest.Text(port, "name"))
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if slices.ContainsFunc(names, func(name string) bool { return placeholder.MayEqual(name, target.Value) }) {
		return
	}
	note := fmt.Sprintf("the %s %q names no port", selected[0].ID.Kind, selected[0].ID.Name)
	if len(names) > 0 {
		note = "the Pods that it selects have the ports " + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	found := finding.New("the Service %q sends to the port %q, which no container of its Pods has", c.Objects[at.Object].ID.Name, target.Value).
		Marking(target.Value).Then("give a container's port that name, or correct targetPort")
	c.report(at, found, selected[0].place("spec", "containers"), note)
}

// serviceReferences returns where an object names the Services that the API server calls.
func serviceReferences(o manifest.Object) (paths []manifest.Path) {
	switch o.ID.Kind {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for i := range manifest.Items(manifest.Get(o.Node, "webhooks")) {
			paths = append(paths, manifest.Path{"webhooks"}.Index(i).Key("clientConfig").Key("service"))
		}
	case crdKind:
		paths = append(paths, manifest.Path{"spec", "conversion", "webhook", "clientConfig", "service"})
	}
	return paths
}

func (c *checker) checkWebhook(at Place) {
	name, namespace := manifest.Text(c.node(at), "name"), manifest.Text(c.node(at), "namespace")
	if name == "" {
		return
	}
	nearest := -1
	for i, o := range c.Objects {
		if !isCore(o, "Service") {
			continue
		}
		isHere := c.mayShareNamespace(o.ID.Namespace, namespace)
		switch {
		case isHere && placeholder.MayEqual(o.ID.Name, name):
			return
		case o.ID.Name == name, isTypo(o.ID.Name, name), isRenamed(o.ID.Name, name) && (isHere || strings.HasSuffix(o.ID.Name, name)):
			nearest = i
		}
	}
	found := finding.New("a webhook calls the Service %q, which the manifest does not have", name).
		Then("correct the name, or add the Service; until then, the API server's calls to the webhook fail")
	field := "name"
	switch {
	case nearest < 0 && c.ownsNamespace(namespace):
		c.report(Place{at.Object, at.Path.Key(field)}, found, Place{}, "")
	case nearest >= 0:
		service := c.Objects[nearest].ID
		if service.Name == name {
			field = "namespace"
			found = finding.New("a webhook calls the Service %q in the namespace %q, and the manifest has it in %q", name, namespace, service.Namespace).
				Then("correct the namespace")
		}
		c.report(Place{at.Object, at.Path.Key(field)}, found, Place{nearest, manifest.Path{"metadata", field}}, fmt.Sprintf("the nearest is the Service %q", service.Name))
	}
}
