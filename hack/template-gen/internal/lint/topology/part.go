package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// part is a value of an object together with its place. Its node is nil if the value is absent.
type part struct {
	Place
	node *yaml.Node
}

func whole(object manifest.Object) part { return part{Place{Object: object}, object.Node} }

func (p part) get(keys ...string) part {
	p.Path, p.node = slices.Concat(p.Path, keys), manifest.Get(p.node, keys...)
	return p
}

// either returns a field that the API versions name differently. Each name is a dotted path. It
// takes the other version's name too, so that a half-converted object gets one error and not many.
func (p part) either(v1beta1, v1beta2 string) part {
	own, other := p.get(strings.Split(v1beta2, ".")...), p.get(strings.Split(v1beta1, ".")...)
	if isV1beta1(p.Object) {
		own, other = other, own
	}
	if !own.isSet() && other.isSet() {
		return other
	}
	return own
}

func (p part) items() (items []part) {
	for i, node := range manifest.Items(p.node) {
		items = append(items, part{Place{Object: p.Object, Path: p.Path.Index(i)}, node})
	}
	return items
}

func (p part) text(keys ...string) string { return manifest.Text(p.node, keys...) }

// texts returns one field of each item of a list.
func (p part) texts(key string) (texts []string) {
	for _, item := range p.items() {
		texts = append(texts, item.text(key))
	}
	return texts
}

func (p part) isSet() bool { return !manifest.IsNull(p.node) }

func (p part) isTrue() bool {
	return p.isSet() && manifest.ScalarOf(p.node) == manifest.Scalar{Type: "boolean", Value: "true"}
}

func isV1beta1(object manifest.Object) bool { return strings.HasSuffix(object.APIVersion, "/v1beta1") }
func isV1beta2(object manifest.Object) bool { return strings.HasSuffix(object.APIVersion, "/v1beta2") }
