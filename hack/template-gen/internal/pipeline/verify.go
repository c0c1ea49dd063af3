package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Status is verify's verdict on one file. The words are part of the JSON report.
type Status string

// The verdicts.
const (
	Current     Status = "current"
	Stale       Status = "stale"
	Formatting  Status = "formatting" // the same objects, in other bytes
	Missing     Status = "missing"
	Orphan      Status = "orphan"
	Uncommitted Status = "uncommitted" // built, and not compared
	Kept        Status = "kept"        // hand-written, so there is nothing to compare
	NoOutput    Status = "no-output"   // built, and the entry has no `to`
	Failed      Status = "failed"
)

// Check is the verdict on one file.
type Check struct {
	Path   string
	Status Status
	Result *Result      // nil for an orphan
	Diff   *diff.Result // from the committed file to the fresh one, if they differ
}

// Verification is what verify found.
type Verification struct {
	Checks           []Check
	IgnoreFormatting bool
	Warnings         []*finding.Finding
	Err              error // every target that could not be checked
}

// Fails reports whether a check makes verify exit with 1.
func (v *Verification) Fails(check Check) bool {
	if check.Status == Formatting {
		return !v.IgnoreFormatting
	}
	return slices.Contains([]Status{Stale, Missing, Orphan}, check.Status)
}

// Differs reports whether any check fails.
func (v *Verification) Differs() bool { return slices.ContainsFunc(v.Checks, v.Fails) }

// Verify builds targets and compares them with their files. It writes nothing in the project.
func (r *Runner) Verify(ctx context.Context, targets []*plan.Target, ignoreFormatting bool) (*Verification, error) {
	project, err := output.Open(r.Plan.Tree.Root())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	results, err := r.Run(ctx, targets)
	if err != nil {
		return nil, err
	}
	found := &Verification{IgnoreFormatting: ignoreFormatting}
	checkOne := func(result *Result) Check { return r.check(ctx, project, result) }
	found.Checks, err = Each(ctx, r.options.Jobs, results, checkOne)
	if err != nil {
		return nil, err
	}
	found.Warnings, found.Err = Problems(slice.Map(found.Checks, func(check Check) *Result { return check.Result }))

	// What a broken target reads is unknown, so files may be named here that it needs.
	orphans, _ := r.orphans(ctx, slice.Filter(targets, func(t *plan.Target) bool { return t.Entry.Committed }))
	for _, orphan := range orphans {
		found.Checks = append(found.Checks, Check{Path: orphan, Status: Orphan})
	}
	return found, ctx.Err()
}

func (r *Runner) check(ctx context.Context, project *output.Dir, result *Result) Check {
	name := result.Target.Output
	verdict := func(status Status) Check { return Check{Path: name, Status: status, Result: result} }
	failure := func(err error) Check {
		failed := &Result{Target: result.Target, Warnings: result.Warnings, Errors: finding.All(err)}
		return Check{Path: name, Status: Failed, Result: failed}
	}
	switch {
	case result.Failed():
		return verdict(Failed)
	case result.Target.IsKept():
		return verdict(Kept)
	case !result.Target.HasOutput():
		return verdict(NoOutput)
	}
	if err := project.Check(name); err != nil {
		return failure(err)
	}
	if !result.Target.Entry.Committed {
		return verdict(Uncommitted)
	}
	committed, err := r.Plan.Tree.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return verdict(Missing)
	case err != nil:
		return failure(finding.In(name, "cannot be read: %s", finding.Reason(err)).
			Then("delete the file, and run `template-gen generate`"))
	case r.isCurrent(ctx, committed.Data, result):
		return verdict(Current)
	}
	status, difference := r.judgeDifference(ctx, committed.Data, result)
	return Check{Path: name, Status: status, Result: result, Diff: difference}
}

// judgeDifference tells a stale file from one that is only formatted differently.
func (r *Runner) judgeDifference(ctx context.Context, file []byte, result *Result) (Status, *diff.Result) {
	name, entry, clean := result.Target.Output, result.Target.Entry, manifest.Clean(file)
	difference := compareOutputs(result.Target, file, result.Data, diff.Options{QuotesCount: entry.KeepsQuotes()})
	switch {
	case difference.Differs() && bytes.Equal(clean, manifest.Clean(result.Data)):
		return Stale, diff.Unexplained(name, "its line endings or its byte order mark differ")
	case result.Target.IsPage():
		return Stale, difference
	case difference.Differs() && r.HasOutsideValues() && r.HidesValues():
		return Stale, r.redactedDiff(ctx, file, result, difference)
	case difference.Differs():
		return Stale, difference
	case !bytes.HasPrefix(clean, manifest.Clean([]byte(entry.HeaderLines()))):
		return Stale, diff.Unexplained(name, "it does not start with the header that the config sets")
	case result.Private && r.HidesValues():
		return Formatting, &diff.Result{} // its notes name objects
	}
	return Formatting, difference
}

// isCurrent compares a file on disk with a result. It allows for the CRLF and the BOM
// that git and editors add on Windows, but not where an older source may have put them there.
func (r *Runner) isCurrent(ctx context.Context, file []byte, result *Result) bool {
	if bytes.Equal(file, result.Data) {
		return true
	}
	target, clean := result.Target, manifest.Clean(file)
	if !bytes.Equal(clean, manifest.Clean(result.Data)) {
		return false
	}
	isCopy := target.IsFile() && target.Entry.Processor == ""
	isWindowsCheckout := !bytes.Equal(result.Built, manifest.Clean(result.Built))
	isText := target.IsKustomized() || target.IsPage() || manifest.IsYAMLName(target.Output)
	if !isCopy && bytes.Equal(clean, result.Data) && (isText || isWindowsCheckout) {
		return true
	}
	return r.Plan.Tree.SameInGit(ctx, target.Output, file, result.Data)
}
