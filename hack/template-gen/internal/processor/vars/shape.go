package vars

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Shape is the literal text before, between and after the variables of a value.
type Shape []string

// ShapeOf reports false for a value that clusterctl cannot parse.
func ShapeOf(value string) (Shape, bool) {
	text, err := Scan("", value)
	shape := Shape{""}
	for _, p := range text.parts {
		if shape[len(shape)-1] += p.text; p.use != nil {
			shape = append(shape, "")
		}
	}
	return shape, err == nil
}

// Fits reports whether the variables can be filled in to give value.
func (s Shape) Fits(value string) bool {
	rest, fits := strings.CutPrefix(value, s[0])
	if len(s) == 1 || !fits {
		return fits && rest == ""
	}
	for _, literal := range s[1 : len(s)-1] {
		if _, rest, fits = strings.Cut(rest, literal); !fits {
			return false
		}
	}
	return strings.HasSuffix(rest, s[len(s)-1])
}

// DefaultOf is what YAML makes of a scalar once its defaults are filled in. It is
// nil unless the scalar has variables, and each has a default.
func DefaultOf(scalar *yaml.Node) *yaml.Node {
	text, err := Scan("", scalar.Value)
	lacksDefault := func(use *Use) bool { return !use.GivesDefault() || use.Default == "" }
	if err != nil || len(text.Uses) == 0 || slices.ContainsFunc(text.Uses, lacksDefault) {
		return nil
	}
	filled, err := text.Fill(func(string) string { return "" })
	if err != nil {
		return nil
	}
	if !manifest.IsBare(scalar) {
		return manifest.String(filled)
	}
	documents, err := manifest.Decode("", []byte("value: "+filled))
	if err != nil || len(documents) != 1 {
		return nil
	}
	return manifest.Get(manifest.Expand(documents[0]), "value")
}
