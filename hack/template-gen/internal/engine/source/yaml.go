package source

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// YAML is a source file, or a patch that is written within one. It is shared
// between builds and must not be changed.
type YAML struct {
	File      string
	Data      []byte
	Documents []*yaml.Node // as manifest.Decode gives them; lines count in File

	// Malformed is why there are no documents. It stops nothing, because kustomize
	// accepts some files that are no valid YAML, but it explains a failed build.
	Malformed error
}

// documentSeparator is where kustomize cuts a file, to read each piece on its own.
var documentSeparator = regexp.MustCompile(`\n---.*\n`)

// ParseYAML fails only for YAML that is past a limit.
func ParseYAML(file string, data []byte) (*YAML, error) {
	return parseAt(file, data, 0)
}

func parseAt(file string, data []byte, linesAbove int) (*YAML, error) {
	decode := func(piece []byte, above int) ([]*yaml.Node, error) {
		if above > 0 {
			piece = append(bytes.Repeat([]byte("\n"), above), piece...)
		}
		return manifest.Decode(file, piece)
	}
	documents, malformed := decode(data, linesAbove)
	if isPastLimit(malformed) {
		return nil, malformed
	}
	if malformed != nil {
		pieces := append(documentSeparator.Split(string(data), -1), strings.TrimSpace(string(data)))
		for _, piece := range pieces {
			if err := manifest.CheckLimits(file, []byte(piece)); err != nil {
				return nil, err
			}
		}
	}
	return &YAML{File: file, Data: data, Documents: documents, Malformed: malformed}, nil
}

func isPastLimit(err error) bool {
	_, past := errors.AsType[manifest.LimitError](err)
	return past
}

// parseInline reads the YAML within a string, which the node at holds in file.
func parseInline(file, text string, at *yaml.Node) (*YAML, error) {
	switch {
	case at == nil:
		return parseAt(file, []byte(text), 0)
	case at.Style&yaml.LiteralStyle != 0:
		return parseAt(file, []byte(text), at.Line)
	}
	inline, err := parseAt(file, []byte(text), max(at.Line-1, 0))
	if err != nil {
		return nil, err
	}
	for _, document := range inline.Documents {
		setLines(document, at.Line) // the text's line breaks are not the file's
	}
	return inline, nil
}

func setLines(node *yaml.Node, line int) {
	node.Line = line
	for _, child := range node.Content {
		setLines(child, line)
	}
}
