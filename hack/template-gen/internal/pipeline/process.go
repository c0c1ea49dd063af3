package pipeline

import (
	"context"
	"io/fs"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// process runs a target's built bytes through its processor.
func (r *Runner) process(_ context.Context, target *plan.Target, _ []byte) ([]byte, error) {
	return nil, finding.At(target.Entry.Pos("processor"), "there is no processor %q", target.Entry.Processor)
}

// outputMode is the mode that a new output is created with.
func outputMode(*Result) fs.FileMode { return 0o666 }
