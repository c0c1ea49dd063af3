package adopt

import (
	"path"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// This file recognises a kustomization that a script must first fill in. No target can do that.

const fillInReason = "template-gen does not cover a kustomization that a script must first fill in"

// buildForRules gives commands the build of an overlay as it is committed.
func (r *repository) buildForRules(dir string, flags shell.Flags, edits []shell.File) (shell.Text, string) {
	built := shell.Text{Text: r.BuildOf(dir, survey.OrderOf(flags))}
	if !r.Tree.IsDir(dir) {
		return built, "the commands put the overlay together first; " + fillInReason
	}
	if name := r.filledIn(dir, edits); name != "" {
		return built, "the commands change " + name + " first; " + fillInReason
	}
	return built, ""
}

// filledIn returns the source of an overlay that commands change before they build it, or "".
// A file that they generate for it from others is no such source: a target can do the same.
func (r *repository) filledIn(dir string, edits []shell.File) string {
	for _, file := range edits {
		isNew := path.Dir(file.Name) == dir && manifest.IsYAMLName(file.Name) && r.ReadText(file.Name) == ""
		isRead := isNew || r.ByDir[dir].HasRead(file.Name)
		isKustomization := source.IsKustomizationName(path.Base(file.Name))
		isGenerated := len(file.Parts) > 0 && file.Parts[0].Source != file.Name && !isKustomization
		if isRead && !isGenerated && (file.Lost != "" || file.Text.Text != r.ReadText(file.Name)) {
			return file.Name
		}
	}
	return ""
}

// mustBeFilledIn reports whether a build fails at a line of a kustomization that has a placeholder.
func (r *repository) mustBeFilledIn(at finding.Pos) bool {
	lines := strings.Split(r.ReadText(at.File), "\n")
	if !source.IsKustomizationName(path.Base(at.File)) || at.Line < 1 || at.Line > len(lines) {
		return false
	}
	return placeholder.Any.In(lines[at.Line-1]) || otherPlaceholder().MatchString(lines[at.Line-1])
}
