package report

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/modernize"
)

// Modernization reports what `convert kustomize` did or would do, in the form of any other conversion.
func (p *Printer) Modernization(done *modernize.Result, dryRun bool, log *Printer) {
	summary := count(len(done.Sources), "file") + " changed"
	if dryRun {
		summary = count(len(done.Sources), "file") + " would change"
	}
	summary += ", with the same bytes from " + count(done.Proven, "build")
	switch {
	case len(done.Sources) > 0:
	case len(done.Manual) > 0:
		summary = "nothing was converted"
	default:
		summary = "nothing to convert in " + count(done.Kustomizations, "kustomization")
	}
	result := &convert.Result{Edited: done.Edited, Proven: done.Proven, Unselected: done.Unselected, Manual: done.Manual, Notes: done.Notes}
	p.conversion(result, summary, dryRun, log)
}
