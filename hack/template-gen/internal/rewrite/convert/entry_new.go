package convert

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// entriesFor makes entries for operations: one for each object, or one for
// all that the entry selects.
func (s *sources) entriesFor(in *kustomization, e *entry, uses []*use, operationsOf func(*use) []*yaml.Node) (entries []*yaml.Node) {
	type key struct {
		patch  *patch
		object manifest.ID
	}
	var distinct []*use
	seen := map[key]bool{}
	for _, u := range uses {
		k := key{u.patch, u.address()}
		if !seen[k] {
			seen[k], distinct = true, append(distinct, u)
		}
	}
	target := manifest.Get(e.node, "target")
	if target != nil && in == e.owner && !slices.ContainsFunc(distinct, func(u *use) bool { return !sameOperations(operationsOf(u), operationsOf(distinct[0])) }) {
		distinct = distinct[:min(1, len(distinct))]
	} else {
		target = nil
	}
	for _, u := range distinct {
		if len(operationsOf(u)) == 0 {
			continue
		}
		own := edit.Detached(target)
		if own == nil {
			own = targetOf(u)
		}
		entries = append(entries, s.newEntry(in, u, operationsOf, own))
	}
	return entries
}

// newEntry holds the operations inline, unless another entry needs the same. Then both name a new file.
func (s *sources) newEntry(in *kustomization, u *use, operationsOf func(*use) []*yaml.Node, target *yaml.Node) *yaml.Node {
	e, operations := u.entry, operationsOf(u)
	text := e.patch.Extract(edit.List(operations...))
	if e.patch.IsEmpty() && !slices.ContainsFunc(e.uses[:slices.Index(e.uses, u)], func(earlier *use) bool { return len(operationsOf(earlier)) > 0 }) {
		text = e.patch.ExtractComments() + text
	}
	isShared := func(other *use) bool { return other.entry != e && sameOperations(other.last, operations) }
	if e.patch.IsInner() || in != e.owner || !slices.ContainsFunc(u.patch.uses, isShared) {
		inline := manifest.String(strings.TrimSuffix(text, "\n"))
		inline.Style = yaml.LiteralStyle
		return entryLike(e.node, "patch", inline, target)
	}
	key := createdKey{u.patch, manifest.FingerprintOf(edit.List(operations...))}
	if s.created[key] == "" {
		suffix := "-ops"
		if len(e.patch.Documents) > 1 {
			suffix = "-" + strings.ToLower(u.address().Kind)
		}
		s.created[key] = s.files.Create(e.patch, suffix, text)
	}
	return entryLike(e.node, "path", manifest.String(in.pathTo(s.created[key])), target)
}

// entryLike makes an entry that has its target first if its neighbour does.
func entryLike(neighbour *yaml.Node, field string, patch, target *yaml.Node) *yaml.Node {
	if edit.Index(neighbour, "target") == 0 {
		return edit.Map(manifest.String("target"), target, manifest.String(field), patch)
	}
	return edit.Map(manifest.String(field), patch, manifest.String("target"), target)
}

type createdKey struct {
	patch      *patch
	operations manifest.Fingerprint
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
