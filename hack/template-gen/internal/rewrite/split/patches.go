package split

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// What a patch takes besides its changes, about.
const (
	headerLines   = 5
	deletionLines = headerLines + 1
)

// patchLines is about the length of the patches that make some edits to one object.
func patchLines(edits []patch.Edit) int {
	merged, steps := byForm(edits)
	lines := 0
	if len(merged) > 0 {
		lines += headerLines + patch.LineCount(patch.Merge(manifest.Map(), merged))
	}
	if len(steps) > 0 {
		lines += headerLines - 1 + patch.LineCount(manifest.List(steps...))
	}
	return lines
}

// byForm separates what goes into a merge patch from what goes into a JSON patch.
func byForm(edits []patch.Edit) (merged []patch.Edit, steps []*yaml.Node) {
	for _, edit := range edits {
		if edit.Value != nil {
			merged = append(merged, edit)
		}
		steps = append(steps, edit.Steps...)
	}
	return merged, steps
}

// batch is changes that are made alike to each of some objects.
type batch struct {
	subjects []*subject
	changes  []*delta // those of the first subject
}

func (b batch) edits() []patch.Edit { return editsIn(b.changes) }

func editsIn(changes []*delta) []patch.Edit {
	return slice.Map(changes, func(c *delta) patch.Edit { return c.edit })
}

// batchesOf puts changes into batches, in an order in which they work: an object's name changes last.
func batchesOf(changes []*delta, users []*layer) []batch {
	stage := func(c *delta) int {
		switch {
		case c.action == deletes:
			return 0
		case !c.edit.ChangesIdentity():
			return 1
		case c.edit.At[len(c.edit.At)-1] != "name":
			return 2
		}
		return 3
	}
	stages := slice.GroupBy(slice.Filter(changes, func(c *delta) bool { return c.action != adds }), stage)
	slices.SortFunc(stages, func(a, b []*delta) int { return stage(a[0]) - stage(b[0]) })
	var batches []batch
	for _, left := range stages {
		var shared []batch
		shared, left = sharedBatches(left, users)
		batches = append(batches, shared...)
		for _, own := range slice.GroupBy(left, func(c *delta) *subject { return c.subject }) {
			batches = withBatch(batches, batch{[]*subject{own[0].subject}, own})
		}
	}
	return batches
}

// withBatch adds a batch for one object. If the last batch that has this object has no other, it joins that one.
func withBatch(batches []batch, own batch) []batch {
	for i, earlier := range slices.Backward(batches) {
		if slices.Equal(earlier.subjects, own.subjects) {
			batches[i].changes = slices.Concat(earlier.changes, own.changes)
			return batches
		}
		if slices.Contains(earlier.subjects, own.subjects[0]) {
			break
		}
	}
	return append(batches, own)
}

// sharedBatches finds the changes that several objects get alike, and returns the others too.
func sharedBatches(changes []*delta, users []*layer) (batches []batch, left []*delta) {
	alike := slice.GroupBy(changes, func(c *delta) string {
		what := c.key[len(c.subject.key):]
		if c.action == edits && c.edit.At[0] != "metadata" { // elsewhere, a field means what its kind says
			return c.subject.from.ID.Kind + what
		}
		return what
	})
	subjectsOf := func(copies []*delta) []*subject {
		return slice.Map(copies, func(c *delta) *subject { return c.subject })
	}
	sets := slice.GroupBy(alike, func(copies []*delta) string {
		return fmt.Sprintf("%q", slice.Map(copies, func(c *delta) string { return c.subject.key }))
	})
	slices.SortStableFunc(sets, func(a, b [][]*delta) int { return len(b[0]) - len(a[0]) })
	left = changes
	for _, set := range sets {
		if len(set[0]) < 2 {
			break
		}
		taken := map[*delta]bool{}
		b := batch{subjects: subjectsOf(set[0])}
		for _, copies := range set {
			isReady := func(need *delta) bool { return taken[need] || !slices.Contains(left, need) }
			if slice.All(copies, func(c *delta) bool { return slice.All(c.needs, isReady) }) {
				b.changes = append(b.changes, copies[0])
				for _, c := range copies {
					taken[c] = true
				}
			}
		}
		rest := slice.Filter(left, func(c *delta) bool { return !taken[c] })
		if len(b.changes) > 0 && b.isWorthHaving(left, rest) && targetFor(b.subjects, users) != nil {
			batches, left = append(batches, b), rest
		}
	}
	return batches, left
}

// isWorthHaving weighs one more patch against the lines that it saves. Those count twice, since each is one more edit.
func (b batch) isWorthHaving(before, after []*delta) bool {
	if b.changes[0].action == deletes {
		return true
	}
	saved := (len(b.subjects) - 1) * changedLines(b.changes)
	for _, s := range b.subjects {
		isOwn := func(c *delta) bool { return c.subject == s }
		saved += patchLines(editsIn(slice.Filter(before, isOwn))) - patchLines(editsIn(slice.Filter(after, isOwn)))
	}
	return saved >= patchLines(b.edits())
}

// patchesFor returns the patches that make some changes in each of the users.
func patchesFor(changes []*delta, users []*layer) []draft {
	return slice.FlatMap(batchesOf(changes, users), func(b batch) []draft { return b.patches(users) })
}

// patches returns a merge patch, a JSON patch to apply after it, or both.
func (b batch) patches(users []*layer) (drafts []draft) {
	first := b.subjects[0]
	header := first.header()
	var mergeTarget *target
	if len(b.subjects) > 1 || !isNamedAlike(first, users) {
		header, mergeTarget = patch.HeaderWithTarget(first.from.Object), targetFor(b.subjects, users)
		b.changes = slice.Map(b.changes, func(c *delta) *delta { return c.with(c.edit.WithTarget()) })
	}
	if b.changes[0].action == deletes {
		return []draft{{b, patch.Deleting(header), mergeTarget}}
	}
	isMerge := func(c *delta) bool { return c.edit.Value != nil }
	merged, steps := byForm(b.edits())
	if len(merged) > 0 {
		own := batch{b.subjects, slice.Filter(b.changes, isMerge)}
		drafts = append(drafts, draft{own, patch.Merge(header, merged), mergeTarget})
	}
	if len(steps) > 0 {
		own := batch{b.subjects, slice.Without(b.changes, isMerge)}
		drafts = append(drafts, draft{own, manifest.List(steps...), targetFor(b.subjects, users)})
	}
	return drafts
}

func (s *subject) header() *yaml.Node {
	header := patch.Header(patch.Pair{From: s.from.Object, To: cmp.Or(s.to, s.from).Object})
	if !s.namesNamespace {
		manifest.Delete(manifest.Get(header, "metadata"), "namespace")
	}
	return header
}

// isNamedAlike reports whether one header names an object in all the users.
func isNamedAlike(s *subject, users []*layer) bool {
	isAlike := func(other *subject) bool { return other.key != s.key || patch.Same(other.header(), s.header()) }
	return slice.All(users, func(l *layer) bool { return slice.All(l.subjects, isAlike) })
}
