// Package server checks an object as a management cluster would on create, or on update. It
// runs the API server's own validators on the object's CRD or Go type, between
// Cluster API's defaulting and validating webhooks.
//
// It owns what those lack: variables, exact paths and plain messages. A value with
// a variable is a problem only if nothing that is filled in would pass, or if its
// default would not.
package server

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Problem is one reason why a cluster would refuse an object.
type Problem = partial.Problem

// Verdict is the result for one object. Its problems are shared, and must not be changed.
type Verdict struct {
	HasSchema bool
	Problems  []Problem
	// UnknownVersion is set for one of Cluster API's own kinds if lint does not know the webhooks of that version.
	UnknownVersion string
}

// Server checks objects. It is safe for concurrent use.
type Server struct {
	crds    *crd.Set
	own     []*crd.Definition // of one template; they come before the others
	checked *memo.Map[checkKey, []Problem]
}

type checkKey struct {
	object, version crd.Digest
	apiVersion      string
	isFromGo, isOld bool
}

// New returns a server that has a set of CRDs installed.
func New(crds *crd.Set) *Server {
	return &Server{crds: crds, checked: &memo.Map[checkKey, []Problem]{}}
}

// With returns a server that also has the CRDs among some objects.
func (s *Server) With(objects []manifest.Object) *Server {
	own := slice.Filter(slice.Map(objects, crd.Of), func(d *crd.Definition) bool { return d != nil })
	return &Server{crds: s.crds, own: append(own, s.own...), checked: s.checked}
}

// Check checks one object. It fails if a file that may hold the object's CRD is not valid YAML.
func (s *Server) Check(object manifest.Object) (Verdict, error) {
	candidates, problems, err := s.resolve(object.Node)
	if err != nil || len(candidates) == 0 {
		return Verdict{HasSchema: len(problems) > 0, Problems: problems}, err
	}
	// With a variable in apiVersion, a problem counts if every version that fits has it.
	verdict, digest := Verdict{HasSchema: true}, crd.DigestOf(object.Node)
	for i, r := range candidates {
		key := checkKey{object: digest, apiVersion: r.apiVersion, isFromGo: r.isFromGo, isOld: r.isOld}
		if r.version != nil {
			key.version = r.version.Digest()
		}
		found, _ := s.checked.Get(key, func() ([]Problem, error) { return withVariables(object.Node, r.admit), nil })
		if i > 0 {
			found = slice.Filter(found, func(p Problem) bool { return slices.ContainsFunc(verdict.Problems, p.IsSame) })
		}
		verdict.HasSchema = verdict.HasSchema && r.schema() != nil
		verdict.Problems = s.noteOtherVersions(r, found)
		if r.lacksWebhooks() {
			verdict.UnknownVersion = r.versionName()
		}
	}
	return verdict, nil
}

// SchemaOf returns the schema of a kind, or nil if it has none.
func (s *Server) SchemaOf(apiVersion, kind string) *Schema {
	node := manifest.Map()
	manifest.Set(node, "apiVersion", manifest.String(apiVersion))
	manifest.Set(node, "kind", manifest.String(kind))
	if candidates, _, _ := s.resolve(node); len(candidates) == 1 { // Check reports the error
		return candidates[0].schema()
	}
	return nil
}

// withVariables checks a node with its defaults filled in. If that finds problems, two
// more runs show which of them come from a default, and which an empty variable avoids.
func withVariables(node *yaml.Node, check func(*run)) []Problem {
	problems := runOn(node, partial.Defaults, check)
	if len(problems) == 0 {
		return nil
	}
	always, whenBlank := runOn(node, partial.Unfilled, check), runOn(node, partial.Blank, check)
	for i := range problems {
		switch p := &problems[i]; {
		case !slices.ContainsFunc(always, p.IsSame):
			blameDefault(p, p.Path.In(node))
		case !slices.ContainsFunc(whenBlank, p.IsSame):
			p.Cause, p.MayPass = p.Cause+", unless a variable is left empty", true
		default:
			p.WantsQuotes = false
		}
	}
	return problems
}

func blameDefault(p *Problem, node *yaml.Node) {
	if node == nil || !placeholder.Variable.In(node.Value) {
		p.Cause, p.WantsQuotes = p.Cause+", when the defaults of its variables apply", false
		return
	}
	switch {
	case p.WantsQuotes:
		p.Next = `put quotes around the default, as in ${NAME:="1"}`
	case p.Cause == isEmpty:
		p.Next = "give the variable another default, or none so that users must set it"
	default:
		p.Next = "correct the default: " + p.Next
	}
	p.Cause += ", when its default applies"
}
