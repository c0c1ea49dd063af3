package wiring

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// named is a service account, a ConfigMap or a Secret, where it is defined or where a Pod needs it.
type named struct {
	kind, namespace, name string
	at                    Place
}

// referenceKinds gives the kind that a field of a Pod names, by its parent's key and its own.
var referenceKinds = map[[2]string]string{
	{"spec", "serviceAccountName"}: "ServiceAccount",
	{"spec", "serviceAccount"}:     "ServiceAccount",
	{"configMap", "name"}:          "ConfigMap",
	{"configMapRef", "name"}:       "ConfigMap",
	{"configMapKeyRef", "name"}:    "ConfigMap",
	{"secret", "name"}:             "Secret",
	{"secret", "secretName"}:       "Secret",
	{"secretRef", "name"}:          "Secret",
	{"secretKeyRef", "name"}:       "Secret",
	{"imagePullSecrets", "name"}:   "Secret",
}

// references returns what a Pod names, and whether it starts without that.
func (p pod) references() (required, optional []named) {
	spec := p.get("spec")
	if spec == nil {
		return nil, nil
	}
	manifest.Walk(spec, func(at manifest.Path, node *yaml.Node) {
		if len(at) == 0 || node.Value == "" {
			return
		}
		place := p.place(slices.Concat([]string{"spec"}, at)...)
		parent, key := place.Path[len(place.Path)-2], at[len(at)-1]
		if at[0] == "imagePullSecrets" {
			parent = at[0]
		}
		reference := named{referenceKinds[[2]string{parent, key}], p.ID.Namespace, node.Value, place}
		switch {
		case reference.kind == "":
		case manifest.IsTrue(manifest.Get(at[:len(at)-1].In(spec), "optional")):
			optional = append(optional, reference)
		default:
			required = append(required, reference)
		}
	})
	return required, optional
}

// definitions returns what the manifest creates, with the Secrets of cert-manager's Certificates.
func (c *checker) definitions() (all []named) {
	for i, o := range c.Objects {
		switch {
		case isCore(o, "ServiceAccount"), isCore(o, "ConfigMap"), isCore(o, "Secret"):
			all = append(all, named{o.ID.Kind, o.ID.Namespace, o.ID.Name, Place{i, manifest.Path{"metadata", "name"}}})
		case o.ID.Kind == "Certificate" && o.ID.Group == "cert-manager.io":
			at := Place{i, manifest.Path{"spec", "secretName"}}
			all = append(all, named{"Secret", o.ID.Namespace, manifest.Text(c.node(at)), at})
		}
	}
	return all
}

// checkPodReferences reports only near misses, since users often create a Secret or a ConfigMap themselves.
func (c *checker) checkPodReferences() {
	var needed, used []named
	for _, p := range c.pods {
		required, optional := p.references()
		needed, used = append(needed, required...), slices.Concat(used, required, optional)
	}
	defined := c.definitions()
	for _, reference := range needed {
		isDefault := reference.kind == "ServiceAccount" && reference.name == "default"
		if isDefault || slices.ContainsFunc(defined, func(other named) bool { return c.mayBeSame(reference, other) }) {
			continue
		}
		i := slices.IndexFunc(defined, func(other named) bool { return c.isNearMiss(reference, other, used) })
		if i < 0 {
			continue
		}
		workload := c.Objects[reference.at.Object].ID
		found := finding.New("the %s %q needs the %s %q, which the manifest does not have", workload.Kind, workload.Name, reference.kind, reference.name).
			Marking(reference.name).Then("correct the name")
		c.report(reference.at, found, defined[i].at, fmt.Sprintf("the nearest is %q", defined[i].name))
	}
}

func (c *checker) areBeside(a, b named) bool {
	return a.kind == b.kind && c.mayShareNamespace(a.namespace, b.namespace)
}

func (c *checker) mayBeSame(a, b named) bool {
	return c.areBeside(a, b) && placeholder.MayEqual(a.name, b.name)
}

// isNearMiss takes a name with a prefix or a suffix only if no Pod uses that object, since related objects are often named so.
func (c *checker) isNearMiss(reference, defined named, used []named) bool {
	if !c.areBeside(reference, defined) {
		return false
	}
	isUsed := slices.ContainsFunc(used, func(other named) bool { return c.mayBeSame(other, defined) })
	return isTypo(reference.name, defined.name) || !isUsed && isRenamed(reference.name, defined.name)
}
