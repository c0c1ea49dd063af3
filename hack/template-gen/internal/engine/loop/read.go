package loop

import (
	"bytes"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// The annotations that buildMetadata asks for.
const (
	OriginAnnotation       = "config.kubernetes.io/origin"
	TransformersAnnotation = "alpha.config.kubernetes.io/transformations"
)

// document is an object or a merge patch as kustomize reads it from a file.
type document struct {
	*content
	written *yaml.Node
}

// read returns the objects of a file. text is what kustomize parses: the file, or an inline patch once it is trimmed.
func (l layer) read(file *source.YAML, text []byte) ([]document, error) {
	type readKey struct {
		file *source.YAML
		text string // if it is not the file's
	}
	key, isWhole := readKey{file: file}, bytes.Equal(text, file.Data)
	if !isWhole {
		key.text = string(text)
	}
	return cached(l.cache, key, func() ([]document, error) {
		if !l.keepsLayout && isWhole && file.IsPlain() {
			if documents, ok := asParsed(file); ok {
				return documents, nil
			}
		}
		objects, err := factory.RF().SliceFromBytes(text)
		if err != nil {
			return nil, err
		}
		written := map[manifest.ID][]*yaml.Node{}
		for _, object := range manifest.Objects(file.Documents) {
			written[object.ID] = append(written[object.ID], object.Node)
		}
		documents := make([]document, len(objects))
		for i, object := range objects {
			documents[i].content = newContent(object)
			if id := manifest.NewObject(object.YNode()).ID; len(written[id]) > 0 {
				documents[i].written, written[id] = written[id][0], written[id][1:]
			}
		}
		return documents, nil
	})
}

// asParsed uses the nodes that package source has parsed, if each document is one valid object.
func asParsed(file *source.YAML) (documents []document, ok bool) {
	for _, node := range file.Documents {
		object := &resource.Resource{RNode: *kyaml.NewRNode(node)}
		if meta, err := object.GetValidatedMetadata(); err != nil || strings.HasSuffix(meta.Kind, "List") {
			return nil, false
		}
		documents = append(documents, document{newContent(object), node})
	}
	return documents, true
}

func (l layer) addFile(step *Step, ref source.Ref) error {
	documents, err := l.read(step.Source, step.Source.Data)
	if err != nil {
		return err
	}
	return each(documents, func(_ int, read document) (err error) {
		if l.origin != nil {
			read.content, err = l.after(read.content, l.notingOrigin(ref))
			if err != nil {
				return err
			}
		}
		return l.add(&Object{content: read.content, Change: Change{Step: step, Written: read.written}})
	})
}

func (l layer) notingOrigin(ref source.Ref) operation {
	return operation{writes: metadataOnly, apply: func(object *resource.Resource) error {
		if ref.Inline != nil {
			return object.SetOrigin(l.origin.Append(l.k.Name))
		}
		origin, err := l.origin.Append(ref.Value).String()
		if err != nil {
			return err
		}
		return alone(object).AnnotateAll(OriginAnnotation, origin)
	}}
}

// configuredHere is the origin of a built-in plugin that a field of the kustomization sets up.
func (l layer) configuredHere(plugin string) *resource.Origin {
	if l.origin == nil {
		return nil
	}
	file := filepath.Join(l.origin.Path, l.k.Name)
	origin := &resource.Origin{Repo: l.origin.Repo, Ref: l.origin.Ref, ConfiguredIn: file}
	origin.ConfiguredBy.APIVersion, origin.ConfiguredBy.Kind = "builtin", plugin
	return origin
}

// noteTransformer records a transformer in the annotations of every object, if it has an origin.
func (l layer) noteTransformer(step *Step, origin *resource.Origin) error {
	if origin == nil {
		return nil
	}
	noting := operation{writes: metadataOnly, apply: func(object *resource.Resource) error {
		return alone(object).AddTransformerAnnotation(origin)
	}}
	cleanup := &Step{Kind: Cleanup, Kustomization: l.k, Field: "buildMetadata", Pos: step.Pos}
	return l.edit(l.all(), noting, Change{Step: cleanup})
}
