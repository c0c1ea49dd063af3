package impact

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// update is an object that both versions of a template have, and that is not written alike in them.
type update struct {
	before, after *project.Object
	stored
	isRefused bool
}

// stored is two versions of an object as a cluster compares them. Their values keep their lines.
type stored struct {
	old, now manifest.Object
	// leaves are the differences, apart from labels, annotations and replicas.
	leaves []diff.Leaf
	// isUnconverted is set if the API versions differ and no rules lead from one to the other. There are no leaves then.
	isUnconverted bool
}

// pairObjects pairs by kind and name. The namespace does not count, since clusterctl sets it.
func (c *change) pairObjects() {
	c.removed = slices.Clone(c.before.objects.Objects)
	c.added = slices.Clone(c.after.objects.Objects)
	hasSameID := func(a, b manifest.ID) bool { return a == b }
	mayHaveSameName := func(a, b manifest.ID) bool {
		v := c.variables
		return a.Group == b.Group && a.Kind == b.Kind && v.mayBeSameText(v.filledText(a.Name), v.filledText(b.Name))
	}
	for _, isSame := range []func(a, b manifest.ID) bool{hasSameID, mayHaveSameName} {
		var unpaired []*project.Object
		for _, after := range c.added {
			i := slices.IndexFunc(c.removed, func(before *project.Object) bool { return isSame(before.ID, after.ID) })
			if i < 0 {
				unpaired = append(unpaired, after)
				continue
			}
			if before := c.removed[i]; !manifest.Equal(before.Node, after.Node) {
				c.updates = append(c.updates, c.newUpdate(before, after))
			}
			c.removed = slices.Delete(c.removed, i, i+1)
		}
		c.added = unpaired
	}
}

func (c *change) newUpdate(before, after *project.Object) *update {
	return &update{before: before, after: after, stored: c.store(manifestOf(before), manifestOf(after))}
}

func manifestOf(o *project.Object) manifest.Object { return o.Object.Object }

// conversions are the rules of convert.
var conversions = sync.OnceValue(func() *fieldrules.Set {
	rules, _ := fieldrules.Parse("", fieldrules.BuiltIn(fieldrules.ClusterAPI())) // convert's tests show that they parse
	return rules
})

func (c *change) store(before, after manifest.Object) stored {
	hadMaps := conversions().Old(before.Node) != nil || conversions().Old(after.Node) != nil
	s := stored{old: c.asStored(before, hadMaps), now: c.asStored(after, hadMaps)}
	s.now.Node = c.variables.settled(s.old.Node, s.now.Node)
	s.leaves = slice.Filter(diff.Leaves(s.old.Node, s.now.Node), matters)
	if conversions().Old(after.Node) != nil { // the conversion webhook brings back a timeout that is removed
		s.leaves = slices.DeleteFunc(s.leaves, func(leaf diff.Leaf) bool {
			return leaf.To == nil && slices.Contains(leaf.Path, "timeouts")
		})
	}
	if s.old.APIVersion != s.now.APIVersion && len(s.leaves) > 0 {
		s.leaves, s.isUnconverted = nil, true
	}
	return s
}

// asWritten returns both versions of an object in their own API versions, with the same values for their variables.
func (c *change) asWritten(u *update) (old, now manifest.Object) {
	old = manifest.NewObject(c.variables.filled(u.before.Node))
	return old, manifest.NewObject(c.variables.settled(old.Node, c.variables.filled(u.after.Node)))
}

func matters(leaf diff.Leaf) bool {
	for _, ignored := range []string{
		"apiVersion", "metadata", "status", "spec.replicas", "spec.template.metadata", "spec.machineTemplate.metadata",
	} {
		if isWithin(leaf, ignored) {
			return false
		}
	}
	return true
}

func isWithin(leaf diff.Leaf, dotted string) bool {
	return leaf.IsWithin(strings.Split(dotted, ".")...)
}

// within returns the leaves at or below some dotted paths.
func within(leaves []diff.Leaf, paths ...string) []diff.Leaf {
	return slice.Filter(leaves, func(leaf diff.Leaf) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return isWithin(leaf, path) })
	})
}

// outside returns the leaves that within does not.
func outside(leaves []diff.Leaf, paths ...string) []diff.Leaf {
	return slice.Filter(leaves, func(leaf diff.Leaf) bool { return len(within([]diff.Leaf{leaf}, paths...)) == 0 })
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
