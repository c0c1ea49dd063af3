package modernize

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/filters/refvar"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// varID names an entry of vars.
type varID struct{ file, name string }

// variable is a var in one build.
type variable struct {
	varID
	spec   types.Var
	rank   int    // its place among the vars of the build
	source int    // the index of the object that it reads from
	value  string // what kustomize fills in
	isText bool   // and not a number or a boolean
}

func (v *variable) reference() string { return "$(" + v.name + ")" }

// varUse is a text in which a build fills in vars. An object is known by its index in loop.Result.Unfinished.
type varUse struct {
	object int
	path   manifest.Path
	text   string // before the vars are filled in
}

// usage is what the vars do in one build.
type usage struct {
	vars   []*variable
	uses   []varUse
	result *loop.Result
	final  []*loop.Object
}

func usageOf(graph *source.Graph, result *loop.Result) *usage {
	u := &usage{result: result, final: finalVersions(result)}
	for _, k := range graph.Kustomizations {
		for _, spec := range k.Spec.Vars {
			spec.Defaulting()
			u.addVariable(&variable{varID: varID{k.File, spec.Name}, spec: spec, rank: len(u.vars)})
		}
	}
	for index, object := range u.final {
		filled := versionBy(object, loop.Vars)
		if filled == nil {
			continue
		}
		manifest.Walk(filled.Before.Node(), func(path manifest.Path, node *yaml.Node) {
			if strings.Contains(node.Value, "$") && manifest.Text(path.In(filled.Node())) != node.Value {
				u.uses = append(u.uses, varUse{index, slices.Clone(path), node.Value})
			}
		})
	}
	return u
}

// addVariable leaves out a var whose value is a map or a list, because kustomize never fills that in.
func (u *usage) addVariable(v *variable) {
	v.source = slices.IndexFunc(u.result.Unfinished, func(o *loop.Object) bool { return o.IsSourceOf(v.name) })
	if v.source < 0 {
		return
	}
	object := u.result.Unfinished[v.source]
	for version := u.final[v.source]; version != nil && version.Step.IsFinal(); version = version.Before {
		if version.Step.Kind == loop.Reference || version.Step.Kind == loop.NameHash {
			object = version
			break
		}
	}
	switch value := v.valueIn(object).(type) {
	case string:
		v.value, v.isText = value, true
	case int, float64, bool:
		v.value = fmt.Sprint(value)
	default:
		return
	}
	u.vars = append(u.vars, v)
}

// valueIn is nil if the object lacks the var's field.
func (v *variable) valueIn(object *loop.Object) any {
	value, err := kyaml.NewRNode(object.Node()).GetFieldValue(v.spec.FieldRef.FieldPath)
	if err != nil {
		return nil
	}
	return value
}

// finalVersions returns the last version of each of result.Unfinished, or nil for one that is dropped.
func finalVersions(result *loop.Result) []*loop.Object {
	lastOf := map[*loop.Object]*loop.Object{}
	for _, object := range result.Objects {
		for version := object; version != nil; version = version.Before {
			lastOf[version] = object
		}
	}
	return slice.Map(result.Unfinished, func(object *loop.Object) *loop.Object { return lastOf[object] })
}

// versionBy returns the last version of an object that a kind of step made, or nil.
func versionBy(object *loop.Object, kind loop.Kind) *loop.Object {
	for object != nil && object.Step.Kind != kind {
		object = object.Before
	}
	return object
}

// seenByReplacements returns the objects as the replacements of the build's own kustomization leave them.
func seenByReplacements(graph *source.Graph, result *loop.Result) []*loop.Object {
	runsLater := func(step *loop.Step) bool {
		return step.Field == "transformers" && step.Kustomization.Dir == graph.Root.Dir
	}
	return slice.Map(result.Unfinished, func(object *loop.Object) *loop.Object {
		for object.Before != nil && runsLater(object.Step) {
			object = object.Before
		}
		return object
	})
}

// part is a piece of a text: either a var, or what stands between two.
type part struct {
	variable *variable
	literal  string
}

// split cuts a text at the given vars. Any other $(NAME) counts as literal.
func split(text string, vars []*variable) (parts []part) {
	const border = "\x00"
	marked := refvar.DoReplacements(text, func(name string) any {
		if named(vars, name) == nil {
			return "$(" + name + ")"
		}
		return border + name + border
	})
	for i, piece := range strings.Split(fmt.Sprint(marked), border) {
		if v := named(vars, piece); i%2 == 1 && v != nil {
			parts = append(parts, part{variable: v})
		} else if piece != "" {
			parts = append(parts, part{literal: piece})
		}
	}
	return parts
}

func named(vars []*variable, name string) *variable {
	return slice.Find(vars, func(v *variable) bool { return v.name == name })
}

// varsIn returns those of the vars that the text refers to.
func (u varUse) varsIn(vars []*variable) (found []*variable) {
	for _, each := range split(u.text, vars) {
		if each.variable != nil {
			found = append(found, each.variable)
		}
	}
	return found
}

// hasEscape reports whether the text has a $$, which kustomize turns into $ in any build with vars.
func (u varUse) hasEscape() bool {
	return !slices.Equal(split(u.text, nil), []part{{literal: u.text}})
}

// writtenAt finds the source of a use, or else that of its object.
func (u *usage) writtenAt(at varUse) finding.Pos {
	object := u.result.Unfinished[at.object]
	for version := object; version != nil; version = version.Before {
		if version.Written == nil || version.Step.Source == nil {
			continue
		}
		var found *yaml.Node
		manifest.Walk(version.Written, func(path manifest.Path, node *yaml.Node) {
			isPartlyFilled := slices.Equal(path, at.path) && strings.Contains(node.Value, "$") // by a replacement
			if found == nil && (node.Value == at.text || isPartlyFilled) {
				found = node
			}
		})
		if found != nil {
			return finding.Pos{File: version.Step.Source.File, Line: found.Line}
		}
	}
	return object.Origin()
}
