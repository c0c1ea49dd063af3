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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *checker) checkService(index int) {
	service := c.Objects[index]
	selector := manifest.Get(service.Node, "spec", "selector")
	if !manifest.IsMap(selector) || len(selector.Content) == 0 ||
		manifest.Text(service.Node, "spec", "type") == "ExternalName" {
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
	candidates := slice.Filter(c.pods, func(p pod) bool { return isMeantFor(service, selector, p) })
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
		note := workload + " has the labels, but is in another namespace"
		c.report(namespaceOf(index), found.Then("put the two into one namespace"), namespaceOf(nearest.index), note)
		return
	}
	at := Place{index, manifest.Path{"spec", "selector", unmet[0]}}
	note := fmt.Sprintf("the Pods of %s lack %s: %s", workload, unmet[0], manifest.Text(selector, unmet[0]))
	c.report(at, found.Then("make the selector and the Pod's labels agree"), nearest.place("metadata", "labels"), note)
}

// mayLabelItself reports whether a selector only adds labels to a StatefulSet's.
// Such Pods often mark their leader as they run.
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
	return len(unmet) > 0 && slice.All(unmet, func(key string) bool {
		return isTypo(manifest.Text(selector, key), manifest.Text(p.get("metadata", "labels", key)))
	})
}

func (c *checker) checkTargetPort(at Place, selected []pod) {
	target := c.node(at)
	if target == nil || target.Value == "" || manifest.ScalarOf(target).Type != "string" ||
		placeholder.Any.In(target.Value) {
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
		note = "the Pods that it selects have the ports " + strings.Join(slice.Unique(names), ", ")
	}
	found := finding.New("the Service %q sends to the port %q, which no container of its Pods has",
		c.Objects[at.Object].ID.Name, target.Value).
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
	isHere := func(o manifest.Object) bool { return c.mayShareNamespace(o.ID.Namespace, namespace) }
	service := func(fits func(o manifest.Object) bool) int {
		return slices.IndexFunc(c.Objects, func(o manifest.Object) bool { return isCore(o, "Service") && fits(o) })
	}
	isCalled := func(o manifest.Object) bool { return isHere(o) && mayBeOneName(o.ID.Name, name) }
	if name == "" || service(isCalled) >= 0 {
		return
	}
	elsewhere := service(func(o manifest.Object) bool { return o.ID.Name == name })
	if elsewhere >= 0 {
		found := finding.New("a webhook calls the Service %q in the namespace %q, where the manifest does not have it",
			name, namespace).
			Then("correct the namespace")
		note := fmt.Sprintf("the Service is in %q", c.Objects[elsewhere].ID.Namespace)
		c.report(Place{at.Object, at.Path.Key("namespace")}, found, namespaceOf(elsewhere), note)
		return
	}
	// If kustomize missed the reference, that has the old namespace as well as the old name.
	nearest := service(func(o manifest.Object) bool {
		return isTypo(o.ID.Name, name) || isRenamed(o.ID.Name, name) && (isHere(o) || strings.HasSuffix(o.ID.Name, name))
	})
	found := finding.New("a webhook calls the Service %q, which the manifest does not have", name).
		Then("correct the name, or add the Service")
	at.Path = at.Path.Key("name")
	switch {
	case nearest >= 0:
		note := fmt.Sprintf("the nearest is %q", c.Objects[nearest].ID.Name)
		c.report(at, found, nameOf(nearest), note)
	case c.ownsNamespace(namespace):
		c.report(at, found, Place{}, "")
	}
}
