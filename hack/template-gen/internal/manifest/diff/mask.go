package diff

import (
	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
)

// Hidden is secret.Hidden.
const Hidden = secret.Hidden

// Mask is secret.Scope.Mask, within an object of this kind.
func Mask(kind string, at manifest.Path, node *yaml.Node) *yaml.Node {
	return MaskWithin(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{manifest.String("kind"), manifest.String(kind), manifest.String("apiVersion"), manifest.String("v1")}}, at, node)
}

// MaskWithin is secret.Scope.Mask, within an object.
func MaskWithin(object *yaml.Node, at manifest.Path, node *yaml.Node) *yaml.Node {
	return secret.At(at, object).Mask(node)
}
