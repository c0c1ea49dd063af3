package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Trace gives the history of each value in the result of a target that was built.
// A value that was read from another target's output has that history too.
func (r *Runner) Trace(ctx context.Context, result *Result) (*trace.Template, error) {
	target := result.Target
	name := target.Output
	if target.IsPage() {
		return nil, finding.In(name, "this is a page about templates, so it has no objects to explain").
			Noting(target.Entry.Pos("describe"), "the entry that writes it").
			Then("name one of its templates; `template-gen deps %s` lists all that it is made from", name)
	}
	if target.IsFile() && bytes.Equal(result.Data, result.Built) {
		name = target.Sources[0] // a copy has the lines of its source
	}
	documents, err := unfilled.Decode(name, result.Data)
	if err != nil {
		_, inJoinedFile := r.joinedFiles(ctx, target)
		return nil, cmp.Or(inJoinedFile, err)
	}
	traced, err := r.traceObjects(ctx, result, trace.File{Name: name, Documents: documents})
	if err != nil {
		return nil, err
	}
	traced.Documents, traced.AfterBuild = documents, afterBuild(result)
	traced.FollowUpstream(r.upstreamOf(ctx, result))
	return traced, nil
}

// upstreamOf returns the function that continues a value's history in the generated file that it was read from.
func (r *Runner) upstreamOf(ctx context.Context, result *Result) func(trace.Write) []trace.Write {
	target := result.Target
	var traces memo.Map[*plan.Target, *trace.Template]
	return func(write trace.Write) []trace.Write {
		producer := r.Plan.Producer(write.Pos.File)
		if producer == target && target.IsFile() {
			write.Pos, write.Source = inProcessorInput(result, write.Pos.Line), nil
			return []trace.Write{write}
		}
		if producer == nil || producer == target {
			return nil
		}
		generated, _ := traces.Get(producer, func() (*trace.Template, error) {
			return r.Trace(ctx, r.Result(ctx, producer))
		})
		if generated == nil {
			return nil // it is no YAML, such as a script for a ConfigMap
		}
		return generated.HistoryOf(write)
	}
}

func (r *Runner) traceObjects(ctx context.Context, result *Result, output trace.File) (*trace.Template, error) {
	target, name, objects := result.Target, output.Name, trace.ObjectsOf(output.Documents)
	if target.IsKustomized() || len(target.Joined) > 0 {
		sources := r.SourcesOf(ctx, target)
		if sources.Err != nil {
			return nil, sources.Err
		}
		joined, err := r.joinedFiles(ctx, target)
		if err != nil {
			return nil, err
		}
		return r.builder.TraceOutput(sources.Graphs, BuildOptions(target), objects, joined...)
	}
	if target.IsFile() && name == target.Output && target.Entry.Processor == "" {
		if before, err := unfilled.Decode(target.Sources[0], result.Built); err == nil {
			return trace.OfEditedFile(target.Sources[0], trace.ObjectsOf(before), name, objects), nil
		}
	}
	return trace.OfFile(name, objects), nil
}

func (r *Runner) joinedFiles(ctx context.Context, target *plan.Target) (joined []trace.File, err error) {
	for _, name := range target.Joined {
		file, err := readSourceFile(r.Files(ctx), target, name)
		if err != nil {
			return nil, err
		}
		documents, err := unfilled.Decode(name, file.Data)
		if err != nil {
			return nil, err
		}
		joined = append(joined, trace.File{Name: name, Documents: documents})
	}
	return joined, nil
}

// afterBuild finds the key of the target that changed a value after it was built.
func afterBuild(result *Result) func(built string) *loop.Step {
	entry := result.Target.Entry
	olds := slices.Sorted(maps.Keys(result.replaced))
	return func(built string) *loop.Step {
		if i := slices.IndexFunc(olds, func(old string) bool { return strings.Contains(built, old) }); i >= 0 {
			return &loop.Step{Kind: trace.Replace, Field: "replace", Pos: entry.Pos("replace", olds[i])}
		}
		switch {
		case entry.Processor != "":
			return &loop.Step{Kind: trace.Processor, Field: "processor", Pos: entry.Pos("processor")}
		case len(olds) > 0:
			return &loop.Step{Kind: trace.Replace, Field: "replace", Pos: entry.Pos("replace")}
		}
		return nil
	}
}
