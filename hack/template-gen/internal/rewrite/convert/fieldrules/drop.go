package fieldrules

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// loss says when the value of a dropped field is worth a word, and which.
type loss struct {
	help    string
	isQuiet bool          // there is nothing to fix
	sameAs  manifest.Path // a field that takes over
	of      string        // the kind that has sameAs, if that is another object
	implied *yaml.Node    // what holds if there is no such field
}

// drop removes a field, and reports its value unless that still holds.
func (k *Kind) drop(s step, object *yaml.Node, others []*yaml.Node, report Report) {
	last := len(s.path) - 1
	each(object, s.path[:last], func(_ manifest.Path, holder *yaml.Node) {
		value := manifest.Get(holder, s.path[last])
		manifest.Delete(holder, s.path[last])
		if manifest.IsNull(value) || HoldsOnly(value, isEmptyOrZero) || s.isQuiet && s.help == "" {
			return
		}
		successors := s.successors(object, others)
		holdsValue := func(successor *yaml.Node) bool { return saysTheSame(value, successor) }
		if len(successors) > 0 && slice.All(successors, holdsValue) {
			return
		}
		problem := finding.New("%s of %s is gone in %s, so its value was removed", s.path[last], k.Name, k.To).
			Then("%s", cmp.Or(s.help, "check that nothing depends on it"))
		if s.isQuiet {
			problem.Rule = OnlyNote
		}
		report(firstWritten(append([]*yaml.Node{value}, successors...)...), problem)
	})
}

// successors returns the values that hold in place of a dropped one, with nil for one that is not known.
func (l loss) successors(object *yaml.Node, others []*yaml.Node) []*yaml.Node {
	if l.sameAs == nil {
		return []*yaml.Node{l.implied}
	}
	owners := []*yaml.Node{object}
	if l.of != "" {
		owners = slice.Filter(others, func(other *yaml.Node) bool { return manifest.Text(other, "kind") == l.of })
	}
	return slice.Map(owners, func(owner *yaml.Node) *yaml.Node { return cmp.Or(l.sameAs.In(owner), l.implied) })
}

// saysTheSame takes a list for its items, joined with commas.
func saysTheSame(value, successor *yaml.Node) bool {
	if manifest.IsList(successor) && value.Kind == yaml.ScalarNode {
		items := slice.Map(successor.Content, func(item *yaml.Node) string { return item.Value })
		return value.Value == strings.Join(items, ",")
	}
	return successor != nil && manifest.Equal(value, successor)
}
