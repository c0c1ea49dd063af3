package vars

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// ClassOf returns the name of the ClusterClass that a Cluster uses, and the class's
// namespace if the Cluster gives one. name is nil for any other object.
func ClassOf(object manifest.Object) (name *yaml.Node, namespace string) {
	topology := manifest.Get(object.Node, "spec", "topology")
	switch {
	case object.ID.Kind != "Cluster":
	case object.APIVersion == "cluster.x-k8s.io/v1beta2" && manifest.Text(topology, "classRef", "name") != "":
		return manifest.Get(topology, "classRef", "name"), manifest.Text(topology, "classRef", "namespace")
	case object.APIVersion == "cluster.x-k8s.io/v1beta1" && manifest.Text(topology, "class") != "":
		return manifest.Get(topology, "class"), manifest.Text(topology, "classNamespace")
	}
	return nil, ""
}

// ClassFile is the file that clusterctl reads a ClusterClass from, next to the cluster template.
func ClassFile(class string) string { return "clusterclass-" + class + ".yaml" }
