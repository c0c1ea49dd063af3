// Package manifest reads a YAML stream as Kubernetes objects. It owns what makes
// two objects the same object (ID), what makes two values equal (Equal), how a
// field is named (Path), and the limits within which YAML is safe to expand.
package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ID is an object's identity. It leaves the API version out, so that a new
// version is a change to the object. A document that is no object has the zero ID.
type ID struct {
	Group     string
	Kind      string
	Namespace string
	Name      string
	// GenerateName is the start of a name that the cluster completes. It is set only if Name is not.
	GenerateName string
}

func (id ID) String() string {
	if id.GenerateName != "" {
		id.Name = id.GenerateName + "*"
	}
	switch {
	case id.Kind == "":
		return "document without a kind"
	case id.Namespace != "":
		return fmt.Sprintf("%s %q in %q", id.Kind, id.Name, id.Namespace)
	}
	return fmt.Sprintf("%s %q", id.Kind, id.Name)
}

// Object is one document, or one item of a List. Node holds no aliases.
type Object struct {
	ID         ID
	APIVersion string
	Node       *yaml.Node
}

// NewObject reads the identity of a node that holds no aliases.
func NewObject(node *yaml.Node) Object {
	object := Object{Node: node, APIVersion: Text(node, "apiVersion")}
	if kind := Text(node, "kind"); kind != "" {
		object.ID = ID{Kind: kind, Namespace: Text(node, "metadata", "namespace"), Name: Text(node, "metadata", "name")}
		if object.ID.Name == "" {
			object.ID.GenerateName = Text(node, "metadata", "generateName")
		}
		object.ID.Group = GroupOf(object.APIVersion)
	}
	return object
}

// GroupOf is the API group of an apiVersion, which is empty for v1.
func GroupOf(apiVersion string) string {
	if group, _, hasGroup := strings.Cut(apiVersion, "/"); hasGroup {
		return group
	}
	return ""
}

// Parse reads a stream into objects, in order. A repeated key is an error, since
// its meaning depends on who reads it.
func Parse(file string, data []byte) ([]Object, error) {
	documents, err := Decode(file, data)
	if err != nil {
		return nil, err
	}
	return ParseDocuments(file, documents)
}

// ParseDocuments is Parse for a stream that has been decoded.
func ParseDocuments(file string, documents []*yaml.Node) ([]Object, error) {
	for _, document := range documents {
		if repeated := DuplicateKeys(file, document); len(repeated) > 0 {
			const mostReported = 10
			return nil, finding.Join(repeated[:min(len(repeated), mostReported)])
		}
	}
	return Objects(documents), nil
}

// Objects expands documents from Decode, and replaces each List by its items.
func Objects(documents []*yaml.Node) []Object {
	var objects []Object
	for _, document := range documents {
		objects = appendObjects(objects, Expand(document))
	}
	return objects
}

func appendObjects(objects []Object, node *yaml.Node) []Object {
	items := Get(node, "items")
	isList := items != nil && (items.Kind == yaml.SequenceNode || IsNull(items)) &&
		strings.HasSuffix(Text(node, "kind"), "List") &&
		(Text(node, "kind") == "List" || Text(node, "metadata", "name") == "") // a named AllowList is an object
	if !isList {
		return append(objects, NewObject(node))
	}
	for _, item := range Items(items) {
		objects = appendObjects(objects, item)
	}
	return objects
}
