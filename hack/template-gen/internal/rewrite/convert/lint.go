package convert

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Linter is what the conversion needs of package lint, which stands above this one.
type Linter interface {
	// Lint checks targets in one state of the project.
	Lint(runner *pipeline.Runner, targets []*plan.Target) (Linted, error)
	// RunTemplate runs a Go template of a ClusterClass's patch.
	RunTemplate(text string, variables map[string]any) (output string, ok bool)
}

// Linted is what lint found.
type Linted struct {
	Faults     []*finding.Finding // that a cluster would refuse, or fail on
	HasSchemas bool
	NoSchema   []manifest.ID // kinds, with their groups
}

// newFaults lints the project with and without the edits, and returns what only the edited one has.
// The positions are in the edited files. It notes what could not be checked.
func (c *conversion) newFaults(edited *change.Edited, pairs []change.Pair) []*finding.Finding {
	var oldTargets, newTargets []*plan.Target
	for _, pair := range pairs {
		isBase := c.Readers.IsPart(pair.Old.Target) // which need not be complete
		if !isBase && c.holdsOld[pair.Old.Target.Output] {
			oldTargets, newTargets = append(oldTargets, pair.Old.Target), append(newTargets, pair.New.Target)
		}
	}
	if len(newTargets) == 0 || len(edited.Sources) == 0 {
		return nil
	}
	oldRunner, newRunner := edited.Runners()
	var before Linted
	after, err := c.request.Linter.Lint(newRunner, newTargets)
	if len(after.Faults) > 0 {
		before, _ = c.request.Linter.Lint(oldRunner, oldTargets) // a fault that cannot be shown to be old is listed
	}
	if err != nil {
		cause := finding.All(err)[0]
		c.note(finding.At(cause.Pos, "lint could not check all of the result: %s", cause.Cause).
			Then("fix that, and run `template-gen lint`"))
	}
	c.noteMissingSchemas(after)
	return slices.DeleteFunc(c.withoutOld(after.Faults, before.Faults), c.isListed)
}

func (c *conversion) noteMissingSchemas(linted Linted) {
	const help = "list the CRDs under `schemas` in template-gen.yaml, and run `template-gen lint`"
	var kinds []string
	for _, kind := range c.Rules.Kinds {
		if c.hasOld[kind] && slices.Contains(linted.NoSchema, manifest.ID{Group: kind.Group, Kind: kind.Name}) {
			kinds = append(kinds, kind.Name)
		}
	}
	switch {
	case !linted.HasSchemas:
		c.note(finding.New("not checked against the CRDs, because there are no schemas").Then(help))
	case len(kinds) > 0:
		names := strings.Join(kinds, ", ")
		c.note(finding.New("not checked against their CRDs, because they have no schema: %s", names).Then(help))
	}
}

// withoutOld drops the faults that were there before. A field may have a new name in
// a message, so the same line counts too. Each old fault excuses one.
func (c *conversion) withoutOld(faults, old []*finding.Finding) []*finding.Finding {
	sameCause := func(was, now *finding.Finding) bool { return was.Cause == now.Cause }
	samePlace := func(was, now *finding.Finding) bool { return c.isNowAt(was.Pos, now.Pos) }
	sameBoth := func(was, now *finding.Finding) bool { return sameCause(was, now) && samePlace(was, now) }
	for _, same := range []func(was, now *finding.Finding) bool{sameBoth, samePlace, sameCause} {
		var unexcused []*finding.Finding
		for _, now := range faults {
			i := slices.IndexFunc(old, func(was *finding.Finding) bool {
				return was.Rule == now.Rule && was.Severity <= now.Severity && same(was, now)
			})
			if i < 0 {
				unexcused = append(unexcused, now)
			} else {
				old = slices.Delete(old, i, i+1)
			}
		}
		faults = unexcused
	}
	return faults
}

func (c *conversion) isListed(fault *finding.Finding) bool {
	return slices.ContainsFunc(c.manual, func(place *finding.Finding) bool { return c.isNowAt(place.Pos, fault.Pos) })
}

// isNowAt reports whether the edits have moved a line to a position.
func (c *conversion) isNowAt(old, now finding.Pos) bool {
	return old.File == now.File && !c.files.IsGone(old) && c.files.NewPos(old).Line == now.Line
}

// asPlace words a fault as a place to fix. In a dry run, it points into the files as they are.
func (c *conversion) asPlace(fault *finding.Finding) *finding.Finding {
	place := *fault
	place.Cause, place.Fixes, place.Notes = "after the conversion: "+fault.Cause, nil, slices.Clone(fault.Notes)
	if c.IsDryRun {
		for _, pos := range place.Places() {
			*pos = c.files.OldPos(*pos)
		}
	}
	return place.AsWarning()
}
