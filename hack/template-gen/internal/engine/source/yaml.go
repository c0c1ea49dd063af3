package source

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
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
var documentSeparator = memo.Regexp(`\n---.*\n`)

// IsList reports whether the file starts with a list, as a JSON patch does.
func (y *YAML) IsList() bool { return len(y.Documents) > 0 && y.Documents[0].Kind == yaml.SequenceNode }

// IsPlain reports whether kustomize would read just Documents from the file, so that it
// need not be parsed again. kustomize cuts a file at each --- and then expands aliases.
func (y *YAML) IsPlain() bool {
	hasLoneCR := bytes.Count(y.Data, []byte("\r")) != bytes.Count(y.Data, []byte("\r\n"))
	if y.Malformed != nil || !utf8.Valid(y.Data) || hasLoneCR {
		return false
	}
	for _, odd := range []string{"\u0085", "\u2028", "\u2029"} { // rare line breaks
		if bytes.Contains(y.Data, []byte(odd)) {
			return false
		}
	}
	hasComments := bytes.Contains(y.Data, []byte("#"))
	return hasPlainBorders(y.Data) && !slices.ContainsFunc(y.Documents, func(document *yaml.Node) bool {
		// Which document gets a comment between two matters only within brackets.
		return document.Style&yaml.FlowStyle != 0 && hasComments || NeedsExpanding(document)
	})
}

// hasPlainBorders reports whether only --- lines separate the documents.
// No document may end in a comment, which Documents would lose.
func hasPlainBorders(data []byte) bool {
	hasContent, endsInComment := false, false
	for line := range bytes.Lines(data) {
		rest, isSeparator := bytes.CutPrefix(line, []byte("---"))
		switch text := bytes.TrimLeft(rest, " \r\n"); {
		// A directive, a BOM or the end of a document.
		case line[0] == '%', line[0] == 0xef, bytes.HasPrefix(line, []byte("...")):
			return false
		case isSeparator && (endsInComment || len(text) > 0 && !bytes.HasPrefix(rest, []byte(" #"))):
			return false
		case isSeparator:
			hasContent = false
		case len(text) > 0:
			endsInComment = hasContent && text[0] == '#'
			hasContent = hasContent || text[0] != '#'
		}
	}
	return !endsInComment
}

// NeedsExpanding reports whether a node holds an anchor, an alias, a merge key or a key that is no text.
func NeedsExpanding(node *yaml.Node) bool {
	for key := range manifest.Fields(node) {
		if key.Kind != yaml.ScalarNode || key.Value == "<<" || key.Tag == "!!null" || key.Tag == "!!merge" {
			return true
		}
	}
	return node.Anchor != "" || node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, NeedsExpanding)
}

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
		pieces := append(documentSeparator().Split(string(data), -1), strings.TrimSpace(string(data)))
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
		for node := range manifest.Nodes(document) {
			node.Line = at.Line // the text's line breaks are not the file's
		}
	}
	return inline, nil
}
