package trace

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// applyOperations follows a JSON patch on a record, so that each value gets the
// line of its own operation, and one that is moved or copied keeps its past.
func (w *writer) applyOperations(record *value, patch *yaml.Node) *value {
	for _, operation := range manifest.Items(patch) {
		path := manifest.ParsePointer(manifest.Text(operation, "path"))
		from := manifest.ParsePointer(manifest.Text(operation, "from"))
		write := Write{Pos: finding.Pos{File: w.file, Line: operation.Line}, Step: w.step}
		removal := edit{write: write, change: func(old *value) *value { return old.removed(write) }}
		key, given := manifest.Field(operation, "value")
		switch op := manifest.Text(operation, "op"); {
		case (op == "add" || op == "replace") && given != nil:
			source := &written{value: given, line: key.Line}
			set := func(old *value) *value { return w.update(old, given, source, operation.Line) }
			record = edit{write: write, inserts: op == "add", change: set}.at(record, path)
		case op == "remove":
			record = removal.at(record, path)
		case (op == "copy" || op == "move") && record.at(from).exists():
			carried := *record.at(from)
			arrival := write
			arrival.Value, arrival.Source = carried.node, carried.history[len(carried.history)-1].Source
			carried.history = carried.after(arrival)
			if op == "move" {
				record = removal.at(record, from)
			}
			put := func(*value) *value { return &carried }
			record = edit{write: write, inserts: true, change: put}.at(record, path)
		}
	}
	return record
}

// edit is one change at the end of a path.
type edit struct {
	write   Write
	inserts bool // into a list, instead of changing the item that is there
	change  func(old *value) *value
}

func (e edit) at(parent *value, path manifest.Path) *value {
	if len(path) == 0 {
		return e.change(parent)
	}
	if !parent.is(yaml.MappingNode) && !parent.is(yaml.SequenceNode) {
		return parent // the record is corrected from the built object afterwards
	}
	edited, below := &value{node: &yaml.Node{Kind: parent.node.Kind}}, parent.children()
	if parent.is(yaml.MappingNode) {
		below.fields = maps.Clone(below.fields)
		edited.node.Content = e.inMapping(parent.node, below.fields, path)
	} else {
		below = e.inList(below, path)
		edited.node.Content = below.itemNodes()
	}
	edited.within = below.known()
	edited.history = parent.history
	if !sameValue(parent.node, edited.node) {
		write := e.write
		write.Value, write.Within = edited.node, len(edited.node.Content) == len(parent.node.Content)
		edited.history = parent.after(write)
	}
	return edited
}

// inMapping edits the fields of a mapping, and returns its new content.
func (e edit) inMapping(mapping *yaml.Node, fields map[string]*value, path manifest.Path) (content []*yaml.Node) {
	name := path[0]
	existed := fields[name].exists()
	if child := e.at(fields[name], path[1:]); child != nil {
		fields[name] = child
	}
	for key := range manifest.Fields(mapping) {
		if field := fields[key.Value]; field.exists() {
			content = append(content, key, field.node)
		}
	}
	if !existed && fields[name].exists() {
		content = append(content, manifest.String(name), fields[name].node)
	}
	return content
}

func (e edit) inList(list children, path manifest.Path) children {
	list.items = slices.Clone(list.items)
	inserting := e.inserts && len(path) == 1
	size := len(list.items)
	if inserting {
		size++
	}
	i, err := strconv.Atoi(path[0])
	if err != nil { // "-"
		i = -1
	}
	if i < 0 {
		i += size
	}
	switch {
	case i < 0 || i >= size:
	case inserting:
		list.items = slices.Insert(list.items, i, e.change(nil))
	default:
		old := list.items[i]
		list.items[i] = e.at(old, path[1:])
		if !list.items[i].exists() {
			list.removedItems = append(slices.Clip(list.removedItems), removedItem{list.items[i], i, nameOf(old.node)})
			list.items = slices.Delete(list.items, i, i+1)
		}
	}
	return list
}
