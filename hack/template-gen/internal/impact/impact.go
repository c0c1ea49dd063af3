// Package impact says what a change to the templates does to a provider's users.
//
// It pairs the templates of two commits as users know them (templates.go, renamed.go), and then
// their variables (variables.go) and their objects (objects.go). Both versions of an object are
// read with the same values (values.go) and in the same API version, so that only real differences
// are left. A ClusterClass is also run before and after, for made-up Clusters (samples.go).
//
// The verdicts are in the judge_*.go files, one for each subject. They make claims about one
// template, which merge.go joins across fields, objects and templates.
//
// A wrong verdict costs more than a missing one. The facts are those of Cluster API v1.14.
package impact

import (
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Effect is the kind of a verdict. The words are part of the JSON report.
type Effect string

// The effects.
const (
	Breaks  Effect = "breaks"  // what users run today fails, or does something else
	Refused Effect = "refused" // applying the new template over the old one is refused
	Rolls   Effect = "rolls"   // it is accepted, and machines are replaced
	Changes Effect = "changes" // worth a line in the release notes
	Unknown Effect = "unknown" // it cannot be judged here
)

// Effects lists the effects, the worst first.
var Effects = []Effect{Breaks, Refused, Rolls, Changes, Unknown}

// Verdict is one thing that users will notice. In its sentences, each name from
// a template stands between backticks, and there are no other backticks.
type Verdict struct {
	Effect  Effect
	Message string // what users will see
	Advice  string // what to do

	Pos    finding.Pos // in the sources of the first output
	IsPast bool        // Pos is in the earlier commit, since the thing is gone

	Outputs []string
	Scope   string // the outputs as users know them, such as "all flavors but `aks`"
}

// Report is the impact of one change.
type Report struct {
	Ref      string
	Applies  bool      // some template for clusterctl differs
	Verdicts []Verdict // the worst first
}

// Fails reports whether any verdict stops users.
func (r *Report) Fails() bool {
	return slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Effect == Breaks || v.Effect == Refused })
}

// Options are the flags that matter.
type Options struct {
	NoExec      bool
	ShowSecrets bool
}

// Judge gives the verdicts for a comparison. It leaves out the templates that do not build.
func Judge(ctx context.Context, comparison *pipeline.Comparison, options Options) (*Report, error) {
	j := newJudge(ctx, comparison, options)
	changes := j.changedTemplates()
	if len(changes) == 0 {
		return &Report{Ref: comparison.Ref}, nil
	}
	if err := j.openProjects(); err != nil {
		return nil, err
	}
	counts, err := pipeline.Each(ctx, comparison.Now.Jobs(), changes, (*change).judgeTemplate)
	if err != nil {
		return nil, err
	}
	claims := slice.FlatMap(changes, func(c *change) []claim { return c.claims })
	verdicts := merge(claims, j.lastingFlavors(changes))
	return &Report{Ref: comparison.Ref, Applies: slices.Contains(counts, true), Verdicts: verdicts}, ctx.Err()
}
