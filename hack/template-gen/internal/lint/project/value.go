package project

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Value is a value of a template, and the line of the text on which it or its key starts.
type Value struct {
	Line   int
	Object *Object
	Path   manifest.Path
	Node   *yaml.Node
}

// Value returns the value at a path, without a line. Its node is nil if it is absent.
func (o *Object) Value(at manifest.Path) *Value {
	return &Value{Object: o, Path: at, Node: at.In(o.Node)}
}

func (t *Template) listValues() (values []Value) {
	keyLines := map[*yaml.Node]int{}
	for _, o := range t.Objects {
		manifest.Walk(o.Node, func(at manifest.Path, node *yaml.Node) {
			values = append(values, Value{cmp.Or(keyLines[node], node.Line), o, slices.Clone(at), node})
			for key, value := range manifest.Fields(node) {
				if key.Line < value.Line {
					keyLines[value] = key.Line
				}
			}
		})
	}
	slices.SortStableFunc(values, func(a, b Value) int { return a.Line - b.Line })
	return values
}

// ValueAt is the innermost value that a line of the text belongs to, or nil.
func (t *Template) ValueAt(line int) *Value {
	after, _ := slices.BinarySearchFunc(t.Values(), line+1, func(v Value, line int) int { return v.Line - line })
	if after == 0 {
		return nil
	}
	return &t.Values()[after-1]
}

// Pos is the place that a maintainer edits to change the value.
func (v *Value) Pos() finding.Pos { return v.Object.Pos(v.Path) }

// IsSecret reports whether a value is part of a Secret's data, or is another credential.
func (v *Value) IsSecret() bool {
	if !strings.Contains(manifest.Text(v.Node), "\n") {
		return secret.Covers(v.Object.Node, v.Path)
	}
	// An addon takes long to search, and many templates have the same one.
	key := scopedText{secret.At(v.Path, v.Object.Node), v.Node.Value}
	isSecret, _ := v.Object.Template.Project.secretTexts.Get(key, func() (bool, error) {
		return secret.Covers(v.Object.Node, v.Path), nil
	})
	return isSecret
}

type scopedText struct {
	scope secret.Scope
	text  string
}

// IsHidden reports whether a finding must not quote a value.
func (v *Value) IsHidden() bool {
	return v != nil && !v.Object.Template.Project.Setup.ShowSecrets && v.IsSecret()
}

// scriptKeys are the endings of the keys under which one line may be a script.
var scriptKeys = []string{"content", "contents", "command", "cmd", "script", "exec", "userdata", ".sh", ".ps1"}

// IsScript reports whether a value may be run by a shell: a command, or the content of a file.
func (v *Value) IsScript() bool {
	hasLines := strings.Contains(strings.TrimSpace(v.Node.Value), "\n")
	hasScriptKey := len(v.Path) > 0 && EndsInAny(v.Path[len(v.Path)-1], scriptKeys)
	return hasLines || hasScriptKey || v.IsCommand() || v.isPatchedCommand()
}

// isPatchedCommand reports whether a value is part of a ClusterClass patch that writes commands or files.
func (v *Value) isPatchedCommand() bool {
	i := slices.Index(v.Path, "jsonPatches")
	if i < 0 || i+2 >= len(v.Path) {
		return false
	}
	pointer := manifest.Text(v.Path[:i+2].In(v.Object.Node), "path")
	return strings.Contains(pointer, "Commands") || strings.HasSuffix(pointer, "/content")
}

// IsCommand reports whether a value is an item of a list of commands or arguments.
func (v *Value) IsCommand() bool {
	if len(v.Path) < 2 {
		return false
	}
	list := v.Path[:len(v.Path)-1]
	hasCommandKey := EndsInAny(list[len(list)-1], []string{"commands", "command", "args"})
	return hasCommandKey && manifest.IsList(list.In(v.Object.Node))
}
