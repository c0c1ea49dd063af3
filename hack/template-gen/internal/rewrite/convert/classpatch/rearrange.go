package classpatch

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file rearranges a class in the old version, without changing what it does to any template.
// causes.go says when.

// rearrangement is what changes for the sake of one operation.
type rearrangement struct {
	guards    []guard // if set, they take the place of the operation
	rooms     []room
	goesFirst bool // the operation moves to the start of the class
}

type rearrangements map[operationKey]rearrangement

// guard runs an operation, in some roles, only if an expression holds.
type guard struct {
	roles      []role // nil for all
	expression string // empty for always
	isNever    bool
	suffix     string // for the name of a new patch
}

// room is an empty list or map, which a patch at the start of the class creates for those that add to it.
type room struct {
	pointer    string
	isList     bool
	expression string // empty for always
	roles      []role
	isForAll   bool // the roles are all that the operation selects
}

func (r room) isLike(other room) bool {
	return r.pointer == other.pointer && r.expression == other.expression &&
		r.roles[0].selector == other.roles[0].selector
}

// The descriptions of new patches.
const (
	roomDescription  = "Creates what later patches add to, which the template may not hold while it is empty."
	firstDescription = "Replaces a list of the template, so it must run before the patches that add to that list."
)

// nextRearrangements asks one cause after another. Classes may share the source of an
// operation, so it is rearranged only if all that have it need the same.
func (c *Converter) nextRearrangements(classes []*builtClass) rearrangements {
	causes := []func(*builtClass) rearrangements{
		c.skipEmptyValues, c.skipOverridden, c.overrideFirst, c.skipUnusedRooms, c.makeRooms,
	}
	for _, cause := range causes {
		all, seen := rearrangements{}, rearrangements{}
		c.each(classes, func(class *builtClass) {
			found := cause(class)
			for _, key := range slice.Map(allOperations(class.node), c.keyOf) {
				earlier, wasSeen := seen[key]
				own, isNeeded := found[key]
				switch {
				case !wasSeen && isNeeded:
					all[key] = own
				case !reflect.DeepEqual(earlier, own):
					delete(all, key)
				}
				seen[key] = own
			}
		})
		if len(all) > 0 {
			return all
		}
	}
	return nil
}

func (c *Converter) rearrange(class *yaml.Node, wanted rearrangements) {
	list := manifest.Get(class, "spec", "patches")
	if !manifest.IsList(list) {
		return
	}
	list.Content = slices.Concat(c.roomPatches(class, wanted), c.firstPatches(class, wanted), list.Content)
	for _, patch := range slices.Clone(list.Content) {
		c.addGuards(list, patch, wanted)
	}
	dropEmptyPatches(class)
}

// addGuards adds to a patch's enabledIf if all its operations need the same. Otherwise those
// that have guards move into new patches after it.
func (c *Converter) addGuards(patches, patch *yaml.Node, wanted rearrangements) {
	operations := operationsOf(patch)
	guardsOf := func(o operation) []guard { return wanted[c.keyOf(o)].guards }
	guarded := slice.Filter(operations, func(o operation) bool { return len(guardsOf(o)) > 0 })
	if len(guarded) == 0 {
		return
	}
	first := guardsOf(guarded[0])[0]
	isAlike := func(o operation) bool { return reflect.DeepEqual(guardsOf(o), []guard{first}) }
	if first.roles == nil && !first.isNever && slice.All(operations, isAlike) {
		enableOnlyIf(patch, first.expression)
		return
	}
	position := slices.Index(patches.Content, patch)
	byExpression := map[string]*yaml.Node{}
	for _, o := range guarded {
		for _, g := range slice.Filter(guardsOf(o), func(g guard) bool { return !g.isNever }) {
			if byExpression[g.expression] == nil {
				name := manifest.Text(patch, "name") + "-" + g.suffix
				own := newPatch(patches.Content, name, manifest.Text(patch, "enabledIf"))
				enableOnlyIf(own, g.expression)
				byExpression[g.expression] = own
				position++
				patches.Content = slices.Insert(patches.Content, position, own)
			}
			addOperation(byExpression[g.expression], narrowed(o.selector, g.roles), edit.Copy(o.op))
		}
		o.takeOut()
	}
}

// firstPatches takes the operations that go first out of their patches, and returns new patches for them.
func (c *Converter) firstPatches(class *yaml.Node, wanted rearrangements) (patches []*yaml.Node) {
	for _, old := range patchesOf(class) {
		moving := slice.Filter(operationsOf(old), func(o operation) bool { return wanted[c.keyOf(o)].goesFirst })
		if len(moving) == 0 {
			continue
		}
		name := manifest.Text(old, "name") + "-first"
		patch := newPatch(slices.Concat(patches, patchesOf(class)), name, manifest.Text(old, "enabledIf"))
		setBeforeDefinitions(patch, "description", firstDescription)
		for _, o := range moving {
			addOperation(patch, edit.Detached(o.selector), edit.Copy(o.op))
			o.takeOut()
		}
		patches = append(patches, patch)
	}
	return patches
}

// takeOut removes an operation from its definition.
func (o operation) takeOut() {
	from := manifest.Get(o.definition, "jsonPatches")
	from.Content = slice.Filter(from.Content, func(op *yaml.Node) bool { return op != o.op })
	if len(from.Content) == 0 {
		o.definition.Content = nil // for dropEmptyPatches
	}
}

// roomRequest is a room, and the selector of an operation that needs it.
type roomRequest struct {
	room
	selector *yaml.Node
}

// roomRequests lists each room once, and parents first.
func (c *Converter) roomRequests(class *yaml.Node, wanted rearrangements) (requests []roomRequest) {
	for _, o := range allOperations(class) {
		for _, r := range wanted[c.keyOf(o)].rooms {
			i := slices.IndexFunc(requests, func(known roomRequest) bool {
				return known.isLike(r) && manifest.Text(known.selector, "kind") == manifest.Text(o.selector, "kind")
			})
			if i < 0 {
				requests = append(requests, roomRequest{r, o.selector})
				continue
			}
			known := &requests[i]
			others := slice.Filter(r.roles, func(each role) bool { return !slices.Contains(known.roles, each) })
			known.roles = slices.Concat(known.roles, others)
			known.isForAll = known.isForAll && len(others) == 0
		}
	}
	depth := func(r roomRequest) int { return strings.Count(r.pointer, "/") }
	slices.SortStableFunc(requests, func(a, b roomRequest) int { return depth(a) - depth(b) })
	return requests
}

// roomPatches returns one new patch for each condition under which rooms are needed.
func (c *Converter) roomPatches(class *yaml.Node, wanted rearrangements) (patches []*yaml.Node) {
	byExpression := map[string]*yaml.Node{}
	for _, r := range c.roomRequests(class, wanted) {
		path, value := manifest.ParsePointer(r.pointer), manifest.Map()
		if r.isList {
			value = manifest.List()
		}
		if byExpression[r.expression] == nil {
			patch := newPatch(slices.Concat(patches, patchesOf(class)), "create-"+path[len(path)-1], "")
			setBeforeDefinitions(patch, "description", roomDescription)
			enableOnlyIf(patch, r.expression)
			byExpression[r.expression] = patch
			patches = append(patches, patch)
		}
		if r.isForAll {
			r.roles = nil
		}
		addOperation(byExpression[r.expression], narrowed(r.selector, r.roles), ops.New("add", path, value))
	}
	return patches
}

// newPatch has no definitions yet. Its name gets a number if one of the others has it.
func newPatch(others []*yaml.Node, name, enabledIf string) *yaml.Node {
	name = edit.FreeName(name, "", func(name string) bool { return ops.IndexOf(others, "name", name) >= 0 })
	patch := edit.Strings("name", name, "enabledIf", enabledIf)
	manifest.Set(patch, "definitions", manifest.List())
	return patch
}

// addOperation adds to a patch's last definition if that has the selector, and else to a new one.
func addOperation(patch, selector, op *yaml.Node) {
	definitions := manifest.Get(patch, "definitions")
	last := len(definitions.Content) - 1
	if last < 0 || !manifest.Equal(manifest.Get(definitions.Content[last], "selector"), selector) {
		definitions.Content = append(definitions.Content, newDefinition(selector))
		last++
	}
	list := manifest.Get(definitions.Content[last], "jsonPatches")
	list.Content = append(list.Content, op)
}

// narrowed returns a copy of a selector for some roles, or for all of its own if they are nil.
func narrowed(selector *yaml.Node, roles []role) *yaml.Node {
	selector = edit.Detached(selector)
	if roles != nil {
		narrow(manifest.Get(selector, "matchResources"), roles)
	}
	return selector
}

func enableOnlyIf(patch *yaml.Node, expression string) {
	if expression != "" {
		old := cmp.Or(strings.TrimSpace(manifest.Text(patch, "enabledIf")), "true")
		setBeforeDefinitions(patch, "enabledIf", "{{ if "+expression+" }}"+old+"{{ end }}")
	}
}

func setBeforeDefinitions(patch *yaml.Node, key, text string) {
	if manifest.Get(patch, key) == nil {
		position := manifest.Index(patch, "definitions")
		patch.Content = slices.Insert(patch.Content, position, manifest.String(key), manifest.Null())
	}
	edit.SetText(patch, key, text)
}
