package crd

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Problem is one way in which an object breaks its schema.
type Problem struct {
	Path  manifest.Path // of the value; for a missing field, of its parent
	Cause string        // a predicate, whose subject is the path
	Next  string

	// MayPass is set for an empty value that is too short. A webhook may drop it first,
	// and as a default it is there to be overridden.
	MayPass bool
	// WantsQuotes is set for a placeholder in a string field whose default is no string.
	WantsQuotes bool
}

// Verdict is the result for one object. Its problems are shared, and must not be changed.
type Verdict struct {
	HasSchema bool
	Problems  []Problem
}

func refusal(field, cause, next string) Verdict {
	return Verdict{HasSchema: true, Problems: []Problem{{Path: manifest.Path{field}, Cause: cause, Next: next}}}
}

// Check judges an object. It fails if a file that may hold its CRD is no valid YAML.
func (s *Set) Check(object manifest.Object) (Verdict, error) {
	defined, err := s.definitions(object.ID)
	_, wanted, _ := strings.Cut(object.APIVersion, "/")
	if len(defined) == 0 || strings.Contains(wanted, "${") {
		return Verdict{}, err
	}
	if !slices.ContainsFunc(defined, func(d *definition) bool { return d.kind == object.ID.Kind }) {
		return refusal("kind", "is spelt in the wrong case", "write "+defined[0].kind), nil
	}
	var served []string
	for _, d := range defined {
		for _, v := range d.versions {
			if v.served && v.name == wanted {
				return s.judged.Get(digest(object.Node), func() (Verdict, error) { return v.check(object.Node), nil })
			}
			if v.served && !slices.Contains(served, v.name) {
				served = append(served, v.name)
			}
		}
	}
	next := "move to another kind, since its CRD serves no version"
	if len(served) > 0 {
		next = "use " + alternatives(served)
	}
	return refusal("apiVersion", fmt.Sprintf("is %.40s, which its CRD does not serve", wanted), next), nil
}

func (v version) check(object *yaml.Node) Verdict {
	w := walker{dropsStatus: v.hasStatus}
	w.value(nil, object, v.schema)
	return Verdict{HasSchema: v.schema != nil, Problems: w.problems}
}

// objectDigest counts quotes too, since they decide a placeholder's type.
type objectDigest [sha256.Size]byte

func digest(node *yaml.Node) objectDigest { return sha256.Sum256(appendNode(nil, node)) }

func appendNode(text []byte, node *yaml.Node) []byte {
	text = binary.AppendUvarint(append(text, byte(node.Kind), byte(node.Style)), uint64(len(node.Content)))
	text = append(append(binary.AppendUvarint(text, uint64(len(node.Value))), node.Value...), node.Tag...)
	for _, child := range node.Content {
		text = appendNode(text, child)
	}
	return text
}

// CheckValue checks a value against a schema.
func CheckValue(schema, value *yaml.Node) []Problem {
	var w walker
	w.value(manifest.Path{""}, value, newSchema(schema))
	for i := range w.problems {
		w.problems[i].Path = w.problems[i].Path[1:]
	}
	return w.problems
}
