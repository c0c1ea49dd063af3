// Package crd checks objects against CustomResourceDefinitions, as the API server
// would. It owns where CRDs come from (files, directories and Go modules), and
// parses only those that an object asks for.
package crd

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

const crdKind = "CustomResourceDefinition"

// Set is the CRDs of a project. The zero Set has none. It is safe for concurrent use.
type Set struct {
	byKind map[string][]*tree.File // the files that may define a kind, which is in lower case
	parsed memo.Map[*tree.File, []*definition]
	judged memo.Map[objectDigest, Verdict]
}

// definition is one CRD.
type definition struct {
	group, kind string
	versions    []version
}

type version struct {
	name      string
	served    bool
	hasStatus bool // as a subresource, which a create cannot set
	schema    *schema
}

// add indexes a file without parsing it, and reports whether it may hold a CRD.
func (s *Set) add(file *tree.File) bool {
	if !bytes.Contains(file.Data, []byte(crdKind)) {
		return false
	}
	if s.byKind == nil {
		s.byKind = map[string][]*tree.File{}
	}
	for _, kind := range kindsIn(file.Data) {
		if !slices.Contains(s.byKind[kind], file) {
			s.byKind[kind] = append(s.byKind[kind], file)
		}
	}
	return true
}

// kindsIn returns each word that follows a key named kind, in YAML or JSON.
func kindsIn(data []byte) []string {
	var kinds []string
	for _, after := range bytes.Split(data, []byte("kind"))[1:] {
		value, isKey := bytes.CutPrefix(bytes.TrimLeft(after, `"' `), []byte(":"))
		if !isKey {
			continue
		}
		value = bytes.TrimLeft(value, "\"' \t\r\n")
		if end := bytes.IndexAny(value, "\"' \t\r\n,}"); end >= 0 {
			value = value[:end]
		}
		kinds = append(kinds, strings.ToLower(string(value)))
	}
	return kinds
}

// definitions returns the CRDs for an object's group and kind, whatever the kind's case.
func (s *Set) definitions(id manifest.ID) ([]*definition, error) {
	if id.Group == "" || id.Kind == crdKind {
		return nil, nil
	}
	var found []*definition
	for _, file := range s.byKind[strings.ToLower(id.Kind)] {
		defined, err := s.parsed.Get(file, func() ([]*definition, error) { return parse(file) })
		if err != nil {
			return nil, err
		}
		for _, d := range defined {
			if d.group == id.Group && strings.EqualFold(d.kind, id.Kind) {
				found = append(found, d)
			}
		}
	}
	return found, nil
}

func parse(file *tree.File) ([]*definition, error) {
	documents, err := manifest.Decode(file.Path, file.Data)
	if err != nil {
		return nil, err
	}
	var defined []*definition
	for _, object := range manifest.Objects(documents) {
		if object.ID.Kind != crdKind {
			continue
		}
		spec := manifest.Get(object.Node, "spec")
		d := &definition{group: manifest.Text(spec, "group"), kind: manifest.Text(spec, "names", "kind")}
		for _, item := range manifest.Items(manifest.Get(spec, "versions")) {
			d.versions = append(d.versions, version{
				name:      manifest.Text(item, "name"),
				served:    isSet(item, "served"),
				hasStatus: manifest.Get(item, "subresources", "status") != nil,
				schema:    newSchema(manifest.Get(item, "schema", "openAPIV3Schema")),
			})
		}
		if len(d.versions) > 0 { // a patch to a CRD has none
			defined = append(defined, d)
		}
	}
	return defined, nil
}

func isSet(node *yaml.Node, key string) bool {
	value := manifest.Get(node, key)
	return value != nil && manifest.ScalarOf(value) == manifest.Scalar{Type: "boolean", Value: "true"}
}

// Digest changes whenever a file of the set does.
func (s *Set) Digest() string {
	hash := sha256.New()
	for _, kind := range slices.Sorted(maps.Keys(s.byKind)) {
		for _, file := range s.byKind[kind] {
			fmt.Fprintf(hash, "%q %x\n", file.Path, sha256.Sum256(file.Data))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
