package pipeline

import (
	"context"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Trace gives the history of each value in the result of a target that was built.
func (r *Runner) Trace(ctx context.Context, result *Result) (*trace.Template, error) {
	target := result.Target
	// A copy has the lines of its source. What a processor wrote has only its own.
	name := target.Output
	if target.IsFile() && target.Entry.Processor == "" {
		name = target.Sources[0]
	}
	objects, err := manifest.Parse(name, result.Data)
	if err != nil {
		return nil, err
	}
	if target.IsFile() {
		return trace.OfFile(name, objects), nil
	}
	sources := r.SourcesOf(ctx, target)
	if sources.Err != nil {
		return nil, sources.Err
	}
	return engine.Trace(sources.Graphs, objects)
}
