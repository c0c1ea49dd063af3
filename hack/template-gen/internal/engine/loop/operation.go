package loop

import (
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
)

// operation is something that a step does to one object, whatever the others hold.
type operation struct {
	key     any  // equal for operations that do the same; nil if the result is not to be cached
	isPatch bool // its version is kept even if it changes nothing

	writes  paths      // the fields that it may change; nil for all
	trimFor *yaml.Node // in place of writes, the merge patch that it applies

	addsLink, dropsLinks bool // see content.linked

	apply func(*resource.Resource) error
}

// after returns the content after an operation: c if nothing changed, and nil if the object was deleted.
func (l layer) after(c *content, op operation) (*content, error) {
	type editKey struct {
		content *content
		op      any
	}
	var key any
	if op.key != nil {
		key = editKey{c, op.key}
	}
	return cached(l.cache, key, func() (*content, error) {
		var draft *resource.Resource
		leftOut := trimmed{isCopy: c.linked}
		switch {
		case c.linked && op.dropsLinks:
			draft = withNode(c.resource, paths(nil).copy(c.Node()))
		case op.trimFor != nil && !l.keepsLayout:
			draft = withNode(c.resource, leftOut.copy(c.draft(paths{}).YNode(), op.trimFor, l.graph.HasSchema()))
		default:
			draft = c.draft(op.writes)
		}
		if err := op.apply(draft); err != nil {
			return nil, err
		}
		leftOut.putBack()
		return l.settle(c, draft, op), nil
	})
}

// draft returns a copy in which some fields may be changed.
func (c *content) draft(writes paths) *resource.Resource {
	if c.linked {
		return withNode(c.resource, copyLinked(c.Node(), map[*yaml.Node]*yaml.Node{}))
	}
	return withNode(c.resource, writes.copy(c.Node()))
}

func (c *content) isSameAs(node *yaml.Node) bool {
	return sameNode(c.Node(), node) && (!c.linked || countLinks(c.Node(), nil) == countLinks(node, nil))
}

// settle makes the next content from a draft.
func (l layer) settle(c *content, draft *resource.Resource, op operation) *content {
	switch {
	case draft.IsNilOrEmpty():
		return nil
	case !op.isPatch && !l.keepsLayout && c.isSameAs(draft.YNode()):
		return c
	}
	next := newContent(draft)
	next.linked = (c.linked || op.addsLink) && countLinks(next.Node(), c.Node()) > 0
	return next
}
