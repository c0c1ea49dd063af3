package diff

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// stream is a parsed text.
type stream struct {
	data       []byte
	objects    []manifest.Object
	isUnfilled bool     // it is YAML only once its variables are filled in
	gaps       []string // the lines that are left out of objects, such as a variable for a whole block
}

func parse(name string, data []byte) (stream, error) {
	parsed := stream{data: data}
	documents, err := manifest.Decode(name, data)
	if err != nil {
		parsed.isUnfilled = true
		blanked, _ := unfilled.BlankGaps(data, data)
		parsed.gaps = blankedLines(data, blanked)
		documents, err = unfilled.Decode(name, blanked)
	}
	if err == nil {
		parsed.objects, err = manifest.ParseDocuments(name, documents)
	}
	return parsed, err
}

// blankedLines returns the lines of a text that are empty in a copy of it.
func blankedLines(text, blanked []byte) (lines []string) {
	remaining := strings.Split(manifest.Clean(string(blanked)), "\n")
	for i, line := range strings.Split(manifest.Clean(string(text)), "\n") {
		if line != remaining[i] {
			lines = append(lines, line)
		}
	}
	return lines
}

func compareStreams(name string, from, to stream, options Options) *Result {
	hasBothSides := len(from.data) > 0 && len(to.data) > 0
	if hasBothSides && !slices.Equal(from.gaps, to.gaps) {
		return Unexplained(name, "its text changes, including a variable that stands for whole lines")
	}
	result := Objects(from.objects, to.objects, options)
	if result.Differs() || !from.isUnfilled && !to.isUnfilled {
		return result
	}
	// What a whole line of text becomes depends on the lines around it.
	if len(from.gaps) > 0 && !bytes.Equal(manifest.Clean(from.data), manifest.Clean(to.data)) {
		result.Opaque = finding.In(name, "its text changes")
	}
	if !maps.Equal(from.bracketedVariables(), to.bracketedVariables()) {
		result.Opaque = finding.In(name, "a variable moves into or out of brackets, where it may become many items")
	}
	return result
}

// bracketedVariables returns the places of the unquoted variables within [] or {}, where a comma ends a value.
func (s stream) bracketedVariables() map[Place]bool {
	places := map[Place]bool{}
	for _, object := range s.objects {
		manifest.Walk(object.Node, func(at manifest.Path, holder *yaml.Node) {
			if holder.Style&yaml.FlowStyle == 0 {
				return
			}
			for _, part := range holder.Content {
				if placeholder.Variable.MayBeAnything(part) {
					places[Place{ID: object.ID, Path: at.Key(part.Value).String()}] = true
				}
			}
		})
	}
	return places
}
