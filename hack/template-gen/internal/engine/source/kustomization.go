package source

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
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

// RefAt returns the ref that a field holds.
func (k *Kustomization) RefAt(field ...string) (Ref, bool) {
	i := slices.IndexFunc(k.Refs, func(ref Ref) bool { return slices.Equal(ref.Field, field) })
	if i < 0 {
		return Ref{}, false
	}
	return k.Refs[i], true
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
	if k.Refs, err = k.findRefs(); err != nil {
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

var (
	unknownField = regexp.MustCompile(`unknown field "(.*)"`)
	wrongType    = regexp.MustCompile(`cannot unmarshal (\w+).* into Go struct field \w*\.(\S+) of type`)
	quotedField  = regexp.MustCompile(`'(\w+)' is deprecated. Please use '(\w+)'`)
)

func (k *Kustomization) explain(err error) error {
	if k.Malformed != nil {
		return k.Malformed
	}
	if match := unknownField.FindStringSubmatch(err.Error()); match != nil {
		pos := finding.Pos{File: k.File}
		manifest.Walk(k.node, func(_ manifest.Path, node *yaml.Node) {
			if key, _ := manifest.Field(node, match[1]); key != nil && pos.Line == 0 {
				pos.Line = key.Line
			}
		})
		return finding.At(pos, "kustomize has no field %.60q here", match[1]).Marking(match[1]).
			Then("check the indentation and the spelling; the nearest field name is %q", finding.Nearest(match[1], fieldNames(reflect.TypeFor[types.Kustomization]())))
	}
	if match := wrongType.FindStringSubmatch(err.Error()); match != nil {
		return finding.At(k.Pos(strings.Split(match[2], ".")...), "%s cannot hold a value of type %s", match[2], match[1]).
			Then("check its dashes, quotes and indentation")
	}
	return finding.In(k.File, "this is not a kustomization").Then("write it as a map of fields, such as resources")
}

// fieldNames lists the JSON names within a type, at any depth.
func fieldNames(t reflect.Type) []string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
		names = append(names, fieldNames(field.Type)...)
	}
	return names
}

func (k *Kustomization) explainEmpty() error {
	if len(manifest.Items(manifest.Get(k.node, "resources"))) > 0 {
		return finding.At(manifest.PosOf(k.File, k.node), "kustomize reads only the first document of %s, which is empty", path.Base(k.File)).
			Then("remove the extra --- above this line")
	}
	return finding.In(k.File, "the kustomization is empty").Then("list its resources")
}

func (k *Kustomization) findDeprecations() []*finding.Finding {
	var warnings []*finding.Finding
	for _, message := range *k.Spec.CheckDeprecatedFields() {
		if match := quotedField.FindStringSubmatch(message); match != nil {
			warning := finding.At(k.Pos(match[1]), "%s is deprecated", match[1]).Marking(match[1]).
				Then("use %s; `kustomize edit fix` converts it", match[2]).AsWarning()
			warning.Rule = finding.Deprecated
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
