package classpatch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// shapingAction finds what may print more than one value, or change the layout around an action.
var shapingAction = memo.Regexp(`(?i)^\{\{-|-\}\}$|.\{\{|toYaml|indent|:=`)

// printsStructure finds the functions that print a whole map or list.
var printsStructure = memo.Regexp(`(?i)toYaml|to(Raw|Pretty)?Json`)

// sketchOf returns the map or list that an operation's Go template builds, with a mask for each action, if the
// rules change it. isKnown is false if the text alone does not tell which fields the template builds.
func (c *Converter) sketchOf(kind *fieldrules.Kind, o operation) (sketch *yaml.Node, isKnown bool) {
	isKnown = true
	text := manifest.Text(o.op, "valueFrom", "template")
	masked := templateAction().ReplaceAllStringFunc(text, func(action string) string {
		isKnown = isKnown && !placeholder.IsLogic(action) && !shapingAction().MatchString(action)
		return placeholder.Mask(action)
	})
	documents, err := manifest.Decode("", []byte(masked))
	if !isKnown || err != nil || len(documents) != 1 || len(documents[0].Content) == 0 || len(o.path()) == 0 {
		return nil, false
	}
	sketch = edit.Detached(documents[0])
	manifest.Walk(sketch, func(at manifest.Path, node *yaml.Node) {
		mayBeStructure := isComputed(node) && len(kind.ChangedBelow(slices.Concat(o.path(), at))) > 0
		isKnown = isKnown && !mayBeStructure && !placeholder.IsMasked(at.String())
	})
	template := ops.Apply(standInTemplate(kind, o), ops.New("add", o.path(), sketch))
	if template == nil {
		return nil, false
	}
	c.Object(template, func(*yaml.Node, *finding.Finding) { isKnown = false })
	converted := withIndex(template, kind.Follow(o.path()).Path).In(template)
	if !isKnown || manifest.Equal(sketch, converted) {
		return nil, isKnown
	}
	return sketch, true
}

// withIndex returns a path with the index of the last item in the place of a final dash.
func withIndex(object *yaml.Node, path manifest.Path) manifest.Path {
	last := len(path) - 1
	if last < 0 || path[last] != "-" {
		return path
	}
	return path[:last].Index(len(manifest.Items(path[:last].In(object))) - 1)
}

// buildsOldShape reports whether a computed value may hold a field that changes, and cannot be rewritten.
func (c *Converter) buildsOldShape(kind *fieldrules.Kind, o operation) bool {
	if _, isKnown := c.sketchOf(kind, o); isKnown {
		return false
	}
	template := manifest.Text(o.op, "valueFrom", "template")
	isOpaque := manifest.Text(o.op, "valueFrom", "variable") != "" || printsStructure().MatchString(template)
	return slices.ContainsFunc(kind.ChangedBelow(o.path()), func(key string) bool {
		return isOpaque || strings.Contains(template, key+":") || strings.Contains(template, key+`":`)
	})
}

var variablePath = memo.Regexp(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// restoreValueFrom gives an operation its valueFrom back. If the value now sits inside another, the
// whole becomes a Go template. It reports whether that was possible.
func restoreValueFrom(op, valueFrom *yaml.Node) bool {
	key, value := manifest.Field(op, "value")
	if valueFrom == nil || key == nil || !hasComputed(value) {
		return true
	}
	valueFrom = edit.Copy(valueFrom)
	if value.Value != computed {
		text, ok := asTemplate(value, valueFrom)
		if !ok {
			return false
		}
		if name, _ := manifest.Field(valueFrom, "variable"); name != nil {
			name.Value = "template"
		}
		valueFrom.Style = 0
		manifest.Set(valueFrom, "template", manifest.String(text))
	}
	key.Value = "valueFrom"
	manifest.Set(op, "valueFrom", valueFrom)
	return true
}

func hasComputed(node *yaml.Node) bool {
	return isComputed(node) || slices.ContainsFunc(node.Content, hasComputed)
}

// asTemplate writes a value as a Go template, in which a valueFrom gives the computed part.
func asTemplate(value, valueFrom *yaml.Node) (template string, ok bool) {
	isSketch := !mentions(value, computed)
	manifest.Walk(value, func(_ manifest.Path, node *yaml.Node) {
		node.Style &^= yaml.FlowStyle // an action may print a comma
		if !isSketch {                // its comments are the template object's, and stay there
			node.HeadComment, node.LineComment, node.FootComment = "", "", ""
		}
		// The comment of a key that is now a name goes above its item.
		if manifest.IsMap(node) && len(node.Content) > 1 && node.Content[1].HeadComment != "" {
			node.HeadComment, node.Content[1].HeadComment = node.Content[1].HeadComment, ""
		}
	})
	data, err := manifest.Encode(value)
	text := string(data)
	if err != nil || strings.Contains(text, placeholder.ExpressionStart) {
		return "", false
	}
	if !strings.Contains(text, computed) {
		return placeholder.Restore(text), true
	}
	action := strings.TrimSpace(manifest.Text(valueFrom, "template"))
	if variable := manifest.Text(valueFrom, "variable"); variablePath().MatchString(variable) {
		action = "{{ ." + variable + " | toJson }}"
	}
	return withAction(text, action), action != "" && !strings.HasPrefix(action, "- ")
}

// outerTrim finds the trim markers that would remove the blanks around a template's text.
var outerTrim = memo.Regexp(`^(\{\{)- | -(\}\})$`)

// withAction puts a template's text in the place of the computed value. Several lines go below its key.
func withAction(text, action string) string {
	above, below, _ := strings.Cut(text, computed)
	action = outerTrim().ReplaceAllString(action, "$1$2")
	if !strings.Contains(action, "\n") {
		return above + action + below
	}
	key := above[strings.LastIndex(above, "\n")+1:]
	margin := strings.Repeat(" ", len(key)-len(strings.TrimLeft(key, " -"))+2)
	return strings.TrimSuffix(above, " ") + strings.ReplaceAll("\n"+action, "\n", "\n"+margin) + below
}
