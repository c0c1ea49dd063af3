package topology

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const builtinName = "builtin"

// builtinVariables are the names that the webhook allows in valueFrom.variable.
var builtinVariables = slices.Concat(
	builtinsOf("cluster", `name namespace uid topology topology.version topology.class topology.classNamespace
		topology.classRef.name topology.classRef.namespace
		network network.serviceDomain network.services network.pods`),
	builtinsOf("controlPlane", "name replicas version machineTemplate.infrastructureRef.name"),
	builtinsOf(capi.Deployments.Builtin, workerBuiltins),
	builtinsOf(capi.Pools.Builtin, workerBuiltins),
)

const workerBuiltins = "class name topologyName replicas version bootstrap.configRef.name infrastructureRef.name"

func builtinsOf(owner, names string) []string {
	all := []string{builtinName + "." + owner}
	for name := range strings.FieldsSeq(names + " metadata.labels metadata.annotations") {
		all = append(all, all[0]+"."+name)
	}
	return all
}

// isBuiltinField reports whether a Go template can find a value at a chain of fields.
func isBuiltinField(chain []string) bool {
	const depthOfLabels = 4 // builtin.cluster.metadata.labels, below which any key may follow
	if len(chain) > depthOfLabels && chain[2] == "metadata" {
		chain = chain[:depthOfLabels]
	}
	name := strings.Join(chain, ".") + "."
	return slices.ContainsFunc(builtinVariables, func(known string) bool { return strings.HasPrefix(known+".", name) })
}

// The API server picks the Cluster's UID, and the controller ends each name with five random letters.
const (
	exampleUID    = "00000000-0000-0000-0000-000000000000"
	exampleRandom = "xxxxx"
)

func (r *clusterRun) clusterBuiltins() *yaml.Node {
	namespace := cmp.Or(r.cluster.Object.ID.Namespace, placeholder.For(vars.Namespace))
	if r.isFilled() {
		namespace = cmp.Or(r.cluster.Object.ID.Namespace, "default")
	}
	class := capi.ClassOf(r.cluster.Object)
	className, classNamespace := quoted(class.Name), quoted(cmp.Or(class.Namespace, namespace))
	network := r.cluster.get("spec", "clusterNetwork").node
	if !r.isUnknown(network) {
		network = entries{
			"serviceDomain": manifest.Get(network, "serviceDomain"),
			"services":      r.lookup(network, "services", "cidrBlocks"),
			"pods":          r.lookup(network, "pods", "cidrBlocks"),
		}.orNil()
	}
	return entries{
		"name":      quoted(r.cluster.Object.ID.Name),
		"namespace": quoted(namespace),
		"uid":       quoted(exampleUID),
		"metadata":  r.metadata(entries{}, r.cluster.get("metadata").node),
		"network":   network,
		"topology": entries{
			"version": r.version(), "class": className, "classNamespace": classNamespace,
			"classRef": entries{"name": className, "namespace": classNamespace}.node(),
		}.node(),
	}.node()
}

func (r *clusterRun) controlPlaneBuiltins() *yaml.Node {
	own, class := r.topology.get("controlPlane"), r.spec.get("controlPlane")
	template, _ := r.templateOf(r.controlPlaneRef(capi.ControlPlane))
	origin := entries{"annotations": entries{
		capi.ClonedFromNameAnnotation: quoted(template.ID.Name),
		capi.ClonedFromKindAnnotation: quoted(template.ID.Kind + "." + template.ID.Group),
	}.node()}.node()
	fromTemplate := manifest.Get(template.Node, "spec", "template", "metadata")
	fromClass, fromTopology := class.get("metadata").node, r.lookup(own.node, "metadata")
	builtins := entries{
		"name":     r.nameFrom(namingOf(class), capi.WorkerKind{}, ""),
		"version":  r.version(),
		"replicas": r.replicas(own),
		"metadata": r.metadata(entries{}, fromTemplate, fromClass, fromTopology, origin),
	}
	if r.hasControlPlaneMachines() {
		builtins["machineTemplate"] = entries{"infrastructureRef": entries{"name": r.defaultName("")}.node()}.node()
	}
	return builtins.node()
}

func (r *clusterRun) workerBuiltins(kind capi.WorkerKind, worker, class located) *yaml.Node {
	name := worker.text("name")
	reference := entries{"name": r.defaultName(name)}.node()
	fromClass, own := class.versioned(capi.WorkerMetadata).node, worker.get("metadata").node
	return entries{
		"name":              r.nameFrom(namingOf(class), kind, name),
		"class":             quoted(class.text("class")),
		"topologyName":      quoted(name),
		"version":           r.version(),
		"replicas":          r.replicas(worker),
		"metadata":          r.metadata(entries{kind.NameLabel: quoted(name)}, fromClass, own),
		"bootstrap":         entries{"configRef": reference}.node(),
		"infrastructureRef": reference,
	}.node()
}

func (r *clusterRun) replicas(owner located) *yaml.Node {
	if replicas := r.lookup(owner.node, "replicas"); !manifest.IsNull(replicas) {
		return replicas
	}
	return nil
}

// version is the topology's version, with the v that the Cluster's webhook adds.
func (r *clusterRun) version() *yaml.Node {
	version := r.topology.text("version")
	if strings.HasPrefix(version, "v") || r.hasPlaceholder(version) {
		return quoted(version)
	}
	return quoted("v" + version)
}

// metadata merges labels and annotations, the strongest last, and adds the controller's own labels.
func (r *clusterRun) metadata(ownLabels entries, sources ...*yaml.Node) *yaml.Node {
	ownLabels[capi.ClusterNameLabel] = quoted(r.cluster.Object.ID.Name)
	ownLabels[capi.TopologyOwnedLabel] = quoted("")
	sources = append(slices.Clip(sources), entries{"labels": ownLabels.node()}.node())
	merged := entries{}
	for _, field := range []string{"labels", "annotations"} {
		items := entries{}
		for _, source := range sources {
			if r.isUnknown(r.lookup(source, field)) {
				return r.unknown()
			}
			for key, value := range manifest.Fields(manifest.Get(source, field)) {
				items[key.Value] = value
			}
		}
		merged[field] = items.orNil()
	}
	return merged.node()
}
