package project

import (
	"maps"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Template is a stream of objects, and where its parts came from.
type Template struct {
	Project *Project
	Name    string // the output, or the file
	Data    []byte
	Objects []*Object
	Trace   *trace.Template

	Target *plan.Target // nil for a file that no target gives
	File   string       // the file that findings point at, if the text is not made from other sources

	isGiven bool // it was named on the command line
	gaps    unfilled.Gaps
	derived memo.Map[any, any]

	Server          *server.Server // with the template's own CRDs
	Values          func() []Value
	IsForClusterctl func() bool
	byKind          map[string][]*Object
	byDefaultName   map[kindAndName][]*Object // the name has its defaults filled in
	byName          map[kindAndName][]*Object // the name is without its defaults

	Result *Result
}

type kindAndName struct{ kind, name string }

func (p *Project) newTemplate(name string, data []byte, traced *trace.Template) *Template {
	t := &Template{
		Project: p, Name: name, Data: data, Trace: traced,
		Result:        &Result{Name: name, NoSchema: map[Kind]int{}},
		byKind:        map[string][]*Object{},
		byName:        map[kindAndName][]*Object{},
		byDefaultName: map[kindAndName][]*Object{},
	}
	t.Values = sync.OnceValue(t.listValues)
	t.IsForClusterctl = sync.OnceValue(t.goesThroughClusterctl)
	for _, object := range traced.Objects {
		t.add(object)
	}
	t.Server = p.server.With(t.Manifests())
	return t
}

func (t *Template) add(traced *trace.Object) {
	o := &Object{Object: traced, Template: t}
	o.Verdict = sync.OnceValues(func() (server.Verdict, error) {
		verdict, err := t.Server.Check(o.Manifest())
		return Certain(t.gaps, o.Node, verdict), err
	})
	t.Objects = append(t.Objects, o)
	t.byKind[o.ID.Kind] = append(t.byKind[o.ID.Kind], o)
	written := kindAndName{o.ID.Kind, placeholder.Plain(o.ID.Name)}
	t.byName[written] = append(t.byName[written], o)
	byDefault := kindAndName{o.ID.Kind, placeholder.WithDefaults(o.ID.Name)}
	t.byDefaultName[byDefault] = append(t.byDefaultName[byDefault], o)
}

// Manifests returns the objects without their history.
func (t *Template) Manifests() []manifest.Object {
	return slice.Map(t.Objects, (*Object).Manifest)
}

// OfKind returns the objects of a kind, in any group. The caller must not change the slice.
func (t *Template) OfKind(kind string) []*Object { return t.byKind[kind] }

// Named returns the objects of a kind that have a name, as it is written or by its defaults.
func (t *Template) Named(kind, name string) []*Object {
	if found := t.byName[kindAndName{kind, placeholder.Plain(name)}]; found != nil {
		return found
	}
	return t.byDefaultName[kindAndName{kind, placeholder.WithDefaults(name)}]
}

// ReferredBy returns the objects that a reference names by its kind and its name.
func (t *Template) ReferredBy(ref *yaml.Node) []*Object {
	return t.Named(manifest.Text(ref, "kind"), manifest.Text(ref, "name"))
}

// Has reports whether Named finds an object.
func (t *Template) Has(kind, name string) bool { return len(t.Named(kind, name)) > 0 }

// IsOwnSource reports whether findings point at the text itself: a maintainer edits it, or a program printed it.
func (t *Template) IsOwnSource() bool {
	return t.File != "" && (t.Project.Plan.Producer(t.File) == nil || t.Target == nil || t.Target.IsRun())
}

// SourceOf is the place in the sources for a line of the text.
func (t *Template) SourceOf(line int) finding.Pos {
	switch found := t.ValueAt(line); {
	case t.IsOwnSource():
		return finding.Pos{File: t.File, Line: line}
	case found != nil:
		return found.Pos()
	}
	return finding.Pos{File: t.Target.Sources[0]}
}

// Kinds returns the kinds of the objects, in order.
func (t *Template) Kinds() []string { return slices.Sorted(maps.Keys(t.byKind)) }

// Clusters returns Cluster API's Clusters.
func (t *Template) Clusters() []*Object {
	return slice.Filter(t.OfKind(capi.Cluster.Name), func(o *Object) bool { return o.Is(capi.Cluster) })
}

// Derived returns a function that works something out once for each template, however many rules ask for it.
func Derived[T any](compute func(*Template) T) func(*Template) T {
	return func(t *Template) T {
		value, _ := t.derived.Get(&compute, func() (any, error) { return compute(t), nil })
		return value.(T)
	}
}
