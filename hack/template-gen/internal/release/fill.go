package release

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/vars"
)

// fill runs the << >> actions of every text file.
func (c *content) fill(values vars.Values) error {
	var problems []*finding.Finding
	for _, a := range c.assets {
		if !a.isText() {
			continue
		}
		if a.isKustomized {
			a.data = restoreActions(a.data)
		}
		filled, err := gotemplate.Render(a.source, a.data, values)
		problems = append(problems, a.explain(err)...)
		if _, given := values[registryKey]; err != nil && !given && strings.Contains(err.Error(), registryKey) {
			last := len(problems) - 1
			problems[last] = problems[last].Noting(finding.Pos{}, "--node-image-registry sets %s", registryKey)
		}
		a.data = filled
	}
	return finding.Join(problems)
}

// restoreActions gives each action in kustomize's output its source's spelling.
// kustomize breaks long lines and escapes quotes, after which an action with a
// string in it would pass for text.
func restoreActions(data []byte) []byte {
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
		at := offsetOf(text, node)
		for _, action := range marked.FindAllString(node.Value, -1) {
			if !isAction(action) {
				continue
			}
			if found := regexp.MustCompile(emitted.Replace(regexp.QuoteMeta(action))).FindStringIndex(text[at:]); found != nil {
				text = text[:at+found[0]] + action + text[at+found[1]:]
				at += found[0] + len(action)
			}
		}
	}
	return []byte(text)
}

// isAction asks within a block, where an else is an action too.
func isAction(marked string) bool {
	filled, err := gotemplate.Render("", []byte("<< if true >>"+marked+"<< end >>"), nil)
	return err != nil || string(filled) != marked
}
