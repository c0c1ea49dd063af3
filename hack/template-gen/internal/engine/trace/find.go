package trace

import (
	"bytes"
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// finder looks up the source of a scalar that a step wrote under some key. It returns nil if there is none.
type finder func(key string, scalar *yaml.Node) *written

// inConfig finds a scalar by its text, as for a label or a namespace.
func inConfig(config *yaml.Node) finder {
	return func(key string, scalar *yaml.Node) (found *written) {
		if config == nil {
			return nil
		}
		manifest.Walk(config, func(at manifest.Path, node *yaml.Node) {
			underKey := len(at) > 0 && at[len(at)-1] == key
			if node.Kind == yaml.ScalarNode && node.Value == scalar.Value && (found == nil || underKey) {
				found = writtenAt(node)
			}
		})
		return found
	}
}

// inGenerator finds a key of a ConfigMap or Secret in its literal or its file.
func inGenerator(step *loop.Step) finder {
	return func(key string, scalar *yaml.Node) *written {
		for _, literal := range manifest.Items(manifest.Get(step.Config, "literals")) {
			if text, found := strings.CutPrefix(literal.Value, key+"="); found {
				given := &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.Value, Line: literal.Line}
				given.Style = literal.Style &^ yaml.LiteralStyle
				if strings.HasPrefix(text, `"`) {
					given.Style = yaml.DoubleQuotedStyle
				} else if strings.HasPrefix(text, "'") {
					given.Style = yaml.SingleQuotedStyle
				}
				return writtenAt(given)
			}
		}
		for _, entry := range manifest.Items(manifest.Get(step.Config, "files")) {
			name, from, hasName := strings.Cut(entry.Value, "=")
			if !hasName {
				name, from = path.Base(entry.Value), entry.Value
			}
			if file := step.Files[from]; file != nil && name == key && holdsFile(scalar.Value, file.Data) {
				// The file is like a block scalar that opens on line 0.
				block := &yaml.Node{Kind: yaml.ScalarNode, Value: string(file.Data), Style: yaml.LiteralStyle}
				return &written{value: block, line: 1, file: file.Path}
			}
		}
		return inConfig(step.Config)(key, scalar)
	}
}

// holdsFile reports whether a value is a file's content, as it is or in base64.
func holdsFile(value string, file []byte) bool {
	if value == string(file) {
		return true
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	return err == nil && bytes.Equal(decoded, file)
}

// inReplacement finds a copied scalar in the object that it was copied from. The
// copy takes its quotes from there, and its place from the replacement.
func (t *Tracer) inReplacement(object *loop.Object) finder {
	return func(key string, scalar *yaml.Node) (found *written) {
		if object.Copied == nil || object.Written == nil {
			return inConfig(object.Written)(key, scalar)
		}
		var copiedAt manifest.Path
		manifest.Walk(object.From[0].Node(), func(at manifest.Path, node *yaml.Node) {
			if node == object.Copied && copiedAt == nil {
				copiedAt = slices.Clone(at)
			}
		})
		copied := t.recordOf(object.From[0]).at(copiedAt)
		manifest.Walk(object.Copied, func(at manifest.Path, node *yaml.Node) {
			if node.Kind != yaml.ScalarNode || node.Value != scalar.Value || found != nil && at[len(at)-1] != key {
				return
			}
			if history := copied.at(at).writes(); len(history) > 0 && lastOwn(history).Source != nil {
				original := lastOwn(history).Source
				style := original.Style &^ yaml.LiteralStyle
				given := &yaml.Node{Kind: yaml.ScalarNode, Value: original.Value, Style: style}
				found = &written{value: given, line: object.Written.Line}
			}
		})
		return found
	}
}

// renameOf finds the writes that gave one of some objects the name or the namespace that a reference now holds.
func (t *Tracer) renameOf(objects []*loop.Object) func(scalar *yaml.Node) []Write {
	return func(scalar *yaml.Node) []Write {
		for _, field := range []string{"name", "namespace"} {
			for _, object := range objects {
				if manifest.Text(object.Node(), "metadata", field) == scalar.Value {
					history := t.recordOf(object).at(manifest.Path{"metadata", field}).history
					if field == "namespace" {
						return history[len(history)-1:]
					}
					return history[1:]
				}
			}
		}
		return nil
	}
}
