package trace

import (
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Build is one source directory of an output.
type Build struct {
	Graph  *source.Graph
	Result *loop.Result
}

// File is one source file of an output, which was copied into it.
type File struct {
	Name      string
	Documents []*yaml.Node
}

// Tracer shares the records of objects between templates. The zero Tracer is
// ready, and safe for concurrent use.
type Tracer struct {
	records memo.Map[*loop.Object, *value]
}

// Of traces the objects of an output, which was made from builds and files. There is at least one.
func (t *Tracer) Of(builds []Build, output []manifest.Object, files ...File) *Template {
	template := &Template{Joined: files}
	unknown := writer{keepsPlace: true}
	var built []*Object // before the target's keys changed them
	for _, file := range files {
		unknown.file = file.Name
		built = append(built, OfFile(file.Name, ObjectsOf(file.Documents)).Objects...)
	}
	if len(builds) > 0 {
		unknown.file = builds[0].Graph.Root.Pos().File
	}
	for _, build := range builds {
		template.Graphs = append(template.Graphs, build.Graph)
		for _, object := range build.Result.Objects {
			record := func() *value { return t.recordOf(object) }
			built = append(built, &Object{Object: manifest.NewObject(object.Node()), record: record})
		}
		template.addSelections(build.Result.Selections)
		template.patched = append(template.patched, build.Result.Applications)
	}
	for i, from := range pair(built, output) {
		template.add(output[i], func() *value {
			if from < 0 {
				return template.asOutput(unknown, nil, output[i].Node)
			}
			return template.asOutput(unknown, built[from].record(), output[i].Node)
		})
	}
	return template
}

// asOutput brings a record up to the output, which the target's keys or the printing may have changed.
func (t *Template) asOutput(w writer, built *value, output *yaml.Node) *value {
	w.stepFor = t.AfterBuild
	if t.AfterBuild != nil && built != nil {
		w.step = t.AfterBuild("")
	}
	return w.update(built, output, nil, 0)
}

// OfEditedFile is the template for an output that is a file with some changes.
func OfEditedFile(file string, objects []manifest.Object, outputFile string, output []manifest.Object) *Template {
	original, template := OfFile(file, objects), &Template{}
	if len(objects) != len(output) {
		return OfFile(outputFile, output)
	}
	for i, object := range output {
		template.add(object, func() *value {
			return template.asOutput(writer{file: file, keepsPlace: true}, original.Objects[i].record(), object.Node)
		})
	}
	return template
}

// ObjectsOf is manifest.Objects, but copies only the documents that it has to change.
func ObjectsOf(documents []*yaml.Node) (objects []manifest.Object) {
	for _, document := range documents {
		if manifest.Get(document, "items") != nil || source.NeedsExpanding(document) {
			objects = append(objects, manifest.Objects([]*yaml.Node{document})...)
		} else {
			objects = append(objects, manifest.NewObject(document))
		}
	}
	return objects
}

// OfFile is the template for a file that is its own source. objects are the file's.
func OfFile(file string, objects []manifest.Object) *Template {
	template := &Template{}
	for _, object := range objects {
		template.add(object, func() *value {
			w := writer{file: file}
			return w.update(nil, object.Node, writtenAt(object.Node), 0)
		})
	}
	return template
}

func (t *Template) add(object manifest.Object, record func() *value) {
	t.Objects = append(t.Objects, &Object{Object: object, template: t, record: sync.OnceValue(record)})
}

// pair returns for each object of the output the index of the built one, or -1. The two
// differ only if a processor ran. Objects that it renamed are paired in their order.
func pair(built []*Object, output []manifest.Object) []int {
	old := slice.Map(built, func(object *Object) manifest.Object { return object.Object })
	p := manifest.NewPairing(len(old), len(output))
	manifest.PairBy(p, old, output, func(object manifest.Object) (manifest.ID, bool) { return object.ID, true })
	manifest.PairBy(p, old, output, func(object manifest.Object) (string, bool) { return object.ID.Kind, true })
	return p.Origin
}
