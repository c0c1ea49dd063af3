package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// patchEntry is where a patch is named: an item of a kustomization's list, or a plugin's config.
type patchEntry struct {
	owner        *kustomization
	field        string     // of the kustomization
	file         *edit.File // that holds node
	node         *yaml.Node
	patch        *edit.File
	applications []*application

	selector    selector
	isRedundant bool // its patch changes nothing, and would do harm once converted
}

func (e *patchEntry) isPlugin() bool { return e.file != e.owner.file }

// changesAnyObject reports whether operations are left to do for one of the entry's objects.
func (e *patchEntry) changesAnyObject() bool {
	return slices.ContainsFunc(e.applications, func(a *application) bool { return len(a.last) > 0 })
}

// needsMergePatch reports whether the entry's patch must stay, even if it only names its
// object: with options it may rename the object, and one plugin takes no other kind of patch.
func (e *patchEntry) needsMergePatch() bool {
	return manifest.Get(e.node, "options") != nil || manifest.Text(e.node, "kind") == "PatchStrategicMergeTransformer"
}

// convertEntry updates an entry once its patch is converted, and adds entries around
// it for the operations that the patch itself cannot hold.
func (c *conversion) convertEntry(e *patchEntry) {
	if target := manifest.Get(e.node, "target"); target != nil {
		e.selector.update(target)
		if len(e.applications) == 0 && e.selector.concernsOld {
			c.list(finding.At(e.file.Pos(target.Line), "this patch matched no object before, so it was not converted and still matches none").
				Then("delete it, or correct its target and convert it by hand"))
		}
	}
	preparedHere := slice.Filter(e.applications, func(a *application) bool { return !a.firstInHost })
	before := c.entriesFor(e.owner, e, preparedHere, firstOf)
	after := c.entriesFor(e.owner, e, e.applications, lastOf)
	own := []*yaml.Node{e.node}
	switch {
	case e.patch.IsEmpty() || e.isRedundant:
		own = nil
	case len(e.applications) > 0 && e.applications[0].patch.becameJSON && manifest.Get(e.node, "target") == nil:
		own[0] = asEntry(e.node)
		manifest.Set(own[0], "target", targetOf(e.applications[0]))
	}
	c.addHostEntries(e)
	if entries := slices.Concat(before, own, after); e.isPlugin() {
		e.replacePlugin(before, own, after)
	} else if len(entries) != 1 || entries[0] != e.node {
		e.owner.replaced[e.node] = entries
	}
}

// firstOf tests that a list is missing before it creates it. Nobody would think of
// such an entry when the base gains the list, and it would drop the base's items.
func firstOf(a *application) (operations []*yaml.Node) {
	for _, op := range a.first {
		if manifest.Text(op, "op") == "add" {
			operations = append(operations, ops.New("test", ops.PathOf(op, "path"), manifest.Null()))
		}
		operations = append(operations, op)
	}
	return operations
}

func lastOf(a *application) []*yaml.Node { return a.last }

// replacePlugin writes each new entry as the config of a plugin in the same file.
func (e *patchEntry) replacePlugin(before, own, after []*yaml.Node) {
	i := slices.Index(e.file.Documents, e.node)
	if i < 0 || len(before)+len(after) == 0 && own != nil {
		return
	}
	name := manifest.Text(e.node, "metadata", "name")
	isTaken := func(config *yaml.Node) bool { return manifest.Text(config, "metadata", "name") == name }
	for _, node := range slices.Concat(before, after) {
		for name += "-ops"; slices.ContainsFunc(e.file.Documents, isTaken); {
			name += "-ops"
		}
		node.Content = slices.Concat([]*yaml.Node{
			manifest.String("apiVersion"), manifest.String("builtin"), manifest.String("kind"), manifest.String("PatchTransformer"),
			manifest.String("metadata"), manifest.Map(manifest.String("name"), manifest.String(name)),
		}, node.Content)
	}
	configs := slices.Concat(before, own, after)
	if len(configs) == 0 {
		configs = []*yaml.Node{nil}
	}
	e.file.Documents = slices.Replace(e.file.Documents, i, i+1, configs...)
}
