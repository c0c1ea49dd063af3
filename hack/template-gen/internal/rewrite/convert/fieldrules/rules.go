// Package fieldrules reads the files that say how kinds change from one API version to
// the next, and applies them to an object or to the path of a field.
package fieldrules

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Set is one file of rules.
type Set struct{ Kinds []*Kind }

// Kind says how one kind changes.
type Kind struct {
	Group, Name string
	From, To    string // versions
	steps       []step
}

// step is one change. Its paths start at the object, and * stands for each item of a list.
type step struct {
	verb     verb
	path, to manifest.Path
	except   []manifest.Path // of omitEmpty
	items    List            // of list
	value    *yaml.Node      // of default
	loss                     // of drop
}

func (s step) isAboutEmptyValues() bool {
	return s.verb == fill || s.verb == omitEmpty || s.verb == omitZero
}

type verb string

// The verbs of the format. A reference is made of simpler steps, of which two have no word in it.
const (
	move      verb = "move"
	duplicate verb = "copy"
	drop      verb = "drop"
	list      verb = "list"
	seconds   verb = "seconds"
	negate    verb = "negate"
	wrap      verb = "wrap"
	reference verb = "reference"
	fill      verb = "default"
	omitEmpty verb = "omitEmpty"
	omitZero  verb = "omitZero"
	within    verb = "in"

	dropNamespace verb = "drop namespace"
	keepGroup     verb = "keep group"
)

// Report receives what must be fixed by hand, with the value that it is about.
type Report func(value *yaml.Node, problem *finding.Finding)

// Ignore is the Report of a conversion whose problems are listed elsewhere.
func Ignore(*yaml.Node, *finding.Finding) {}

// OnlyNote is the Rule of a reported finding that the user should know of, and that is no place to fix.
const OnlyNote = "note"

// Note is a finding that is OnlyNote.
func Note(format string, args ...any) *finding.Finding {
	note := finding.New(format, args...)
	note.Rule = OnlyNote
	return note
}

// Unsorted is the note for patches that leave a sorted list in another order.
func Unsorted() *finding.Finding {
	return Note("patches append arguments out of order, so updating a running cluster can replace its machines").
		Then("Cluster API sorts a stored object's arguments by name, and takes another order for a change; " +
			"say so in your release notes")
}

// OldAPIVersion is the apiVersion that objects are converted from.
func (k *Kind) OldAPIVersion() string { return strings.TrimPrefix(k.Group+"/"+k.From, "/") }

// NewAPIVersion is the apiVersion that objects are converted to.
func (k *Kind) NewAPIVersion() string { return strings.TrimPrefix(k.Group+"/"+k.To, "/") }

// Old returns the rules for an object or reference that is at an old version, or nil.
func (s *Set) Old(node *yaml.Node) *Kind { return s.find(node, (*Kind).OldAPIVersion) }

// New returns the rules for an object or reference that is at a new version, or nil.
func (s *Set) New(node *yaml.Node) *Kind { return s.find(node, (*Kind).NewAPIVersion) }

// OtherVersion returns the version of an object whose kind has rules, if they neither start nor end there.
func (s *Set) OtherVersion(object *yaml.Node) string {
	group, version, _ := strings.Cut(manifest.Text(object, "apiVersion"), "/")
	name := manifest.Text(object, "kind")
	kind := slice.Find(s.Kinds, func(k *Kind) bool { return k.Group == group && k.Name == name })
	if kind == nil || version == kind.From || version == kind.To || hasPlaceholder(version) {
		return ""
	}
	return version
}

func (s *Set) find(node *yaml.Node, apiVersionOf func(*Kind) string) *Kind {
	name := manifest.Text(node, "kind")
	return slice.Find(s.Kinds, func(k *Kind) bool {
		return k.Name == name && apiVersionOf(k) == manifest.Text(node, "apiVersion")
	})
}
