// Package crd finds CustomResourceDefinitions. It owns where they come from (files,
// directories and Go modules), and parses only those that an object asks for.
package crd

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Kind is the kind of a CRD itself.
const Kind = "CustomResourceDefinition"

// Set is the CRDs of a project. The zero Set has none. It is safe for concurrent use.
type Set struct {
	// Unbuilt lists the kustomizations that patch the CRDs' schemas and do not build.
	Unbuilt []string

	files []*file

	indexed sync.Once
	byKind  map[string][]*file // the files that may define a kind, which is in lower case
	parsed  memo.Map[*file, []*Definition]
	copies  memo.Map[string, []Copy]
}

// file is a text that may hold CRDs.
type file struct {
	name      string
	data      []byte
	isBuilt   bool // its name is that of a kustomization's directory
	isLeftOut bool
}

// add reports whether a file may hold a CRD, and keeps it if so.
func (s *Set) add(file *file) bool {
	if !bytes.Contains(file.data, []byte(Kind)) {
		return false
	}
	s.files = append(s.files, file)
	return true
}

// Digest changes whenever a file of the set does.
func (s *Set) Digest() string {
	var listing []byte
	for _, file := range s.files {
		listing = fmt.Appendf(listing, "%q %t %x\n", file.name, file.isLeftOut, sha256.Sum256(file.data))
	}
	return fmt.Sprintf("%x", sha256.Sum256(listing))
}

func (s *Set) index() map[string][]*file {
	s.indexed.Do(func() {
		s.byKind = map[string][]*file{}
		for _, file := range s.files {
			for _, kind := range kindsIn(file.data) {
				if !slices.Contains(s.byKind[kind], file) {
					s.byKind[kind] = append(s.byKind[kind], file)
				}
			}
		}
	})
	return s.byKind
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

// Kinds returns the set's kinds in lower case. It parses no file, so other words may be among them.
func (s *Set) Kinds() []string { return slices.Sorted(maps.Keys(s.index())) }

// Named returns the CRDs of a kind, in any group and whatever the kind's case. It drops
// a copy that its kustomization leaves out. It fails if a file that may hold one is not valid YAML.
func (s *Set) Named(kind string) ([]*Definition, error) {
	all, err := s.all(kind)
	isReplaced := func(d *Definition) bool {
		isListedCopy := func(other *Definition) bool { return other.Group == d.Group && !other.IsLeftOut }
		return d.IsLeftOut && slices.ContainsFunc(all, isListedCopy)
	}
	return slice.Without(all, isReplaced), err
}

func (s *Set) all(kind string) ([]*Definition, error) {
	var found []*Definition
	for _, file := range s.index()[strings.ToLower(kind)] {
		defined, err := s.parsed.Get(file, file.definitions)
		if err != nil {
			return nil, err
		}
		for _, d := range defined {
			if strings.EqualFold(d.Kind, kind) {
				found = append(found, d)
			}
		}
	}
	return found, nil
}

func (f *file) definitions() (defined []*Definition, err error) {
	documents, err := manifest.Decode(f.name, f.data)
	for _, object := range manifest.Objects(documents) {
		if d := Of(object); d != nil {
			d.Pos, d.IsLeftOut = finding.Pos{File: f.name}, f.isLeftOut
			if !f.isBuilt {
				d.Pos = manifest.PosOf(f.name, object.Node)
			}
			defined = append(defined, d)
		}
	}
	return defined, err
}
