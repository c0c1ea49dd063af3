package engine

import (
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
)

// SchemaOf returns kustomize's schema of a built-in kind, or nil for any other kind.
// Ask here and not kyaml, whose global schema may hold only the common kinds.
func SchemaOf(apiVersion, kind string) (found *openapi.ResourceSchema) {
	if loop.IsBuiltInVersion(apiVersion) {
		_ = withKustomize(builtInSchema, func(schemaNeed) error { // a lookup cannot fail
			found = openapi.SchemaForResourceType(kyaml.TypeMeta{APIVersion: apiVersion, Kind: kind})
			return nil
		})
	}
	return found
}
