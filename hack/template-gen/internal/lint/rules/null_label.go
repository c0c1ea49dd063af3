package rules

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

var _ = register(Rule{
	Name:        "null-label",
	Severity:    finding.Warning,
	Description: "A label or annotation that was set to `null`, and became the text \"null\"",
	each:        nullLabels,
})

// nullLabels looks only at an object's own metadata, which kustomize handles as maps of strings.
func nullLabels(t *project.Template) (found []*finding.Finding) {
	for _, o := range t.Objects {
		found = slices.Concat(found, nullsIn(o, "label"), nullsIn(o, "annotation"))
	}
	return found
}

// nullsIn checks an object's labels or its annotations. what is the word for one of them.
func nullsIn(o *project.Object, what string) (found []*finding.Finding) {
	at := manifest.Path{"metadata", what + "s"}
	for key, value := range manifest.Fields(at.In(o.Node)) {
		looksNull := value.Value == "~" || strings.EqualFold(value.Value, "null")
		if !looksNull || manifest.IsNull(value) {
			continue
		}
		write := o.LastWrite(at.Key(key.Value))
		if write.Source == nil || !manifest.IsNull(write.Source) {
			continue
		}
		next := "leave it out, or write its value in quotes"
		if write.Step != nil && write.Step.Kind != loop.Resource {
			next = "remove it with a JSON patch (op: remove), or with a merge patch that has no target"
		}
		const cause = "kustomize turns this null into the text %q, so the %s %s stays"
		problem := finding.At(write.Pos, cause, value.Value, what, key.Value)
		found = append(found, problem.Then("%s", next).Marking(value.Value))
	}
	return found
}
