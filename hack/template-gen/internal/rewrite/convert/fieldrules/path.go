package fieldrules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Field is what becomes of a path.
type Field struct {
	Path    manifest.Path
	Copies  []manifest.Path // further places that get the value
	Dropped bool

	// Item is set if the old path named one key of a map that is now a list. Path is
	// then the list's, and the value is in the item whose field Key is Item.
	Item string
	List
}

// List describes the list that a map has become.
type List struct {
	Key, Value string // the two fields of an item
	IsSorted   bool   // by Key, as the API server's conversion does
}

func (l List) compare(a, b *yaml.Node) int {
	return strings.Compare(manifest.Text(a, l.Key), manifest.Text(b, l.Key))
}

// Follow says where a field goes. In a list, the path may have an index, a -, a *, a
// [key=value] filter, or nothing, as in kustomize's field specs.
func (k *Kind) Follow(path manifest.Path) Field { return follow(k.steps, path) }

func follow(steps []step, path manifest.Path) Field {
	field := Field{Path: path}
	for i, s := range steps {
		n, found := prefix(s.path, field.Path)
		switch {
		case !found:
		case s.verb == move:
			field.Path = s.destination(field.Path, n)
		case s.verb == wrap:
			field.Path = slices.Concat(s.destination(field.Path[:n], n).Index(0), field.Path[n:])
		case s.verb == duplicate:
			field.Copies = append(field.Copies, follow(steps[i+1:], s.destination(field.Path, n)).Path)
		case s.verb == drop || s.verb == dropNamespace:
			return Field{Dropped: true}
		case s.verb == list && n < len(field.Path):
			field.Path, field.Item, field.List = field.Path[:n:n], field.Path[n], s.items
		}
	}
	return field
}

// destination replaces the first n elements of a path, which matched the step's own.
func (s step) destination(path manifest.Path, n int) manifest.Path {
	common := shared(s.path, s.to)
	return slices.Concat(path[:n-(len(s.path)-common)], s.to[common:], path[n:])
}

// prefix reports whether a path starts with a pattern, and with how many elements.
func prefix(pattern, path manifest.Path) (n int, found bool) {
	for _, element := range pattern {
		switch {
		case n < len(path) && (element == path[n] || element == "*" && isItem(path[n])):
			n++
		case element != "*":
			return 0, false
		}
	}
	return n, true
}

func isItem(element string) bool {
	return element == "*" || strings.HasPrefix(element, "[") || strings.Trim(element, "-0123456789") == ""
}

// ChangedBelow lists the keys inside the value at a path that are moved, dropped or
// given another form.
func (k *Kind) ChangedBelow(path manifest.Path) (keys []string) {
	for _, s := range k.steps {
		if s.isAboutEmptyValues() {
			continue
		}
		if len(path) < len(s.path) && overlaps(s.path, path) {
			keys = append(keys, s.path[len(s.path)-1])
		} else if n, found := prefix(s.path, path); found && s.verb == move {
			path = s.destination(path, n)
		} else if found && s.verb == wrap {
			path = follow([]step{s}, path).Path
		}
	}
	return keys
}

// LeavesAlone reports whether a field keeps its place and its form, with all that it may hold.
func (k *Kind) LeavesAlone(path manifest.Path) bool {
	return len(path) > 0 && !slices.ContainsFunc(k.steps, func(s step) bool {
		return !s.isAboutEmptyValues() && (overlaps(s.path, path) || s.to != nil && overlaps(s.to, path))
	})
}

// Lists visits the lists of a converted object that were maps. Their order does not change what they mean.
func (k *Kind) Lists(object *yaml.Node, visit func(at manifest.Path, items *yaml.Node, fields List)) {
	for i, s := range k.steps {
		if s.verb != list {
			continue
		}
		field := follow(k.steps[i+1:], s.path)
		for _, path := range append(field.Copies, field.Path) {
			each(object, path, func(at manifest.Path, items *yaml.Node) {
				if items.Kind == yaml.SequenceNode {
					visit(at, items, s.items)
				}
			})
		}
	}
}

// HasUnsortedList reports whether a converted object has a list in another order than the rules give it.
func (k *Kind) HasUnsortedList(object *yaml.Node) (found bool) {
	k.Lists(object, func(_ manifest.Path, items *yaml.Node, list List) {
		found = found || list.IsSorted && !slices.IsSortedFunc(items.Content, list.compare)
	})
	return found
}

// matches compares a path with a pattern, in which * is any one element and ** any number.
func matches(pattern, path manifest.Path) bool {
	switch {
	case len(pattern) == 0:
		return len(path) == 0
	case pattern[0] == "**":
		return matches(pattern[1:], path) || len(path) > 0 && matches(pattern, path[1:])
	}
	return len(path) > 0 && (pattern[0] == "*" || pattern[0] == path[0]) && matches(pattern[1:], path[1:])
}

// overlaps reports whether a path is above, at or below what a pattern names.
func overlaps(pattern, path manifest.Path) bool {
	for i := 0; i < min(len(pattern), len(path)) && pattern[i] != "**"; i++ {
		if pattern[i] != "*" && pattern[i] != path[i] {
			return false
		}
	}
	return true
}

// CommonLength counts the elements that two paths start with in common.
func CommonLength(a, b manifest.Path) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// shared is the CommonLength of the parents of two fields.
func shared(a, b manifest.Path) int { return CommonLength(a[:len(a)-1], b[:len(b)-1]) }
