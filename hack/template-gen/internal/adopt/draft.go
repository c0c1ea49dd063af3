package adopt

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/releaserule"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// draft is a config that init may write.
type draft struct {
	entries []*entry
	unknown []*survey.Overlay // whose output is unknown, with or without an entry
	untried []*entry          // for the overlays that need the network or helm, which get a comment
	copies  []*pair           // further copies of outputs, which get a comment
	schemas []string
	release releaserule.Section

	text     []byte
	plan     *plan.Plan
	verified *pipeline.Verification // of the new targets that can be built here
}

// workingDraft returns a config that verify can run. It leaves out, with a warning, what makes verify fail to build.
func (f *pairing) workingDraft(ctx context.Context, before *configFile, request Request) (*draft, error) {
	rule := f.readReleaseRule(ctx, before, request)
	for {
		d, err := f.draft(before, rule, true)
		if err != nil { // the planner reads a glob differently, which cannot happen without globs
			d, err = f.draft(before, rule, false)
		}
		if err != nil {
			return nil, err
		}
		if len(d.plan.Config.Targets) == 0 {
			return nil, f.nothingToBuild(request)
		}
		strict := *d.plan.Config
		strict.Profile = request.Profile
		if _, err := plan.New(&strict, f.Tree); err != nil {
			return nil, err
		}
		d.verified, err = pipeline.New(d.plan, request.Options).Verify(ctx, f.checkable(d), false)
		if err != nil || d.verified.Err == nil {
			return d, err
		}
		if !f.leaveOutFailures(d.verified) {
			return nil, d.verified.Err
		}
	}
}

func (f *pairing) draft(before *configFile, rule *releaserule.Rule, withGlobs bool) (*draft, error) {
	d := &draft{entries: fold(f, withGlobs), copies: f.furtherCopies()}
	if err := d.replan(f, before); err != nil {
		return nil, err
	}
	if err := d.checkPairs(); err != nil {
		return nil, err
	}
	d.keepHandWritten(f)
	if err := d.replan(f, before); err != nil {
		return nil, err
	}
	d.schemas, d.release = f.schemas(before), rule.Section(d.plan)
	d.addOutputless(f, before, withGlobs)
	return d, d.replan(f, before)
}

func (d *draft) replan(f *pairing, before *configFile) (err error) {
	d.text, err = before.with(d, f)
	if err != nil {
		return err
	}
	cfg, err := config.Parse(before.name, d.text)
	if err != nil {
		return err
	}
	d.plan, err = plan.Partial(cfg, f.Tree)
	return err
}

// targetsOf returns what the planner makes of one of the new entries, which come last.
func (d *draft) targetsOf(index int) []*plan.Target {
	entries := d.plan.Config.Targets
	own := &entries[len(entries)-len(d.entries)+index]
	all := slices.Concat(d.plan.Targets, d.plan.Inactive)
	return slice.Filter(all, func(target *plan.Target) bool { return target.Entry == own })
}

// checkPairs fails unless each new entry gives exactly its pairs.
func (d *draft) checkPairs() error {
	for i, e := range d.entries {
		own := d.targetsOf(i)
		if len(own) != len(e.pairs) || !slice.All(own, e.has) {
			return finding.In(e.pairs[0].output, "init cannot write a config entry that builds exactly this output").
				Then("write the config by hand")
		}
	}
	return nil
}

// keepHandWritten lists each hand-written template, and each file that would be an orphan, under keep.
func (d *draft) keepHandWritten(f *pairing) {
	kept := map[string]bool{}
	isKept := func(name string) bool { return kept[name] }
	for i, e := range d.entries {
		wanted := slice.Unique(slices.Concat(e.keep, d.plan.Unclaimed(d.targetsOf(i))))
		e.keep = slice.Without(wanted, isKept)
		maps.Copy(kept, slice.Set(e.keep))
	}
	var rest []string
	for _, name := range slice.Without(f.handWritten(), isKept) {
		beside := slice.Find(d.entries, func(e *entry) bool {
			return e.from != "" && e.profile == "" && path.Dir(e.to) == path.Dir(name)
		})
		if beside != nil {
			beside.keep = append(beside.keep, name)
		} else {
			rest = append(rest, name)
		}
	}
	d.entries = append(d.entries, keepEntries(rest, d.plan)...)
}

// checkable returns the new targets that can be built offline and without running a program.
func (f *pairing) checkable(d *draft) (targets []*plan.Target) {
	for _, p := range f.pairs {
		if p.profile == "" && !f.needsOutside(p) {
			targets = append(targets, d.plan.Producer(p.output))
		}
	}
	for _, target := range slice.Filter(d.plan.Targets, (*plan.Target).IsBuildOnly) {
		if f.ByDir[target.Output] != nil && !f.listed[target.Output] && !f.readsOutside(target.Output) {
			targets = append(targets, target)
		}
	}
	return targets
}

// leaveOutFailures takes back the targets that do not build, and reports whether there were any to take back.
func (f *pairing) leaveOutFailures(verified *pipeline.Verification) (tookAny bool) {
	for _, check := range verified.Checks {
		if check.Status != pipeline.Failed {
			continue
		}
		cause := check.Result.Errors[0]
		if o := f.ByDir[check.Path]; check.Result.Target.IsBuildOnly() && !o.IsLeftOut {
			o.Failure, o.IsLeftOut, tookAny = cause, true, true
		} else if p := f.claimed[slot{"", check.Path}]; slices.Contains(f.pairs, p) {
			f.giveUp(p)
			f.givenUp, tookAny = append(f.givenUp, finding.Reaching(p.output, []*finding.Finding{cause})...), true
		}
	}
	return tookAny
}

// failures warns of what was left out because it does not build.
func (f *pairing) failures() []*finding.Finding {
	causes := slices.Clone(f.givenUp)
	for _, o := range f.Overlays {
		if !f.used[o.Dir] && !f.listed[o.Dir] && !f.canBuild(o) && f.mayHaveOutput(o) &&
			!f.editedElsewhere[o.Failure.Pos.File] {
			causes = append(causes, finding.Reaching(o.Dir, []*finding.Finding{o.Failure})...)
		}
	}
	causes = finding.Merge(causes)
	for _, cause := range causes {
		cause.Notes = slices.Clone(cause.Notes)
		for _, name := range cause.Targets {
			cause.Noting(finding.Pos{}, "left out: %s", name)
		}
		if f.mustBeFilledIn(cause.Pos) {
			cause.Noting(finding.Pos{}, "this line has a placeholder; %s", fillInReason)
		}
		cause.AsWarning().Targets = nil
	}
	for _, name := range f.Unfilled {
		causes = append(causes, finding.In(name, "is left out: %s", fillInReason).
			Then("commit a kustomization that builds as it is").AsWarning())
	}
	return causes
}

// nothingToBuild is the error for a config that would have no targets, which no command could use.
func (f *pairing) nothingToBuild(request Request) error {
	problem := finding.New("init found no template, and no overlay that builds, so it wrote no config").
		Then("fix an overlay, and run init again")
	if request.Rules != nil {
		problem = noRules(f.skipped)
	}
	return finding.Join(append(f.failures(), problem))
}
