package pipeline

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/build"
	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/trace"
)

// Traced is a built target with the history of each of its values.
type Traced struct {
	*Result
	Sources  Sources
	Template *trace.Template // nil if Err is set
	Err      error           // the build's errors, or why its output is no YAML
}

// Trace traces the results of Run, side by side. The only error is that ctx ended.
func (r *Runner) Trace(ctx context.Context, results []*Result) ([]Traced, error) {
	return Each(ctx, r.options.Jobs, results, func(result *Result) Traced {
		traced := Traced{Result: result, Sources: r.sourcesOf(ctx, result.Target)}
		var err error
		if traced.Template, err = traced.trace(); err != nil {
			traced.Err = finding.Join(finding.Reaching(result.Target.Output, finding.All(err)))
		}
		return traced
	})
}

func (t *Traced) trace() (*trace.Template, error) {
	switch {
	case t.Failed():
		return nil, finding.Join(t.Errors)
	case t.Sources.Err != nil:
		return nil, t.Sources.Err
	}
	// A copy has the lines of its source. What a processor wrote has only its own.
	name := t.Target.Output
	if t.Target.IsFile() && t.Target.Entry.Processor == "" {
		name = t.Target.Sources[0]
	}
	objects, err := manifest.Parse(name, t.Data)
	if err != nil {
		return nil, err
	}
	if t.Target.IsFile() {
		return trace.OfFile(name, objects), nil
	}
	return build.Trace(t.Sources.Graphs, objects)
}
