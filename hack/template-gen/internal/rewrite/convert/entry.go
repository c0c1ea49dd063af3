package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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
	file         *edit.File // that holds node
	node         *yaml.Node
	patch        *edit.File
	applications []*application

	selector    selector
	isRedundant bool // its patch changes nothing, and would do harm once converted
}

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
			c.list(finding.At(e.file.Pos(target.Line),
				"this patch matched no object before, so it was not converted and still matches none").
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
		own[0] = edit.AsPatchesEntry(e.node)
		manifest.Set(own[0], "target", targetOf(e.applications[0]))
	}
	c.addHostEntries(e)
	entries := slices.Concat(before, own, after)
	switch {
	case slices.Equal(entries, []*yaml.Node{e.node}):
	case e.file != e.owner.file:
		e.replacePlugin(entries, slices.Concat(before, after))
	default:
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

// operationsFunc picks some of the operations that an application needs, such as firstOf.
type operationsFunc func(*application) []*yaml.Node

// entriesFor makes entries for operations: one for each object, or one for
// all that the entry selects.
func (c *conversion) entriesFor(
	in *kustomization, e *patchEntry, applications []*application, operationsOf operationsFunc,
) (entries []*yaml.Node) {
	type key struct {
		patch  *patch
		object manifest.ID
	}
	groups := slice.GroupBy(applications, func(a *application) key { return key{a.patch, a.address()} })
	distinct := slice.Map(groups, func(group []*application) *application { return group[0] })
	target := manifest.Get(e.node, "target")
	isForAll := in == e.owner && len(applications) == len(e.applications)
	if target != nil && isForAll && ops.AllSame(distinct, operationsOf) {
		distinct = distinct[:min(1, len(distinct))]
	} else {
		target = nil
	}
	for _, a := range distinct {
		if len(operationsOf(a)) > 0 {
			entries = append(entries, c.newEntry(in, a, operationsOf, cmp.Or(edit.Detached(target), targetOf(a))))
		}
	}
	return entries
}

// newEntry holds the operations inline, unless another entry needs the same. Then both name a new file.
func (c *conversion) newEntry(
	in *kustomization, a *application, operationsOf operationsFunc, target *yaml.Node,
) *yaml.Node {
	e, operations := a.entry, operationsOf(a)
	text := e.patch.Extract(manifest.List(operations...))
	earlier := e.applications[:slices.Index(e.applications, a)]
	isFirstEntry := slice.All(earlier, func(other *application) bool { return len(operationsOf(other)) == 0 })
	if e.patch.IsEmpty() && isFirstEntry {
		text = e.patch.ExtractComments() + text
	}
	isShared := func(other *application) bool { return other.entry != e && ops.Same(other.last, operations) }
	if e.patch.IsInner() || in != e.owner || !slices.ContainsFunc(a.patch.applications, isShared) {
		inline := manifest.String(strings.TrimSuffix(text, "\n"))
		inline.Style = yaml.LiteralStyle
		return entryLike(e.node, "patch", inline, target)
	}
	key := createdKey{a.patch, manifest.FingerprintOf(manifest.List(operations...))}
	if c.created[key] == "" {
		suffix := "-ops"
		if len(e.patch.Documents) > 1 {
			suffix = "-" + strings.ToLower(a.address().Kind)
		}
		c.created[key] = c.files.Create(e.patch, suffix, text)
	}
	return entryLike(e.node, "path", manifest.String(in.pathTo(c.created[key])), target)
}

// entryLike makes an entry that has its target first if its neighbour does.
func entryLike(neighbour *yaml.Node, field string, patch, target *yaml.Node) *yaml.Node {
	if manifest.Index(neighbour, "target") == 0 {
		return manifest.Map(manifest.String("target"), target, manifest.String(field), patch)
	}
	return manifest.Map(manifest.String(field), patch, manifest.String("target"), target)
}

type createdKey struct {
	patch      *patch
	operations manifest.Fingerprint
}

// targetOf selects the object of an application. A target's fields are regular expressions.
func targetOf(a *application) *yaml.Node {
	id := a.address()
	return edit.Strings("group", id.Group, "kind", id.Kind,
		"name", regexp.QuoteMeta(id.Name), "namespace", regexp.QuoteMeta(id.Namespace))
}

// replacePlugin writes each new entry as the config of a plugin in the same file.
func (e *patchEntry) replacePlugin(entries, added []*yaml.Node) {
	i := slices.Index(e.file.Documents, e.node)
	if i < 0 {
		return
	}
	name := manifest.Text(e.node, "metadata", "name")
	isTaken := func(config *yaml.Node) bool { return manifest.Text(config, "metadata", "name") == name }
	for _, node := range added {
		name += "-ops"
		for slices.ContainsFunc(e.file.Documents, isTaken) {
			name += "-ops"
		}
		header := edit.Strings("apiVersion", "builtin", "kind", "PatchTransformer")
		manifest.Set(header, "metadata", edit.Strings("name", name))
		node.Content = append(header.Content, node.Content...)
	}
	if len(entries) == 0 {
		entries = []*yaml.Node{nil}
	}
	e.file.Documents = slices.Replace(e.file.Documents, i, i+1, entries...)
}
