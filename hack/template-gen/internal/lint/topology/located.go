package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// located is a value of an object together with its place. Its node is nil if the value is absent.
type located struct {
	Place
	node *yaml.Node
}

func rootOf(object manifest.Object) located { return located{Place{Object: object}, object.Node} }

func (l located) get(keys ...string) located {
	l.Path, l.node = slices.Concat(l.Path, keys), manifest.Get(l.node, keys...)
	return l
}

// getDotted is get for a path such as valueFrom.variable.
func (l located) getDotted(path string) located { return l.get(strings.Split(path, ".")...) }

// versioned returns a field that the API versions name differently.
func (l located) versioned(field capi.Field) located {
	return l.get(l.apiVersion().Find(field, l.node)...)
}

func (l located) apiVersion() *capi.Version { return capi.VersionOf(l.Object) }

func (l located) items() (items []located) {
	for i, node := range manifest.Items(l.node) {
		items = append(items, located{Place{Object: l.Object, Path: l.Path.Index(i)}, node})
	}
	return items
}

func (l located) text(keys ...string) string { return manifest.Text(l.node, keys...) }

// texts returns one field of each item of a list.
func (l located) texts(key string) []string {
	return slice.Map(l.items(), func(item located) string { return item.text(key) })
}

func (l located) isSet() bool { return !manifest.IsNull(l.node) }

// or returns the value if it is set, and else the fallback.
func (l located) or(fallback located) located {
	if l.isSet() {
		return l
	}
	return fallback
}

func (l located) isTrue() bool { return manifest.IsTrue(l.node) }
