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
	kind, name string
	at         place
}

const serviceAccount = "ServiceAccount"

// referenceKinds gives the kind that a field of a Pod names, by its parent's key and its own.
var referenceKinds = map[[2]string]string{
	{"spec", "serviceAccountName"}: serviceAccount,
	{"spec", "serviceAccount"}:     serviceAccount,
	{"configMap", "name"}:          "ConfigMap",
	{"configMapRef", "name"}:       "ConfigMap",
	{"configMapKeyRef", "name"}:    "ConfigMap",
	{"secret", "name"}:             "Secret",
	{"secret", "secretName"}:       "Secret",
	{"secretRef", "name"}:          "Secret",
	{"secretKeyRef", "name"}:       "Secret",
	{"imagePullSecrets", "name"}:   "Secret",

	{"nodePublishSecretRef", "name"}: "Secret",
}

// references returns the objects that a Pod names. It starts without the optional ones.
func (p pod) references() (required, optional []named) {
	spec := p.get("spec")
	if spec == nil {
		return nil, nil
	}
	manifest.Walk(spec, func(at manifest.Path, node *yaml.Node) {
		if len(at) == 0 || node.Value == "" {
			return
		}
		field := p.below("spec").below(at...)
		parent, key := field.path[len(field.path)-2], at[len(at)-1]
		if at[0] == "imagePullSecrets" {
			parent = at[0]
		}
		reference := named{referenceKinds[[2]string{parent, key}], node.Value, field}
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
	for _, o := range c.Objects {
		switch {
		case isCore(o, serviceAccount), isCore(o, "ConfigMap"), isCore(o, "Secret"):
			all = append(all, named{o.ID.Kind, o.ID.Name, nameOf(o)})
		case o.ID.Kind == "Certificate" && o.ID.Group == "cert-manager.io":
			at := place{o, manifest.Path{"spec", "secretName"}}
			all = append(all, named{"Secret", manifest.Text(at.get()), at})
		}
	}
	return all
}

// checkPodReferences reports only near misses, since users often create a Secret or a ConfigMap themselves.
func (c *checker) checkPodReferences() {
	var needed, used []named
	for _, p := range c.pods {
		required, optional := p.references()
		needed = append(needed, required...)
		used = slices.Concat(used, required, optional)
	}
	defined := c.definitions()
	for _, reference := range needed {
		isDefault := reference.kind == serviceAccount && reference.name == "default"
		if !isDefault && !c.mayBeAmong(reference, defined) {
			c.reportNearMiss(reference, defined, used)
		}
	}
}

// reportNearMiss reports a missing object if one of the defined objects is nearly that object.
func (c *checker) reportNearMiss(reference named, defined, used []named) {
	for _, other := range defined {
		note, next := c.nearMiss(reference, other, c.mayBeAmong(other, used))
		if note == "" {
			continue
		}
		workload := reference.at.ID
		found := finding.New("the %s %q needs the %s %q, which the manifest does not have",
			workload.Kind, workload.Name, reference.kind, reference.name)
		c.report(reference.at, found.Marking(reference.name).Then("%s", next).Noting(other.at.pos(), "%s", note))
		return
	}
}

// nearMiss says how an object differs from the one that a Pod needs, and what to do. The note is "" if it is not near.
// Related objects often share a name or a part of it, so anything but a typo counts only if no Pod uses the object.
func (c *checker) nearMiss(reference, defined named, isUsed bool) (note, next string) {
	hasKind, hasName := reference.kind == defined.kind, placeholder.Same(reference.name, defined.name)
	isBeside := c.mayShareNamespace(reference.at.ID.Namespace, defined.at.ID.Namespace)
	// Users bring their own Secrets and ConfigMaps, but hardly a service account.
	isOnlyChoice := reference.kind == serviceAccount && c.ownsNamespace(reference.at.ID.Namespace)
	isRenamedCopy := isRenamed(reference.name, defined.name) || isTypoAfterPrefix(reference.name, defined.name)
	isSimilar := isTypo(reference.name, defined.name) || !isUsed && (isOnlyChoice || isRenamedCopy)
	switch {
	case hasKind && isBeside && isSimilar:
		return fmt.Sprintf("the nearest is %q", defined.name), "correct the name"
	case hasKind && hasName && !isUsed:
		return fmt.Sprintf("the object of that name is in the namespace %q", defined.at.ID.Namespace),
			"put the two into one namespace"
	case hasName && isBeside && !isUsed && reference.kind != serviceAccount && defined.kind != serviceAccount:
		return "the object of that name is a " + defined.kind, "give the reference and the object the same kind"
	}
	return "", ""
}

func (c *checker) mayBeAmong(a named, others []named) bool {
	return slices.ContainsFunc(others, func(b named) bool {
		isBeside := c.mayShareNamespace(a.at.ID.Namespace, b.at.ID.Namespace)
		return a.kind == b.kind && isBeside && mayBeOneName(a.name, b.name)
	})
}
