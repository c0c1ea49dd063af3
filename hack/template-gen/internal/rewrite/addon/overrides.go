package addon

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Override is a change that upstream made and that does not reach the result, because
// a patch sets the same field. Each value is nil where the field is absent.
type Override struct {
	Patch            finding.Pos
	ID               manifest.ID
	Path             manifest.Path // a list item goes by its name, if it has one
	Old, New, Result *yaml.Node
	Scope            secret.Scope // for masking the three values
}

// findOverrides compares the two bases and the new result, field by field.
func findOverrides(old map[patch.Identity]*yaml.Node, newBase, result []manifest.Object, documents []patch.Object) []Override {
	built := byIdentity(result)
	var hidden []Override
	for _, object := range newBase {
		id := patch.IdentityOf(object)
		if old[id] == nil || built[id] == nil { // it is new, or the user wants none of it
			continue
		}
		search := search{id: object.ID}
		var cursors []cursor
		for _, document := range documents {
			if patch.IdentityOf(document.Object) == id {
				cursors = append(cursors, cursor{document.Pos(), document.Node})
			}
		}
		search.compare(nil, cursors, old[id], object.Node, built[id])
		hidden = append(hidden, search.found...)
	}
	return hidden
}

// cursor follows one patch down to the field that is being compared. Its node is
// nil once the patch has set or deleted a parent whole.
type cursor struct {
	pos  finding.Pos
	node *yaml.Node
}

// intoField keeps the patches that have a say in a field.
func intoField(cursors []cursor, name string) []cursor {
	var below []cursor
	for _, c := range cursors {
		if key, value := manifest.Field(c.node, name); key != nil {
			below = append(below, cursor{manifest.PosOf(c.pos.File, key), value})
		} else if c.node == nil || c.node.Kind != yaml.MappingNode || manifest.Get(c.node, "$patch") != nil {
			below = append(below, cursor{pos: c.pos})
		}
	}
	return below
}

// intoItem does so for a list item. Whether a list merges is not known here, so a
// patch that does not name the item counts only if none does.
func intoItem(cursors []cursor, item *yaml.Node) []cursor {
	key, name := manifest.ItemName(item)
	var naming, others []cursor
	for _, c := range cursors {
		items := manifest.Items(c.node)
		if i := slices.IndexFunc(items, func(own *yaml.Node) bool { return key != "" && manifest.Text(own, key) == name }); i >= 0 {
			naming = append(naming, cursor{manifest.PosOf(c.pos.File, items[i]), items[i]})
		} else {
			others = append(others, cursor{pos: c.pos})
		}
	}
	return append(others, naming...)
}

type search struct {
	id    manifest.ID
	found []Override
	scope secret.Scope
}

func (s *search) compare(at manifest.Path, cursors []cursor, old, now, result *yaml.Node) {
	if len(cursors) == 0 || manifest.Equal(old, now) || manifest.Equal(now, result) || manifest.IsNull(now) && result == nil {
		return
	}
	all := func(kind yaml.Kind) bool {
		return result != nil && !slices.ContainsFunc([]*yaml.Node{old, now, result}, func(n *yaml.Node) bool { return n != nil && n.Kind != kind })
	}
	switch {
	case s.scope.IsOpaque():
		s.add(at, cursors, old, now, result)
	case all(yaml.MappingNode):
		s.fields(at, cursors, old, now, result)
	case all(yaml.SequenceNode):
		earlier := len(s.found)
		s.items(at, cursors, manifest.Items(old), manifest.Items(now), result.Content)
		// In a list of plain values, an index says less than the lists themselves.
		if len(s.found) > earlier && !slices.ContainsFunc(slices.Concat(manifest.Items(old), manifest.Items(now)), isCollection) {
			s.found = s.found[:earlier]
			s.add(at, cursors, old, now, result)
		}
	default:
		s.add(at, cursors, old, now, result)
	}
}

func isCollection(node *yaml.Node) bool { return node.Kind != yaml.ScalarNode }

func (s *search) add(at manifest.Path, cursors []cursor, old, now, result *yaml.Node) {
	s.found = append(s.found, Override{cursors[len(cursors)-1].pos, s.id, at, old, now, result, s.scope})
}

func (s *search) fields(at manifest.Path, cursors []cursor, old, now, result *yaml.Node) {
	outer := s.scope
	defer func() { s.scope = outer }()
	seen := map[string]bool{}
	for _, side := range []*yaml.Node{now, old} {
		for key := range manifest.Fields(side) {
			if name := key.Value; !seen[name] {
				seen[name], s.scope = true, outer.Enter(old, now, result).Key(name)
				s.compare(at.Key(name), intoField(cursors, name), manifest.Get(old, name), manifest.Get(now, name), manifest.Get(result, name))
			}
		}
	}
}

func (s *search) items(at manifest.Path, cursors []cursor, old, now, result []*yaml.Node) {
	inResult := func(items []*yaml.Node) []*yaml.Node {
		partners := make([]*yaml.Node, len(items))
		for i, origin := range manifest.Align(items, result) {
			if origin >= 0 {
				partners[origin] = result[i]
			}
		}
		return partners
	}
	label := func(i int, item *yaml.Node) manifest.Path {
		_, name := manifest.ItemName(item)
		return at.Key(cmp.Or(name, strconv.Itoa(i)))
	}
	stays, ofNew := make([]bool, len(old)), inResult(now)
	for i, origin := range manifest.Align(old, now) {
		var was *yaml.Node
		if origin >= 0 {
			was, stays[origin] = old[origin], true
		}
		s.compare(label(i, now[i]), intoItem(cursors, now[i]), was, now[i], ofNew[i])
	}
	// A patch to an item that upstream dropped or renamed brings back a part of it.
	for i, partner := range inResult(old) {
		if !stays[i] && partner != nil && !slices.Contains(ofNew, partner) {
			s.add(label(i, old[i]), intoItem(cursors, old[i]), old[i], nil, partner)
		}
	}
}
