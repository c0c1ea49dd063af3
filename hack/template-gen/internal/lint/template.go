package lint

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// template is a stream of objects, and where its parts came from.
type template struct {
	project *project
	name    string // the output, or the file
	data    []byte
	objects []*object
	trace   *trace.Template

	target *plan.Target // nil for a file that no target gives
	file   string       // the file that findings point at, if the text is not made from other sources

	isGiven bool // it was named on the command line

	server          *server.Server // with the template's own CRDs
	values          func() []lineValue
	isForClusterctl func() bool
	namingVariables func() map[string]bool
	byKind          map[string][]*object
	byDefaultName   map[[2]string][]*object // by kind, and name with its defaults filled in
	byName          map[[2]string][]*object // by kind, and name without defaults

	result   *result
	resultMu sync.Mutex // other templates may share this one
}

// object is one object of a template.
type object struct {
	*trace.Object
	template *template
	verdict  func() (server.Verdict, error)
}

func (p *project) ofFile(file *tree.File) (*template, error) {
	documents, err := pipeline.DecodeTemplate(file.Path, file.Data)
	if err != nil {
		return nil, err
	}
	traced := trace.OfFile(file.Path, trace.ObjectsOf(documents))
	traced.Documents = documents
	t := p.newTemplate(file.Path, file.Data, traced)
	t.file = file.Path
	return t, nil
}

func (p *project) newTemplate(name string, data []byte, traced *trace.Template) *template {
	t := &template{project: p, name: name, data: data, trace: traced}
	t.values, t.isForClusterctl = sync.OnceValue(t.listValues), sync.OnceValue(t.goesThroughClusterctl)
	t.namingVariables = sync.OnceValue(t.variablesInNames)
	t.result = &result{Name: t.name, NoSchema: map[Kind]int{}}
	t.byKind, t.byName, t.byDefaultName = map[string][]*object{}, map[[2]string][]*object{}, map[[2]string][]*object{}
	var plain []manifest.Object
	for _, each := range traced.Objects {
		o := &object{Object: each, template: t}
		o.verdict = sync.OnceValues(func() (server.Verdict, error) { return t.server.Check(each.Object) })
		key, byDefault := [2]string{o.ID.Kind, plainNames(o.ID.Name)}, [2]string{o.ID.Kind, withDefaults(o.ID.Name)}
		t.byDefaultName[byDefault] = append(t.byDefaultName[byDefault], o)
		t.objects, plain = append(t.objects, o), append(plain, each.Object)
		t.byKind[o.ID.Kind], t.byName[key] = append(t.byKind[o.ID.Kind], o), append(t.byName[key], o)
	}
	t.server = t.project.server.With(plain)
	return t
}

// ofKind returns the objects of a kind, in any group. The caller must not change the slice.
func (t *template) ofKind(kind string) []*object { return t.byKind[kind] }

// named returns the objects of a kind that have a name, as it is written or by its defaults.
func (t *template) named(kind, name string) []*object {
	if found := t.byName[[2]string{kind, plainNames(name)}]; found != nil {
		return found
	}
	return t.byDefaultName[[2]string{kind, withDefaults(name)}]
}

func (t *template) has(kind, name string) bool { return len(t.named(kind, name)) > 0 }

const (
	clusterAPIGroup   = "cluster.x-k8s.io"
	controlPlaneGroup = "controlplane." + clusterAPIGroup
	crdKind           = "CustomResourceDefinition"
)

// isClusterAPI reports whether an object is Cluster API's own or a provider's.
func (o *object) isClusterAPI() bool {
	return o.ID.Group == clusterAPIGroup || strings.HasSuffix(o.ID.Group, "."+clusterAPIGroup)
}

func (o *object) isCore(kind string) bool { return o.ID.Group == clusterAPIGroup && o.ID.Kind == kind }

// fieldName spells a path without its indexes, which differ between the targets that share a source.
func fieldName(o *object, at manifest.Path) string { return fieldNameIn(o.Object.Object, at) }

func fieldNameIn(o manifest.Object, at manifest.Path) string {
	name, node := o.ID.Kind, o.Node
	for i, element := range at {
		switch {
		case node != nil && node.Kind == yaml.SequenceNode:
			name += "[]"
		case i == 0:
			name += " " + element
		default:
			name += "." + element
		}
		node = manifest.Path{element}.In(node)
	}
	return name
}
