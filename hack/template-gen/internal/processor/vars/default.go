package vars

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// HeedsDefault reports whether a use has a default that may apply. `clusterctl generate cluster`
// always gives the cluster's name and the two machine counts a value of its own.
func HeedsDefault(use *placeholder.Use) bool {
	return use.HasDefault() && use.Name != ClusterName && !IsMachineCount(use.Name)
}

// IsSetByClusterctl reports whether `clusterctl generate cluster` always gives a variable a value.
func IsSetByClusterctl(name string) bool {
	return name == ClusterName || name == Namespace || IsMachineCount(name)
}

// IsMachineCount reports whether a variable is one of the two that clusterctl always sets to a number.
func IsMachineCount(name string) bool { return name == ControlPlaneCount || name == WorkerCount }

// DefaultOf is what YAML makes of a scalar once its defaults are filled in. It is
// nil unless the scalar has variables, and each has a default.
func DefaultOf(scalar *yaml.Node) *yaml.Node {
	text, err := placeholder.Scan("", scalar.Value, nil)
	lacksDefault := func(use *placeholder.Use) bool { return !HeedsDefault(use) }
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
