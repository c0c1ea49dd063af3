// Package split turns hand-written templates into bases, overlays and Components.
//
// Each template becomes a layer: a directory that must build to the template's objects.
// The steps, with the file of each:
//
//	template, standin  read a template, with stand-ins for what is not YAML yet
//	existing           in a later run, find the overlay and the Components that are nearest to it
//	family             give each layer a parent: the flavor that it is named after, or else the
//	                   plainest flavor of its family
//	base               where that flavor has what others lack, give them a base that is no flavor
//	match, changes     pair the layer's objects with its parent's, renamed ones too, and take the
//	                   difference apart into changes: add an object, delete one, edit one field
//	components, names  move the changes that the same layers make into a Component, and name it
//	topics, words      say in a few words what some changes do
//	patches, target    join what is left into patches, one for all objects that change alike
//	copies             write a long value once, and have a replacement copy it to other objects
//	namespace          set a namespace that all objects have in the kustomizations instead
//	render, placing    write the directories, with every comment, and with files for long patches
//	proof              build each flavor, compare it with its template, and plan again if one fails
//
// Then output looks at what generating does to a template, entries words the config, and write
// or adopt puts the result on disk. flat is the layout of --flat.
package split

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Options change how templates are split.
type Options struct {
	FirstIsBase     bool // the first template is the default flavor, whatever its name
	HeadersInConfig bool // the config gets the comment on top of each template, so the sources need not
	Jobs            int
	Existing        Existing // what the output directory holds already, for new flavors to stand on
}

type splitter struct {
	options Options
	flavors []*layer // the plainest first
	unsplit []Unsplit

	namespace namespace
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
	keepsQuotes := slices.ContainsFunc(s.flavors, func(l *layer) bool { return l.template.QuotesVariable() })
	footings{options.Existing, keepsQuotes}.find(s.flavors)
	s.namespace = sharedNamespace(s.flavors, options.Existing)
	for len(s.flavors) > 0 {
		result := s.draft()
		checker := options.Existing.with(result.paths())
		checks, err := pipeline.Each(ctx, options.Jobs, s.flavors, func(l *layer) patch.CheckResult {
			return l.prove(checker, keepsQuotes)
		})
		if err != nil {
			return nil, err
		}
		if failed := s.failures(checks); len(failed) > 0 {
			s.retreat(failed)
			continue
		}
		for i, l := range s.flavors {
			result.noteQuotes(l.template, checks[i])
			result.noteCare(l)
		}
		result.Unsplit = s.unsplit
		return result, result.chooseOrder(ctx, checker, checks, options.Jobs)
	}
	return nil, causesOf(s.unsplit)
}

// read makes a layer of each template that can be read.
func (s *splitter) read(ctx context.Context, inputs []Input, names []string) error {
	type reading struct {
		*layer
		err error
	}
	readings, err := pipeline.Each(ctx, s.options.Jobs, inputs, func(input Input) reading {
		l, err := readLayer(input)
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

func readLayer(input Input) (*layer, error) {
	t, err := ReadTemplate(input.File, input.Data)
	if err != nil {
		return nil, err
	}
	stream, err := t.forLayers()
	if err != nil {
		return nil, err
	}
	l := layerOf(stream)
	l.template = t
	return l, nil
}

func (s *splitter) draft() *Result {
	layers := append(arrange(s.flavors), s.flavors...)
	listChanges(layers, s.namespace)
	components := findComponents(layers)
	nameComponents(components, s.flavors, s.options.Existing.has)
	return s.render(layers, components)
}
