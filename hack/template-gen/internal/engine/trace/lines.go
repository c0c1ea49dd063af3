package trace

import (
	"sort"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// At returns the innermost value that a line of the output belongs to. The object is nil above the first one.
func (t *Template) At(line int) (*Object, manifest.Path) {
	after := sort.Search(len(t.Objects), func(i int) bool { return t.Objects[i].Node.Line > line })
	if after == 0 {
		return nil, nil
	}
	object := t.Objects[after-1]
	var path manifest.Path
	for node := object.Node; len(node.Content) > 0; {
		stride := 1
		if node.Kind == yaml.MappingNode {
			stride = 2
		}
		last := len(node.Content) - stride
		for last >= 0 && node.Content[last].Line > line {
			last -= stride
		}
		switch {
		case last < 0:
			return object, path
		case stride == 1:
			path = path.Index(last)
		default:
			path = path.Key(node.Content[last].Value)
		}
		node = node.Content[last+stride-1]
	}
	return object, path
}

// HistoryOf returns the history of the value that another build read from this output. It is nil if there is none.
func (t *Template) HistoryOf(read Write) []Write {
	object, path := t.At(read.Pos.Line)
	switch {
	case object == nil:
		return nil
	case read.Source == nil && object.Node.Line == read.Pos.Line && manifest.IsMap(read.Value):
		path = nil
	case read.Source != nil && read.Source.Column > 0:
		// A line may start several values, such as a list, its first item and that item's first field.
		if exact, found := find(object.Node, read.Source); found {
			path = exact
		}
	}
	return object.History(path)
}

// find returns the path to the node that starts where another parse of the same text has wanted.
func find(node, wanted *yaml.Node) (manifest.Path, bool) {
	if node.Line == wanted.Line && node.Column == wanted.Column && node.Kind == wanted.Kind {
		return nil, true
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if isKey || child.Line > wanted.Line || i+1 < len(node.Content) && node.Content[i+1].Line < wanted.Line {
			continue
		}
		below, found := find(child, wanted)
		if !found {
			continue
		}
		element := strconv.Itoa(i)
		if node.Kind == yaml.MappingNode {
			element = node.Content[i-1].Value
		}
		return append(manifest.Path{element}, below...), true
	}
	return nil, false
}
