// Package adopt writes the config of a repository that already has overlays or templates.
//
// A pair is an output and what that output is made from. init works in five steps, and
// never runs a program of the repository:
//
//   - Package survey lists the files, and builds each kustomization.
//   - pair.go collects pairs from each kind of evidence. Each kind has an evidence_*.go file.
//   - fold.go groups the pairs into entries with globs, and outputless.go the overlays that are left.
//   - schemas.go and package releaserule work out those two sections, and text.go spells it all.
//   - draft.go checks that the config gives exactly those pairs, and that verify can run it.
//
// Packages makefile and shell tell what the repository's commands would do.
package adopt

import (
	"context"
	"maps"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Request is what init was asked to do.
type Request struct {
	Config  string        // the config's name
	Update  bool          // add to the config that is there
	Rules   *shell.Script // the commands with which the repository generates its files, or nil
	Profile string        // for the entries that come from Rules
	Options pipeline.Options
}

// Adoption is what init did and found. All of it is about the entries that it added.
type Adoption struct {
	Updated    bool     // the config was there before
	Written    []string // the config, and the files of a new project
	Entries    int      // those with outputs
	Sections   []string // the top-level keys that were written, besides targets
	Outputs    []string
	Outputless []string // the overlays that got an entry without an output
	Kept       []string

	Stale       []string // verify fails for these
	Reformatted []string // those of Stale that have the right objects
	Missing     []string // those of Stale that do not exist
	Inferred    []string // there was no file to compare these with
	Values      []string // the names of the values that the user must supply
	Unchecked   []string // building these needs the network or a program

	Untried       int      // the overlays that got no entry, because they need the network or helm
	ReleaseRule   string   // the file from which the release section was read, or ""
	ReleaseValues []string // the names of the values that only CI knows

	Unknown   []UnknownOutput
	Unsourced []string // the files that e2e configs name, and whose source is unknown
	Skipped   []shell.Skipped
	Warnings  []*finding.Finding
}

// UnknownOutput is an overlay for which init found no output.
type UnknownOutput struct {
	Dir        string
	IsTemplate bool   // it builds a cluster template, and so is likely to have an output
	Reason     string // why no entry can write what the repository's commands write
}

// Init writes or extends the config of the project in files. It changes no other file.
func Init(ctx context.Context, files *tree.Tree, request Request) (*Adoption, error) {
	before, err := openConfig(files, request)
	if err != nil {
		return nil, err
	}
	project, err := output.Open(files.Root())
	if err != nil {
		return nil, err
	}
	defer project.Close()

	repo := openRepository(ctx, files)
	found := newPairing(repo)
	if found.isEmpty() && request.Rules == nil && !request.Update {
		return scaffold(ctx, repo, project, request)
	}
	if err := repo.Build(ctx, request.Options); err != nil {
		return nil, err
	}
	found.respect(before.plan)
	found.gather(ctx, request)

	final, err := found.workingDraft(ctx, before, request)
	if err != nil {
		return nil, err
	}
	done := found.adoption(before, final)
	if string(final.text) == before.text {
		return done, nil
	}
	done.Written = []string{before.name}
	return done, project.WriteAll(map[string][]byte{before.name: final.text})
}

func (f *pairing) adoption(before *configFile, d *draft) *Adoption {
	done := &Adoption{
		Updated: before.text != "", Sections: d.sections(), Unsourced: f.unsourced(), Skipped: f.skipped,
		Warnings:    slices.Concat(f.warnings, f.failures(), d.releaseWarnings(before)),
		ReleaseRule: d.release.From, ReleaseValues: d.release.Values(),
	}
	for _, e := range d.entries {
		done.addEntry(e)
	}
	for _, p := range f.pairs {
		switch {
		case p.profile != "":
		case f.needsOutside(p):
			done.Unchecked = append(done.Unchecked, p.output)
		case p.inferred:
			done.Inferred = append(done.Inferred, p.output)
		}
	}
	for _, o := range d.unknown {
		done.Unknown = append(done.Unknown, UnknownOutput{o.Dir, o.IsTemplate(), f.reasons[o.Dir]})
		switch {
		case !f.readsOutside(o.Dir):
		case slices.Contains(done.Outputless, o.Dir):
			done.Unchecked = append(done.Unchecked, o.Dir)
		default:
			done.Untried++
		}
	}
	was := keptFiles(before.plan)
	done.Kept = slice.Without(keptFiles(d.plan), func(name string) bool { return slices.Contains(was, name) })
	done.addChecks(d.verified, f.claimed)
	return done
}

func (a *Adoption) addEntry(e *entry) {
	a.Outputless = append(a.Outputless, e.outputless...)
	a.Entries += oneIf(len(e.pairs) > 0)
	a.Outputs = append(a.Outputs, slice.Map(e.pairs, func(p *pair) string { return p.output })...)
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		if e.values[name] == "" && !slices.Contains(a.Values, name) {
			a.Values = append(a.Values, name)
		}
	}
}

func (a *Adoption) addChecks(verified *pipeline.Verification, pairs map[slot]*pair) {
	for _, check := range verified.Checks {
		if verified.Fails(check) {
			a.Stale = append(a.Stale, check.Path)
		}
		// verify cannot compare the objects of a template that is YAML only once it is filled in, but init did.
		p := pairs[slot{"", check.Path}]
		switch {
		case check.Status == pipeline.Formatting, check.Status == pipeline.Stale && p != nil && p.isSplit:
			a.Reformatted = append(a.Reformatted, check.Path)
		case check.Status == pipeline.Missing:
			a.Missing = append(a.Missing, check.Path)
		}
	}
}

func keptFiles(p *plan.Plan) []string {
	own := slice.Map(slice.Filter(p.Targets, (*plan.Target).IsKept), func(t *plan.Target) string { return t.Output })
	return slice.Unique(append(p.Kept(p.Targets), own...))
}
