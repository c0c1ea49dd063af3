package trace

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/replay"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// spelling is a value as a step's source has it.
type spelling struct {
	value *yaml.Node
	line  int
	file  string // if it is not the writer's
}

// writer records what one step did.
type writer struct {
	step *replay.Step
	file string

	// find looks up a scalar that the step's source does not have at its path.
	find func(key string, scalar *yaml.Node) (spelling, bool)
	// unattributed is set for what kustomize does on its own. A value keeps its place in the sources.
	unattributed bool
	changes      int
}

// update returns the record of now, which follows old. spelled are the places in
// the step's source that stand for this value, of which the last one counts.
// line is that of the nearest parent that the source has.
func (w *writer) update(old *value, now *yaml.Node, spelled []spelling, line int) *value {
	return w.updateField("", old, now, spelled, line)
}

func (w *writer) updateField(key string, old *value, now *yaml.Node, spelled []spelling, line int) *value {
	if len(spelled) == 0 && old.exists() && sameValue(old.node, now) {
		return old
	}
	write := Write{Pos: finding.Pos{File: w.file, Line: line}, Step: w.step}
	if last, found := old.lastOwnWrite(); found && w.unattributed {
		write.Pos, write.Source = last.Pos, last.Source
	}
	if len(spelled) > 0 {
		write.spell(spelled[len(spelled)-1])
	}
	switch now.Kind {
	case yaml.MappingNode:
		return w.updateMapping(old, now, spelled, write)
	case yaml.SequenceNode:
		return w.updateList(old, now, spelled, write)
	}
	snapshot := &yaml.Node{Kind: yaml.ScalarNode, Tag: now.Tag, Value: now.Value, Style: now.Style, Line: now.Line}
	write.Value, write.Restated = snapshot, old.is(yaml.ScalarNode) && sameScalar(old.node, now)
	if write.Restated && len(spelled) == 0 {
		return &value{node: snapshot, history: old.history}
	}
	if len(spelled) == 0 && w.find != nil && (!w.unattributed || !old.exists()) {
		if found, ok := w.find(key, now); ok {
			write.spell(found)
		}
	}
	if !write.Restated {
		w.changes++
	}
	return &value{node: snapshot, history: old.after(write)}
}

func (w *Write) spell(s spelling) {
	if w.Source, w.Pos.Line = s.value, s.line; s.file != "" {
		w.Pos.File = s.file
	}
}

// below is the writer for what lies within a value that was written at pos.
func (w *writer) below(pos finding.Pos) (restore func()) {
	file := w.file
	w.file = pos.File
	return func() { w.file = file }
}

func (w *writer) updateMapping(old *value, now *yaml.Node, spelled []spelling, write Write) *value {
	defer w.below(write.Pos)()
	updated := &value{node: &yaml.Node{Kind: yaml.MappingNode}, fields: map[string]*value{}}
	if old != nil {
		maps.Copy(updated.fields, old.fields)
	}
	before, present := w.changes, map[string]bool{}
	ownEntries := !old.is(yaml.MappingNode)
	for key, child := range manifest.Fields(now) {
		previous := updated.fields[key.Value]
		ownEntries = ownEntries || !previous.exists()
		field := w.updateField(key.Value, previous, child, fieldsOf(spelled, key.Value), write.Pos.Line)
		updated.fields[key.Value], present[key.Value] = field, true
		updated.node.Content = append(updated.node.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: key.Tag, Value: key.Value}, field.node)
	}
	for name, field := range updated.fields {
		if field.exists() && !present[name] {
			removal := Write{Pos: write.Pos, Step: w.step}
			if nulls := fieldsOf(spelled, name); len(nulls) > 0 {
				removal.Pos.Line = nulls[len(nulls)-1].line
			}
			updated.fields[name], ownEntries = field.removed(removal), true
		}
	}
	return w.conclude(old, updated, write, ownEntries, before)
}

func (w *writer) updateList(old *value, now *yaml.Node, spelled []spelling, write Write) *value {
	defer w.below(write.Pos)()
	updated := &value{node: &yaml.Node{Kind: yaml.SequenceNode}}
	var earlier, written []*yaml.Node
	if old.is(yaml.SequenceNode) {
		earlier = old.node.Content
	}
	if len(spelled) > 0 {
		written = manifest.Items(spelled[len(spelled)-1].value)
	}
	origins, sources := manifest.Align(earlier, now.Content), manifest.Align(written, now.Content)
	before := w.changes
	ownEntries := !old.is(yaml.SequenceNode) || len(earlier) != len(now.Content)
	for i, item := range now.Content {
		var previous *value
		var itemSpelled []spelling
		if origins[i] >= 0 {
			previous = old.items[origins[i]]
		}
		if sources[i] >= 0 {
			itemSpelled = []spelling{{value: written[sources[i]], line: written[sources[i]].Line}}
		}
		ownEntries = ownEntries || origins[i] != i
		record := w.updateField("", previous, item, itemSpelled, write.Pos.Line)
		updated.items, updated.node.Content = append(updated.items, record), append(updated.node.Content, record.node)
	}
	// A merge patch that has a list gives it, as a rule, whole.
	given := len(spelled) > 0 && len(written) == len(now.Content)
	return w.conclude(old, updated, write, ownEntries || given && w.changes > before, before)
}

// conclude adds the step to the history of a map or list, if anything in it changed.
func (w *writer) conclude(old, updated *value, write Write, ownEntries bool, changesBefore int) *value {
	if ownEntries {
		w.changes++
	}
	if updated.history = old.writes(); w.changes > changesBefore {
		write.Value, write.Within = updated.node, !ownEntries || w.unattributed && old.exists()
		updated.history = old.after(write)
	}
	return updated
}

func fieldsOf(parents []spelling, name string) []spelling {
	var found []spelling
	for _, parent := range parents {
		if key, child := manifest.Field(parent.value, name); key != nil {
			found = append(found, spelling{value: child, line: key.Line})
		}
	}
	return slices.Clip(found)
}
