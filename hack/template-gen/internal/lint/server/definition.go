package server

import (
	"cmp"
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// BoundMisfit is the cause of a problem that lies in the CRD: the API server checks
// a field's minimum and maximum against its format each time that it checks a value.
const BoundMisfit = "is refused with any value, because the CRD gives it a bound that does not fit its format"

// fitsFormat reports whether a bound, which may be nil, is within the range of an integer format.
func fitsFormat(bound *float64, format string) bool {
	limit := map[string]float64{"int32": math.MaxInt32 + 1, "int64": math.MaxInt64 + 1}[format]
	return bound == nil || limit == 0 || -limit <= *bound && *bound < limit
}

// MisfitBound returns the key and the value of that bound, for the field at a path of an object.
func MisfitBound(version *crd.Version, at manifest.Path) (key, value *yaml.Node) {
	schema := version.Schema
	for _, element := range at {
		child := manifest.Get(schema, "properties", element)
		if child == nil {
			child = cmp.Or(manifest.Get(schema, "items"), manifest.Get(schema, "additionalProperties"))
		}
		schema = child
	}
	for _, name := range []string{"maximum", "minimum"} {
		var bound float64
		key, value = manifest.Field(schema, name)
		if value != nil && value.Decode(&bound) == nil && !fitsFormat(&bound, manifest.Text(schema, "format")) {
			return key, value
		}
	}
	return nil, nil
}

// VersionOf returns the version of a CRD that an object is checked against, or nil.
func (s *Server) VersionOf(object manifest.Object) *crd.Version {
	if candidates, _, _ := s.resolve(object.Node); len(candidates) == 1 { // Check reports the error
		return candidates[0].version
	}
	return nil
}

// Copies returns the installed CRDs of a kind that are passed over for another one.
func (s *Server) Copies(kind string) []crd.Copy { return s.crds.Copies(kind) }
