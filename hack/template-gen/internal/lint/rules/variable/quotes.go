package variable

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

func lostQuotes(t *project.Template, uses []use) (found []*finding.Finding) {
	var last *project.Value
	for _, u := range uses {
		if u.inValue == nil || u.value == last || t.IsOwnSource() || !u.HasDefault() {
			continue
		}
		last = u.value
		o, at := u.value.Object, u.value.Path
		if o.LostQuotes(at) && wantsQuotes(o, at) {
			found = append(found, finding.At(u.pos(),
				"kustomize drops these quotes, so the default of %s is not a string, and %s must be one",
				u.Name, project.FieldName(o.Manifest(), at)).
				Then("set `quotes: keep` on the target").Marking(u.Start()))
		}
	}
	return found
}

// wantsQuotes reports whether a placeholder is in a string field, and its default is no string.
func wantsQuotes(o *project.Object, at manifest.Path) bool {
	text := at.In(o.Node).Value
	uses := placeholder.Uses(text)
	if len(uses) == 1 && placeholder.Variable.IsAll(text) && vars.IsMachineCount(uses[0].Name) {
		return isStringField(o, at) // it is a number, whatever its default
	}
	if verdict, _ := o.Verdict(); verdict.HasSchema {
		return slices.ContainsFunc(verdict.Problems, func(p server.Problem) bool {
			return p.WantsQuotes && slices.Equal(p.Path, at)
		})
	}
	filled := vars.DefaultOf(at.In(o.Node))
	isString := filled == nil || filled.Kind == yaml.ScalarNode && manifest.ScalarOf(filled).Type == "string"
	return !isString && isStringField(o, at)
}

// stringHolders are the maps and lists that hold only strings, in Kubernetes' own kinds and in Cluster API's.
var stringHolders = []string{
	"labels", "annotations", "matchLabels", "nodeSelector", "args", "command", "extraArgs", "kubeletExtraArgs",
	"preKubeadmCommands", "postKubeadmCommands",
}

// isStringField knows the fields that are strings without a schema.
func isStringField(o *project.Object, at manifest.Path) bool {
	n := len(at)
	switch {
	case n < 2:
		return false
	case n == 2 && o.ID.Group == "" && (at[0] == "data" || at[0] == "stringData"):
		return true
	case n > 2 && at[n-1] == "value":
		return slices.Contains([]string{"env", "extraArgs", "kubeletExtraArgs"}, at[n-3])
	}
	if at[n-2] == "metadata" {
		return at[n-1] == "name" || at[n-1] == "namespace"
	}
	return slices.Contains(stringHolders, at[n-2])
}
