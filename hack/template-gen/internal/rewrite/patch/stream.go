// Package patch finds the patch that turns one version of an object into another,
// as a person would write it. kustomize's merge has many special cases, so each
// patch is built, and the result is compared with the object that it should give.
//
// It asks kyaml's global schema which lists merge by key, so it must not run
// in parallel with a build that sets its own schema.
package patch

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Stream is a file of objects, with the text and the comments of each.
type Stream struct {
	File          string
	Data          []byte // without a BOM, and with LF line ends
	Objects       []Object
	LooseComments []Comment // those that belong to no object

	isLoose map[string]bool
}

// Object is an object as it was written.
type Object struct {
	manifest.Object
	File     string
	Text     []byte // a document that holds it alone
	Comments []Comment
}

// Pos is where the object starts.
func (o Object) Pos() finding.Pos { return manifest.PosOf(o.File, o.Node) }

// Read parses a file that must hold Kubernetes objects, no two with one identity.
func Read(file string, data []byte) (*Stream, error) {
	if problem := manifest.HiddenSeparator(file, data); problem != nil {
		return nil, problem
	}
	data = manifest.Clean(data)
	parsed, err := source.ParseYAML(file, data)
	if err != nil {
		return nil, err
	}
	if err := parsed.SuspectAsObjects(); err != nil {
		return nil, err
	}
	objects := slice.Filter(manifest.Objects(parsed.Documents), func(o manifest.Object) bool { return o.ID.Kind != "" })
	if len(objects) == 0 {
		return nil, finding.In(file, "this file has no Kubernetes object").Then("check that it is the right file")
	}
	stream := &Stream{File: file, Data: data, isLoose: map[string]bool{}}
	lines := strings.SplitAfter(string(data), "\n")
	for above, document := range manifest.SplitDocuments(lines) {
		end := above + len(document)
		within := 0
		for within < len(objects) && (objects[within].Node.Line <= end || end == len(lines)) {
			within++
		}
		stream.addDocument(document, objects[:within])
		objects = objects[within:]
	}
	return stream, Distinct(stream.Objects)
}

func (s *Stream) addDocument(lines []string, objects []manifest.Object) {
	text := strings.Join(lines, "")
	if manifest.StartsDocument(text) {
		text = strings.TrimLeft(text[len("---"):], " \t\n")
	}
	around := commentsAround(text)
	if len(objects) != 1 {
		for _, comment := range around {
			s.isLoose[comment.Text] = true
		}
		s.LooseComments, around = append(s.LooseComments, around...), nil
	}
	for _, object := range objects {
		// The parser gives the comments above an object to its first key, even from above the ---.
		within := slice.Without(commentsWithin(object.Node), func(c Comment) bool {
			return s.isLoose[c.Text] || slices.Contains(around, Comment{Text: c.Text})
		})
		own := Object{Object: object, File: s.File, Text: []byte(text), Comments: slices.Concat(around, within)}
		if !strings.HasSuffix(text, "\n") {
			own.Text = append(own.Text, '\n')
		}
		if len(objects) > 1 || !isOnly(own.Text, object.Node) {
			own.Text = Text(object.Node)
		}
		s.Objects = append(s.Objects, own)
	}
}

// isOnly reports whether a text holds this object and nothing else, and needs no anchor from elsewhere.
func isOnly(text []byte, node *yaml.Node) bool {
	objects, err := manifest.Parse("", text)
	return err == nil && len(objects) == 1 && manifest.Equal(objects[0].Node, node)
}

// Join makes one stream of documents.
func Join(documents ...[]byte) []byte {
	return manifest.Join(slice.Filter(documents, func(text []byte) bool { return len(text) > 0 })...)
}
