package convert

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// kustomization is a kustomization file that is open for editing.
type kustomization struct {
	file     *edit.File
	prepends int // entries that were put at the start of its patches
}

// prepend adds an entry that runs after the components and patchesStrategicMerge, and
// before the entries that patches had.
func (k *kustomization) prepend(node *yaml.Node) {
	root := k.file.Documents[0]
	if !edit.IsList(manifest.Get(root, "patches")) {
		edit.Set(root, "patches", edit.List())
	}
	patches := manifest.Get(root, "patches")
	patches.Content = slices.Insert(patches.Content, min(k.prepends, len(patches.Content)), node)
	k.prepends++
}

// entry is where a patch is named: an item of a kustomization's list, or a plugin's config.
type entry struct {
	owner *kustomization
	field string     // of the kustomization
	file  *edit.File // that holds node
	node  *yaml.Node
	patch *edit.File
	uses  []*use

	selector selector
}

const strategicMerge = "patchesStrategicMerge"

// list is the kustomization's list that holds the entry. It is nil for a plugin.
func (e *entry) list() *yaml.Node {
	if list := manifest.Get(e.owner.file.Documents[0], e.field); slices.Contains(manifest.Items(list), e.node) {
		return list
	}
	return nil
}

// takesJSON reports whether the entry can be made to name a JSON patch.
func (e *entry) takesJSON() bool {
	return e.list() != nil || manifest.Text(e.node, "kind") == "PatchTransformer"
}

// convertEntry updates an entry once its patch is converted, and adds entries around
// it for the operations that the patch itself cannot hold.
func (s *sources) convertEntry(e *entry) {
	if target := manifest.Get(e.node, "target"); target != nil {
		e.selector.update(target)
		if len(e.uses) == 0 && e.selector.concernsOld {
			s.list(finding.At(e.file.Pos(target.Line), "this patch matched no object before, so it was not converted and still matches none").
				Then("delete it, or correct its target and convert it by hand"))
		}
	}
	before, _ := s.entriesFor(e, e.uses, func(u *use) []*yaml.Node { return u.first })
	after, agreed := s.entriesFor(e, e.uses, func(u *use) []*yaml.Node { return u.last })
	own := []*yaml.Node{e.node}
	becameJSON := len(e.uses) > 0 && e.uses[0].patch.becameJSON
	switch {
	case e.patch.IsEmpty():
		own = nil
	case becameJSON && e.field == strategicMerge:
		key := "path"
		if e.patch.IsInner() {
			key = "patch"
		}
		before, own = append(before, edit.Map(manifest.String(key), e.node, manifest.String("target"), targetOf(e.uses[0]))), nil
	case becameJSON && manifest.Get(e.node, "target") == nil:
		edit.Set(e.node, "target", targetOf(e.uses[0]))
	}
	e.replace(before, own, after)
	if !agreed {
		s.finishInHosts(e)
	}
}

func (e *entry) replace(before, own, after []*yaml.Node) {
	list := e.list()
	if list == nil {
		e.replacePlugin(before, own, after)
		return
	}
	if e.field == strategicMerge {
		for _, node := range slices.Concat(before, after) {
			e.owner.prepend(node)
		}
		before, after = nil, nil
	}
	i := slices.Index(list.Content, e.node)
	if list.Content = slices.Replace(list.Content, i, i+1, slices.Concat(before, own, after)...); len(list.Content) == 0 {
		edit.Delete(e.owner.file.Documents[0], e.field)
	}
}

// replacePlugin writes each new entry as the config of a plugin in the same file.
func (e *entry) replacePlugin(before, own, after []*yaml.Node) {
	i := slices.Index(e.file.Documents, e.node)
	if i < 0 || len(before)+len(after) == 0 && own != nil {
		return
	}
	name := manifest.Text(e.node, "metadata", "name")
	for _, node := range slices.Concat(before, after) {
		name += "-ops"
		node.Content = slices.Concat([]*yaml.Node{
			manifest.String("apiVersion"), manifest.String("builtin"), manifest.String("kind"), manifest.String("PatchTransformer"),
			manifest.String("metadata"), edit.Map(manifest.String("name"), manifest.String(name)),
		}, node.Content)
	}
	configs := slices.Concat(before, own, after)
	if len(configs) == 0 {
		configs = []*yaml.Node{nil}
	}
	e.file.Documents = slices.Replace(e.file.Documents, i, i+1, configs...)
}

// finishInHosts is for a component whose overlays need different operations. Each gets its own.
func (s *sources) finishInHosts(e *entry) {
	var hosts []*kustomization
	for _, u := range e.uses {
		if !slices.Contains(hosts, u.host) {
			hosts = append(hosts, u.host)
		}
	}
	for _, host := range hosts {
		uses := slices.DeleteFunc(slices.Clone(e.uses), func(u *use) bool { return u.host != host })
		entries, _ := s.entriesFor(e, uses, func(u *use) []*yaml.Node { return u.last })
		for _, node := range entries {
			host.prepend(node)
		}
	}
}

// entriesFor makes inline JSON patches of operations: one for each object, or one for
// all that the entry selects. It makes none if the uses of one object disagree.
func (s *sources) entriesFor(e *entry, uses []*use, operationsOf func(*use) []*yaml.Node) (entries []*yaml.Node, agreed bool) {
	type key struct {
		patch  *patch
		object manifest.ID
	}
	var distinct []*use
	seen := map[key]*use{}
	for _, u := range uses {
		k := key{u.patch, u.address()}
		if first := seen[k]; first == nil {
			seen[k], distinct = u, append(distinct, u)
		} else if !sameOperations(operationsOf(first), operationsOf(u)) {
			return nil, false
		}
	}
	target := manifest.Get(e.node, "target")
	if target != nil && !slices.ContainsFunc(distinct, func(u *use) bool { return !sameOperations(operationsOf(u), operationsOf(distinct[0])) }) {
		distinct = distinct[:min(1, len(distinct))]
	} else {
		target = nil
	}
	for _, u := range distinct {
		if len(operationsOf(u)) == 0 {
			continue
		}
		text := manifest.String(strings.TrimSuffix(edit.Text(edit.List(operationsOf(u)...)), "\n"))
		text.Style = yaml.LiteralStyle
		own := edit.Detached(target)
		if own == nil {
			own = targetOf(u)
		}
		entries = append(entries, edit.Map(manifest.String("target"), own, manifest.String("patch"), text))
	}
	return entries, true
}

// targetOf selects the object of a use. A target's fields are regular expressions.
func targetOf(u *use) *yaml.Node {
	id, target := u.address(), edit.Map()
	for _, field := range [][2]string{{"group", id.Group}, {"kind", id.Kind}, {"name", regexp.QuoteMeta(id.Name)}, {"namespace", regexp.QuoteMeta(id.Namespace)}} {
		if field[1] != "" {
			edit.SetText(target, field[0], field[1])
		}
	}
	return target
}

// selector collects what a target of a patch or replacement met, to give it the right version.
type selector struct {
	versions    map[string]bool // that the selected objects will have
	oldVersion  string          // of an object that is not selected, but would be once it is converted
	concernsOld bool            // its kind is that of an object which is converted
}

func (s *selector) selected(version string) {
	if s.versions == nil {
		s.versions = map[string]bool{}
	}
	s.versions[version] = true
}

// update changes a selector's version so that it selects what it did before.
func (s *selector) update(node *yaml.Node) {
	version := manifest.Text(node, "version")
	versions := slices.Sorted(maps.Keys(s.versions))
	switch {
	case version == "":
	case slices.ContainsFunc(versions, func(each string) bool { return !matchesWhole(version, each) }):
		edit.SetText(node, "version", strings.Join(versions, "|"))
	case len(versions) == 0 && s.oldVersion != "":
		edit.SetText(node, "version", s.oldVersion)
	}
}

// matchesWhole applies one field of a selector. An empty field matches everything.
func matchesWhole(pattern, text string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // kustomize has refused a bad pattern
	return matched || pattern == ""
}
