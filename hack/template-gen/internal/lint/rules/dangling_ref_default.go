package rules

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// objectReference matches the keys of references that need no kind, since they can only name a Kubernetes object.
var objectReference = memo.Regexp(`(?i)(^secret|(secret|identity|credentials|configmap|class)ref)$`)

// impossibleDefaults finds the references whose name, by default, is one that no object can have.
func impossibleDefaults(t *project.Template) (found []*finding.Finding) {
	if !slices.ContainsFunc(t.Objects, (*project.Object).IsClusterAPI) { // listing the values of large CRDs is slow
		return nil
	}
	for _, value := range t.Values() {
		if !isNameOfReference(value) || value.IsHidden() {
			continue
		}
		if !slices.ContainsFunc(placeholder.Uses(value.Node.Value), vars.HeedsDefault) {
			continue
		}
		known := kubeadm.Known(value.Node)
		name := placeholder.FillMasks(known, "a")
		// An empty name may switch an optional reference off.
		if name == "" || partial.Name.Valid(name) || isRefusedAt(value.Object, value.Path) {
			continue
		}
		field := project.FieldName(value.Object.Manifest(), value.Path)
		shown := project.Excerpt(placeholder.Restore(known))
		problem := finding.At(value.Pos(), "%s is %q by default, and no object can have that name", field, shown).
			Then("give it a default of lower-case letters, digits, - and ., or none so that users must set it")
		found = append(found, problem.Marking(name).AsWarning())
	}
	return found
}

func isNameOfReference(value project.Value) bool {
	at, n := value.Path, len(value.Path)
	if !value.Object.IsClusterAPI() || n < 2 || at[0] != "spec" {
		return false
	}
	if slices.Equal(at, capi.ClassOf(value.Object.Manifest()).Path) || at[n-1] == "secretName" {
		return true
	}
	hasKind := manifest.Get(at[:n-1].In(value.Object.Node), "kind") != nil
	isReference := strings.HasSuffix(strings.ToLower(at[n-2]), "ref") || at[1] == "resources"
	return at[n-1] == "name" && (hasKind && isReference || objectReference().MatchString(at[n-2]))
}
