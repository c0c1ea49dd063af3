package replay

import (
	"errors"
	"strconv"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Kind is what a step does. The words are part of explain's JSON report.
type Kind = loop.Kind

// A Base step holds the steps of another kustomization or component.
const (
	Base        Kind = "base"
	Resource    Kind = "resource"
	Generator   Kind = "generator"
	MergePatch  Kind = "merge patch"
	JSONPatch   Kind = "JSON patch"
	Replacement Kind = "replacement"
	Transformer Kind = "transformer"
)

// ErrForeign is the outcome of a step that only krusty can take: a remote source,
// a Helm chart, or a rare plugin.
var ErrForeign = errors.New("this step cannot be replayed")

// Step is one entry of a kustomization, or one plugin that it names.
type Step struct {
	Kind          Kind
	Kustomization *source.Kustomization
	Pos           finding.Pos // of the entry
	Config        *yaml.Node  // the entry as it is written in Pos.File, if it is

	// Source holds the resources, the patch or the replacements, in a file or inline.
	Source *source.YAML
	// Target is the selector of a patch that has one.
	Target *types.Selector

	apply func(resmap.ResMap) error
}

func entryStep(kind Kind, k *source.Kustomization, field ...string) *Step {
	return &Step{Kind: kind, Pos: k.Pos(field...), Config: k.Node(field...)}
}

func foreign(resmap.ResMap) error { return ErrForeign }

var (
	dependencies = provider.NewDefaultDepProvider()
	factory      = resmap.NewFactory(dependencies.GetResourceFactory())
)

func (r *run) helpers(k *source.Kustomization) *resmap.PluginHelpers {
	return resmap.NewPluginHelpers(loader{r.graph, k}, dependencies.GetFieldValidator(), factory, types.DisabledPluginConfig())
}

// configure sets a plugin up as krusty does: from the YAML text of its config.
func (r *run) configure(k *source.Kustomization, plugin resmap.Configurable, config any) error {
	text, isText := config.([]byte)
	if !isText {
		var err error
		if text, err = k8syaml.Marshal(config); err != nil {
			return err
		}
	}
	return plugin.Config(r.helpers(k), text)
}

func (r *run) transforming(k *source.Kustomization, plugin resmap.TransformerPlugin, config any) func(resmap.ResMap) error {
	return func(objects resmap.ResMap) error {
		if err := r.configure(k, plugin, config); err != nil {
			return err
		}
		defer objects.DropEmpties()
		return plugin.Transform(objects)
	}
}

func (r *run) generating(k *source.Kustomization, plugin resmap.GeneratorPlugin, config any) func(resmap.ResMap) error {
	return func(objects resmap.ResMap) error {
		if err := r.configure(k, plugin, config); err != nil {
			return err
		}
		generated, err := plugin.Generate()
		if err != nil {
			return err
		}
		return objects.AbsorbAll(generated)
	}
}

// yamlAt returns the file or inline text that one of these fields of an entry holds.
func (r *run) yamlAt(k *source.Kustomization, field string, index int, keys ...string) *source.YAML {
	for _, key := range keys {
		if ref, found := k.RefAt(field, strconv.Itoa(index), key); found {
			return r.graph.YAML(k, ref)
		}
	}
	return nil
}

// loader gives plugins the files that package source has checked.
type loader struct {
	graph *source.Graph
	k     *source.Kustomization
}

func (l loader) Load(name string) ([]byte, error) {
	file, err := l.graph.Read(l.k, name)
	if err != nil {
		return nil, ErrForeign // all that is local was found, so this is a URL
	}
	return file.Data, nil
}

func (l loader) Root() string                 { return l.k.Dir }
func (loader) Repo() string                   { return "" }
func (loader) New(string) (ifc.Loader, error) { return nil, ErrForeign }
func (loader) Cleanup() error                 { return nil }

// ResID is the identity by which kustomize finds the object of a merge patch.
func ResID(object manifest.Object) resid.ResId {
	group, version := resid.ParseGroupVersion(object.APIVersion)
	return resid.NewResIdWithNamespace(resid.NewGvk(group, version, object.ID.Kind), object.ID.Name, object.ID.Namespace)
}
