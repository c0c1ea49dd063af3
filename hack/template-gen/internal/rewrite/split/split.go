// Package split turns near-identical templates into a base and an overlay for each
// flavor. Before it writes, it builds each overlay in memory and compares it with its template.
package split

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Flavor is the directory that one template became.
type Flavor struct {
	Name     string
	Template string
	Files    map[string][]byte // by their names within the directory

	LinesBefore             int
	Added, Changed, Deleted int // objects, against the base
}

// LinesAfter counts the lines of all the flavor's files.
func (f *Flavor) LinesAfter() int {
	total := 0
	for _, data := range f.Files {
		total += countLines(data)
	}
	return total
}

// IsFarFromBase reports whether the overlay undoes so much of the base that it is
// longer than the template was.
func (f *Flavor) IsFarFromBase() bool { return f.Deleted > f.Changed && f.LinesAfter() > f.LinesBefore }

func countLines(data []byte) int {
	return bytes.Count(bytes.TrimSuffix(data, []byte("\n")), []byte("\n")) + 1
}

// Result is a split that is checked, and not yet written.
type Result struct {
	Flavors      []*Flavor // the base first
	QuotesMatter bool      // a template quotes a variable, which only quotes: keep preserves
	Warnings     []*finding.Finding
}

// Plan splits templates, of which the first is the base. It reports all that it
// cannot express, in every one of them.
func Plan(ctx context.Context, inputs []Input) (*Result, error) {
	names, err := flavorNames(inputs)
	errs := []error{err}
	streams := make([]*patch.Stream, len(inputs))
	for i, input := range inputs {
		streams[i], err = patch.Read(input.File, input.Data)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	baseFiles, base, err := asBase(streams[0])
	if err != nil {
		return nil, err
	}

	result := &Result{}
	for i, stream := range streams {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		flavor := &Flavor{Name: names[i], Template: stream.File, Files: baseFiles, LinesBefore: countLines(stream.Data)}
		result.Flavors = append(result.Flavors, flavor)
		var err error
		if i > 0 {
			err = flavor.derive(base, stream)
		}
		if err == nil {
			err = result.check(flavor, stream)
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return result, nil
}

// asBase returns a kustomization of one template, which is copied as it is if
// kustomize builds it unchanged. It also returns the template as it is in that kustomization.
func asBase(stream *patch.Stream) (map[string][]byte, *patch.Stream, error) {
	const name = TemplateStem + ".yaml"
	files := map[string][]byte{name: stream.Data, kustomizationFile: kustomization{Resources: []string{name}}.text()}
	if patch.Check(files, ".", stream.Objects).Err == nil {
		return files, stream, nil
	}
	texts, errs := make([][]byte, len(stream.Objects)), make([]error, len(stream.Objects))
	for i, object := range stream.Objects {
		texts[i], errs[i] = patch.AsResource(object)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	files[name] = append(patch.MissingComments(stream.LooseComments, texts...), patch.Join(texts...)...)
	rewritten, err := patch.Read(stream.File, files[name])
	return files, rewritten, err
}

// check builds a flavor from the very bytes that will be written.
func (r *Result) check(flavor *Flavor, stream *patch.Stream) error {
	files := r.Flavors[0].paths()
	maps.Copy(files, flavor.paths())
	checked := patch.Check(files, flavor.Name, stream.Objects)
	for _, note := range checked.Requoted {
		r.Warnings = append(r.Warnings, finding.In(stream.File, "%s of %s gets different quotes in the build, even with quotes: keep", note.Path, note.ID).
			Then("check that the value's type does not depend on its quotes").AsWarning())
	}
	r.QuotesMatter = r.QuotesMatter || slices.ContainsFunc(stream.Objects, func(o patch.Object) bool { return patch.HasQuotedVariable(o.Node) })
	return checked.Err
}

// paths returns the flavor's files by their names within the output directory.
func (f *Flavor) paths() map[string][]byte {
	files := map[string][]byte{}
	for name, data := range f.Files {
		files[path.Join(f.Name, name)] = data
	}
	return files
}
