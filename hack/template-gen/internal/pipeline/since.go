package pipeline

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Comparison is what the change since a commit does to the outputs.
type Comparison struct {
	Ref         string
	Files       []diff.File // the outputs whose bytes differ, by path
	Compared    int
	HadNoConfig bool // the commit is from before the config, and was read by today's
	Warnings    []*finding.Finding
	Err         error // every target that failed, on either side
}

// Differs reports whether any output came, went or changed its objects.
func (c *Comparison) Differs() bool { return slices.ContainsFunc(c.Files, diff.File.Differs) }

// Since builds the selected targets from their sources, as they are and as they
// were at a git revision. A selector may name a target that only one side has.
func (r *Runner) Since(ctx context.Context, ref string, selectors []plan.Selector) (*Comparison, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	past, err := r.Plan.AtCommit(ctx, ref)
	if err != nil {
		return nil, err
	}
	outputs, err := selectInBoth(r.Plan, past, selectors)
	if err != nil {
		return nil, err
	}
	// The past goes first, so that whatever has not changed is then in the cache.
	before, err := New(past, r.options).Run(ctx, producers(past, outputs))
	if err != nil {
		return nil, err
	}
	after, err := r.Run(ctx, producers(r.Plan, outputs))
	if err != nil {
		return nil, err
	}
	comparison := &Comparison{Ref: ref, Compared: len(outputs), HadNoConfig: past.Config == r.Plan.Config && past.Config.File != ""}
	comparison.Warnings, comparison.Err = Problems(after)
	_, pastErr := Problems(before)
	comparison.Err = errors.Join(comparison.Err, plan.Dated(ref, pastErr))

	old, now := byOutput(before), byOutput(after)
	files, err := Each(ctx, r.options.Jobs, outputs, func(output string) diff.File { return compare(output, old[output], now[output]) })
	comparison.Files = slices.DeleteFunc(files, func(file diff.File) bool { return file.Result == nil })
	return comparison, err
}

func selectInBoth(now, past *plan.Plan, selectors []plan.Selector) ([]string, error) {
	targets := slices.Concat(now.Targets, past.Targets)
	if len(selectors) > 0 {
		targets = nil
	}
	for _, selector := range selectors {
		one := []plan.Selector{selector}
		matches := slices.Concat(now.Matching(one), past.Matching(one))
		if len(matches) == 0 {
			return nil, now.NoMatch(selector)
		}
		targets = append(targets, matches...)
	}
	outputs := map[string]bool{}
	for _, target := range targets {
		outputs[target.Output] = true
	}
	return slices.Sorted(maps.Keys(outputs)), nil
}

func producers(p *plan.Plan, outputs []string) []*plan.Target {
	var targets []*plan.Target
	for _, output := range outputs {
		if target := p.Producer(output); target != nil {
			targets = append(targets, target)
		}
	}
	return targets
}

func byOutput(results []*Result) map[string]*Result {
	indexed := map[string]*Result{}
	for _, result := range results {
		indexed[result.Target.Output] = result
	}
	return indexed
}

// compare gives a File without a Result if there is nothing to say.
func compare(output string, before, after *Result) diff.File {
	switch {
	case before != nil && before.Failed() || after != nil && after.Failed():
		return diff.File{}
	case before == nil:
		return diff.File{Path: output, Kind: diff.Added, Result: diff.Outputs(output, nil, after.Data, diff.Options{})}
	case after == nil:
		return diff.File{Path: output, Kind: diff.Removed, Result: diff.Outputs(output, before.Data, nil, diff.Options{})}
	case bytes.Equal(before.Data, after.Data):
		return diff.File{}
	}
	options := diff.Options{QuotesCount: after.Target.Entry.KeepsQuotes() || before.Target.Entry.KeepsQuotes()}
	return diff.File{Path: output, Kind: diff.Changed, Result: diff.Outputs(output, before.Data, after.Data, options)}
}
