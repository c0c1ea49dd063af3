package trace

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// value is the record of one value in an object. It never changes once it is
// made, so a step that leaves it alone shares it with the step before.
type value struct {
	node    *yaml.Node        // a snapshot; nil if the value was removed
	fields  map[string]*value // those that were removed too
	items   []*value
	history []Write
}

func (v *value) exists() bool { return v != nil && v.node != nil }

func (v *value) is(kind yaml.Kind) bool { return v.exists() && v.node.Kind == kind }

func (v *value) child(element string) *value {
	if v == nil {
		return nil
	}
	if i, err := strconv.Atoi(element); err == nil && i >= 0 && i < len(v.items) {
		return v.items[i]
	}
	return v.fields[element]
}

func (v *value) at(path manifest.Path) *value {
	for _, element := range path {
		v = v.child(element)
	}
	return v
}

func (v *value) writes() []Write {
	if v == nil {
		return nil
	}
	return v.history
}

// lastOwnWrite is the last write that gave the value or one of its own entries.
func (v *value) lastOwnWrite() (Write, bool) {
	for _, write := range slices.Backward(v.writes()) {
		if !write.Within {
			return write, true
		}
	}
	return Write{}, false
}

// after returns v's history with one more write. A step that writes a value
// twice, as the operations of one JSON patch may, keeps its first line.
func (v *value) after(write Write) []Write {
	history := slices.Clip(v.writes())
	if last := len(history) - 1; last >= 0 && write.Within && write.Step != nil && history[last].Step == write.Step {
		earlier := history[last]
		earlier.Value, earlier.Restated = write.Value, false
		return append(history[:last:last], earlier)
	}
	return append(history, write)
}

// removed is the record of v and all within it, once a write has taken it away.
func (v *value) removed(write Write) *value {
	if !v.exists() {
		return v
	}
	gone := &value{history: v.after(write), fields: maps.Clone(v.fields)}
	for name, field := range gone.fields {
		gone.fields[name] = field.removed(write)
	}
	return gone
}

// sameScalar lets pass what a trip through JSON does to a value that no patch named.
func sameScalar(a, b *yaml.Node) bool {
	return a.Value == b.Value || manifest.ScalarOf(a) == manifest.ScalarOf(b)
}

// sameValue is a quick test for the many objects that a step leaves alone.
func sameValue(record, now *yaml.Node) bool {
	if record.Kind != now.Kind || record.Value != now.Value || len(record.Content) != len(now.Content) {
		return false
	}
	for i, child := range record.Content {
		if !sameValue(child, now.Content[i]) {
			return false
		}
	}
	return true
}
