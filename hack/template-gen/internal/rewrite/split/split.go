// Package split turns hand-written templates into bases, overlays and Components.
//
// Each template becomes a layer: a directory that must build to the template's objects.
// The steps, with the file of each:
//
//	template, standin  read a template, with stand-ins for what is not YAML yet
//	family             give each layer a parent: the flavor that it is named after, or else the
//	                   plainest flavor of its family
//	base               where that flavor has what others lack, put a base below them all
//	match, changes     pair the layer's objects with its parent's, renamed ones too, and take the
//	                   difference apart into changes: add an object, delete one, edit one field
//	components, names  move the changes that the same layers make into a Component, and name it
//	patches, target    join what is left into patches, one for all objects that change alike
//	render             write the directories, with every comment of the templates
//	split              build each flavor, and compare it with its template
//
// No step before the last knows all of kustomize's special cases. A flavor that fails the proof
// is planned again with more care: first as a flat overlay, and then standing alone.
//
// Then output looks at what generating does to a template, entries words the config, and write
// or adopt puts the result on disk. flat is the layout of --flat.
package split

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Options change how templates are split.
type Options struct {
	FirstIsBase     bool // the first template is the default flavor, whatever its name
	HeadersInConfig bool // the config gets the comment on top of each template, so the sources need not
	Jobs            int
}

type splitter struct {
	options Options
	flavors []*layer // the plainest first
	unsplit []Unsplit
}

// Plan splits the templates that can be split, and fails only if none can.
func Plan(ctx context.Context, inputs []Input, options Options) (*Result, error) {
	names, err := flavorNames(inputs, options.FirstIsBase)
	if err != nil {
		return nil, err
	}
	s := &splitter{options: options}
	if err := s.read(ctx, inputs, names); err != nil {
		return nil, err
	}
	for len(s.flavors) > 0 {
		result := s.draft()
		checker := patch.NewChecker(result.paths())
		isProven, err := s.prove(ctx, checker, result)
		if err != nil {
			return nil, err
		}
		if isProven {
			result.Unsplit = s.unsplit
			return result, result.chooseOrder(ctx, checker, options.Jobs)
		}
	}
	return nil, causesOf(s.unsplit)
}

// read makes a layer of each template that kustomize can build unchanged.
func (s *splitter) read(ctx context.Context, inputs []Input, names []string) error {
	type reading struct {
		*layer
		err error
	}
	seed := maphash.MakeSeed()
	readings, err := pipeline.Each(ctx, s.options.Jobs, inputs, func(input Input) reading {
		l, err := readLayer(input, seed)
		return reading{l, err}
	})
	if err != nil {
		return err
	}
	for i, r := range readings {
		if r.err != nil {
			s.unsplit = append(s.unsplit, Unsplit{inputs[i].File, finding.All(r.err)})
			continue
		}
		r.name, r.words = names[i], wordsOf(names[i])
		s.flavors = append(s.flavors, r.layer)
	}
	slices.SortFunc(s.flavors, plainestFirst)
	return nil
}

func readLayer(input Input, seed maphash.Seed) (*layer, error) {
	t, err := ReadTemplate(input.File, input.Data)
	if err != nil {
		return nil, err
	}
	stream, err := t.forLayers()
	if err != nil {
		return nil, err
	}
	objects := slices.Clone(stream.Objects)
	build := func() patch.CheckResult {
		texts := slice.Map(objects, func(o patch.Object) []byte { return o.Text })
		return patch.Check(holding(TemplateStem, patch.Join(texts...)), ".", objects)
	}
	checked := build()
	if checked.Err != nil {
		errs := make([]error, len(objects))
		for i := range objects {
			objects[i].Text, errs[i] = patch.AsResource(objects[i])
		}
		if err := errors.Join(errs...); err != nil {
			return nil, err
		}
		checked = build()
	}
	if checked.Err != nil {
		return nil, checked.Err
	}
	l := &layer{template: t, stream: stream, objects: slice.Map(objects, func(o patch.Object) *object { return newObject(o, seed) })}
	l.values = valuesOf(l.objects)
	return l, t.checkBlocks(checked.Built)
}

func (s *splitter) draft() *Result {
	layers := append(arrange(s.flavors), s.flavors...)
	listChanges(layers)
	components := findComponents(layers)
	nameComponents(components, s.flavors)
	return s.render(layers, components)
}

// prove builds each flavor from the very bytes that will be written. One that fails
// through no fault of its parent gets more care in the next draft, or stays hand-written.
func (s *splitter) prove(ctx context.Context, checker *patch.Checker, result *Result) (isProven bool, err error) {
	checks, err := pipeline.Each(ctx, s.options.Jobs, s.flavors, func(l *layer) patch.CheckResult {
		return checker.Check(l.dir(), written(l.objects))
	})
	if err != nil {
		return false, err
	}
	failed := map[*layer]bool{}
	var left []*layer
	for i, l := range s.flavors {
		checked := checks[i]
		result.Flavors[i].built = checked.Built
		result.noteQuotes(l.template, checked)
		failed[l] = failed[l.parent] || checked.Err != nil || len(checked.Requoted) > 0 && l.care == freely
		switch {
		case !failed[l] || failed[l.parent]:
		case l.care < alone:
			l.care++
		default:
			s.unsplit = append(s.unsplit, Unsplit{l.template.File, finding.All(checked.Err)})
			continue
		}
		left = append(left, l)
	}
	isProven = all(s.flavors, func(l *layer) bool { return !failed[l] })
	s.flavors = left
	return isProven, nil
}
