package server

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/webhooks"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// maxProblems bounds the report on one object.
const maxProblems = 200

// run is one check of one value, with its variables filled in in one way.
type run struct {
	node     *yaml.Node
	filling  partial.Filling
	root     partial.Field
	problems []Problem

	rewrite rewrite
	pruned  pathSet // the maps that lost a key to pruning
	broken  pathSet // the paths of the errors in problems[:indexed]
	indexed int
}

func runOn(node *yaml.Node, filling partial.Filling, check func(*run)) []Problem {
	r := &run{node: node, filling: filling}
	r.root = partial.Root(partial.Decode(node, filling), &r.problems)
	check(r)
	slices.SortStableFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(a.Cause, b.Cause))
	})
	r.problems = slices.CompactFunc(r.problems, func(a, b Problem) bool { return a.IsSame(b) })
	if filling == partial.Defaults {
		return r.problems[:min(len(r.problems), maxProblems)]
	}
	return r.problems
}

// admit does to an object what a cluster does on create, in the same order.
func (k *resource) admit(r *run) {
	schema := k.schema()
	if schema != nil {
		r.decode(schema, r.root, true)
	}
	r.checkMetadata(r.root, k.nameFormat(), schema != nil)
	if fields, isMap := r.root.Value.(map[string]any); isMap && k.version != nil && k.version.HasStatus {
		delete(fields, "status")
	}
	object := &webhooks.Object{Field: r.root, Version: capi.Known(k.apiVersion), HasSchema: schema != nil}
	r.rewrite = k.mutate(object)
	if schema != nil {
		r.validate(schema, r.root, true)
	}
	r.addUnlessReported(func() {
		if k.version != nil && k.version.ReplicasPath != nil {
			checkScale(r.root.Get(k.version.ReplicasPath...))
		}
		if k.builtin != nil {
			k.builtin.Check(r.root)
		}
		if k.webhooks != nil {
			k.webhooks.Validate(object)
		}
	})
}

func checkScale(replicas partial.Field) {
	if count, _ := replicas.Int(); count < 0 || count > math.MaxInt32 {
		replicas.Refuse("is not a valid number of replicas").Then("use a number from 0 to 2147483647")
	}
}

// addUnlessReported runs checks, and drops what they find in a value that has a problem already.
func (r *run) addUnlessReported(check func()) {
	known := len(r.problems)
	check()
	if len(r.problems) == known || r.filling == partial.Blank {
		return
	}
	reported, refused := map[string]bool{}, map[string]bool{}
	for _, p := range r.problems[:known] {
		reported[pathKey(p.Path)] = reported[pathKey(p.Path)] || !p.MayPass
		if p.Unknown { // which may be what its parent seems to lack
			reported[pathKey(p.Path[:len(p.Path)-1])] = true
		}
	}
	added := slice.Without(r.problems[known:], func(p Problem) bool { return reported[pathKey(p.Path)] })
	for _, p := range added {
		refused[pathKey(p.Path)] = true
	}
	// An error replaces a warning about the same value.
	kept := slice.Without(r.problems[:known], func(p Problem) bool { return refused[pathKey(p.Path)] })
	r.problems = slices.Concat(kept, added)
}

func pathKey(path manifest.Path) string { return strings.Join(path, "\x00") }

// hasErrorWithin reports whether an error was found at or below a path.
func (r *run) hasErrorWithin(path manifest.Path) bool {
	for ; r.indexed < len(r.problems); r.indexed++ {
		if p := r.problems[r.indexed]; !p.MayPass {
			r.broken.add(p.Path)
		}
	}
	return r.broken.hasWithin(path)
}

// pathSet holds some paths and all their parents.
type pathSet map[string]bool

func (s *pathSet) add(path manifest.Path) {
	if *s == nil {
		*s = pathSet{}
	}
	for end := range len(path) + 1 {
		(*s)[pathKey(path[:end])] = true
	}
}

// hasWithin reports whether a path that was added is at or below the given one.
func (s *pathSet) hasWithin(path manifest.Path) bool { return (*s)[pathKey(path)] }
