package loop

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
)

// paths is a tree of field names. A nil tree stands for all that lies below. The
// items of a list have no level of their own, as in kustomize's field specs.
type paths map[string]paths

var metadataOnly = metadataAnd(nil)

// metadataAnd returns the paths of some fields and of metadata, in which kustomize keeps its own notes.
func metadataAnd(fields []types.FieldSpec) paths {
	all := paths{"metadata": nil}
	for _, field := range fields {
		all = all.with(utils.PathSplitter(field.Path, "/"))
	}
	return all
}

// with adds a path. At an element that is no plain field name, such as an index, it adds all that lies below.
func (p paths) with(path []string) paths {
	if p == nil || len(path) == 0 {
		return nil
	}
	name, marksList := strings.CutSuffix(path[0], "[]")
	if !isFieldName(name) {
		return nil
	}
	if marksList {
		p[path[0]] = nil // to a replacement, the brackets are part of the name
	}
	below, known := p[name]
	if !known {
		below = paths{}
	}
	p[name] = below.with(path[1:])
	return p
}

// isFieldName is false for an index, a wildcard and a search such as [name=a].
func isFieldName(element string) bool {
	return element != "" && !strings.ContainsAny(element[:1], "0123456789+-*[") && element == strings.TrimSpace(element)
}

// copy copies the nodes on the paths, and shares the others.
func (p paths) copy(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = slices.Clip(slices.Clone(node.Content))
	for i, child := range node.Content {
		if p == nil || node.Kind != yaml.MappingNode {
			copied.Content[i] = p.copy(child)
		} else if below, isOnPath := p[node.Content[i-i%2].Value]; isOnPath { // a key and its value both go by the key
			copied.Content[i] = below.copy(child)
		}
	}
	return &copied
}

// copyLinked copies all of a node. A node that stands in two places does so in the copy too.
func copyLinked(node *yaml.Node, copies map[*yaml.Node]*yaml.Node) *yaml.Node {
	if copied := copies[node]; copied != nil {
		return copied
	}
	copied := *node
	copied.Content = slices.Clip(slices.Clone(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = copyLinked(child, copies)
	}
	copies[node] = &copied
	return &copied
}

// countLinks counts the places that hold a node which stands in an earlier place too. It skips what is shared with old.
func countLinks(node, old *yaml.Node) (links int) {
	seen := map[*yaml.Node]bool{}
	var visit func(node, old *yaml.Node)
	visit = func(node, old *yaml.Node) {
		if node == old {
			return
		}
		if seen[node] {
			links++
		}
		seen[node] = true
		for i, child := range node.Content {
			var oldChild *yaml.Node
			if old != nil && i < len(old.Content) {
				oldChild = old.Content[i]
			}
			visit(child, oldChild)
		}
	}
	visit(node, old)
	return links
}

func sameNode(a, b *yaml.Node) bool {
	if a == b {
		return true
	}
	isAlike := a.Kind == b.Kind && a.Value == b.Value && a.Tag == b.Tag && a.Style == b.Style && a.Line == b.Line
	return isAlike && slices.EqualFunc(a.Content, b.Content, sameNode)
}
