package lint

import (
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

var (
	// clusterctlName matches the files that clusterctl looks for in a provider's release.
	clusterctlName = regexp.MustCompile(`^(cluster-template|clusterclass-|(core|infrastructure|bootstrap|control-plane|ipam|runtime-extension|addon)-components)`)
	upperCaseUse   = regexp.MustCompile(`(^|[^$])\$\{?\s*[A-Z]`)
)

// goesThroughClusterctl tells a template from a manifest that is applied as it is, with a script's ${x} in it.
func (t *template) goesThroughClusterctl() bool {
	if matchesAny(t.project.settings.Clusterctl, t.name) {
		return true
	}
	if t.target != nil && t.target.Entry.Processor == "envsubst" { // it has done clusterctl's work
		return false
	}
	if clusterctlName.MatchString(path.Base(t.name)) || slices.ContainsFunc(t.objects, (*object).isProviderComponent) {
		return true
	}
	return (t.isGiven || slices.ContainsFunc(t.objects, (*object).isClusterAPI)) && slices.ContainsFunc(t.objects, (*object).hasVariableOutsideScripts)
}

func (o *object) isProviderComponent() bool {
	return manifest.Get(o.Node, "metadata", "labels", "cluster.x-k8s.io/provider") != nil
}

func (o *object) hasVariableOutsideScripts() (has bool) {
	if o.ID.Kind == crdKind { // its descriptions are prose
		return false
	}
	manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
		has = has || upperCaseUse.MatchString(node.Value) && !(&lineValue{object: o, path: at, node: node}).isScript()
	})
	return has
}
