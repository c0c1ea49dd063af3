package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// buildsOldShape reports whether a computed value may hold a field that changes.
func buildsOldShape(kind *fieldrules.Kind, op *yaml.Node) bool {
	template := manifest.Text(op, "valueFrom", "template")
	isOpaque := manifest.Text(op, "valueFrom", "variable") != "" || strings.Contains(template, "toYaml") || strings.Contains(template, "toJson")
	return slices.ContainsFunc(kind.ChangedBelow(ops.PathOf(op, "path")), func(key string) bool {
		return isOpaque || strings.Contains(template, key+":") || strings.Contains(template, key+`":`)
	})
}

var variablePath = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// restoreValueFrom gives an operation its valueFrom back. If the value now sits inside another, the
// whole becomes a Go template. It reports whether that was possible.
func restoreValueFrom(op, valueFrom *yaml.Node) bool {
	key, value := manifest.Field(op, "value")
	if valueFrom == nil || key == nil {
		return true
	}
	valueFrom = edit.Copy(valueFrom)
	if value.Value != computed {
		manifest.Walk(value, func(_ manifest.Path, node *yaml.Node) { node.Style &^= yaml.FlowStyle }) // the action may print a comma
		text, err := manifest.Encode(value)
		if err != nil || strings.Contains(string(text), placeholder.ExpressionStart) {
			return false
		}
		if !strings.Contains(string(text), computed) {
			return true
		}
		action := strings.TrimSpace(manifest.Text(valueFrom, "template"))
		if name, variable := manifest.Field(valueFrom, "variable"); name != nil && variablePath.MatchString(variable.Value) {
			action, name.Value = "{{ ."+variable.Value+" | toJson }}", "template"
		} else if action == "" || strings.HasPrefix(action, "- ") {
			return false
		}
		valueFrom.Style = 0
		manifest.Set(valueFrom, "template", manifest.String(withAction(string(text), action)))
	}
	key.Value = "valueFrom"
	manifest.Set(op, "valueFrom", valueFrom)
	return true
}

// outerTrim finds the trim markers that would remove the blanks around a template's text.
var outerTrim = regexp.MustCompile(`^(\{\{)- | -(\}\})$`)

// withAction puts a template's text in the place of the computed value. Several lines go below its key.
func withAction(text, action string) string {
	above, below, _ := strings.Cut(text, computed)
	action = outerTrim.ReplaceAllString(action, "$1$2")
	if !strings.Contains(action, "\n") {
		return above + action + below
	}
	key := above[strings.LastIndex(above, "\n")+1:]
	margin := strings.Repeat(" ", len(key)-len(strings.TrimLeft(key, " -"))+2)
	return strings.TrimSuffix(above, " ") + strings.ReplaceAll("\n"+action, "\n", "\n"+margin) + below
}
