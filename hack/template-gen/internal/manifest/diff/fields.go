package diff

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Field is one difference within an object. For Added and Removed the path is that
// of a map or list, and To or From is a map or list of just the entries concerned.
type Field struct {
	Kind     Kind
	Path     manifest.Path // a list item is named by its name, if no other has it
	From, To *yaml.Node

	scope secret.Scope
}

type comparison struct {
	options Options
	id      manifest.ID
	fields  []Field
	notes   []QuoteNote

	scope secret.Scope // of the values that are being compared
}

func (c *comparison) add(kind Kind, at manifest.Path, from, to *yaml.Node) {
	c.fields = append(c.fields, Field{kind, at, from, to, c.scope})
}

func (c *comparison) values(at manifest.Path, from, to *yaml.Node) {
	switch {
	case c.scope.IsOpaque() && !manifest.Equal(from, to):
		c.add(Changed, at, from, to) // a path into it would give it away
	case from.Kind == yaml.MappingNode && to.Kind == yaml.MappingNode:
		c.mappings(at, from, to)
	case from.Kind == yaml.SequenceNode && to.Kind == yaml.SequenceNode:
		c.lists(at, from, to)
	case !manifest.Equal(from, to):
		c.add(Changed, at, from, to)
	case manifest.IsBare(from) != manifest.IsBare(to) && len(placeholder.Uses(to.Value)) > 0:
		c.quotes(at, from, to)
	}
}

func (c *comparison) quotes(at manifest.Path, from, to *yaml.Node) {
	if c.options.QuotesCount {
		c.add(Requoted, at, from, to)
	} else if manifest.IsQuoted(from) || manifest.IsQuoted(to) {
		c.notes = append(c.notes, QuoteNote{ID: c.id, Path: at.String(), Lost: manifest.IsBare(to)})
	}
}

func (c *comparison) mappings(at manifest.Path, from, to *yaml.Node) {
	outer, entered := c.scope, c.scope.Enter(from, to)
	defer func() { c.scope = outer }()
	left := make(map[string]*yaml.Node, len(from.Content)/2)
	for key, value := range manifest.Fields(from) {
		left[manifest.KeyText(key)] = value
	}
	var added, removed []*yaml.Node
	for key, value := range manifest.Fields(to) {
		if old := left[manifest.KeyText(key)]; old != nil {
			delete(left, manifest.KeyText(key))
			c.scope = entered.Key(key.Value)
			c.values(at.Key(key.Value), old, value)
		} else {
			added = append(added, key, value)
		}
	}
	for key, value := range manifest.Fields(from) {
		if left[manifest.KeyText(key)] != nil {
			removed = append(removed, key, value)
		}
	}
	c.scope = entered
	c.entries(at, yaml.MappingNode, removed, added)
}

func (c *comparison) lists(at manifest.Path, from, to *yaml.Node) {
	origin := manifest.Align(from.Content, to.Content)
	labels := itemLabels(to.Content)
	var added, removed []*yaml.Node
	var order []int
	kept := make([]bool, len(from.Content))
	for i, item := range to.Content {
		if origin[i] < 0 {
			added = append(added, item)
			continue
		}
		order = append(order, origin[i])
		kept[origin[i]] = true
		c.values(at.Key(labels[i]), from.Content[origin[i]], item)
	}
	for i, item := range from.Content {
		if !kept[i] {
			removed = append(removed, item)
		}
	}
	c.entries(at, yaml.SequenceNode, removed, added)
	if !slices.IsSorted(order) {
		c.add(Reordered, at, from, to)
	}
}

func (c *comparison) entries(at manifest.Path, kind yaml.Kind, removed, added []*yaml.Node) {
	if len(removed) > 0 {
		c.add(Removed, at, &yaml.Node{Kind: kind, Content: removed}, nil)
	}
	if len(added) > 0 {
		c.add(Added, at, nil, &yaml.Node{Kind: kind, Content: added})
	}
}

// itemLabels names each item by its name where that is unique, and else by its index.
func itemLabels(items []*yaml.Node) []string {
	labels, uses := make([]string, len(items)), map[string]int{}
	for i, item := range items {
		_, labels[i] = manifest.ItemName(item)
		uses[labels[i]]++
	}
	for i, label := range labels {
		if label == "" || uses[label] > 1 {
			labels[i] = strconv.Itoa(i)
		}
	}
	return labels
}

// Masked returns the change without its secrets.
func (c Change) Masked() Change {
	var top secret.Scope
	masked := Change{Kind: c.Kind, ID: c.ID, From: top.Mask(c.From), To: top.Mask(c.To)}
	for _, field := range c.Fields {
		field.From, field.To = field.scope.Mask(field.From), field.scope.Mask(field.To)
		masked.Fields = append(masked.Fields, field)
	}
	return masked
}
