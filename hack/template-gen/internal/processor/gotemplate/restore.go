package gotemplate

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Restore undoes what kustomize's output did to each action.
// kustomize breaks long lines and escapes quotes, after which an action with a
// string in it would be taken for plain text.
func Restore(data []byte) []byte {
	text := string(data)
	if !strings.Contains(text, ">>") {
		return data
	}
	documents, _ := manifest.Decode("", data) // a processor may have left something other than YAML
	var scalars []*yaml.Node
	for _, document := range documents {
		manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) {
			if node.Style&yaml.LiteralStyle == 0 && strings.Contains(node.Value, "<<") {
				scalars = append(scalars, node)
			}
		})
	}
	marked := regexp.MustCompile(`<<+(?:"(?:[^"\\\n]|\\.)*"|[^<>"\n])*>>`)
	emitted := strings.NewReplacer(" ", `(?: |\n +|\\\n +\\ )`, `"`, `\\?"`, "'", "''?", `\\`, `\\\\?`)
	for _, node := range slices.Backward(scalars) { // so that an edit moves no later one
		at := manifest.Offset(text, node)
		for _, action := range marked.FindAllString(node.Value, -1) {
			if !isAction(action) {
				continue
			}
			asPrinted := regexp.MustCompile(emitted.Replace(regexp.QuoteMeta(action)))
			if found := asPrinted.FindStringIndex(text[at:]); found != nil {
				text = text[:at+found[0]] + action + text[at+found[1]:]
				at += found[0] + len(action)
			}
		}
	}
	return []byte(text)
}

// isAction tests a text inside a block, so that else counts as an action too.
func isAction(marked string) bool {
	filled, err := Render("", []byte("<< if true >>"+marked+"<< end >>"), nil)
	return err != nil || string(filled) != marked
}
