package variable

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// use is a variable as clusterctl meets it in a template's text, and the value that it is part of.
type use struct {
	*placeholder.Use
	template *project.Template
	value    *project.Value   // nil above the first object
	inValue  *placeholder.Use // the same use with YAML's escapes and folds undone; nil in a key or a comment
	lastLine int
}

// scan returns the uses of a template's text in order, and what clusterctl cannot parse in it.
func scan(t *project.Template) (uses []use, malformed []*finding.Finding) {
	text := string(t.Data)
	scanned, err := vars.Scan(t.Name, text)
	// A report shows ${NAME} in place of a value from --set. clusterctl never sees that.
	isStandIn := func(*placeholder.Use) bool { return false }
	if t.Target != nil {
		built := t.Project.Runner.Result(t.Project.Ctx, t.Target)
		isStandIn = func(u *placeholder.Use) bool {
			return built.Private && !bytes.Contains(built.Built, []byte(text[u.Offset:u.End]))
		}
	}
	var current *project.Value
	var unpaired []*placeholder.Use
	for _, raw := range scanned.Uses {
		u := use{Use: raw, template: t, value: t.ValueAt(raw.Pos.Line)}
		u.lastLine = raw.Pos.Line + strings.Count(text[raw.Offset:raw.End], "\n")
		if u.value != current {
			current, unpaired = u.value, placeholder.Uses(u.value.Node.Value)
		}
		if len(unpaired) > 0 && unpaired[0].Name == raw.Name {
			u.inValue, unpaired = unpaired[0], unpaired[1:]
		}
		if !isStandIn(raw) {
			uses = append(uses, u)
		}
	}
	return uses, finding.All(err)
}

func (u use) pos() finding.Pos {
	if u.inValue == nil || u.template.IsOwnSource() {
		return u.template.SourceOf(u.Pos.Line)
	}
	written := u.value.Node.Value[u.inValue.Offset:u.inValue.End]
	return u.value.Object.PosWithin(u.value.Path, u.inValue.Offset, written)
}

// overruns reports whether the expression's closing brace is another value's.
func (u use) overruns() bool { return u.template.ValueAt(u.lastLine) != u.value }

// defaultText is the default, apart from quotes and folds.
func (u use) defaultText() string {
	text := u.Default
	if u.inValue != nil {
		text = u.inValue.Default
	}
	return strings.Trim(strings.Join(strings.Fields(text), " "), `"'`)
}

// shownDefault is the default as a finding may name it.
func (u use) shownDefault() string {
	if u.value.IsHidden() {
		return secret.Hidden
	}
	return project.Excerpt(u.defaultText())
}

// layer is how late in the build a use was written: overlays after their bases, and patches after resources.
func (u use) layer() int {
	if u.value == nil {
		return 0
	}
	step := u.value.Object.LastWrite(u.value.Path).Step
	if step == nil {
		return 0
	}
	layer := 0
	for _, graph := range u.template.Trace.Graphs {
		layer = max(layer, 2*slices.Index(graph.Kustomizations, step.Kustomization))
	}
	if step.Kind != loop.Resource {
		layer++
	}
	return layer
}

func isBlock(node *yaml.Node) bool { return node.Style&yaml.LiteralStyle != 0 }
