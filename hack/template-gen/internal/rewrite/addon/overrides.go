package addon

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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

// findOverrides compares the two bases and the patched result of the addon in dir, field by field.
func findOverrides(dir string, old byID, newBase []manifest.Object, result *trace.Template) []Override {
	built := map[patch.Identity]*trace.Object{}
	for _, object := range result.Objects {
		built[patch.IdentityOf(object.Object)] = object
	}
	s := search{dir: dir}
	for _, object := range newBase {
		id := patch.IdentityOf(object)
		s.object = built[id]
		if old[id] != nil && s.object != nil { // otherwise it is new, or a patch deletes it
			s.compare(place{}, old[id], object.Node, s.object.Node)
		}
	}
	return s.found
}

type search struct {
	dir    string
	object *trace.Object
	found  []Override
}

// place is where the three values that are compared stand.
type place struct {
	shown    manifest.Path
	inResult manifest.Path // for a list item that the result lacks, the path of the list
	lacking  *yaml.Node    // that item
	scope    secret.Scope
}

func (s *search) compare(at place, old, now, result *yaml.Node) {
	if manifest.Equal(old, now) || manifest.Equal(now, result) || manifest.IsNull(now) && result == nil {
		return
	}
	all := func(kind yaml.Kind) bool {
		fits := func(node *yaml.Node) bool { return node == nil || node.Kind == kind }
		return result != nil && !at.scope.IsOpaque() && fits(old) && fits(now) && fits(result)
	}
	switch {
	case all(yaml.MappingNode):
		s.fields(at, old, now, result)
	case all(yaml.SequenceNode):
		earlier := len(s.found)
		s.items(at, manifest.Items(old), manifest.Items(now), result.Content)
		// For a list of plain values, showing the lists says more than an index.
		if len(s.found) > earlier && isPlainList(old) && isPlainList(now) {
			s.found = s.found[:earlier]
			s.add(at, old, now, result)
		}
	default:
		s.add(at, old, now, result)
	}
}

func isPlainList(list *yaml.Node) bool {
	return slice.All(manifest.Items(list), func(item *yaml.Node) bool { return item.Kind == yaml.ScalarNode })
}

func (s *search) fields(at place, old, now, result *yaml.Node) {
	scope, seen := at.scope.Enter(old, now, result), map[string]bool{}
	for _, side := range []*yaml.Node{now, old} {
		for key := range manifest.Fields(side) {
			if name := key.Value; !seen[name] {
				seen[name] = true
				field := place{shown: at.shown.Key(name), inResult: at.inResult.Key(name), scope: scope.Key(name)}
				s.compare(field, manifest.Get(old, name), manifest.Get(now, name), manifest.Get(result, name))
			}
		}
	}
}

func (s *search) items(at place, old, now, result []*yaml.Node) {
	inResult := func(items []*yaml.Node) []*yaml.Node {
		partners := make([]*yaml.Node, len(items))
		for i, origin := range manifest.Align(items, result) {
			if origin >= 0 {
				partners[origin] = result[i]
			}
		}
		return partners
	}
	placeOf := func(i int, item, partner *yaml.Node) place {
		_, name := manifest.ItemName(item)
		shown := at.shown.Key(cmp.Or(name, strconv.Itoa(i)))
		if partner == nil {
			return place{shown, at.inResult, item, at.scope}
		}
		return place{shown, at.inResult.Index(slices.Index(result, partner)), nil, at.scope}
	}
	stays, ofNew := make([]bool, len(old)), inResult(now)
	for i, origin := range manifest.Align(old, now) {
		var was *yaml.Node
		if origin >= 0 {
			was, stays[origin] = old[origin], true
		}
		s.compare(placeOf(i, now[i], ofNew[i]), was, now[i], ofNew[i])
	}
	// A patch for an item that upstream removed or renamed brings a part of that item back.
	for i, partner := range inResult(old) {
		if !stays[i] && partner != nil && !slices.Contains(ofNew, partner) {
			s.add(placeOf(i, old[i], partner), old[i], nil, partner)
		}
	}
}

// add asks the trace which patch is behind a difference: the last one that wrote the
// value or its nearest parent, or the first one after which the list lacked the item.
func (s *search) add(at place, old, now, result *yaml.Node) {
	var writes []trace.Write
	for length := len(at.inResult); length >= 0 && len(writes) == 0; length-- {
		writes = slice.Without(s.object.History(at.inResult[:length]), func(write trace.Write) bool {
			return write.Step == nil || write.Step.Kind != loop.MergePatch
		})
	}
	if len(writes) == 0 {
		return
	}
	lacksItem := func(write trace.Write) bool {
		return at.lacking != nil &&
			!slices.Contains(manifest.Align([]*yaml.Node{at.lacking}, manifest.Items(write.Value)), 0)
	}
	pos := writes[len(writes)-1].Pos
	if i := slices.IndexFunc(writes, lacksItem); i >= 0 {
		pos = writes[i].Pos
	}
	pos.File = path.Join(s.dir, pos.File)
	s.found = append(s.found, Override{pos, s.object.ID, at.shown, old, now, result, at.scope})
}
