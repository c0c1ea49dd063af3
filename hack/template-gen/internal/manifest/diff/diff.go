// Package diff compares two YAML streams as sets of objects. The verdict and the
// changed fields come from here; dyff is used to word them, and decides nothing.
package diff

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Kind is what happened to an object or a field. The words are part of the JSON report.
type Kind string

// Reordered applies to lists alone, and Requoted to scalars.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Reordered Kind = "reordered"
	Requoted  Kind = "requoted"
)

// Options change what counts as a difference.
type Options struct {
	// QuotesCount makes a ${VAR} that lost or gained its quotes a change, not a note.
	QuotesCount bool
	// FollowsRenames also pairs objects that differ in their namespace, and the only objects of their kind.
	FollowsRenames bool
}

// Change is one object that differs. From or To is nil if it was added or removed.
type Change struct {
	Kind     Kind
	ID       manifest.ID
	From, To *yaml.Node
	Fields   []Field
}

// QuoteNote is a ${VAR} that is quoted on one side only. It is the same text, but
// may get another type once it is filled in.
type QuoteNote struct {
	ID   manifest.ID
	Path string
	Lost bool // quoted in from, and bare in to
}

// Result is the difference between two streams.
type Result struct {
	Changes []Change
	Notes   []QuoteNote

	// From and To are all the objects that were compared, so that nobody has to parse them again.
	From, To []manifest.Object

	// Opaque is set instead of Changes if a side cannot be read as objects.
	Opaque *finding.Finding
}

// Unexplained is a difference in a file that is told in words, and not by its objects.
func Unexplained(file, format string, args ...any) *Result {
	return &Result{Opaque: finding.In(file, format, args...)}
}

// Differs reports whether there is more to it than formatting and order.
func (r *Result) Differs() bool { return len(r.Changes) > 0 || r.Opaque != nil }

// Outputs compares two versions of one output. They need not be YAML: a committed
// file may hold conflict markers, and a file target may hold anything.
func Outputs(name string, from, to []byte, options Options) *Result {
	if bytes.Equal(from, to) {
		return &Result{}
	}
	after, err := parse(name, to)
	if err != nil {
		return Unexplained(name, "its text changes from line %d on, and the new text is not YAML",
			firstChange(from, to))
	}
	before, err := parse(name, from)
	if err != nil {
		return &Result{Opaque: finding.All(err)[0]}
	}
	// Any text parses as one scalar, which loses its line breaks and its # lines.
	if slices.ContainsFunc(after.objects, func(o manifest.Object) bool { return o.Node.Kind == yaml.ScalarNode }) {
		return Unexplained(name, "its text changes")
	}
	return compareStreams(name, before, after, options)
}

// firstChange is the first line in which two texts differ.
func firstChange(from, to []byte) int {
	same := 0
	for same < min(len(from), len(to)) && from[same] == to[same] {
		same++
	}
	return 1 + bytes.Count(from[:same], []byte("\n"))
}

// Objects compares two sets of objects, whatever their order. Objects that share
// an identity, and documents that have none, pair with an equal one if there is
// one, and otherwise with the most similar.
func Objects(from, to []manifest.Object, options Options) *Result {
	paired := pair(from, to, options)
	result := &Result{From: from, To: to}
	for i, object := range to {
		if paired.Origin[i] < 0 {
			result.Changes = append(result.Changes, Change{Kind: Added, ID: object.ID, To: object.Node})
			continue
		}
		old := from[paired.Origin[i]].Node
		c := comparison{options: options, id: object.ID}
		c.values(nil, old, object.Node)
		result.Notes = append(result.Notes, c.notes...)
		if len(c.fields) > 0 {
			change := Change{Kind: Changed, ID: object.ID, From: old, To: object.Node, Fields: c.fields}
			result.Changes = append(result.Changes, change)
		}
	}
	for i, object := range from {
		if !paired.Taken[i] {
			result.Changes = append(result.Changes, Change{Kind: Removed, ID: object.ID, From: object.Node})
		}
	}
	return result
}
