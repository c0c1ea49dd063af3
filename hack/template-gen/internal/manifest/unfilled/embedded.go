package unfilled

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Embedded returns the maps and lists, without aliases, in a text within a template, such as an addon's manifests.
func Embedded(text string) (manifests []*yaml.Node, err error) {
	// A class's patch has {{ expressions }} where YAML would read a map.
	masked := []byte(placeholder.Expression.MaskAll(withoutLogic(text)))
	documents, _, err := DecodeAroundGaps("", masked, nil)
	for _, document := range documents {
		placeholder.RestoreIn(document)
		if document.Kind != yaml.ScalarNode {
			manifests = append(manifests, manifest.Expand(document))
		}
	}
	return manifests, err
}

// withoutLogic drops the lines of a Go template that print nothing, such as its if and end.
func withoutLogic(text string) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
		return placeholder.IsLogic(strings.TrimSpace(line)) && placeholder.Any.IsAll(line)
	}), "")
}
