package loop

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Object is one version of an object. Neither it nor its nodes may be changed.
type Object struct {
	*content
	Change
	Before *Object // nil if the step added the object
}

// Change says how a version came about.
type Change struct {
	Step *Step
	// Written is the part of the step's source that applied: the object's document,
	// a merge patch's document, a JSON patch's operations, or one replacement.
	Written *yaml.Node
	// From holds the object that a replacement copied from, or those that rewritten references name.
	From []*Object
	// Copied is the value in From[0] that a replacement copied.
	Copied *yaml.Node
}

// content is an object's data, apart from its history.
type content struct {
	resource *resource.Resource
	id       resid.ResId
	oldIDs   []resid.ResId // the oldest first

	// linked is set if one node stands in several fields. kustomize adds a label to
	// metadata, selector and template in that way, so a patch to one changes them all.
	// Its merge also repeats a list item that lacks one of the list's keys.
	linked bool
}

func newContent(object *resource.Resource) *content {
	object = withNode(object, object.YNode())
	return &content{resource: object, id: object.CurId(), oldIDs: object.PrevIds()}
}

// withNode keeps the names of the vars that read from the object, and the comment below it.
func withNode(object *resource.Resource, node *yaml.Node) *resource.Resource {
	if document := object.Document(); document.Kind == yaml.DocumentNode && document.FootComment != "" {
		node = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{node}, FootComment: document.FootComment}
	}
	changed := *object
	changed.RNode = *kyaml.NewRNode(node)
	return &changed
}

// Node is the object, with the annotations that kustomize keeps on it during a build.
func (c *content) Node() *yaml.Node { return c.resource.YNode() }

// Document is what kustomize prints: Node, in a document if a comment stands below it.
// That comment adds a line to a `|+` block at the object's end.
func (c *content) Document() *yaml.Node { return c.resource.Document() }

func (c *content) firstID() resid.ResId {
	if len(c.oldIDs) > 0 {
		return c.oldIDs[0]
	}
	return c.id
}

// IDs are the identities by which a step can find the object, the oldest first.
func (c *content) IDs() []resid.ResId { return append(slices.Clip(c.oldIDs), c.id) }

// IsSourceOf reports whether the var of this name reads from the object.
func (c *content) IsSourceOf(name string) bool {
	return slices.Contains(c.resource.GetRefVarNames(), name)
}

// everHad reports whether the object's identity, now or earlier in the build, matches.
func (c *content) everHad(matches func(resid.ResId) bool) bool {
	return matches(c.id) || slices.ContainsFunc(c.oldIDs, matches)
}

// First is the version in which the object entered the build.
func (o *Object) First() *Object {
	for o.Before != nil {
		o = o.Before
	}
	return o
}

// Origin is where the object is written, or the entry that generated it.
func (o *Object) Origin() finding.Pos {
	first := o.First()
	if first.Step.Kind == Resource {
		return manifest.PosOf(first.Step.Source.File, first.Written)
	}
	return first.Step.Pos
}

// ResID is the identity by which kustomize finds the object of a merge patch.
func ResID(object manifest.Object) resid.ResId {
	group, version := resid.ParseGroupVersion(object.APIVersion)
	kind := resid.NewGvk(group, version, object.ID.Kind)
	return resid.NewResIdWithNamespace(kind, object.ID.Name, object.ID.Namespace)
}
