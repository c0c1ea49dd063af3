package trace

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// written is a value as a step's source has it.
type written struct {
	value *yaml.Node
	line  int
	file  string // if it is not the writer's
}

func writtenAt(node *yaml.Node) *written { return &written{value: node, line: node.Line} }

// writer records what one step did.
type writer struct {
	step *loop.Step
	file string

	// find looks up a scalar that the step's source does not have at its path.
	find finder
	// keepsPlace is set for what kustomize does by itself. A value then keeps its place in the sources.
	keepsPlace bool
	follows    func(scalar *yaml.Node) []Write
	stepFor    func(old string) *loop.Step // in place of step, for a scalar that was there

	changes int
}

// update returns the record of now, which follows old. source is the value in the step's
// source, or nil. line is that of the nearest parent that the source has.
func (w *writer) update(old *value, now *yaml.Node, source *written, line int) *value {
	return w.updateField("", old, now, source, line)
}

func (w *writer) updateField(key string, old *value, now *yaml.Node, source *written, line int) *value {
	if source == nil && old.exists() && sameValue(old.node, now) {
		return old
	}
	if source == nil && w.onlyTrimmed(old, now) {
		history := slices.Clone(old.history)
		history[len(history)-1].Value = now
		return &value{node: now, history: history, within: old.within}
	}
	write := Write{Pos: finding.Pos{File: w.file, Line: line}, Step: w.step, Value: now}
	if w.keepsPlace && old != nil {
		last := lastOwn(old.history)
		write.Pos, write.Source = last.Pos, last.Source
		if w.step != nil && w.step.Kind == loop.NameHash && last.Source == nil {
			write.Pos = old.history[0].Pos // the generator asks for the hash, not a later prefix
		}
	}
	write.place(source)
	if now.Kind == yaml.MappingNode || now.Kind == yaml.SequenceNode {
		return w.updateParent(old, now, source, write)
	}
	write.Restated = old.is(yaml.ScalarNode) && sameScalar(old.node, now)
	if source == nil && w.find != nil {
		write.place(w.find(key, now))
	}
	if w.stepFor != nil && old.exists() {
		write.Step = w.stepFor(old.node.Value)
	}
	if w.follows != nil {
		write.Follows = w.follows(now)
	}
	if !write.Restated {
		w.changes++
	}
	return &value{node: now, history: old.after(write), within: old.emptied(write)}
}

// onlyTrimmed reports whether this step wrote a text, which then lost its last line break.
// kustomize trims an inline patch, and so a block that stands at its end.
func (w *writer) onlyTrimmed(old *value, now *yaml.Node) bool {
	return w.step != nil && old.is(yaml.ScalarNode) && now.Kind == yaml.ScalarNode &&
		old.history[len(old.history)-1].Step == w.step && strings.TrimRight(old.node.Value, " \t\n") == now.Value
}

func (w *Write) place(source *written) {
	if source == nil {
		return
	}
	w.Source, w.Pos.Line = source.value, source.line
	if source.file != "" {
		w.Pos.File = source.file
	}
}

// updateParent is for a map or a list. It adds the step to the history if anything within has changed.
func (w *writer) updateParent(old *value, now *yaml.Node, source *written, write Write) *value {
	below := *w
	below.file, below.changes = write.Pos.File, 0
	update := below.updateFields
	if now.Kind == yaml.SequenceNode {
		update = below.updateItems
	}
	if old == nil {
		w.changes++
		return &value{node: now, history: []Write{write}, within: sync.OnceValue(func() children {
			all, _ := update(nil, now, source, write)
			return all
		})}
	}
	all, ownEntries := update(old, now, source, write)
	updated := &value{node: now, history: old.history, within: all.known()}
	ownEntries = ownEntries || !old.is(now.Kind)
	if ownEntries || below.changes > 0 {
		w.changes++
		write.Within = !ownEntries || w.keepsPlace && old.exists()
		updated.history = old.after(write)
	}
	return updated
}

// updateFields also reports whether a field was added or removed.
func (w *writer) updateFields(old *value, now *yaml.Node, source *written, write Write) (_ children, ownEntries bool) {
	before := old.children().fields
	fields := make(map[string]*value, len(now.Content)/2)
	for key, child := range manifest.Fields(now) {
		previous := before[key.Value]
		ownEntries = ownEntries || !previous.exists()
		fields[key.Value] = w.updateField(key.Value, previous, child, source.field(key.Value), write.Pos.Line)
	}
	for name := range before {
		if fields[name] != nil {
			continue
		}
		removal := Write{Pos: write.Pos, Step: w.step}
		if null := source.field(name); null != nil {
			removal.Pos.Line = null.line
		}
		fields[name] = before[name].removed(removal)
		ownEntries = ownEntries || before[name].exists()
	}
	return children{fields: fields}, ownEntries
}

// updateItems also reports whether an item was added, removed or moved.
func (w *writer) updateItems(old *value, now *yaml.Node, source *written, write Write) (_ children, ownEntries bool) {
	before := old.children()
	earlier := before.itemNodes()
	var given []*yaml.Node
	if source != nil {
		given = manifest.Items(source.value)
	}
	origins, places := manifest.Align(earlier, now.Content), manifest.Align(given, now.Content)
	after, kept := children{removedItems: slices.Clip(before.removedItems)}, make([]bool, len(earlier))
	for i, item := range now.Content {
		var previous *value
		var itemSource *written
		if origins[i] >= 0 {
			previous, kept[origins[i]] = before.items[origins[i]], true
		}
		if places[i] >= 0 {
			itemSource = writtenAt(given[places[i]])
		}
		ownEntries = ownEntries || origins[i] != i
		after.items = append(after.items, w.updateField("", previous, item, itemSource, write.Pos.Line))
	}
	for i, item := range before.items {
		if kept[i] {
			continue
		}
		removal := Write{Pos: write.Pos, Step: w.step}
		hasSameName := func(node *yaml.Node) bool { return nameOf(node) != "" && nameOf(node) == nameOf(item.node) }
		if deletion := slice.Find(given, hasSameName); deletion != nil {
			removal.Pos.Line = deletion.Line // with $patch: delete
		}
		after.removedItems = append(after.removedItems, item.removedFrom(i, removal))
		ownEntries = true
	}
	// A merge patch that has a list gives it, as a rule, whole.
	isWhole := source != nil && len(given) == len(now.Content)
	return after, ownEntries || isWhole && w.changes > 0
}

// field returns a field of a map, or nil. parent may be nil.
func (parent *written) field(name string) *written {
	if parent == nil {
		return nil
	}
	key, child := manifest.Field(parent.value, name)
	if key == nil {
		return nil
	}
	return &written{value: child, line: key.Line}
}
