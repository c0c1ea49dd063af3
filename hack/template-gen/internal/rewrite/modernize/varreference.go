package modernize

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	varReferenceField   = "varReference"
	configurationsField = "configurations"
)

// removeVarReferences takes varReference out of the configs of the converted builds, if no build has vars left for it.
func (c *conversion) removeVarReferences() {
	var configs []string
	for _, b := range c.buildsReading(slices.Collect(maps.Keys(c.draft))...) {
		for _, k := range b.graph.Kustomizations {
			for _, name := range k.Spec.Configurations {
				if slices.Contains(c.selected, k.File) {
					configs = append(configs, tree.Join(k.Dir, name))
				}
			}
		}
	}
	for _, config := range slice.Unique(configs) {
		key, _ := edit.Field(parse(c.text(config)), varReferenceField)
		if key != nil && c.mayEdit(config) && !c.needsVars(config) {
			c.removeVarReference(config)
		}
	}
}

func hasVars(graph *source.Graph) bool {
	return !slice.All(graph.Kustomizations, func(k *source.Kustomization) bool { return len(k.Spec.Vars) == 0 })
}

var commentedVar = memo.Regexp(`(?mi)^\s*#[\s#-]*objref:`)

// needsVars reports whether a build that reads a config has vars, or may come to have some.
func (c *conversion) needsVars(config string) bool {
	builds := c.buildsReading(config)
	for _, b := range builds {
		graph, err := c.builder.Load(c.files.WithEdits(c.draft), b.dir(), b.options)
		if err != nil || hasVars(graph) {
			return true
		}
		for _, k := range graph.Kustomizations {
			if commentedVar().Match(k.Data) {
				c.note(finding.In(k.File,
					"the commented-out vars stay as they are, and so does the varReference that they would need").
					Then("if you uncomment them, run the command again"))
				return true
			}
		}
	}
	_, unproven := c.readersOf(config)
	return len(builds) == 0 || len(unproven) > 0
}

// removeVarReference also deletes a config that has nothing else, and the entries that name it.
func (c *conversion) removeVarReference(config string) {
	text, err := withoutField(config, c.text(config), varReferenceField)
	if err != nil {
		return
	}
	edits := draft{config: text}
	if len(parse(c.text(config)).Content) == 2 {
		edits[config] = nil
		for _, b := range c.buildsReading(config) {
			for _, k := range b.graph.Kustomizations {
				if !c.dropEntry(edits, k, config) {
					return
				}
			}
		}
	}
	c.try(edits) // a config that must stay does no harm
}

// dropEntry adds the edit that takes a config out of a kustomization. It reports whether that can be done.
func (c *conversion) dropEntry(edits draft, k *source.Kustomization, config string) bool {
	isConfig := func(name string) bool { return tree.Join(k.Dir, name) == config }
	if !slices.ContainsFunc(k.Spec.Configurations, isConfig) {
		return true
	}
	m := move{from: configurationsField, split: func(_ *edit.File, list *yaml.Node) (moved, kept []*yaml.Node) {
		return nil, slice.Without(manifest.Items(list), func(entry *yaml.Node) bool { return isConfig(entry.Value) })
	}}
	text, err := m.apply(k.File, c.text(k.File))
	edits[k.File] = text
	return err == nil && c.mayEdit(k.File)
}
