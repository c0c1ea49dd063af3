package partial

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Problem is one reason why a cluster would refuse an object. Its texts never hold a
// value of the object, which may be a secret.
type Problem struct {
	Path  manifest.Path // of the value; for a missing field, of its parent
	Cause string        // the rest of a sentence that starts with the path
	Next  string

	MayPass     bool   // a cluster may still take the object, so this is only a warning
	IsOnCreate  bool   // the rule may let an object that exists already pass
	Unknown     bool   // the schema has no such field
	WantsQuotes bool   // the value is a variable in a string field, and its default is not a string
	Rename      string // the right spelling of a key that is in the wrong case
}

// Then sets the next step.
func (p *Problem) Then(next string) *Problem {
	p.Next = next
	return p
}

// IsSame reports whether two problems have the same cause at the same path.
func (p *Problem) IsSame(other Problem) bool {
	return p.Cause == other.Cause && slices.Equal(p.Path, other.Path)
}

// Field is one place in a decoded object, which may be empty. Its methods answer
// only what is certain, so a check that is built on them is silent about unknown values.
type Field struct {
	Path  manifest.Path
	Value any

	isHidden bool // it lies within an Unknown, so it may or may not be there
	problems *[]Problem
}

// Root returns the field for a whole value. Problems are added to the given list.
func Root(value any, problems *[]Problem) Field { return Field{Value: value, problems: problems} }

// Get follows keys down from the field.
func (f Field) Get(keys ...string) Field {
	for _, key := range keys {
		fields, isMap := f.Value.(map[string]any)
		value, isThere := fields[key]
		isOtherValue := !isMap && f.Value != nil
		if isOtherValue || !isThere && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), placeholder.Has) {
			f.isHidden = true
		}
		f.Path, f.Value = f.Path.Key(key), value
	}
	return f
}

// Either returns the first of some fields that is there, for a field that has moved between API versions.
func Either(fields ...Field) Field {
	return fields[max(0, slices.IndexFunc(fields, func(f Field) bool { return f.Value != nil }))]
}

// Items returns the items of a list.
func (f Field) Items() []Field {
	values, _ := f.Value.([]any)
	items := make([]Field, len(values))
	for i := range values {
		items[i] = f.Item(i)
	}
	return items
}

// Item returns one item of a list, which is missing if the list has none at that index.
func (f Field) Item(i int) Field {
	item := Field{Path: f.Path.Index(i), problems: f.problems}
	if values, _ := f.Value.([]any); i >= 0 && i < len(values) {
		item.Value = values[i]
	}
	return item
}

// Entries yields the fields of a map, ordered by key.
func (f Field) Entries() iter.Seq2[string, Field] {
	return func(yield func(string, Field) bool) {
		fields, _ := f.Value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !yield(key, f.Get(key)) {
				return
			}
		}
	}
}

// Text returns the value if it is a known string.
func (f Field) Text() (text string, isKnown bool) {
	text, isKnown = f.Value.(string)
	return text, isKnown
}

// Int returns the value if it is a known integer.
func (f Field) Int() (number int64, isKnown bool) {
	number, isKnown = f.Value.(int64)
	return number, isKnown
}

// Is reports whether the value is one of some strings.
func (f Field) Is(texts ...string) bool {
	text, isKnown := f.Text()
	return isKnown && slices.Contains(texts, text)
}

// IsNot reports whether the value is none of some strings. A missing value counts as "".
func (f Field) IsNot(texts ...string) bool {
	if f.IsMissing() {
		return !slices.Contains(texts, "")
	}
	return !slices.ContainsFunc(texts, func(text string) bool { return !Differ(f.Value, text) })
}

// IsUnknown reports whether the value has a variable.
func (f Field) IsUnknown() bool {
	_, isUnknown := f.Value.(Unknown)
	return isUnknown
}

// IsMissing reports whether the field is absent or null.
func (f Field) IsMissing() bool { return f.Value == nil && !f.isHidden }

// IsEmpty reports whether the field is missing, or is "", {} or [].
func (f Field) IsEmpty() bool { return !f.IsSet() && !f.isHidden }

// IsSet reports whether the field is there, and is not "", {} or [].
func (f Field) IsSet() bool {
	switch value := f.Value.(type) {
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	return f.Value != nil && f.Value != ""
}

// Set puts a value below the field, and makes the maps on the way. It does nothing
// where something else is in the way, and reports whether it changed the object.
func (f Field) Set(value any, keys ...string) bool {
	fields, isMap := f.Value.(map[string]any)
	switch {
	case !isMap:
		return false
	case len(keys) == 1:
		old := fields[keys[0]]
		fields[keys[0]] = value
		return fmt.Sprint(old) != fmt.Sprint(value)
	case fields[keys[0]] == nil:
		fields[keys[0]] = map[string]any{}
	}
	return f.Get(keys[0]).Set(value, keys[1:]...)
}

// Refuse reports a problem with the field. The result is valid until the next problem is reported.
func (f Field) Refuse(format string, args ...any) *Problem {
	*f.problems = append(*f.problems, Problem{Path: f.Path, Cause: fmt.Sprintf(format, args...)})
	return &(*f.problems)[len(*f.problems)-1]
}

// Need reports each of some fields that is empty.
func (f Field) Need(keys ...string) {
	for _, key := range keys {
		if f.Get(key).IsEmpty() {
			f.Refuse("lacks the required field %s", key).Then("add " + key)
		}
	}
}

// Exclude reports a field that has both of two keys.
func (f Field) Exclude(a, b string) {
	if f.Get(a).IsSet() && f.Get(b).IsSet() {
		f.Refuse("has both %s and %s", a, b).Then("remove one of the two")
	}
}

// NeedUnique reports each item that has the same value for a key as an earlier item.
func NeedUnique(items []Field, key string) {
	seen := map[string]bool{}
	for _, item := range items {
		field := item.Get(key)
		if !field.IsSet() {
			continue
		}
		value := fmt.Sprint(field.Value)
		if u, isUnknown := field.Value.(Unknown); isUnknown {
			value = u.Literals + u.Variables
		}
		if seen[value] {
			field.Refuse("is the same as that of an earlier item").
				Then("change the " + key + ", or remove one of the two items")
		}
		seen[value] = true
	}
}
