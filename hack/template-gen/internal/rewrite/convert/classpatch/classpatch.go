// Package classpatch converts the patches of a ClusterClass.
//
// What an operation must become depends on the template that it meets, and so on the optional
// patches before it. Learn first finds each state in which an operation may meet a template. Convert
// then writes the operations that are right in all of them.
//
//	states, steps              find the states
//	conditions, combinations   say which optional patches can run together
//	rearrange, causes          rearrange a class where no operation fits all states
//	empty, variables           find the operations that write an empty value
//	operation, valuefrom       convert one operation
package classpatch

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Converter converts the classes of one project.
type Converter struct {
	translate.Translator
	// RunTemplate runs a Go template of a patch.
	RunTemplate func(text string, variables map[string]any) (output string, ok bool)

	// Equal operations share what is known of them, since they may come from one source.
	// But a file that stands alone is a scope of its own.
	standsAlone    map[string]bool
	scope          string
	states         map[operationKey][]templateState
	emptyFields    map[operationKey]string // that an operation can leave empty
	rearrangements []rearrangements        // in the order in which they apply
}

// Output is a built template in the old version.
type Output struct {
	File        *edit.File
	StandsAlone bool // it is written by hand, and nothing else reads it
}

// Enter sets the scope for the classes of a file.
func (c *Converter) Enter(file *edit.File) (leave func()) {
	outer := c.scope
	if name := file.Pos(0).File; c.standsAlone[name] {
		c.scope = name
	}
	return func() { c.scope = outer }
}

// Convert converts the patches of a class in place. It leaves the versions in their selectors to the caller.
func (c *Converter) Convert(class *yaml.Node, report fieldrules.Report) {
	c.noteExtensions(class, report)
	for _, each := range c.rearrangements {
		c.rearrange(class, each)
	}
	if first := slice.Find(allOperations(class), c.appendsOutOfOrder); first.op != nil {
		report(first.op, fieldrules.Unsorted())
	}
	for _, patch := range patchesOf(class) {
		convert := func(definition *yaml.Node) []*yaml.Node { return c.definition(patch, definition, report) }
		if list := manifest.Get(patch, "definitions"); manifest.IsList(list) {
			list.Content = slice.FlatMap(list.Content, convert)
		}
	}
	dropEmptyPatches(class)
}

func patchesOf(class *yaml.Node) []*yaml.Node {
	return manifest.Items(manifest.Get(class, "spec", "patches"))
}

// IsClass reports whether an object is a ClusterClass.
func IsClass(node *yaml.Node) bool { return manifest.Text(node, "kind") == capi.ClusterClass.Name }

// noteExtensions points out the external patches of a class whose templates change.
func (c *Converter) noteExtensions(class *yaml.Node, report fieldrules.Report) {
	var kind *fieldrules.Kind
	for _, ref := range capi.TemplateRefs(manifest.NewObject(class)) {
		kind = cmp.Or(kind, c.Rules.Old(ref.Node))
	}
	for _, patch := range patchesOf(class) {
		if key, _ := manifest.Field(patch, "external"); key != nil && kind != nil {
			name := manifest.Text(patch, "name")
			report(key, fieldrules.Note("the extension of the patch %q will now get %s objects", name, kind.To).
				Then("check that it reads and patches %s at that version", kind.Name))
		}
	}
}

// appendsOutOfOrder reports whether an operation that is written in the file at hand will append
// an item to a sorted list, behind one that should follow it.
func (c *Converter) appendsOutOfOrder(o operation) bool {
	kind, path := c.Rules.Old(o.selector), o.path()
	if kind == nil || o.verb() != "add" || edit.IsNew(o.op) || !kind.Follow(path).IsSorted {
		return false
	}
	return slices.ContainsFunc(c.states[c.keyOf(o)], func(state templateState) bool {
		for key := range manifest.Fields(path[:len(path)-1].In(state.template)) {
			if key.Value > path[len(path)-1] && key.Value != unknown {
				return path.In(state.template) == nil // if it has the item, the list is replaced
			}
		}
		return false
	})
}

// definition returns the definitions that take the place of one. There are several if its templates need different
// operations.
func (c *Converter) definition(patch, definition *yaml.Node, report fieldrules.Report) []*yaml.Node {
	selector, list := manifest.Get(definition, "selector"), manifest.Get(definition, "jsonPatches")
	kind := c.Rules.Old(selector)
	if kind == nil || len(manifest.Items(list)) == 0 {
		return []*yaml.Node{definition}
	}
	var parts []part
	for _, op := range list.Content {
		for _, part := range c.partsOf(kind, operation{patch, definition, selector, op}, report) {
			last := len(parts) - 1
			switch {
			case len(part.operations) == 0:
			case last >= 0 && slices.Equal(parts[last].roles, part.roles):
				parts[last].operations = append(parts[last].operations, part.operations...)
			default:
				parts = append(parts, part)
			}
		}
	}
	if len(parts) == 0 {
		definition.Content = nil
		return []*yaml.Node{definition}
	}
	definitions := []*yaml.Node{definition}
	for range parts[1:] {
		definitions = append(definitions, newDefinition(edit.Detached(selector)))
	}
	for i, part := range parts {
		manifest.Get(definitions[i], "jsonPatches").Content = part.operations
		if part.roles != nil {
			narrow(manifest.Get(definitions[i], "selector", "matchResources"), part.roles)
		}
	}
	return definitions
}

func newDefinition(selector *yaml.Node) *yaml.Node {
	return manifest.Map(manifest.String("selector"), selector, manifest.String("jsonPatches"), manifest.List())
}

// narrow makes a selector's matchResources select only some of its roles.
func narrow(match *yaml.Node, roles []role) {
	manifest.DeleteFields(match, func(key, value *yaml.Node) bool {
		own := slice.Filter(roles, func(each role) bool { return each.selector == key.Value })
		if names := manifest.Get(value, "names"); names != nil {
			written := names.Content
			names.Content = nil
			for _, role := range own {
				same := slice.Find(written, func(name *yaml.Node) bool { return name.Value == role.workerClass })
				names.Content = append(names.Content, cmp.Or(same, manifest.String(role.workerClass)))
			}
		}
		return len(own) == 0
	})
}

// dropEmptyPatches removes the definitions that were emptied, and the patches that had no others.
func dropEmptyPatches(class *yaml.Node) {
	drop := func(holder *yaml.Node, key string, isEmpty func(*yaml.Node) bool) (lostAll bool) {
		list := manifest.Get(holder, key)
		if len(manifest.Items(list)) == 0 {
			return false
		}
		list.Content = slices.DeleteFunc(list.Content, isEmpty)
		return len(list.Content) == 0
	}
	spec := manifest.Get(class, "spec")
	losesAll := func(patch *yaml.Node) bool { return drop(patch, "definitions", ops.IsEmptyCollection) }
	if drop(spec, "patches", losesAll) {
		manifest.Delete(spec, "patches")
	}
}
