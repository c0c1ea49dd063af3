// Package modernize moves kustomizations off the fields that kustomize has deprecated.
// It is the conversion `convert kustomize`.
//
// A new field runs at another point of the build than the old one, so no edit is right
// everywhere. Each is therefore tried: it is kept only if every build that reads the
// file still gives the same bytes. What has no such edit stays, and is listed.
//
//	scope, trial           find the kustomizations and their builds, and try edits on them
//	move, sections         move entries from one field to another, with their comments
//	lists, patches         convert every field but vars
//	vars, uses             find where each build fills in a var, and which vars must stay
//	delimiter, selector    find a replacement that does the same
//	replacement            writes it
//	varreference           removes the configs that only vars needed
package modernize

import (
	"context"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Name is what the command line calls this conversion.
const Name = "kustomize"

// Request says what to convert.
type Request struct {
	// Selectors name targets, or directories with a kustomization. Without any, the whole project is converted.
	Selectors []plan.Selector
	Exclude   []string // as for change.NewExclusion
}

// Result is a conversion that has been proven, and is ready to be written.
type Result struct {
	*change.Edited
	Kustomizations int                // how many were selected
	Proven         int                // the builds that read an edited file, and were compared
	Unselected     []string           // kustomizations that were not selected, but needed replacements for a base's vars
	Manual         []*finding.Finding // the places to fix by hand
	Notes          []*finding.Finding // what else the user should know

	leftovers []leftover
	draft     draft
}

// conversion is the state of one run.
type conversion struct {
	ctx      context.Context
	runner   *pipeline.Runner
	files    *tree.Tree // without the edits
	readers  *change.Readers
	excluded change.Exclusion
	builder  engine.Builder

	builds    []*build // each base before its overlays
	selected  []string // kustomization files
	draft     draft    // the edits that were kept
	leftovers []leftover
	notes     []*finding.Finding

	hasNotedVersion bool
}

// leftover is a deprecated field that stays, or one var of it.
type leftover struct {
	problem  *finding.Finding // it has a file, but no line yet
	field    string
	variable string
}

// in places the problem in a version of its file.
func (l leftover) in(text []byte) *finding.Finding {
	key, value := fieldOf(parse(text), l.field)
	if l.variable != "" {
		key = varEntry(value, l.variable)
	}
	if key != nil {
		l.problem.Pos.Line = key.Line
	}
	return l.problem.AsWarning()
}

// Plan converts the selected kustomizations in memory, and proves the result.
func Plan(ctx context.Context, project change.Project, request Request) (*Result, error) {
	c, err := newConversion(ctx, project, request)
	if err != nil {
		return nil, err
	}
	// One edit can open the way for another, and a second run must find nothing to do.
	for isDone := false; !isDone; {
		before := c.draft
		c.convert()
		isDone = maps.EqualFunc(before, c.draft, slices.Equal)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return c.prove(project)
}

func (c *conversion) convert() {
	c.leftovers = nil
	var withVars []string
	for _, file := range c.selected {
		fields := deprecatedIn(c.text(file))
		if len(fields) == 0 {
			continue
		}
		if !c.isProvable(file) {
			c.leave(c.whyUnbuilt(file), fields[0])
			continue
		}
		c.convertLists(file)
		c.convertPatches(file)
		if slices.Contains(fields, varsField) {
			withVars = append(withVars, file)
		}
	}
	c.convertVars(withVars)
	c.removeVarReferences()
}

func (c *conversion) leave(problem *finding.Finding, field string) {
	c.leftovers = append(c.leftovers, leftover{problem: problem, field: field})
}

// prove builds every reader of an edited file once more, in the way that generate does.
func (c *conversion) prove(project change.Project) (*Result, error) {
	edited, err := project.With(c.changes())
	if err != nil {
		return nil, err
	}
	provable, unproven := c.readersOf(slices.Sorted(maps.Keys(c.draft))...)
	pairs, err := edited.Build(c.ctx, provable)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		if !slices.Equal(pair.Old.Data, pair.New.Data) {
			return nil, finding.In(pair.Old.Target.Output, "this output would change").Then("leave out its sources with --exclude")
		}
	}
	result := &Result{Edited: edited, Kustomizations: len(c.selected), Proven: len(pairs), leftovers: c.leftovers, draft: c.draft}
	for _, left := range c.leftovers {
		result.Manual = append(result.Manual, left.in(c.original(left.problem.Pos.File)))
	}
	result.Manual = append(result.Manual, slice.Filter(unproven, func(problem *finding.Finding) bool {
		return !slices.ContainsFunc(result.Manual, func(listed *finding.Finding) bool { return listed.Pos.File == problem.Pos.File })
	})...)
	for _, each := range edited.Sources {
		if c.isRoot(each.Name) && !slices.Contains(c.selected, each.Name) {
			result.Unselected = append(result.Unselected, each.Name)
		}
	}
	result.Notes = finding.Merge(slice.Map(c.notes, (*finding.Finding).AsWarning))
	return result, nil
}

// Write writes all the files or none. Unless forced, it refuses to overwrite what git does not have.
func (r *Result) Write(ctx context.Context, force bool) error {
	if len(r.Sources) == 0 {
		return nil
	}
	if !force {
		if err := r.CheckCommitted(ctx); err != nil {
			return err
		}
	}
	if err := r.Edited.Write(ctx); err != nil {
		return err
	}
	for _, left := range r.leftovers {
		if text := r.draft[left.problem.Pos.File]; text != nil {
			_ = left.in(text) // it moves the problem that the result holds already
		}
	}
	return nil
}
