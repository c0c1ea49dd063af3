package source

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Kustomization is a parsed kustomization file, or the one that an addon
// directory stands for. It is shared between builds and must not be changed.
type Kustomization struct {
	*YAML
	Dir     string
	Name    string              // of its file in Dir; File is elsewhere if that is a link
	Spec    types.Kustomization // with the deprecated fields folded in, as kustomize sees it
	Refs    []Ref
	IsAddon bool

	Deprecations []*finding.Finding
	node         *yaml.Node
}

// IsComponent reports whether the kustomization applies to its parent's objects.
func (k *Kustomization) IsComponent() bool { return k.Spec.Kind == types.ComponentKind }

// Pos is where a field is written, or else the nearest parent that is.
func (k *Kustomization) Pos(field ...string) finding.Pos {
	if k.IsAddon {
		return finding.Pos{File: k.Dir}
	}
	line, _ := locate(k.node, field)
	return finding.Pos{File: k.File, Line: line}
}

// Node is a field as it is written, or nil.
func (k *Kustomization) Node(field ...string) *yaml.Node {
	_, node := locate(k.node, field)
	return node
}

// olderFields are the deprecated lists whose entries kustomize appends to another list.
var olderFields = map[string]string{"helmCharts": "helmChartInflationGenerator", "images": "imageTags"}

// Entry says where an entry of one of the Spec's lists is written.
func (k *Kustomization) Entry(field string, index int) manifest.Path {
	if older := olderFields[field]; older != "" {
		if own := len(manifest.Items(k.Node(field))); index >= own {
			return manifest.Path{older}.Index(index - own)
		}
	}
	return manifest.Path{field}.Index(index)
}

// InlineAt returns the YAML that is written within a field, or nil.
func (k *Kustomization) InlineAt(field ...string) *YAML {
	return slice.Find(k.Refs, func(ref Ref) bool { return slices.Equal(ref.Field, field) }).Inline
}

// RefsUnder returns the refs within a field, or within one entry of a list.
func (k *Kustomization) RefsUnder(field ...string) []Ref {
	return slice.Filter(k.Refs, func(ref Ref) bool { return ref.Field.HasPrefix(field) })
}

// locate finds a field as kustomize does: whatever its case, and the last of two.
func locate(node *yaml.Node, field manifest.Path) (line int, found *yaml.Node) {
	for _, element := range field {
		var next *yaml.Node
		if i, err := strconv.Atoi(element); err == nil && i < len(manifest.Items(node)) {
			next = node.Content[i]
			line = next.Line
		}
		for key, value := range manifest.Fields(node) {
			if strings.EqualFold(key.Value, element) {
				line, next = key.Line, value
			}
		}
		node = next
	}
	return line, node
}

// parseKustomization reads the kustomization of dir, whose file may be a link to elsewhere.
func parseKustomization(dir, file string, data []byte) (*Kustomization, error) {
	parsed, err := ParseYAML(file, data)
	if err != nil {
		return nil, err
	}
	k := &Kustomization{YAML: parsed, Dir: dir, Name: path.Base(file)}
	if len(parsed.Documents) > 0 {
		k.node = manifest.Expand(parsed.Documents[0])
	}
	if err := k.Spec.Unmarshal(data); err != nil {
		return nil, k.explain(err)
	}
	k.Refs, err = k.findRefs()
	if err != nil {
		return nil, err
	}
	k.Deprecations = k.findDeprecations()
	k.Spec.FixKustomization()
	if k.Spec.CheckEmpty() != nil {
		return nil, k.explainEmpty()
	}
	if wrong := k.Spec.EnforceFields(); len(wrong) > 0 {
		field, _, _ := strings.Cut(wrong[0], " ")
		return nil, finding.At(k.Pos(field), "%s", wrong[0]).Then("correct the value of %s", field)
	}
	return k, nil
}

var quotedField = memo.Regexp(`'(\w+)' is deprecated. Please use '(\w+)'`)

func (k *Kustomization) findDeprecations() []*finding.Finding {
	var warnings []*finding.Finding
	for _, message := range *k.Spec.CheckDeprecatedFields() {
		if match := quotedField().FindStringSubmatch(message); match != nil {
			warning := finding.At(k.Pos(match[1]), "%s is deprecated", match[1]).Marking(match[1]).
				Then("use %s; `template-gen convert kustomize` converts it", match[2]).AsWarning()
			warning.Rule = finding.Deprecated
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
