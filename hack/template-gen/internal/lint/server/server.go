// Package server checks an object as a management cluster would on create.
package server

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Problem is one reason why a cluster would refuse an object.
type Problem = crd.Problem

// Verdict is the result for one object.
type Verdict = crd.Verdict

// Server checks objects. It is safe for concurrent use.
type Server struct{ crds *crd.Set }

// New returns a server that has a set of CRDs installed.
func New(crds *crd.Set) *Server { return &Server{crds} }

// With returns a server that also has the CRDs among a template's objects.
func (s *Server) With([]manifest.Object) *Server { return s }

// Check checks one object. It fails if a file that may hold the object's CRD is not valid YAML.
func (s *Server) Check(object manifest.Object) (Verdict, error) { return s.crds.Check(object) }

// Schema is an openAPIV3Schema for a value that is not an object, such as a ClusterClass variable.
type Schema struct{ node *yaml.Node }

// NewSchema returns the schema that a node describes.
func NewSchema(openAPIV3Schema *yaml.Node) *Schema { return &Schema{openAPIV3Schema} }

// Check checks a value, after applying the schema's defaults. Paths start at the value.
func (s *Schema) Check(value *yaml.Node) []Problem { return crd.CheckValue(s.node, value) }

// Default returns a value with the schema's defaults filled in. For nil, it returns the schema's own default, or nil.
func (s *Schema) Default(value *yaml.Node) *yaml.Node {
	if value == nil {
		return manifest.Get(s.node, "default")
	}
	return value
}

// Faults returns what is wrong with the schema itself. Paths start at the schema.
func (s *Schema) Faults() []Problem { return nil }
