package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// entry is where a patch is named: an item of a kustomization's list, or a plugin's config.
type entry struct {
	owner *kustomization
	field string     // of the kustomization
	file  *edit.File // that holds node
	node  *yaml.Node
	patch *edit.File
	uses  []*use

	selector    selector
	isRedundant bool // its patch changes nothing, and would do harm once converted
}

func (e *entry) isPlugin() bool { return e.file != e.owner.file }

// needsMergePatch reports whether the entry's patch must stay, even if it only names its
// object: with options it may rename the object, and one plugin takes no other kind of patch.
func (e *entry) needsMergePatch() bool {
	return manifest.Get(e.node, "options") != nil || manifest.Text(e.node, "kind") == "PatchStrategicMergeTransformer"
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
	before := s.entriesFor(e.owner, e, e.uses, func(u *use) []*yaml.Node { return u.first })
	after := s.entriesFor(e.owner, e, slices.DeleteFunc(slices.Clone(e.uses), func(u *use) bool { return u.inHost }), lastOf)
	own := []*yaml.Node{e.node}
	switch {
	case e.patch.IsEmpty() || e.isRedundant:
		own = nil
	case len(e.uses) > 0 && e.uses[0].patch.becameJSON && manifest.Get(e.node, "target") == nil:
		own[0] = asEntry(e.node)
		edit.Set(own[0], "target", targetOf(e.uses[0]))
	}
	s.finishInHosts(e)
	if entries := slices.Concat(before, own, after); e.isPlugin() {
		e.replacePlugin(before, own, after)
	} else if len(entries) != 1 || entries[0] != e.node {
		e.owner.replaced[e.node] = entries
	}
}

func lastOf(u *use) []*yaml.Node { return u.last }

// replacePlugin writes each new entry as the config of a plugin in the same file.
func (e *entry) replacePlugin(before, own, after []*yaml.Node) {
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
		if u.inHost && !slices.Contains(hosts, u.host) {
			hosts = append(hosts, u.host)
		}
	}
	for _, host := range hosts {
		uses := slices.DeleteFunc(slices.Clone(e.uses), func(u *use) bool { return u.host != host || !u.inHost })
		for _, node := range s.entriesFor(host, e, uses, lastOf) {
			host.forComponents = append(host.forComponents, hostEntry{slices.Index(host.met, e), node})
		}
	}
}
