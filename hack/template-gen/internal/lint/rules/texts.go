package rules

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

var controlLine = memo.Regexp(`(?m)^[ \t]*(\{\{[^{}]*\}\}|\{%.*%\})[ \t]*$`)

// yamlWithin reads the YAML that a value holds as text, without the lines of a template's logic.
// It returns nothing for any other text, such as a script.
func yamlWithin(text string) []*yaml.Node {
	documents, _ := manifest.Decode("", []byte(placeholder.Any.MaskAll(controlLine().ReplaceAllString(text, ""))))
	return documents
}

// hereDocuments yields each here-document of a shell script, with its first line, counted from 0.
// It yields nothing for a text that does not parse.
func hereDocuments(script string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		parsed, err := parseShell(placeholder.Any.MaskAll(script))
		if err != nil {
			return
		}
		for node := range syntax.Preorder(parsed) {
			redirect, isRedirect := node.(*syntax.Redirect)
			if !isRedirect || redirect.Hdoc == nil {
				continue
			}
			body := placeholder.Restore(textOf(redirect.Hdoc.Parts, quotedEscape()))
			if !yield(int(redirect.Hdoc.Pos().Line())-1, body) {
				return
			}
		}
	}
}

// lineStart returns the offset of a line of a text, counted from 0. It stops at the last line.
func lineStart(text string, line int) (offset int) {
	for range line {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	return offset
}
