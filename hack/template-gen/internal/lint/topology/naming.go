package topology

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const maxNameLength = 63

func namingOf(owner located) located {
	return owner.versioned(capi.Naming).get("template")
}

// generateName runs a naming template. It returns neither result if placeholders decide the name.
func (c *Class) generateName(naming located, data map[string]any) (*yaml.Node, *valuetemplate.Failure) {
	out := valuetemplate.ForName(c.mask(naming.text())).Run(data)
	if out.IsUnknown || out.Failure != nil {
		return nil, out.Failure
	}
	return c.shortened(placeholder.Restore(out.Text)), nil
}

func (c *Class) shortened(name string) *yaml.Node {
	if len(name) > maxNameLength && !c.hasPlaceholder(name) {
		name = name[:maxNameLength-len(exampleRandom)] + exampleRandom
	}
	return quoted(name)
}

// defaultName is the name that the controller makes when there is no naming template.
func (r *clusterRun) defaultName(workerName string) *yaml.Node {
	if workerName != "" {
		workerName += "-"
	}
	return r.shortened(r.cluster.Object.ID.Name + "-" + workerName + exampleRandom)
}

func (r *clusterRun) nameFrom(naming located, kind capi.WorkerKind, workerName string) *yaml.Node {
	if naming.text() == "" || r.isRunning {
		return r.defaultName(workerName)
	}
	data := r.namingData(kind, r.cluster.Object.ID.Name, workerName)
	if name, _ := r.generateName(naming, data); name != nil {
		return name
	}
	return r.unknown() // a template that fails was reported with the class
}

// namingData returns what a naming template can read. kind is empty for anything but a worker.
func (c *Class) namingData(kind capi.WorkerKind, clusterName, workerName string) map[string]any {
	data := map[string]any{"cluster": map[string]any{"name": c.mask(clusterName)}, "random": exampleRandom}
	if kind.Builtin != "" {
		data[kind.Builtin] = map[string]any{"topologyName": c.mask(workerName)}
	}
	return data
}
