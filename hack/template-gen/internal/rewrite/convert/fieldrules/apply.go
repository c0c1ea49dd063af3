package fieldrules

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Directive is the key by which a merge patch asks to delete or replace a map.
const Directive = "$patch"

// Apply converts an object in place. Keys and values that it moves keep their positions.
func (k *Kind) Apply(object *yaml.Node, report Report) { k.ApplyAmong(object, nil, report) }

// ApplyAmong is Apply for an object in a template, whose other objects may hold a dropped value.
func (k *Kind) ApplyAmong(object *yaml.Node, others []*yaml.Node, report Report) {
	edit.SetText(object, "apiVersion", k.NewAPIVersion())
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if !StartsWithPlaceholder(node.Value) {
			return
		}
		if keys := k.ChangedBelow(at); len(keys) > 0 {
			report(node, finding.New("this value is filled in later, so the fields in it were not converted").
				Then("make it give the form of %s, which changes %s", k.To, someOf(keys)))
		}
	})
	for _, s := range k.steps {
		k.apply(s, object, others, report)
	}
}

// StartsWithPlaceholder reports whether a text starts with a variable or a template action.
func StartsWithPlaceholder(text string) bool {
	return strings.HasPrefix(text, "$") || placeholder.Any.Starts(text) // a shell's envsubst also fills in $NAME
}

func hasPlaceholder(text string) bool { return strings.Contains(text, "$") || placeholder.Any.In(text) }

func someOf(keys []string) string {
	const most = 3
	keys = slices.Compact(keys)
	if len(keys) > most {
		return strings.Join(keys[:most], ", ") + " and more"
	}
	return strings.Join(keys, ", ")
}

// ApplyToPatch converts the fields of a merge patch. In a patch, a field that is
// empty or absent says something else than in an object, so those are left alone.
func (k *Kind) ApplyToPatch(patch *yaml.Node) {
	for _, s := range k.steps {
		if !s.isAboutEmptyValues() {
			k.apply(s, patch, nil, Ignore)
		}
	}
}

func (k *Kind) apply(s step, object *yaml.Node, others []*yaml.Node, report Report) {
	switch s.verb {
	case move, duplicate, wrap:
		n := shared(s.path, s.to)
		each(object, s.path[:n], func(_ manifest.Path, holder *yaml.Node) {
			from, to := s.path[n:], s.to[n:]
			if !transfer(holder, from, to, s.verb) {
				report(firstWritten(from.In(holder), to.In(holder), manifest.Get(holder, to[0])), finding.New(
					"%s of %s must go to %s in %s, but another value is in the way, so both were left",
					from, k.Name, to, k.To).Then("decide which value %s should have, and remove the other", to))
			}
		})
	case omitEmpty, omitZero:
		k.omit(s, object, nil, report)
	case drop:
		k.drop(s, object, others, report)
	default:
		last := len(s.path) - 1
		each(object, s.path[:last], func(_ manifest.Path, holder *yaml.Node) {
			value := manifest.Get(holder, s.path[last])
			if problem := k.change(s, object, holder, s.path[last]); problem != nil {
				report(firstWritten(value), problem)
			}
		})
	}
}

// firstWritten chooses where to report a problem between values. After a patch, only those
// that the patch has set are linked to a text. If none is, it returns the first.
func firstWritten(values ...*yaml.Node) *yaml.Node {
	var found *yaml.Node
	for _, value := range slice.Filter(values, func(value *yaml.Node) bool { return value != nil }) {
		manifest.Walk(value, func(_ manifest.Path, node *yaml.Node) {
			if found == nil && !edit.IsNew(node) {
				found = node
			}
		})
	}
	return cmp.Or(found, values[0])
}

// each visits the values that a path leads to.
func each(node *yaml.Node, path manifest.Path, visit func(manifest.Path, *yaml.Node)) {
	var follow func(at manifest.Path, node *yaml.Node)
	follow = func(at manifest.Path, node *yaml.Node) {
		switch {
		case node == nil:
		case len(at) == len(path):
			visit(at, node)
		case path[len(at)] == "*":
			for i, item := range manifest.Items(node) {
				follow(at.Index(i), item)
			}
		default:
			follow(at.Key(path[len(at)]), manifest.Get(node, path[len(at)]))
		}
	}
	follow(nil, node)
}

// change applies a step that concerns one field, and returns what must be fixed by hand.
func (k *Kind) change(s step, object, holder *yaml.Node, name string) *finding.Finding {
	value := manifest.Get(holder, name)
	if s.verb == fill && manifest.IsMap(holder) && IsEmpty(value) {
		manifest.Set(holder, name, edit.Detached(s.value))
	}
	if s.verb == dropNamespace {
		manifest.Delete(holder, name)
	}
	if manifest.IsNull(value) {
		return nil
	}
	switch own := manifest.Text(object, "metadata", "namespace"); s.verb {
	case dropNamespace:
		if own != "" && value.Value != "" && value.Value != own && !hasPlaceholder(own+value.Value) {
			return finding.New("a reference of %s cannot name another namespace in %s, so the namespace was removed",
				k.Name, k.To).
				Then("put both objects into one namespace")
		}
	case list:
		return k.toList(s, holder, name)
	case seconds:
		return k.toSeconds(value, name)
	case negate:
		return k.toOpposite(value, name)
	case keepGroup:
		return k.toGroup(value)
	}
	return nil
}

func (k *Kind) toList(s step, holder *yaml.Node, name string) *finding.Finding {
	value := manifest.Get(holder, name)
	switch {
	case manifest.IsList(value):
		return nil
	case !manifest.IsMap(value):
		return finding.New("%s is a list in %s, but this value is filled in later as a map", name, k.To).
			Then("make it give a list of items with `%s` and `%s`", s.items.Key, s.items.Value)
	case manifest.Text(value, Directive) == "delete":
		manifest.Set(holder, name, manifest.Null())
		return nil
	}
	var items []*yaml.Node
	for key, entry := range manifest.Fields(value) {
		if key.Value == Directive || manifest.IsNull(entry) {
			continue
		}
		if manifest.ScalarOf(key).Type != "string" {
			key.Tag, key.Style = "!!str", yaml.DoubleQuotedStyle
		}
		items = append(items, manifest.Map(manifest.String(s.items.Key), key, manifest.String(s.items.Value), entry))
	}
	if s.items.IsSorted {
		slices.SortStableFunc(items, s.items.compare)
	}
	value.Kind, value.Tag, value.Content = yaml.SequenceNode, "!!seq", items
	return nil
}

func (k *Kind) toSeconds(value *yaml.Node, name string) *finding.Finding {
	duration, err := time.ParseDuration(value.Value)
	if err != nil {
		return finding.New("%s is a number of seconds in %s, but this value is not a fixed duration", name, k.To).
			Then("make it give whole seconds without quotes, such as 300 in place of 5m, wherever it is set")
	}
	seconds := min(int64(duration/time.Second), math.MaxInt32)
	value.Tag, value.Style, value.Value = "!!int", 0, strconv.FormatInt(seconds, 10)
	if duration%time.Second != 0 {
		return finding.New("%s is a number of whole seconds in %s, so %s was rounded down", name, k.To, duration).
			Then("check that %s is right", value.Value)
	}
	return nil
}

func (k *Kind) toOpposite(value *yaml.Node, name string) *finding.Finding {
	if manifest.ScalarOf(value).Type != "boolean" {
		return finding.New("%s has the opposite meaning in %s, but this value is not true or false", name, k.To).
			Then("make it give the opposite, wherever it is set")
	}
	value.Tag, value.Value = "!!bool", strconv.FormatBool(!manifest.IsTrue(value))
	return nil
}

func (k *Kind) toGroup(value *yaml.Node) *finding.Finding {
	group, _, hasGroup := strings.Cut(placeholder.Any.MaskAll(value.Value), "/") // a default may hold a slash too
	if !hasGroup && hasPlaceholder(value.Value) {
		return finding.New("this reference names only an API group in %s, but its apiVersion is filled in later", k.To).
			Then("make it give the group, without a version")
	}
	value.Value = ""
	if hasGroup {
		value.Value = placeholder.Restore(group)
	}
	return nil
}
