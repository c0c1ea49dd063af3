package topology

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// KubeadmOutcomesByDefault is KubeadmOutcomes for a Cluster that sets only the variables without a default.
// It returns nothing if the class has no defaults.
func (c *Class) KubeadmOutcomesByDefault(version string) []Outcome {
	if c.isUnreadable {
		return nil
	}
	declared, given := c.spec.get("variables").items(), manifest.List()
	for _, variable := range declared {
		if !variable.get("schema", "openAPIV3Schema", "default").isSet() {
			given.Content = append(given.Content, entries{"name": quoted(variable.text("name")), "value": c.unknown()}.node())
		}
	}
	if len(given.Content) == len(declared) {
		return nil
	}
	cluster := c.anyCluster()
	setAt(cluster.Node, manifest.Path{"spec", "topology", "variables"}, given)
	outcomes := c.KubeadmOutcomes(&cluster, version)
	for i := range outcomes {
		outcomes[i].sources = []manifest.Object{c.spec.Object} // the Cluster is written nowhere
	}
	return outcomes
}
