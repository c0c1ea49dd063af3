package modernize

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// replacement is an entry of replacements that does the work of one var.
type replacement struct {
	variable *variable
	round    int
	source   resid.ResId
	targets  []*target
}

type target struct {
	selector types.Selector
	options
	paths []string
}

// placedWrite is a write to a field of an object.
type placedWrite struct {
	write
	varUse
	fieldPath string
}

// replacementsFor gathers writes into as few replacements as it can. It also returns the writes whose object no
// selector singles out.
func replacementsFor(writes []placedWrite, objects []*loop.Object) (all []*replacement, stuck []placedWrite) {
	slices.SortStableFunc(writes, func(a, b placedWrite) int {
		return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.variable.rank, b.variable.rank))
	})
	for _, w := range writes {
		if last := len(all) - 1; last < 0 || all[last].variable != w.variable || all[last].round != w.round {
			source := sourceFor(w.variable, objects)
			all = append(all, &replacement{variable: w.variable, round: w.round, source: source})
		}
		isAlike := func(other placedWrite) bool { return other.write == w.write && other.fieldPath == w.fieldPath }
		group := slice.Map(slice.Filter(writes, isAlike), func(w placedWrite) *loop.Object { return objects[w.object] })
		selector, exists := selectorFor(objects[w.object], w.path, group, objects)
		if !exists {
			stuck = append(stuck, w)
		}
		all[len(all)-1].add(selector, w)
	}
	return all, stuck
}

func (r *replacement) add(selector types.Selector, w placedWrite) {
	i := slices.IndexFunc(r.targets, func(t *target) bool { return t.selector == selector && t.options == w.options })
	if i < 0 {
		r.targets = append(r.targets, &target{selector, w.options, []string{w.fieldPath}})
	} else if !slices.Contains(r.targets[i].paths, w.fieldPath) {
		r.targets[i].paths = append(r.targets[i].paths, w.fieldPath)
	}
}

// varEntry finds an entry in the value of vars, or returns nil.
func varEntry(vars *yaml.Node, name string) *yaml.Node {
	return slice.Find(manifest.Items(vars), func(entry *yaml.Node) bool { return nameOf(entry) == name })
}

func nameOf(entry *yaml.Node) string { return manifest.Text(edit.Value(entry, "name")) }

// rewriteVars returns the text of a kustomization without the vars that go, and with replacements.
func rewriteVars(file string, text []byte, goes map[varID]bool, replacements []*replacement) ([]byte, error) {
	m := move{from: varsField, to: "replacements"}
	m.split = func(_ *edit.File, vars *yaml.Node) (moved, kept []*yaml.Node) {
		for _, r := range replacements {
			entry := varEntry(vars, r.variable.name)
			if entry == nil || slices.Contains(moved, entry) {
				entry = r.newEntry()
			}
			moved = append(moved, entry)
		}
		kept = slice.Without(manifest.Items(vars), func(e *yaml.Node) bool { return goes[varID{file, nameOf(e)}] })
		for i, r := range replacements {
			r.takeOver(moved[i])
		}
		return moved, kept
	}
	if !slices.Contains(deprecatedIn(text), varsField) {
		m.from = ""
		text = addEmptyList(text, m.to, "",
			"Fills in the $(NAME) texts of the bases and components, with the values that they have here.")
	}
	return m.apply(file, text)
}

// newEntry writes the replacement's var anew, for takeOver.
func (r *replacement) newEntry() *yaml.Node {
	ref := r.variable.spec.ObjRef
	objref := edit.Strings("kind", ref.Kind, "group", ref.Group, "version", ref.Version,
		"name", ref.Name, "namespace", ref.Namespace)
	return manifest.Map(manifest.String("objref"), objref)
}

// takeOver turns an entry of vars into the replacement. Its nodes stay where they can, and so do their comments.
func (r *replacement) takeOver(entry *yaml.Node) {
	key, source := edit.Field(entry, "objref")
	if apiVersion, _ := edit.Field(source, "apiVersion"); apiVersion != nil {
		at := slices.Index(source.Content, apiVersion)
		both := edit.Strings("group", r.source.Group, "version", r.source.Version)
		source.Content = slices.Replace(source.Content, at, at+2, both.Content...)
	}
	ref := r.variable.spec.ObjRef
	if r.source.Name != ref.Name {
		edit.SetText(source, "name", r.source.Name)
	}
	if r.source.Namespace == "" {
		manifest.Delete(source, "namespace")
	} else if r.source.Namespace != ref.Namespace {
		edit.SetText(source, "namespace", r.source.Namespace)
	}
	fieldPath := manifest.String(sourcePath(r.variable.spec.FieldRef.FieldPath))
	if old := edit.Value(edit.Value(entry, "fieldref"), "fieldPath"); old != nil {
		fieldPath = edit.InPlaceOf(old, fieldPath.Value)
	}
	manifest.Set(source, "fieldPath", fieldPath)
	entry.Style &^= yaml.FlowStyle
	entry.Content = []*yaml.Node{
		edit.InPlaceOf(key, "source"), source,
		manifest.String("targets"), manifest.List(slice.Map(r.targets, (*target).node)...),
	}
}

func (t *target) node() *yaml.Node {
	selector := t.selector
	node := manifest.Map()
	manifest.Set(node, "select", edit.Strings("kind", selector.Kind, "group", selector.Group, "name", selector.Name,
		"namespace", selector.Namespace, "annotationSelector", selector.AnnotationSelector))
	manifest.Set(node, "fieldPaths", manifest.List(slice.Map(t.paths, manifest.String)...))
	if t.delimiter != "" {
		delimiter := manifest.String(t.delimiter)
		delimiter.Style = yaml.SingleQuotedStyle
		index := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(t.index)}
		options := manifest.Map(manifest.String("delimiter"), delimiter, manifest.String("index"), index)
		manifest.Set(node, "options", options)
	}
	return node
}
