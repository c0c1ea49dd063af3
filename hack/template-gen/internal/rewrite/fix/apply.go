package fix

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// apply returns the files that fixes change. A fix that several findings share is applied once.
func apply(files *tree.Tree, fixes []finding.Fix) (changes []edit.Change, err error) {
	byFile := map[string][]finding.Fix{}
	for _, fix := range fixes {
		if !slices.Contains(byFile[fix.Pos.File], fix) {
			byFile[fix.Pos.File] = append(byFile[fix.Pos.File], fix)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		file, err := files.Read(name)
		if err != nil {
			return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).
				Then("check that it exists, and its permissions")
		}
		data, err := applyTo(file, byFile[name])
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(data, file.Data) {
			changes = append(changes, edit.Change{Name: file.Path, Old: file.Data, New: data})
		}
	}
	return changes, nil
}

// isEscape reports whether a fix only doubles a $. That is spelled the same in every style
// of YAML, and also in a script that is no YAML at all.
func isEscape(fix finding.Fix) bool { return fix.New == "$"+fix.Old }

func applyTo(file *tree.File, fixes []finding.Fix) ([]byte, error) {
	lines := strings.SplitAfter(string(file.Data), "\n")
	for _, fix := range slice.Filter(fixes, isEscape) {
		if fix.Pos.Line < 1 || fix.Pos.Line > len(lines) || !strings.Contains(lines[fix.Pos.Line-1], fix.Old) {
			return nil, notFound(fix)
		}
		parts := strings.Split(lines[fix.Pos.Line-1], fix.New) // what is escaped already stays as it is
		for i := range parts {
			parts[i] = strings.ReplaceAll(parts[i], fix.Old, fix.New)
		}
		lines[fix.Pos.Line-1] = strings.Join(parts, fix.New)
	}
	data := []byte(strings.Join(lines, ""))
	fixes = slice.Without(fixes, isEscape)
	if len(fixes) == 0 {
		return data, nil
	}
	open, err := edit.Parse(file.Path, data)
	if err != nil {
		return nil, err
	}
	for _, fix := range fixes {
		nodes := find(open, fix)
		if len(nodes) == 0 {
			return nil, notFound(fix)
		}
		for _, node := range nodes {
			node.Value = fix.New
		}
	}
	return open.Bytes()
}

func notFound(fix finding.Fix) error {
	return finding.At(fix.Pos, "the text to replace is not on this line as plain text")
}

// find returns the key or value that a fix is for, in a file or in a patch that is inline.
// There are several if an alias repeats it, and none if the line has two that could be meant.
func find(file *edit.File, fix finding.Fix) (nodes []*yaml.Node) {
	var inline []*yaml.Node
	consider := func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.Value == fix.Old && file.Pos(node.Line).Line == fix.Pos.Line {
			nodes = append(nodes, node)
		}
	}
	manifest.Walk(manifest.List(file.Documents...), func(_ manifest.Path, node *yaml.Node) {
		if !fix.InKey {
			consider(node)
		}
		for key := range manifest.Fields(node) {
			if fix.InKey {
				consider(key)
			}
		}
		mayHoldIt := strings.Contains(node.Value, fix.Old) && strings.Contains(node.Value, ":")
		if mayHoldIt && node.Value != fix.Old && file.Pos(node.Line).Line <= fix.Pos.Line {
			inline = append(inline, node)
		}
	})
	exact := slice.Filter(nodes, func(node *yaml.Node) bool { return node.Column == fix.Pos.Column })
	if len(exact) > 0 {
		return exact
	}
	if slices.ContainsFunc(nodes, func(node *yaml.Node) bool { return node.Column != nodes[0].Column }) {
		return nil
	}
	for _, text := range inline {
		inner, err := file.Within(text)
		if err == nil && len(nodes) == 0 && !inner.IsEmpty() && inner.Documents[0].Kind != yaml.ScalarNode {
			nodes = find(inner, fix)
		}
	}
	return nodes
}
