package kubeadm

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Value is a part of a config, or of any other object. Its node is nil if it is absent.
type Value struct {
	Node *yaml.Node

	path           manifest.Path // from the top of the object
	sourceOf       func(manifest.Path) *project.Value
	isBelowUnknown bool
}

// ValueOf returns a whole object, as it is written.
func ValueOf(o *project.Object) Value { return Value{Node: o.Node, sourceOf: o.Value} }

// Get returns a field below the value.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = Value{manifest.Get(v.Node, key), v.path.Key(key), v.sourceOf, v.IsUnknown()}
	}
	return v
}

// Items returns the items of a list.
func (v Value) Items() (items []Value) {
	for i, node := range manifest.Items(v.Node) {
		items = append(items, Value{Node: node, path: v.path.Index(i), sourceOf: v.sourceOf})
	}
	return items
}

// IsSet reports whether the value is there, and is not null.
func (v Value) IsSet() bool { return !manifest.IsNull(v.Node) }

// IsUnknown reports whether a variable stands for the value, or for a map around it.
func (v Value) IsUnknown() bool {
	return v.isBelowUnknown || placeholder.Unfilled.MayBeAnything(v.Node)
}

// Text returns a scalar as it is written.
func (v Value) Text() string { return manifest.Text(v.Node) }

// Known returns a scalar with its defaults filled in, and its other placeholders masked.
func (v Value) Known() string { return Known(v.Node) }

// Known is Value.Known for any node.
func Known(node *yaml.Node) string {
	text := manifest.Text(node)
	if !placeholder.Variable.In(text) {
		return placeholder.Any.Replace(text, placeholder.Mask)
	}
	if filled := vars.DefaultOf(node); filled != nil {
		text = manifest.Text(filled)
	} else {
		text = placeholder.Variable.Replace(text, ownDefault)
	}
	return placeholder.Any.Replace(text, placeholder.Mask)
}

// ownDefault fills in one variable among others that have no default.
// Quotes in a default may be YAML's, so they stay unknown.
func ownDefault(variable string) string {
	filled := vars.DefaultOf(quoted(variable))
	if filled == nil || strings.ContainsAny(filled.Value, `"'`) {
		return variable
	}
	return filled.Value
}

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// Source returns where the value is written: in its own object, or in a class or a Cluster.
func (v Value) Source() *project.Value { return v.sourceOf(slices.Clone(v.path)) }

// Pos returns the line to edit, which is that of a word if the source has several.
func (v Value) Pos(word string) finding.Pos { return v.PosAt(strings.Index(v.Text(), word), word) }

// PosAt is Pos for a word at a known offset.
func (v Value) PosAt(offset int, word string) finding.Pos {
	source := v.Source()
	if written := manifest.Text(source.Node); written != v.Text() { // a Go template printed it
		offset = strings.Index(written, word)
	}
	if offset < 0 || word == "" {
		return source.Pos()
	}
	return source.Object.PosWithin(source.Path, offset, word)
}
