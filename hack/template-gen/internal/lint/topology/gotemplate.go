package topology

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// patchTemplate parses an enabledIf or a valueFrom.template, once.
func (c *Class) patchTemplate(text located) *valuetemplate.Template {
	if c.goTemplates[text.node] == nil {
		c.goTemplates[text.node] = valuetemplate.ForPatch(c.mask(text.text()))
	}
	return c.goTemplates[text.node]
}

// yamlReason picks the parser's own words out of its error, whose rest may quote a value.
var yamlReason = memo.Regexp(`^yaml: ((?:line \d+: )?[a-zA-Z ]*(?:'.'[a-z ]*)*)`)

// runGoTemplate runs a Go template and reads what it prints. It returns nil if the result is unknown or was reported.
func (r *clusterRun) runGoTemplate(text located, use templateUse, report reportFunc) *yaml.Node {
	template := r.patchTemplate(text)
	hasUnknownNames := slices.ContainsFunc(r.spec.get("variables").texts("name"), r.hasPlaceholder)
	if hasUnknownNames || template.IsRandom && !r.isFilled() {
		return nil
	}
	out := template.Run(r.templateData(use.variables).(map[string]any))
	switch {
	case out.IsStopped && r.isFilled():
		report(text.Place, "the Go template loops or prints more than template-gen allows").
			Then("use shorter loops and smaller values")
	case out.IsStopped:
		r.result.skip("the Go template at "+text.Path.String(), "it loops or prints too much")
	case out.Failure != nil:
		report(lineIn(text, out.Failure.Line, ""), "the Go template fails: "+out.Failure.Reason).
			Then("correct the template, or the variables that it uses")
	case !out.IsUnknown:
		return readOutput(out.Text, text.Place, report)
	}
	return nil
}

// readOutput parses what the Go template at a place printed. It returns nil if that is not YAML.
func readOutput(output string, at Place, report reportFunc) *yaml.Node {
	value, err := parseOutput(output)
	if err == nil {
		return value
	}
	if placeholder.IsMasked(output) { // a placeholder may hold the lines or the quotes that are missing
		return nil
	}
	problem := report(at, "the Go template prints text that is not valid YAML").Then("check its indentation and quotes")
	if reason := yamlReason().FindStringSubmatch(err.Error()); reason != nil {
		problem.Noting(finding.Pos{}, "in what it prints: %s", strings.TrimSpace(reason[1]))
	}
	return nil
}

func holdsNoValue(value *yaml.Node) (found bool) {
	manifest.Walk(value, func(_ manifest.Path, node *yaml.Node) {
		found = found || strings.Contains(node.Value, valuetemplate.NoValue)
	})
	return found
}

// lineIn is the place of a word in a line of a text. Lines count from 1.
func lineIn(text located, line int, word string) Place {
	at := text.Place
	at.Word = word
	for each := range strings.Lines(text.text()) {
		line--
		if line <= 0 {
			break
		}
		at.Offset += len(each)
	}
	return at
}

// templateData converts a value as the controller does for a Go template: through JSON,
// so that every number is a float64.
func (p *placeholders) templateData(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		data := map[string]any{}
		for key, value := range manifest.Fields(node) {
			data[p.mask(key.Value)] = p.templateData(value)
		}
		return data
	case yaml.SequenceNode:
		return slice.Map(node.Content, p.templateData)
	}
	if (p.open & placeholder.Variable).In(node.Value) {
		if byDefault := vars.DefaultOf(node); byDefault != nil {
			return p.withoutVariables().templateData(byDefault)
		}
	}
	switch scalar := manifest.ScalarOf(node); scalar.Type {
	case "null":
		return nil
	case "boolean":
		return scalar.Value == "true"
	case "number":
		number, _ := strconv.ParseFloat(scalar.Value, 64) // JSON has no others, and the schema rule reports them
		return number
	}
	return p.mask(node.Value)
}

// parseOutput reads what a Go template printed, with the YAML library that the controller uses.
func parseOutput(output string) (*yaml.Node, error) {
	asJSON, err := k8syaml.YAMLToJSON([]byte(output))
	if err != nil {
		return nil, err
	}
	if placeholder.IsMasked(output) { // JSON has lost the quotes, which decide the type of a placeholder
		if documents, err := manifest.Decode("", []byte(output)); err == nil && len(documents) > 0 {
			value := manifest.Expand(documents[0])
			placeholder.RestoreIn(value)
			dropRepeatedKeys(value)
			return value, nil
		}
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(asJSON))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return nodeOf(value), err
}

// dropRepeatedKeys keeps the last value of each key, as the controller's parser does.
func dropRepeatedKeys(root *yaml.Node) {
	for _, mapping := range slice.Filter(slices.Collect(manifest.Nodes(root)), manifest.IsMap) {
		written := *mapping
		mapping.Content = nil
		for key, value := range manifest.Fields(&written) {
			manifest.Set(mapping, key.Value, value)
		}
	}
}

// nodeOf converts a value that was decoded from JSON.
func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		items := entries{}
		for key, item := range value {
			items[key] = nodeOf(item)
		}
		return items.node()
	case []any:
		return manifest.List(slice.Map(value, nodeOf)...)
	case string:
		return quoted(value)
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.String()}
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
	}
	return manifest.Null()
}

// reportFunc reports a problem of a patch as it runs.
type reportFunc func(at Place, cause string) *finding.Finding
