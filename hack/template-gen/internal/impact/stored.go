package impact

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// stored is two versions of an object as a cluster compares them. Their values keep their lines.
type stored struct {
	old, now manifest.Object
	// leaves are the differences, apart from labels, annotations and replicas.
	leaves []diff.Leaf
	// isUnconverted is set, in place of any leaves, if no rules lead from the one API version to the other.
	isUnconverted bool
}

// conversions are the rules of convert.
var conversions = sync.OnceValue(func() *fieldrules.Set {
	text := fieldrules.BuiltIn(fieldrules.ClusterAPI())
	rules, _ := fieldrules.Parse("", text) // convert's tests show that they parse
	return rules
})

// isOldAPI reports whether an object is Cluster API's own, in the version that convert starts from.
func isOldAPI(o manifest.Object) bool { return conversions().Old(o.Node) != nil }

// isCurrentAPI reports whether an object is Cluster API's own, in the version whose behaviour is known here.
func isCurrentAPI(o manifest.Object) bool { return conversions().New(o.Node) != nil }

func (c *change) store(before, after manifest.Object) stored {
	hadMaps := isOldAPI(before) || isOldAPI(after)
	s := stored{old: c.asStored(before, hadMaps), now: c.asStored(after, hadMaps)}
	s.now.Node = c.variables.settled(s.old.Node, s.now.Node)
	s.leaves = slice.Filter(diff.Leaves(s.old.Node, s.now.Node), matters)
	if isOldAPI(after) { // the conversion webhook brings back a timeout that is removed
		s.leaves = slices.DeleteFunc(s.leaves, func(leaf diff.Leaf) bool {
			return leaf.To == nil && slices.Contains(leaf.Path, "timeouts")
		})
	}
	if s.old.APIVersion != s.now.APIVersion && len(s.leaves) > 0 {
		s.leaves = nil
		s.isUnconverted = true
	}
	return s
}

// asWritten returns both versions of an object in their own API versions, with the same values for their variables.
func (c *change) asWritten(u *update) (old, now manifest.Object) {
	old = manifest.NewObject(c.variables.filled(u.before.Node))
	return old, manifest.NewObject(c.variables.settled(old.Node, c.variables.filled(u.after.Node)))
}

func matters(leaf diff.Leaf) bool {
	return !isWithin(leaf,
		"apiVersion", "metadata", "status", "spec.replicas", "spec.template.metadata", "spec.machineTemplate.metadata")
}

// isWithin reports whether a leaf is at or below one of some dotted paths.
func isWithin(leaf diff.Leaf, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return leaf.IsWithin(strings.Split(path, ".")...) })
}

func within(leaves []diff.Leaf, paths ...string) []diff.Leaf {
	return slice.Filter(leaves, func(leaf diff.Leaf) bool { return isWithin(leaf, paths...) })
}

func outside(leaves []diff.Leaf, paths ...string) []diff.Leaf {
	return slice.Without(leaves, func(leaf diff.Leaf) bool { return isWithin(leaf, paths...) })
}

// leavesAround returns the leaves that are within a path, or that hold it.
func leavesAround(leaves []diff.Leaf, path manifest.Path) []diff.Leaf {
	return slice.Filter(leaves, func(leaf diff.Leaf) bool {
		return leaf.IsWithin(path...) || diff.Leaf{Path: path}.IsWithin(leaf.Path...)
	})
}

// asStored returns a copy of an object in the newest API version, with its CRD's defaults and without empty values.
func (c *change) asStored(object manifest.Object, sortsArguments bool) manifest.Object {
	node := c.variables.filled(object.Node)
	if kind := conversions().Old(node); kind != nil {
		kind.Apply(node, func(*yaml.Node, *finding.Finding) {})
	}
	if kind := conversions().New(node); kind != nil {
		if sortsArguments {
			kind.Lists(node, sortByKey)
		}
		webhooks.DropDefaults(manifest.NewObject(node))
		dropEmpty(node, true)
		return manifest.NewObject(node)
	}
	if capi.IsFamily(object.ID.Group) {
		if schema := c.after.objects.Server.SchemaOf(object.APIVersion, object.ID.Kind); schema != nil {
			node = withoutSchemaLines(node, schema.Default(node))
		}
		dropEmpty(node, false) // to a provider, {} may switch a feature on
	}
	return manifest.NewObject(node)
}

// withoutSchemaLines copies a value with defaults, whose lines would be those of the CRD's file.
func withoutSchemaLines(written, defaulted *yaml.Node) *yaml.Node {
	copied := manifest.Expand(defaulted)
	manifest.Walk(copied, func(at manifest.Path, node *yaml.Node) {
		for key := range manifest.Fields(node) {
			if at.Key(key.Value).In(written) == nil {
				key.Line = 0
			}
		}
		if at.In(written) == nil {
			node.Line = 0
		}
	})
	return copied
}

func sortByKey(_ manifest.Path, list *yaml.Node, fields fieldrules.List) {
	slices.SortStableFunc(list.Content, func(a, b *yaml.Node) int {
		return cmp.Compare(manifest.Text(a, fields.Key), manifest.Text(b, fields.Key))
	})
}

// dropEmpty removes the fields that a Go type does not tell from absent ones.
func dropEmpty(node *yaml.Node, dropsMaps bool) {
	for _, item := range manifest.Items(node) {
		dropEmpty(item, dropsMaps)
	}
	manifest.DeleteFields(node, func(key, value *yaml.Node) bool {
		if slices.Contains([]string{"labels", "matchLabels", "annotations"}, key.Value) && len(value.Content) > 0 {
			return false
		}
		dropEmpty(value, dropsMaps)
		switch {
		case manifest.IsMap(value):
			return dropsMaps && len(value.Content) == 0
		case manifest.IsList(value):
			return len(value.Content) == 0 && key.Value != "taints" // without it, kubeadm sets its own
		}
		return manifest.IsNull(value) || value.Value == ""
	})
}
