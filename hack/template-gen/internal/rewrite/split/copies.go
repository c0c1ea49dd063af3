package split

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// The control plane and the workers often get the same script or Ignition config, at different
// paths. No one patch can write it to both, so it is written once, and a replacement copies it.

// shortestCopy is the fewest lines that a value must have, since a replacement has about as many.
const shortestCopy = 12

type replacement struct {
	Source  replacementSource   `yaml:"source"`
	Targets []replacementTarget `yaml:"targets"`
}

type replacementSource struct {
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name,omitempty"`
	FieldPath string `yaml:"fieldPath"`
}

type replacementTarget struct {
	Select     target          `yaml:"select"`
	FieldPaths []string        `yaml:"fieldPaths"`
	Options    map[string]bool `yaml:"options"`
}

// longValue is a long text or list that a change writes.
type longValue struct {
	*delta
	node      *yaml.Node
	fieldPath string
}

// addCopies writes a replacement for each long value that the changes repeat, or that an earlier
// change has written already. It returns the changes without the repeats.
func (k *kustomization) addCopies(changes, earlier []*delta, users []*layer) []*delta {
	// A target's name is a pattern only in the newest kustomize, so the kind must be enough.
	isOnlyOfKind := func(v longValue) bool {
		isOther := func(s *subject) bool { return s.key != v.subject.key && s.from.ID.Kind == v.subject.from.ID.Kind }
		return slice.All(users, func(l *layer) bool { return !slices.ContainsFunc(l.subjects, isOther) })
	}
	isEarlier := func(v longValue) bool { return slices.Contains(earlier, v.delta) }
	asSource := func(v longValue) int {
		switch {
		case isEarlier(v):
			return 3
		case !isOnlyOfKind(v):
			return 2
		case v.subject.from.kind().IsControlPlane():
			return 1
		}
		return 0
	}
	values := slice.FlatMap(slices.Concat(earlier, changes), longValuesOf)
	copied := map[*delta][]*yaml.Node{}
	for _, alike := range slice.GroupBy(values, func(v longValue) string { return patch.Digest(v.node) }) {
		from := slices.MaxFunc(alike, func(a, b longValue) int { return asSource(a) - asSource(b) })
		r := replacement{Source: replacementSource{Kind: from.subject.from.ID.Kind, FieldPath: from.fieldPath}}
		if !isOnlyOfKind(from) {
			r.Source.Name = from.subject.to.ID.Name
		}
		for _, to := range alike {
			if to == from || isEarlier(to) || !isOnlyOfKind(to) {
				continue
			}
			selector := target{Kind: to.subject.from.ID.Kind}
			options := map[string]bool{"create": true}
			r.Targets = append(r.Targets, replacementTarget{selector, []string{to.fieldPath}, options})
			copied[to.delta] = append(copied[to.delta], to.node)
		}
		if len(r.Targets) > 0 {
			k.Replacements = append(k.Replacements, r)
		}
	}
	var left []*delta
	for _, c := range changes {
		switch {
		case copied[c] == nil:
			left = append(left, c)
		case !slices.Contains(copied[c], c.edit.Value):
			left = append(left, c.with(c.edit.Without(copied[c])))
		}
	}
	return left
}

// These need no escapes in a field path.
var (
	plainKey      = memo.Regexp(`^[A-Za-z][\w-]*$`)
	plainItemName = memo.Regexp(`^[\w/.-]+$`)
)

// longValuesOf returns the texts in the items that a change writes, such as a file's content, or else its whole value.
func longValuesOf(c *delta) []longValue {
	if c.action != edits || !slice.All(c.edit.At, plainKey().MatchString) {
		return nil
	}
	var values []longValue
	add := func(node *yaml.Node, at manifest.Path) {
		if patch.LineCount(node) >= shortestCopy && c.edit.Holds(node) {
			values = append(values, longValue{c, node, at.String()})
		}
	}
	whole := c.edit.At.In(c.subject.to.Node)
	for _, item := range manifest.Items(whole) {
		nameKey, name := manifest.ItemName(item)
		for key, value := range manifest.Fields(item) {
			if value.Kind == yaml.ScalarNode && plainItemName().MatchString(name) && plainKey().MatchString(key.Value) {
				add(value, c.edit.At.Key("["+nameKey+"="+name+"]").Key(key.Value))
			}
		}
	}
	if len(values) == 0 && whole == c.edit.Value {
		add(whole, c.edit.At)
	}
	return values
}
