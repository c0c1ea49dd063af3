package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// process runs result.Data through the target's processor. The values are the
// target's and those from the command line, and never the environment's.
func (r *Runner) process(ctx context.Context, result *Result) ([]byte, error) {
	target := result.Target
	catalog := processor.Catalog{Config: r.Plan.Config, Root: r.Plan.Tree.Root(), NoExec: r.options.NoExec}
	engine, err := catalog.Get(processorOf(target))
	if err != nil {
		return nil, err
	}
	job := processor.Job{
		Processor: engine,
		Template:  r.template(ctx, target, result.Data),
		WantsYAML: target.IsKustomized() || manifest.IsYAMLName(target.Output),
	}
	result.Untracked = cmp.Or(result.Untracked, r.pluginReason(target))
	outside := r.secretValues(result.Data)
	if target.Entry.Processor == processor.Default { // the others can read a value without naming it
		isUnnamed := func(name string, _ yaml.Node) bool { return !bytes.Contains(result.Data, []byte(name)) }
		maps.DeleteFunc(outside, isUnnamed)
	}
	result.Private = result.Private || len(outside) > 0
	filled, err := r.fill(target, outside, func(values vars.Values) ([]byte, error) {
		job.Sources = vars.Sources{Given: values}
		return job.Render(ctx)
	})
	if err != nil && r.HidesValues() && quotesAny(err, outside) {
		return nil, failsWithValues(target.Entry.Pos("processor"))
	}
	return filled, err
}

// pluginReason is Result.Untracked for a target whose processor is a plugin, and otherwise "".
func (r *Runner) pluginReason(target *plan.Target) string {
	if _, isPlugin := r.Plan.Config.Processors[target.Entry.Processor]; !isPlugin {
		return ""
	}
	return fmt.Sprintf("its processor %q is a plugin, which may read any file", target.Entry.Processor)
}

func processorOf(target *plan.Target) processor.Choice {
	return processor.Choice{Name: target.Entry.Processor, Pos: target.Entry.Pos("processor")}
}

// Processing returns the processor and the values of a target.
func Processing(target *plan.Target) (processor.Choice, vars.Values) {
	if target.Entry.Processor == "" { // values may be inherited from the defaults
		return processor.Choice{}, nil
	}
	return processorOf(target), vars.Merge(vars.Values(target.Entry.Values))
}

// ProcessingOf returns the processor and the values of the target whose one source
// this is. Where several targets share it, it returns what they agree on.
func ProcessingOf(p *plan.Plan, source string) (choice processor.Choice, values vars.Values) {
	targets := slice.Filter(p.Targets, func(t *plan.Target) bool { return slices.Equal(t.Sources, []string{source}) })
	hasSameProcessor := func(t *plan.Target) bool { return t.Entry.Processor == targets[0].Entry.Processor }
	if len(targets) == 0 || !slice.All(targets, hasSameProcessor) {
		return choice, nil
	}
	choice, values = Processing(targets[0])
	for _, other := range targets[1:] {
		maps.DeleteFunc(values, func(name string, _ yaml.Node) bool {
			_, has := other.Entry.Values[name]
			return !has || vars.Values(other.Entry.Values).Text(name) != values.Text(name)
		})
	}
	return choice, values
}

// Unprocessed builds a target up to its processor. The result holds the warnings and errors.
func (r *Runner) Unprocessed(ctx context.Context, target *plan.Target) (processor.Template, *Result, error) {
	entry := *target.Entry
	entry.Processor, entry.Header = "", ""
	unprocessed := *target
	unprocessed.Entry = &entry
	results, err := r.Run(ctx, []*plan.Target{&unprocessed})
	if err != nil {
		return processor.Template{}, nil, err
	}
	return r.template(ctx, target, results[0].Data), results[0], nil
}

func (r *Runner) template(ctx context.Context, target *plan.Target, built []byte) processor.Template {
	switch {
	case target.IsFile(): // a checkout with CRLF gives the same output
		return processor.Template{Name: target.Sources[0], Data: manifest.Clean(built)}
	case target.IsRun():
		return processor.Template{Name: target.Output, Data: built}
	}
	sources := func() []*tree.File { return r.sourceFiles(ctx, target) }
	return processor.Template{Name: target.Output, Data: built, Sources: sources}
}

// sourceFiles are the files that a target which has been built was built from.
func (r *Runner) sourceFiles(ctx context.Context, target *plan.Target) (files []*tree.File) {
	for _, name := range r.SourcesOf(ctx, target).Reads.Files() {
		if file, err := r.Files(ctx).Read(name); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// outputMode is the mode that a new output is created with. One that is filled in may hold secrets.
func outputMode(result *Result) fs.FileMode {
	if result.Target.Entry.Processor != "" || result.Private {
		return 0o600
	}
	return 0o666
}
