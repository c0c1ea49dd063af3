package modernize

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// convertVars turns the vars of some kustomizations into replacements.
//
// kustomize fills in vars once, at the top of a build, but runs replacements in the kustomization
// that has them. So each build is taken in turn, bases first, and gets replacements for the texts
// that are not right yet. A var that some build cannot do without stays, and the work starts again.
func (c *conversion) convertVars(files []string) {
	goes := map[varID]bool{}
	for _, file := range files {
		entries := c.entries(file, varsField)
		if _, unproven := c.readersOf(file); len(unproven) > 0 && len(entries) > 0 {
			problem := finding.In(file, "vars stays, because an overlay that does not build may depend on it").
				Noting(unproven[0].Pos, "that overlay").
				Then("make it build or leave it out with --exclude, and run the command again")
			c.leave(c.notingWhyItFails(problem, path.Dir(unproven[0].Pos.File)), varsField)
			continue
		}
		for _, entry := range entries {
			goes[varID{file, nameOf(entry)}] = true
		}
	}
	for {
		a := &attempt{
			conversion: c, goes: goes, trial: c.draft,
			added: map[string][]*replacement{}, earlier: earlierValues{}, used: map[varID]bool{},
		}
		if a.run(files) {
			a.keep()
			return
		}
		for _, left := range a.staying {
			delete(goes, varID{left.file(), left.variable})
		}
		c.leftovers = append(c.leftovers, a.staying...)
	}
}

// attempt is one try to do without a set of vars.
type attempt struct {
	*conversion
	goes  map[varID]bool
	trial draft

	added   map[string][]*replacement // by kustomization
	earlier earlierValues
	used    map[varID]bool
	staying []leftover
}

// run reports whether every build keeps its bytes. If not, at least one var is staying.
func (a *attempt) run(files []string) bool {
	for _, file := range files {
		ids := slice.Filter(a.going(), func(id varID) bool { return id.file == file })
		if len(ids) > 0 || len(a.entries(file, varsField)) == 0 {
			a.rewrite(file, ids)
		}
	}
	for _, b := range a.buildsReading(files...) {
		ids := slice.Filter(a.going(), func(id varID) bool { return b.graph.HasRead(id.file) })
		if len(ids) > 0 && len(a.staying) == 0 {
			a.convertBuild(b, ids)
		}
	}
	return len(a.staying) == 0
}

func (a *attempt) keep() {
	a.draft = a.trial
	for _, id := range a.going() {
		if !a.used[id] {
			a.note(finding.In(id.file, "no build uses the var %s, so it is removed", id.name))
		}
	}
}

func (a *attempt) going() []varID {
	return slices.SortedFunc(maps.Keys(a.goes), func(x, y varID) int {
		return cmp.Or(cmp.Compare(x.file, y.file), cmp.Compare(x.name, y.name))
	})
}

// rewrite puts a kustomization into the trial. If that fails, the given vars stay.
func (a *attempt) rewrite(file string, ids []varID) {
	text, err := rewriteVars(file, a.text(file), a.goes, a.added[file])
	if err != nil {
		a.stay(ids, reasonUnknown, noteOn(file, finding.All(err)[0].Cause))
		return
	}
	a.trial = a.trial.with(draft{file: text})
}

// reason is why a var stays, and what to do about it.
type reason struct{ cause, next string }

const byHand = "write the value out in place of the var, or keep the var"

var (
	reasonNoDelimiter = reason{"no delimiter sets it apart from the text around it",
		"give it a field of its own, or the same sign on both sides, and run the command again"}
	reasonNotText = reason{"it gives a number or a boolean, and a replacement would write a string in its place",
		"put a value of that type into the field, and add a replacement by hand"}
	reasonLateValue = reason{"its value still changes after the replacements have run", byHand}
	reasonLateText  = reason{"a transformer writes it after the replacements have run", byHand}
	reasonHashed    = reason{"a replacement would change the hash in the name of a generated object", byHand}
	reasonEscape    = reason{"kustomize turns $$ into $ only in a build that has vars",
		"once no other var is needed, write $ for $$ and remove this var in the same edit"}
	reasonNoSelector = reason{"no selector singles out an object that uses it", byHand}
	reasonReadOnly   = reason{"an overlay needs replacements of its own for it, and may not be edited",
		"convert that overlay too, from a directory that holds it and without --exclude"}
	reasonUnknown = reason{"a replacement does not give the same result", byHand}
)

func (a *attempt) stay(ids []varID, why reason, note *finding.Note) {
	for _, id := range ids {
		isListed := func(left leftover) bool { return varID{left.file(), left.variable} == id }
		if !slices.ContainsFunc(a.staying, isListed) {
			problem := finding.In(id.file, "the var %s stays, because %s", id.name, why.cause).Then("%s", why.next)
			a.staying = append(a.staying, leftover{noting(problem, note), varsField, id.name})
		}
	}
}

func idsOf(vars ...*variable) []varID {
	return slice.Map(vars, func(v *variable) varID { return v.varID })
}

// usedAt points at a use. The line is left out if edits move it.
func (a *attempt) usedAt(old *usage, at varUse) *finding.Note {
	pos := old.writtenAt(at)
	if a.trial[pos.File] != nil {
		pos.Line = 0
	}
	object := old.result.Unfinished[at.object].IDs()[0]
	return &finding.Note{Pos: pos, Text: fmt.Sprintf("in %s of %s %q", at.path, object.Kind, object.Name)}
}

// convertBuild gives the kustomization at the top of a build the replacements that it needs.
func (a *attempt) convertBuild(b *build, ids []varID) {
	graph, result, err := a.steps(b, a.draft)
	if err != nil {
		a.stay(ids, reasonUnknown, b.failure(err))
		return
	}
	old := usageOf(graph, result)
	going := slice.Filter(old.vars, func(v *variable) bool { return a.goes[v.varID] })
	graph, result, err = a.steps(b, a.trial)
	if err != nil || len(result.Unfinished) != len(old.result.Unfinished) {
		a.stay(ids, reasonUnknown, a.harm(b, a.trial))
		return
	}
	objects := seenByReplacements(graph, result)
	var writes []placedWrite
	for _, at := range old.uses {
		writes = append(writes, a.writesAt(old, at, going, objects)...)
	}
	if i := slices.IndexFunc(old.uses, varUse.hasEscape); i >= 0 && len(a.staying) == 0 && !hasVars(graph) {
		a.stay(ids[:1], reasonEscape, a.usedAt(old, old.uses[i]))
	}
	replacements, unselectable := replacementsFor(writes, objects)
	for _, w := range unselectable {
		a.stay(idsOf(w.variable), reasonNoSelector, a.usedAt(old, w.varUse))
	}
	a.addTo(b, replacements)
	if len(a.staying) > 0 {
		return
	}
	if harm := a.harm(b, a.trial); harm != nil {
		a.stay(a.suspects(b, old, going, ids), reasonUnknown, harm)
	}
	for _, v := range going {
		if !slices.Contains(a.earlier[v.varID], v.value) {
			a.earlier[v.varID] = append(a.earlier[v.varID], v.value)
		}
	}
}

// writesAt returns the writes that one text needs. If it cannot have them, a var is staying.
func (a *attempt) writesAt(old *usage, at varUse, going []*variable, objects []*loop.Object) []placedWrite {
	vars, parts := at.varsIn(going), split(at.text, going)
	stay := func(why reason, vars ...*variable) []placedWrite {
		a.stay(idsOf(vars...), why, a.usedAt(old, at))
		return nil
	}
	object := objects[at.object].Node()
	current := at.path.In(object)
	switch {
	case len(vars) == 0:
		return nil
	case at.hasEscape():
		return stay(reasonEscape, vars...)
	case len(parts) == 1 && !vars[0].isText:
		return stay(reasonNotText, vars...)
	case versionBy(old.final[at.object], loop.NameHash) != nil:
		return stay(reasonHashed, vars...)
	case current == nil:
		return stay(reasonLateText, vars...)
	}
	for _, v := range vars {
		a.used[v.varID] = true
		if fmt.Sprint(v.valueIn(objects[v.source])) != v.value {
			return stay(reasonLateValue, v)
		}
	}
	writes, stuck := writesFor(parts, current.Value, manifest.Text(object, "kind") == "Secret", a.earlier)
	if stuck != nil {
		return stay(reasonNoDelimiter, stuck)
	}
	return slice.Map(writes, func(w write) placedWrite { return placedWrite{w, at, targetPath(object, at.path)} })
}

func (a *attempt) addTo(b *build, replacements []*replacement) {
	root := b.graph.Root
	ids := slice.Map(replacements, func(r *replacement) varID { return r.variable.varID })
	switch {
	case len(replacements) == 0 || len(a.staying) > 0:
	case root.IsAddon || !a.mayEdit(root.File):
		a.stay(ids, reasonReadOnly, noteOn(root.Dir, "that overlay"))
	default:
		a.added[root.File] = append(a.added[root.File], replacements...)
		a.rewrite(root.File, ids)
	}
}

// suspects returns the vars to blame for a build that differs: those in a text
// that differs, or else those in an object that differs, or else all.
func (a *attempt) suspects(b *build, old *usage, going []*variable, all []varID) []varID {
	_, result, err := a.steps(b, a.trial)
	if err != nil || len(result.Unfinished) != len(old.final) {
		return all
	}
	var inTexts, inObjects []varID
	final := finalVersions(result)
	for _, at := range old.uses {
		before, after := old.final[at.object], final[at.object]
		ids := idsOf(at.varsIn(going)...)
		if after == nil || !manifest.Equal(at.path.In(before.Node()), at.path.In(after.Node())) {
			inTexts = append(inTexts, ids...)
		} else if !manifest.Equal(before.Node(), after.Node()) {
			inObjects = append(inObjects, ids...)
		}
	}
	for _, ids := range [][]varID{inTexts, inObjects} {
		if len(ids) > 0 {
			return ids
		}
	}
	return all
}
