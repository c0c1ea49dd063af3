package lint

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// template is a text that clusterctl will be given, and where its parts came from.
type template struct {
	project   *project
	name      string // the output, or the file
	data      []byte
	documents []*yaml.Node
	objects   []*object
	trace     *trace.Template

	target *plan.Target    // nil for a file that no target gives
	graphs []*source.Graph // none unless kustomize built it
	file   string          // set unless kustomize built it: the file whose lines the text has

	skips  skipList
	values func() []lineValue
}

// object is one object of a template.
type object struct {
	*trace.Object
	template *template
	verdict  func() (crd.Verdict, error)
}

func (p *project) ofFile(file *tree.File) (*template, error) {
	t := &template{project: p, name: file.Path, file: file.Path}
	objects, err := t.parse(file.Path, file.Data)
	if err != nil {
		return nil, err
	}
	return t.with(trace.OfFile(file.Path, objects)), nil
}

func (t *template) parse(name string, data []byte) (objects []manifest.Object, err error) {
	t.data = data
	t.documents, err = decodeTemplate(name, data)
	return manifest.Objects(t.documents), err
}

func (t *template) with(traced *trace.Template) *template {
	t.trace, t.values = traced, sync.OnceValue(t.listValues)
	for _, o := range traced.Objects {
		verdict := sync.OnceValues(func() (crd.Verdict, error) { return t.project.schemas.Check(o.Object) })
		t.objects = append(t.objects, &object{Object: o, template: t, verdict: verdict})
	}
	return t
}

const clusterAPIGroup = "cluster.x-k8s.io"

// isClusterAPI reports whether an object is Cluster API's own or a provider's.
func (o *object) isClusterAPI() bool {
	return o.ID.Group == clusterAPIGroup || strings.HasSuffix(o.ID.Group, "."+clusterAPIGroup)
}

func (o *object) isCore(kind string) bool { return o.ID.Group == clusterAPIGroup && o.ID.Kind == kind }

// fieldName spells a path without its indexes, which differ between the targets that share a source.
func fieldName(o *object, at manifest.Path) string {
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
