package project

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Result is all that is kept of a template once it is checked. The exported fields are cached.
type Result struct {
	Name     string
	NotYAML  bool
	Findings []*finding.Finding
	Skips    []Skip
	NoSchema map[Kind]int

	Selectors  []SelectorUse // for dead-patch
	SourceDirs []string      // for unused-file
	Defaults   []Default     // for default-drift

	Failure   error // why the template could not be checked
	schemaErr error // a file of CRDs that it needs does not parse
}

// Selector identifies the target of a patch or replacement across the builds that it is part of.
type Selector struct {
	Pos  finding.Pos
	Text string
}

// SelectorUse is what a selector met in one build.
type SelectorUse struct {
	Selector Selector
	Dead     *finding.Finding // nil if it matched
	// IsShared is set for a selector in a component or in a file of its own, which any overlay may list.
	IsShared bool
}

// Default is the default that a template gives a variable.
type Default struct {
	Template, Variable, Text string
	Pos                      finding.Pos
}

// Kind is a kind of object, and how many of them were met.
type Kind struct {
	Group, Kind string
	Objects     int
}

// NoteVerdict records an object that was not checked against a schema, or whose CRD could not be read.
func (t *Template) NoteVerdict(id manifest.ID, verdict server.Verdict, err error) {
	t.Result.schemaErr = errors.Join(t.Result.schemaErr, err)
	if err == nil && !verdict.HasSchema && id.Kind != "" {
		t.Result.NoSchema[Kind{Group: id.Group, Kind: id.Kind}]++
	}
	if verdict.UnknownVersion != "" {
		t.Skip(Skip{
			What: "Cluster API's own rules for " + id.Kind,
			Why:  "template-gen does not know the API version " + finding.Clip(verdict.UnknownVersion, 40),
			Help: "if that version is newer than " + capi.Newest().Name + ", upgrade template-gen",
		})
	}
}

// Certain drops the problems that a gap in the object could fix once it is filled in. Only unknown fields remain.
func Certain(gaps unfilled.Gaps, object *yaml.Node, verdict server.Verdict) server.Verdict {
	if gaps.Touch(object) {
		verdict.Problems = slice.Filter(verdict.Problems, func(p server.Problem) bool { return p.Unknown })
	}
	return verdict
}

// Err is why the template, or some of its objects, could not be checked.
func (r *Result) Err() error { return errors.Join(r.Failure, r.schemaErr) }

// Skip is something that was not checked. The summary reads "not checked: WHAT,
// because WHY", and joins the skips that differ only in What.
type Skip struct {
	Rule    string   // set by whoever runs the rule; empty if it is not about one
	What    string   // such as `the patch "proxy"`; empty for all of Targets
	Why     string   // such as "external patches need a running extension"
	Help    string   // how to get it checked, if there is a way
	Targets []string // the templates in which it was skipped
}

// Skip records that a rule left a part of the template unchecked.
func (t *Template) Skip(s Skip) {
	s.Targets = []string{t.Name}
	t.Result.Skips = append(t.Result.Skips, s)
}

// Skip records that a rule about the whole project left something unchecked.
func (p *Project) Skip(s Skip) { p.Skips = append(p.Skips, s) }
