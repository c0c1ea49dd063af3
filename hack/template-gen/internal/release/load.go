package release

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// load reads or builds each asset, and refuses a generated file that is not up to date.
func (g *gathering) load(ctx context.Context, runner *pipeline.Runner) error {
	var outputs []*plan.Target
	var built []*asset
	for _, a := range g.assets {
		if a.isBuilt {
			built = append(built, a)
			a.isKustomized = true
		} else if producer := g.plan.Producer(g.files.Resolved(a.source)); producer != nil {
			outputs = append(outputs, producer)
			a.isKustomized = producer.IsKustomized()
		}
	}
	found, err := runner.Verify(ctx, outputs, false)
	if err != nil {
		return err
	}
	results, err := runner.Run(ctx, slice.Map(built, func(a *asset) *plan.Target { return g.plan.TargetFor(a.source) }))
	if err != nil {
		return err
	}
	warnings, err := pipeline.Problems(results)
	g.warnings = slices.Concat(g.warnings, found.Warnings, warnings)
	g.problems = finding.Merge(finding.All(errors.Join(found.Err, err)))
	g.checkCurrent(found)
	if len(g.problems) > 0 {
		return nil
	}
	for i, a := range built {
		a.data, a.withPlaceholders = results[i].Data, withPlaceholders(ctx, runner, results[i])
		a.trace = sync.OnceValues(func() (*trace.Template, error) { return runner.Trace(ctx, results[i]) })
	}
	for _, a := range g.assets {
		if a.isBuilt {
			continue
		}
		g.read(a)
		if producer := g.plan.Producer(g.files.Resolved(a.source)); producer != nil {
			a.withPlaceholders = withPlaceholders(ctx, runner, runner.Result(ctx, producer))
		}
	}
	return nil
}

// withPlaceholders is asset.withPlaceholders for the result of a target.
func withPlaceholders(ctx context.Context, runner *pipeline.Runner, result *pipeline.Result) []byte {
	if !result.Private || !runner.HidesValues() {
		return nil
	}
	return append([]byte{}, manifest.Clean(runner.ForReports().Result(ctx, result.Target).Data)...)
}

func (g *gathering) checkCurrent(found *pipeline.Verification) {
	generate := "template-gen generate"
	if g.plan.Config.Profile != "" {
		generate += " --profile " + g.plan.Config.Profile
	}
	for _, check := range found.Checks {
		isReleased := slices.ContainsFunc(g.assets, func(a *asset) bool { return a.source == check.Path })
		switch {
		case !found.Fails(check) || check.Status == pipeline.Orphan && isReleased:
		case check.Status == pipeline.Orphan:
			g.warn(finding.In(check.Path, "no target generates this file, so it is not released").
				Then("list it under `keep`, or delete it with `%s --prune`", generate))
		default:
			state := "stale"
			if check.Status == pipeline.Missing {
				state = "missing"
			}
			g.fail(finding.In(check.Path, "this generated file is %s", state).
				Then("run `%s`, then release again", generate))
		}
	}
}

func (g *gathering) read(a *asset) {
	osPath := g.files.Abs(g.files.Resolved(a.source))
	if info, err := os.Stat(osPath); err == nil { // an output that is not committed may be absent
		a.mode = info.Mode().Perm()
	}
	switch file, err := g.files.Read(a.source); {
	case errors.Is(err, tree.ErrTooLarge) && !a.isYAML():
		a.large = osPath
	case err != nil:
		g.fail(finding.All(source.Unreadable(finding.Pos{File: a.source}, a.source, err))...)
	default:
		a.data = file.Data
		if a.isText() && a.isYAML() {
			a.data = manifest.Clean(a.data) // so that a checkout on Windows gives the same release
		}
	}
}

// fill runs the << >> actions of every text file.
func (p *provider) fill() error {
	var problems []*finding.Finding
	for _, a := range p.assets {
		if !a.isText() {
			continue
		}
		if a.isKustomized {
			a.data = gotemplate.Restore(a.data)
		}
		filled, err := gotemplate.Render(a.source, a.data, p.values)
		problems = append(problems, a.locate(finding.All(err))...)
		if _, given := p.values[registryKey]; err != nil && !given && strings.Contains(err.Error(), registryKey) {
			last := len(problems) - 1
			problems[last] = problems[last].Noting(finding.Pos{}, "--node-image-registry sets %s", registryKey)
		}
		if err == nil {
			a.data = filled
		}
	}
	return finding.Join(problems)
}
