package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// operationsFunc picks some of the operations that an application needs, such as firstOf.
type operationsFunc func(*application) []*yaml.Node

// entriesFor makes entries for operations: one for each object, or one for
// all that the entry selects.
func (c *conversion) entriesFor(in *kustomization, e *patchEntry, applications []*application, operationsOf operationsFunc) (entries []*yaml.Node) {
	type key struct {
		patch  *patch
		object manifest.ID
	}
	var distinct []*application
	seen := map[key]bool{}
	for _, a := range applications {
		k := key{a.patch, a.address()}
		if !seen[k] {
			seen[k] = true
			distinct = append(distinct, a)
		}
	}
	target := manifest.Get(e.node, "target")
	isForAll := in == e.owner && len(applications) == len(e.applications)
	areAlike := slice.Every(distinct, func(a *application) bool { return ops.Same(operationsOf(a), operationsOf(distinct[0])) })
	if target != nil && isForAll && areAlike {
		distinct = distinct[:min(1, len(distinct))]
	} else {
		target = nil
	}
	for _, a := range distinct {
		if len(operationsOf(a)) == 0 {
			continue
		}
		own := edit.Detached(target)
		if own == nil {
			own = targetOf(a)
		}
		entries = append(entries, c.newEntry(in, a, operationsOf, own))
	}
	return entries
}

// newEntry holds the operations inline, unless another entry needs the same. Then both name a new file.
func (c *conversion) newEntry(in *kustomization, a *application, operationsOf operationsFunc, target *yaml.Node) *yaml.Node {
	e, operations := a.entry, operationsOf(a)
	text := e.patch.Extract(manifest.List(operations...))
	earlier := e.applications[:slices.Index(e.applications, a)]
	isFirstEntry := slice.Every(earlier, func(other *application) bool { return len(operationsOf(other)) == 0 })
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
	id, target := a.address(), manifest.Map()
	name, namespace := regexp.QuoteMeta(id.Name), regexp.QuoteMeta(id.Namespace)
	for _, field := range [][2]string{{"group", id.Group}, {"kind", id.Kind}, {"name", name}, {"namespace", namespace}} {
		if field[1] != "" {
			edit.SetText(target, field[0], field[1])
		}
	}
	return target
}
