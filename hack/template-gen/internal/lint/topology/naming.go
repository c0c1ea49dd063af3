package topology

import (
	"go.yaml.in/yaml/v3"
)

const longestName = 63

func namingOf(owner part) part { return owner.either("namingStrategy.template", "naming.template") }

// generateName runs a naming template. It returns neither result if placeholders decide the name.
func (c *Class) generateName(naming part, kind workerKind, clusterName, workerName string) (*yaml.Node, *failure) {
	data := map[string]any{"cluster": map[string]any{"name": c.mask(clusterName)}, "random": exampleRandom}
	if kind.builtin != "" {
		data[kind.builtin] = map[string]any{"topologyName": c.mask(workerName)}
	}
	out := c.programOf(naming, false).run(data)
	if out.isUnknown || out.failure != nil {
		return nil, out.failure
	}
	return c.shortened(unmask(out.text)), nil
}

func (c *Class) shortened(name string) *yaml.Node {
	if len(name) > longestName && !c.has(name) {
		name = name[:longestName-len(exampleRandom)] + exampleRandom
	}
	return quoted(name)
}

// plainName is the name that the controller makes when there is no naming template.
func (r *run) plainName(workerName string) *yaml.Node {
	if workerName != "" {
		workerName += "-"
	}
	return r.shortened(r.cluster.Object.ID.Name + "-" + workerName + exampleRandom)
}

func (r *run) nameFrom(naming part, kind workerKind, workerName string) *yaml.Node {
	if naming.text() == "" {
		return r.plainName(workerName)
	}
	if name, _ := r.generateName(naming, kind, r.cluster.Object.ID.Name, workerName); name != nil {
		return name
	}
	return r.unknown() // a template that fails was reported with the class
}
