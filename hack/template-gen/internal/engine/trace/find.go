package trace

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// finder looks up the source of a scalar that a step wrote under some key.
type finder = func(key string, scalar *yaml.Node) (spelling, bool)

// inConfig finds a scalar by its text, as for a label or a namespace.
func inConfig(config *yaml.Node) finder {
	return func(key string, scalar *yaml.Node) (found spelling, ok bool) {
		if config == nil {
			return found, false
		}
		manifest.Walk(config, func(at manifest.Path, node *yaml.Node) {
			underKey := len(at) > 0 && at[len(at)-1] == key
			if node.Kind == yaml.ScalarNode && node.Value == scalar.Value && (!ok || underKey) {
				found, ok = spelling{value: node, line: node.Line}, true
			}
		})
		return found, ok
	}
}

// inTransformers finds a label or an annotation that kustomize also puts where the
// replay does not: into selectors and pod templates.
func (t *tracer) inTransformers(key string, scalar *yaml.Node) (spelling, bool) {
	for _, step := range slices.Backward(t.transformers) {
		for _, pairs := range []*yaml.Node{step.Config, manifest.Get(step.Config, "pairs")} {
			if given := manifest.Get(pairs, key); given != nil && given.Value == scalar.Value {
				return spelling{value: given, line: given.Line, file: step.Pos.File}, true
			}
		}
	}
	return spelling{}, false
}

// inGenerator finds a key of a ConfigMap or Secret in its literal or its file.
func (t *tracer) inGenerator(step *replay.Step) finder {
	return func(key string, scalar *yaml.Node) (spelling, bool) {
		for _, literal := range manifest.Items(manifest.Get(step.Config, "literals")) {
			if text, found := strings.CutPrefix(literal.Value, key+"="); found {
				given := &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.Value, Line: literal.Line, Style: literal.Style &^ yaml.LiteralStyle}
				if strings.HasPrefix(text, `"`) {
					given.Style = yaml.DoubleQuotedStyle
				} else if strings.HasPrefix(text, "'") {
					given.Style = yaml.SingleQuotedStyle
				}
				return spelling{value: given, line: literal.Line}, true
			}
		}
		for _, entry := range manifest.Items(manifest.Get(step.Config, "files")) {
			name, source, hasName := strings.Cut(entry.Value, "=")
			if !hasName {
				name, source = path.Base(entry.Value), entry.Value
			}
			if file, err := t.graph.Read(step.Kustomization, source); err == nil && name == key && string(file.Data) == scalar.Value {
				// The file is as a block scalar that opens on line 0.
				return spelling{value: &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.Value, Style: yaml.LiteralStyle}, line: 1, file: file.Path}, true
			}
		}
		return inConfig(step.Config)(key, scalar)
	}
}

// inReplacement finds a copied scalar in the object that it was copied from. The
// copy takes its quotes from there, and its place from the replacement.
func (t *tracer) inReplacement(step *replay.Step) finder {
	return func(key string, scalar *yaml.Node) (spelling, bool) {
		file, replacements := replacementsOf(step)
		for _, replacement := range replacements {
			if given := manifest.Get(replacement, "sourceValue"); given != nil && given.Value == scalar.Value {
				return spelling{value: given, line: given.Line, file: file}, true
			}
			if original := t.copiedBy(manifest.Get(replacement, "source"), scalar.Value); original != nil {
				copied := &yaml.Node{Kind: yaml.ScalarNode, Value: original.Value, Style: original.Style &^ yaml.LiteralStyle}
				return spelling{value: copied, line: replacement.Line, file: file}, true
			}
		}
		return inConfig(step.Config)(key, scalar)
	}
}

// copiedBy returns the source of the scalar with this text that a replacement's
// source selector points at. Of several, it takes the one that is written first.
func (t *tracer) copiedBy(selector *yaml.Node, text string) *yaml.Node {
	kind, field := manifest.Text(selector, "kind"), manifest.Text(selector, "fieldPath")
	var best Write
	for _, record := range t.records {
		if selector == nil || kind != "" && manifest.Text(record.node, "kind") != kind {
			continue
		}
		manifest.Walk(record.node, func(at manifest.Path, node *yaml.Node) {
			if node.Kind != yaml.ScalarNode || node.Value != text {
				return
			}
			history := record.at(at).writes()
			named := field == "" && at.String() == "metadata.name" || strings.Contains(field, at[len(at)-1])
			if last := len(history) - 1; named && last >= 0 && history[last].Source != nil && (best.Source == nil || history[last].Pos.Compare(best.Pos) < 0) {
				best = history[last]
			}
		})
	}
	return best.Source
}
