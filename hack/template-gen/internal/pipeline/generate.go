package pipeline

import (
	"context"
	"errors"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Generation is what generate did.
type Generation struct {
	Results   []*Result
	Written   []string
	Unchanged []string
	Pruned    []string
	Skipped   int         // the overlays without an output
	Orphans   []string    // those that were left in place
	Lock      *LockUpdate // nil unless the lock was updated first
	Warnings  []*finding.Finding
	Err       error // every build, write and deletion that failed
}

// Generate builds targets and writes the outputs that changed. With prune it
// deletes the orphans of their entries. It returns an error only if it did nothing.
func (r *Runner) Generate(ctx context.Context, targets []*plan.Target, prune bool) (*Generation, error) {
	if prune && r.Plan.Config.File == "" {
		return nil, finding.New("--prune needs a %s, "+
			"because only its keep lists tell hand-written templates from orphans", config.FileName).
			Then("run `template-gen init` to write one")
	}
	project, err := output.Open(r.Plan.Tree.Root())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	results, err := r.Run(ctx, plan.Generated(targets))
	if err != nil {
		return nil, err
	}

	done := &Generation{Results: results, Skipped: len(plan.Built(targets)) - len(results)}
	done.Warnings, done.Err = Problems(results)
	var unreadable error
	done.Orphans, unreadable = r.orphans(ctx, targets)
	project.Sweep(append(r.Plan.Outputs(), remote.LockFile)...)
	for _, result := range results {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !result.Failed() {
			done.write(ctx, r, project, result)
		}
	}
	if prune {
		done.prune(project, unreadable)
	}
	done.Err = finding.Merged(done.Err)
	return done, nil
}

func (g *Generation) write(ctx context.Context, r *Runner, project *output.Dir, result *Result) {
	name := result.Target.Output
	err := project.Check(name)
	if err == nil {
		if old, readErr := r.Plan.Tree.Read(name); readErr == nil && r.isCurrent(ctx, old.Data, result) {
			g.Unchanged = append(g.Unchanged, name)
			return
		}
		err = project.Write(name, result.Data, outputMode(result))
	}
	if err != nil {
		g.Err = errors.Join(g.Err, err)
		return
	}
	g.Written = append(g.Written, name)
}

func (g *Generation) prune(project *output.Dir, unreadable error) {
	orphans := g.Orphans
	g.Orphans = nil
	if unreadable != nil && len(orphans) > 0 {
		refusal := finding.New("nothing was pruned, because a target that cannot be read may need those files")
		g.Err = errors.Join(g.Err, unreadable, refusal)
		return
	}
	for _, orphan := range orphans {
		if err := project.Remove(orphan); err != nil {
			g.Err = errors.Join(g.Err, err)
		} else {
			g.Pruned = append(g.Pruned, orphan)
		}
	}
}
