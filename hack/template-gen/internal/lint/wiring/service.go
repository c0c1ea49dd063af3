package wiring

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/image"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (c *checker) checkService(service *project.Placed) {
	selector := manifest.Get(service.Node, "spec", "selector")
	isExternal := manifest.Text(service.Node, "spec", "type") == "ExternalName"
	if isExternal || !manifest.IsMap(selector) || len(selector.Content) == 0 {
		return
	}
	selected := slice.Filter(c.pods, func(p pod) bool {
		return c.mayShareNamespace(p.ID.Namespace, service.ID.Namespace) && len(p.unmet(selector)) == 0
	})
	if len(selected) == 0 {
		c.explainNoPod(service, selector)
		return
	}
	ports := manifest.Path{"spec", "ports"}
	for i := range manifest.Items(ports.In(service.Node)) {
		c.checkTargetPort(place{service, ports.Index(i).Key("targetPort")}, selected)
	}
}

// addedLabels are those that Kubernetes' controllers put on the Pods that they create.
var addedLabels = []string{
	"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index", "controller-revision-hash",
	"pod-template-hash", "job-name", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-completion-index",
}

// unmet returns the keys of a selector that the Pod's labels fail, whatever is filled in.
func (p pod) unmet(selector *yaml.Node) (keys []string) {
	labels := p.get("metadata", "labels")
	if labels != nil && placeholder.Any.In(labels.Value) {
		return nil
	}
	for key, wanted := range manifest.Fields(selector) {
		if !slices.Contains(addedLabels, key.Value) && !mayHaveLabel(labels, key.Value, wanted.Value) {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

func mayHaveLabel(labels *yaml.Node, key, value string) bool {
	for ownKey, ownValue := range manifest.Fields(labels) {
		if placeholder.MayEqual(key, ownKey.Value) && placeholder.MayEqual(value, ownValue.Value) {
			return true
		}
	}
	return false
}

// explainNoPod reports a Service that selects nothing, if it is evidently meant for a Pod of the manifest.
func (c *checker) explainNoPod(service *project.Placed, selector *yaml.Node) {
	candidates := slice.Filter(c.pods, func(p pod) bool { return isMeantFor(service, selector, p) })
	if len(candidates) == 0 && c.ownsNamespace(service.ID.Namespace) {
		candidates = c.pods
	}
	if len(candidates) == 0 {
		return
	}
	byMisses := func(a, b pod) int { return len(a.unmet(selector)) - len(b.unmet(selector)) }
	nearest := slices.MinFunc(candidates, byMisses)
	if nearest.mayLabelItself(selector) {
		return
	}
	found := finding.New("the Service %q selects no Pod of its manifest", service.ID.Name)
	workload := fmt.Sprintf("the %s %q", nearest.ID.Kind, nearest.ID.Name)
	unmet := nearest.unmet(selector)
	if len(unmet) == 0 {
		found.Noting(namespaceOf(nearest.Placed).pos(), "%s has the labels, but is in another namespace", workload)
		c.report(namespaceOf(service), found.Then("put the two into one namespace"))
		return
	}
	found.Then("make the selector and the Pod's labels agree").Noting(nearest.below("metadata", "labels").pos(),
		"the Pods of %s lack %s: %s", workload, unmet[0], manifest.Text(selector, unmet[0]))
	c.report(place{service, manifest.Path{"spec", "selector", unmet[0]}}, found)
}

// mayLabelItself reports whether a selector only adds labels to a StatefulSet's.
// Such Pods often mark their leader as they run.
func (p pod) mayLabelItself(selector *yaml.Node) bool {
	unmet := p.unmet(selector)
	contradicts := slices.ContainsFunc(unmet, func(key string) bool { return p.get("metadata", "labels", key) != nil })
	return p.ID.Kind == "StatefulSet" && !contradicts && len(unmet) > 0 && len(unmet) < len(selector.Content)/2
}

// isMeantFor reports whether a Service is named after a workload, or its selector only names
// the workload or misspells the Pod's labels.
func isMeantFor(service *project.Placed, selector *yaml.Node, p pod) bool {
	isNear := func(key string) bool {
		wanted := manifest.Text(selector, key)
		return wanted == p.ID.Name || isTypo(wanted, manifest.Text(p.get("metadata", "labels", key)))
	}
	unmet := p.unmet(selector)
	return service.ID.Name == p.ID.Name || len(unmet) > 0 && slice.All(unmet, isNear)
}

func (c *checker) checkTargetPort(at place, selected []pod) {
	target := at.get()
	isName := manifest.Text(target) != "" && manifest.ScalarOf(target).Type == "string"
	if !isName || placeholder.Any.In(target.Value) {
		return
	}
	names, areKnown := portNames(selected)
	mayBeTarget := func(name string) bool { return placeholder.MayEqual(name, target.Value) }
	if !areKnown || slices.ContainsFunc(names, mayBeTarget) {
		return
	}
	note := fmt.Sprintf("the %s %q names no port", selected[0].ID.Kind, selected[0].ID.Name)
	if len(names) > 0 {
		note = "the Pods that it selects have the ports " + strings.Join(slice.Unique(names), ", ")
	}
	const cause = "the Service %q sends to the port %q, which no container of its Pods has"
	found := finding.New(cause, at.ID.Name, target.Value).
		Marking(target.Value).Then("give a container's port that name, or correct targetPort")
	c.report(at, found.Noting(selected[0].below("spec", "containers").pos(), "%s", note))
}

// portNames returns the names of some Pods' ports. They are not known if a placeholder stands for a list of ports.
func portNames(pods []pod) (names []string, areKnown bool) {
	containers := slice.FlatMap(pods, func(p pod) []*yaml.Node { return image.Containers(p.get("spec")) })
	for _, container := range containers {
		ports := manifest.Get(container, "ports")
		if placeholder.Any.In(manifest.Text(container) + manifest.Text(ports)) {
			return nil, false
		}
		for _, port := range manifest.Items(ports) {
			if name := manifest.Text(port, "name"); name != "" {
				names = append(names, name)
			}
		}
	}
	return names, true
}

// serviceReferences returns where an object names the Services that the API server calls.
func serviceReferences(o *project.Placed) (paths []manifest.Path) {
	switch o.ID.Kind {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for i := range manifest.Items(manifest.Get(o.Node, "webhooks")) {
			paths = append(paths, manifest.Path{"webhooks"}.Index(i).Key("clientConfig").Key("service"))
		}
	case crd.Kind:
		paths = append(paths, manifest.Path{"spec", "conversion", "webhook", "clientConfig", "service"})
	}
	return paths
}

func (c *checker) checkWebhook(at place) {
	name, namespace := manifest.Text(at.get("name")), manifest.Text(at.get("namespace"))
	services := slice.Filter(c.Objects, func(o *project.Placed) bool { return isCore(o, "Service") })
	isHere := func(o *project.Placed) bool { return c.mayShareNamespace(o.ID.Namespace, namespace) }
	isCalled := func(o *project.Placed) bool { return isHere(o) && mayBeOneName(o.ID.Name, name) }
	if name == "" || slices.ContainsFunc(services, isCalled) {
		return
	}
	if elsewhere := slice.Find(services, func(o *project.Placed) bool { return o.ID.Name == name }); elsewhere != nil {
		found := finding.New("a webhook calls the Service %q in the namespace %q, where the manifest does not have it",
			name, namespace).Then("correct the namespace")
		found.Noting(namespaceOf(elsewhere).pos(), "the Service is in %q", elsewhere.ID.Namespace)
		c.report(at.below("namespace"), found)
		return
	}
	nearest := slice.Find(services, func(o *project.Placed) bool {
		// If kustomize's namePrefix missed the reference, the reference has the old namespace too.
		mayBeMeant := isHere(o) || strings.HasSuffix(o.ID.Name, name)
		return isTypo(o.ID.Name, name) || mayBeMeant && isRenamed(o.ID.Name, name)
	})
	found := finding.New("a webhook calls the Service %q, which the manifest does not have", name).
		Then("correct the name, or add the Service")
	if nearest != nil {
		found.Noting(nameOf(nearest).pos(), "the nearest is %q", nearest.ID.Name)
	}
	if nearest != nil || c.ownsNamespace(namespace) {
		c.report(at.below("name"), found)
	}
}
