package fields

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// maxProperties bounds a file whose types each refer to the next many times.
const maxProperties = 1_000_000

// definitions are the OpenAPI types of a `crds` file, by their Go names.
type definitions map[string]struct {
	Schema       spec.Schema
	Dependencies []string // unused, but kustomize refuses a file in which it has another type
}

// ParseCRDs reads a `crds` file, in which x-kubernetes-* extensions mark the fields.
func ParseCRDs(data []byte) (*Tables, error) {
	var all definitions
	var err error
	switch {
	case len(data) == 0:
		err = errors.New("the file is empty")
	case data[0] == '{':
		err = json.Unmarshal(data, &all)
	default:
		err = k8syaml.Unmarshal(data, &all)
	}
	tables := None
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err == nil && all.isObject(name) {
			reader := crdReader{all: all, kind: resid.Gvk{Kind: name[strings.LastIndex(name, ".")+1:]}}
			err = reader.read([]string{name}, "")
			if err == nil {
				tables, err = tables.With(&reader.found)
			}
		}
	}
	return tables, err
}

func (d definitions) isObject(name string) bool {
	return slice.All([]string{"apiVersion", "kind", "metadata"}, func(field string) bool {
		_, has := d[name].Schema.Properties[field]
		return has
	})
}

// crdReader collects the marked fields of one kind.
type crdReader struct {
	all     definitions
	kind    resid.Gvk
	found   Tables
	visited int
}

// read visits the last of a chain of types, which lies at path in the object.
func (r *crdReader) read(chain []string, path string) error {
	properties := r.all[chain[len(chain)-1]].Schema.Properties
	r.visited += len(properties)
	if r.visited > maxProperties {
		return fmt.Errorf("%s has more than the limit of %d fields", r.kind.Kind, maxProperties)
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		r.note(property.Extensions, path+name)
		if property.Ref.GetURL() == nil {
			continue
		}
		next := property.Ref.String()
		if slices.Contains(chain, next) {
			return fmt.Errorf("the type %s contains itself", next)
		}
		if err := r.read(append(slices.Clip(chain), next), path+name+"/"); err != nil {
			return err
		}
	}
	return nil
}

func (r *crdReader) note(marks spec.Extensions, path string) {
	for mark, list := range map[string]*types.FsSlice{
		"x-kubernetes-annotation":     &r.found.Annotations,
		"x-kubernetes-label-selector": &r.found.CommonLabels,
		"x-kubernetes-identity":       &r.found.NamePrefix,
	} {
		if _, marked := marks.GetString(mark); marked {
			*list = append(*list, types.FieldSpec{Gvk: r.kind, Path: path})
		}
	}
	version, hasVersion := marks.GetString("x-kubernetes-object-ref-api-version")
	kind, hasKind := marks.GetString("x-kubernetes-object-ref-kind")
	if !hasVersion || !hasKind {
		return
	}
	key, hasKey := marks.GetString("x-kubernetes-object-ref-name-key")
	if !hasKey {
		key = "name"
	}
	from := types.FsSlice{{Gvk: r.kind, Path: path + "/" + key}}
	r.found.References = append(r.found.References, Reference{resid.Gvk{Version: version, Kind: kind}, from})
}
