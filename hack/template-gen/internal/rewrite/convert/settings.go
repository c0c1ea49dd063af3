package convert

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// convertSettings updates what a kustomization, a file of configurations or a plugin's
// config says about converted kinds: field specs, name references and vars.
func (s *sources) convertSettings(node *yaml.Node) {
	for key, value := range manifest.Fields(node) {
		switch key.Value {
		case "vars":
			s.convertVars(value)
		case "patches", "patchesJson6902", "replacements", "target":
		default:
			s.convertSettings(value)
		}
	}
	if !edit.IsList(node) {
		return
	}
	var items []*yaml.Node
	for _, item := range node.Content {
		s.convertSettings(item)
		if s.convertFieldSpec(item) {
			items = append(items, item)
		}
	}
	node.Content = items
}

// convertFieldSpec returns false if the field is gone.
func (s *sources) convertFieldSpec(spec *yaml.Node) bool {
	for _, kind := range s.rules.Kinds {
		group, version := manifest.Text(spec, "group"), manifest.Text(spec, "version")
		if manifest.Text(spec, "kind") != kind.Name || group != "" && group != kind.Group || version != "" && version != kind.From || !s.hasOld[kind] {
			continue
		}
		if version != "" {
			edit.SetText(spec, "version", kind.To)
		}
		if path := manifest.Text(spec, "path"); path != "" {
			field := kind.Follow(strings.Split(path, "/"))
			if field.Dropped {
				return false
			}
			edit.SetText(spec, "path", strings.Join(field.Path, "/"))
		}
	}
	return true
}

func (s *sources) convertVars(vars *yaml.Node) {
	for _, variable := range manifest.Items(vars) {
		kind := s.rules.Old(manifest.Get(variable, "objref"))
		if kind == nil {
			continue
		}
		edit.SetText(manifest.Get(variable, "objref"), "apiVersion", kind.NewAPIVersion())
		for key, path := range manifest.Fields(manifest.Get(variable, "fieldref")) {
			if field := kind.Follow(strings.Split(path.Value, ".")); strings.EqualFold(key.Value, "fieldPath") && !field.Dropped {
				path.Value = field.Path.String()
			}
		}
	}
}
