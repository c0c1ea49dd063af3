package configedit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// fitted returns an entry that means the same under a config's defaults as it does without them.
func (e Entry) fitted(defaults *yaml.Node) Entry {
	fitted := slices.Clone(e)
	for _, undo := range e.undoingKeys() {
		if manifest.Get(defaults, undo.Name) != nil && !e.Has(undo.Name) {
			fitted = append(fitted, undo)
		}
	}
	return slices.DeleteFunc(fitted, func(key Key) bool { return key.isInherited(defaults) })
}

// undoingKeys have the values that the entry gets where it does not set a key.
func (e Entry) undoingKeys() []Key {
	keys := []Key{Text("profile", ""), List("exclude", nil)}
	if !slices.ContainsFunc(sourceKeys, e.Has) { // it only keeps files, and inherits nothing else
		return keys
	}
	return append(keys,
		Text("to", ""), Text("defaultFlavor", config.NewEntry().DefaultFlavor),
		Text("order", "kustomize"), Text("quotes", "kustomize"), Bool("committed", true),
		Text("header", ""), Map("replace", nil), Text("processor", ""))
}

var sourceKeys = []string{"from", "concat", "file", "run"}

func (k Key) isInherited(defaults *yaml.Node) bool {
	inherited := manifest.Get(defaults, k.Name)
	if inherited == nil || k.Name == "to" || k.Name == "keep" || slices.Contains(sourceKeys, k.Name) {
		return false
	}
	var value yaml.Node
	return yaml.Unmarshal([]byte(k.flow), &value) == nil && manifest.Equal(inherited, value.Content[0])
}
