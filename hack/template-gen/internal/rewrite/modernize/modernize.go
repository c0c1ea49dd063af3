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
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Name is what the command line calls this conversion.
const Name = "kustomize"

// Request says what to convert.
type Request struct {
	// Selectors name targets, or directories with a kustomization. Without any, the whole project is converted.
	Selectors []plan.Selector
}

// conversion is the state of one run.
type conversion struct {
	change.Scope
	ctx     context.Context
	runner  *pipeline.Runner
	files   *tree.Tree // without the edits
	builder engine.Builder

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

func (l leftover) file() string { return l.problem.Pos.File }

// placed gives a leftover its line in the file as it will be on disk.
func (c *conversion) placed(l leftover) *finding.Finding {
	text := c.text(l.file())
	if c.IsDryRun {
		text = c.original(l.file())
	}
	key, value := edit.Field(parse(text), l.field)
	if l.variable != "" {
		key = varEntry(value, l.variable)
	}
	if key != nil {
		l.problem.Pos.Line = key.Line
	}
	return l.problem.AsWarning()
}

// Plan converts the selected kustomizations in memory, and proves the result.
func (r Request) Plan(ctx context.Context, scope change.Scope) (*change.Conversion, error) {
	runner := scope.Project.Runner.ForReports()
	c := &conversion{Scope: scope, ctx: ctx, runner: runner, files: runner.Files(ctx), draft: draft{}}
	if err := c.findBuilds(r.Selectors); err != nil {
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
	return c.prove()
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
func (c *conversion) prove() (*change.Conversion, error) {
	edited, err := c.Project.With(c.changes())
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
			return nil, finding.In(pair.Old.Target.Output, "this output would change").
				Then("leave out its sources with --exclude")
		}
	}
	result := &change.Conversion{Edited: edited, Selected: len(c.selected), Proven: len(pairs)}
	result.Manual = slice.Map(c.leftovers, c.placed)
	listed := slice.Set(slice.Map(c.leftovers, leftover.file))
	for _, problem := range unproven {
		if !listed[problem.Pos.File] {
			result.Manual = append(result.Manual, problem)
		}
	}
	for _, each := range edited.Sources {
		if c.isRoot(each.Name) && !slices.Contains(c.selected, each.Name) {
			result.Unselected = append(result.Unselected, each.Name)
		}
	}
	result.Notes = finding.Merge(slice.Map(c.notes, (*finding.Finding).AsWarning))
	return result, nil
}
