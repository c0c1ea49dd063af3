package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// otherPlaceholder finds $NAME, $(NAME), {{ .Name }}, __NAME__, <name>, %NAME%, @NAME@ and REPLACE_ME.
var otherPlaceholder = memo.Regexp(`\$\(?[A-Z]\w+|\{\{.*\}\}|__\w+__|<[\w -]+>|%\w+%|@\w+@|` +
	`\b[A-Z]{2,}_[A-Z]{2,}|(REPLACE|CHANGE)-?ME|PLACEHOLDER`)

// isFilledInElsewhere reports whether a problem is with a placeholder for another program than clusterctl.
func isFilledInElsewhere(t *project.Template, in manifest.Object, problem server.Problem) bool {
	if problem.Unknown || !isOtherPlaceholder(problem.Path.In(in.Node)) {
		return false
	}
	if t.IsForClusterctl() && !usesOtherSyntax(t) {
		return false
	}
	t.Skip(project.Skip{
		What: project.FieldName(in, problem.Path),
		Why:  "the value looks like another program's placeholder",
	})
	return true
}

func isOtherPlaceholder(node *yaml.Node) bool {
	if node != nil && node.Kind == yaml.MappingNode { // without quotes, {{ x }} is a map whose key is a map
		return len(node.Content) == 2 && node.Content[0].Kind == yaml.MappingNode
	}
	return node != nil && otherPlaceholder().MatchString(node.Value)
}

// usesOtherSyntax reports whether a template has no ${NAME}, and names its objects with $NAME or {{ .Name }} instead.
func usesOtherSyntax(t *project.Template) bool {
	return !placeholder.Variable.In(string(t.Data)) && slices.ContainsFunc(t.Objects, func(o *project.Object) bool {
		name := manifest.Get(o.Node, "metadata", "name")
		return isOtherPlaceholder(name) && (name.Value == "" || strings.ContainsAny(name.Value, "{$"))
	})
}
