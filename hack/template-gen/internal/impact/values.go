package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// isOneSided reports whether only one version reads a variable, under any name.
func (v *variables) isOneSided(name string) bool {
	isRenamed := v.renamed[name] != "" || v.oldNameOf(name) != name
	return slices.Contains(v.unshared, name) && !isRenamed && !isSetByClusterctl(name)
}

// filled returns a copy of a value in which the renamed variables
// have their new names, and those of only one version have their defaults.
func (v *variables) filled(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = slice.Map(node.Content, v.filled)
	if !slices.ContainsFunc(v.unshared, func(name string) bool { return strings.Contains(node.Value, name) }) {
		return &copied
	}
	uses := placeholder.Uses(node.Value)
	isShared := func(use *placeholder.Use) bool { return !v.isOneSided(use.Name) }
	if byDefault := vars.DefaultOf(node); byDefault != nil && !slices.ContainsFunc(uses, isShared) {
		manifest.Walk(byDefault, func(_ manifest.Path, part *yaml.Node) { placeLike(part, node) })
		return byDefault
	}
	copied.Value = v.filledText(node.Value)
	return &copied
}

// placeLike gives a node the position of another.
func placeLike(node, other *yaml.Node) { node.Line, node.Column = other.Line, other.Column }

func (v *variables) filledText(text string) string {
	return placeholder.Variable.Replace(text, func(written string) string {
		use := placeholder.Uses(written)[0]
		switch {
		case v.renamed[use.Name] != "":
			return strings.Replace(written, use.Name, v.renamed[use.Name], 1)
		case v.isOneSided(use.Name) && use.HasDefault():
			return use.Default
		}
		return written
	})
}

// settled returns a later value in which each part that may equal the earlier one does. Both have been filled.
func (v *variables) settled(before, after *yaml.Node) *yaml.Node {
	if before == nil || after.Kind == yaml.ScalarNode && manifest.Equal(before, after) {
		return after
	}
	settled := *after
	switch {
	case v.mayBeSame(before, after):
		settled = *before
		placeLike(&settled, after)
	case manifest.IsMap(after):
		settled.Content = nil
		for key, value := range manifest.Fields(after) {
			settled.Content = append(settled.Content, key, v.settled(manifest.Get(before, key.Value), value))
		}
	case manifest.IsList(before) && manifest.IsList(after):
		settled.Content = slices.Clone(after.Content)
		for i, origin := range originsOf(before.Content, after.Content) {
			if origin >= 0 {
				settled.Content[i] = v.settled(before.Content[origin], after.Content[i])
			}
		}
	}
	return &settled
}

// originsOf pairs the items of two lists, by their places if there are as many.
func originsOf(before, after []*yaml.Node) []int {
	if len(before) != len(after) {
		return manifest.Align(before, after)
	}
	origins := make([]int, len(after))
	for i := range origins {
		origins[i] = i
	}
	return origins
}

// mayBeSame reports whether variables keep two values from being told apart.
func (v *variables) mayBeSame(a, b *yaml.Node) bool {
	if a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode {
		return placeholder.Variable.In(a.Value+b.Value) && v.mayBeSameText(a.Value, b.Value)
	}
	return isBareVariable(a) || isBareVariable(b)
}

// isBareVariable is true of a value that may be of any type once it is filled in.
func isBareVariable(node *yaml.Node) bool {
	return manifest.IsBare(node) && placeholder.Variable.IsAll(node.Value)
}

func (v *variables) mayBeSameName(a, b string) bool {
	return a == b || v.mayBeSameText(v.filledText(a), v.filledText(b))
}

// mayBeSameText takes a variable of both versions for a word that is like no other, unless the defaults agree.
// Any other variable may be anything. A new default alone is no difference, since it has its own verdict.
func (v *variables) mayBeSameText(a, b string) bool {
	maskShared := func(text string) string {
		return placeholder.Variable.Replace(placeholder.Plain(text), func(written string) string {
			if name := nameIn(written); v.isOneSided(name) || topology.IsUnknown(name) {
				return written
			}
			return placeholder.Mask(written)
		})
	}
	return placeholder.Same(a, b) || isDefaultOf(a, b) || isDefaultOf(b, a) ||
		placeholder.Variable.Equal(maskShared(a), maskShared(b)) != placeholder.No
}

// isDefaultOf also knows that YAML takes the quotes off a default.
func isDefaultOf(text, withVariable string) bool {
	byDefault := vars.DefaultOf(manifest.String(withVariable))
	return byDefault != nil && byDefault.Kind == yaml.ScalarNode && byDefault.Value == text
}
