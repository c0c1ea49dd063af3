// Package page describes a provider's templates to its users, as one page of Markdown: each
// flavor with its command, variables, addons and objects, and the variables of each ClusterClass.
//
// The page depends on nothing but the Request. It shows no secret, and users' text stays text.
package page

import (
	"errors"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Request is all that a page is made from.
type Request struct {
	Templates    []Template
	Descriptions map[string]string // of variables, by name
}

// Template is one file that may be described. One that is no flavor, and has no Cluster and no class, is left out.
type Template struct {
	Name string
	Data []byte
	// Commented are the texts whose top comment may describe the template. The first that has such a comment is used.
	Commented [][]byte
	// IsPublished is set if clusterctl finds the file by its name in a release. Provider is empty if that is unknown.
	IsPublished bool
	Provider    string
}

// Page is the result.
type Page struct {
	Text     []byte
	Warnings []*finding.Finding
	// Unused are the keys of Request.Descriptions that no template has as a variable.
	Unused []string
}

// ErrNoFlavors means that none of the templates is for clusterctl.
var ErrNoFlavors = errors.New("none of the templates is a flavor, or has a Cluster or a ClusterClass")

// New writes a page.
func New(request Request) (*Page, error) {
	all, err := readAll(request.Templates)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, ErrNoFlavors
	}
	page := &Page{Text: newLayout(all, request.Descriptions).write()}
	page.Unused = slices.Sorted(maps.Keys(request.Descriptions))
	for _, t := range all {
		page.Warnings = append(page.Warnings, t.warnings...)
		declared := slice.Map(slice.FlatMap(t.classes(), fieldsOf), func(f field) string { return f.name })
		page.Unused = without(slice.Without(page.Unused, t.uses), declared)
	}
	return page, nil
}
