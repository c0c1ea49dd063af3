// Package adopt writes the config of a repository that already has overlays.
//
// A pair is an output and what that output is made from. init works in four steps, and
// never runs a program of the repository:
//
//   - survey.go and overlay.go list the files, and build each kustomization.
//   - pair.go collects pairs from each kind of evidence. Each kind has an evidence_*.go file.
//   - fold.go groups the pairs into entries with globs, and text.go writes them as YAML.
//   - prove.go checks that the config gives exactly those pairs, before it is written.
package adopt

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Request is what init was asked to do.
type Request struct {
	Config  string // the config's name
	Update  bool   // add to the config that is there
	Rules   *Rules // nil if none were given
	Profile string // for the entries that come from Rules
	Options pipeline.Options
}

// Rules are the shell commands with which a repository generates its files.
type Rules struct {
	Name string // within the project, or "" for stdin
	Dir  string // where the commands start
	Text string
}

// Adoption is what init did and found. All of it is about the entries that it added.
type Adoption struct {
	Config   string
	Updated  bool     // the config was there before
	Written  []string // the config, and the files of a new project
	Entries  int
	Sections []string // the top-level keys that were written, besides targets
	Outputs  []string
	Kept     []string

	Stale       []string // verify fails for these
	Reformatted []string // those of Stale that have the right objects
	Missing     []string // those of Stale that do not exist
	Inferred    []string // there was no file to compare these with
	Values      []string // the names of the values that the user must supply
	Unchecked   []string // building these needs the network or a program

	Suggestions []string // the overlays whose output is unknown
	Unsourced   []string // the files that e2e configs name, and whose source is unknown
	Skipped     []shell.Skipped
	Warnings    []*finding.Finding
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

	repo := survey(ctx, files)
	if len(repo.overlays) == 0 && len(newPairing(repo).handWritten()) == 0 && request.Rules == nil && !request.Update {
		return scaffold(ctx, repo, project, request)
	}
	if err := repo.build(ctx, request.Options); err != nil {
		return nil, err
	}
	found := newPairing(repo)
	found.respect(before.plan)
	found.gather(ctx, request)

	addition := &addition{entries: fold(found, true)}
	planned, err := prove(found, before, addition)
	if err != nil { // the planner reads a glob differently, which cannot happen without globs
		addition.entries = fold(found, false)
		if planned, err = prove(found, before, addition); err != nil {
			return nil, err
		}
	}
	addition.schemas, addition.release = repo.schemas(), repo.release(planned)
	addition.suggestions = suggest(found, addition.entries)
	before.dropKnown(addition)
	if request.Rules != nil && !request.Update && len(addition.entries)+len(addition.suggestions) == 0 {
		return nil, noRules(found.skipped)
	}
	text, err := before.with(addition)
	if err != nil {
		return nil, err
	}
	if _, err := config.Parse(before.name, text); err != nil {
		return nil, err
	}
	done := found.adoption(before, addition, planned)
	if err := done.verify(ctx, planned, found, request.Options); err != nil || string(text) == before.text {
		return done, err
	}
	done.Written = []string{before.name}
	return done, project.Write(before.name, text, 0o666)
}

func noRules(skipped []shell.Skipped) *finding.Finding {
	problem := finding.New("none of these commands writes a file that template-gen can build").
		Then("pass the commands that build the templates, as in `make -nB templates | template-gen init --rules -`")
	for _, line := range skipped {
		problem.Noting(finding.Pos{}, "line %d: %s: %s", line.Line, line.Text, strings.Join(line.Reasons, "; "))
	}
	return problem
}

// exists counts a dangling link too.
func exists(files *tree.Tree, name string) bool {
	_, err := os.Lstat(files.Abs(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (f *pairing) adoption(before *configFile, added *addition, planned *plan.Plan) *Adoption {
	done := &Adoption{
		Config: before.name, Updated: before.text != "", Sections: added.sections(),
		Unsourced: f.unsourced(), Skipped: f.skipped, Warnings: append(f.warnings, f.failures()...),
	}
	for _, e := range added.entries {
		if len(e.pairs) > 0 {
			done.Entries++
		}
		for _, p := range e.pairs {
			done.Outputs = append(done.Outputs, p.output)
		}
		for _, name := range slices.Sorted(maps.Keys(e.values)) {
			if e.values[name] == "" && !slices.Contains(done.Values, name) {
				done.Values = append(done.Values, name)
			}
		}
	}
	was := keptFiles(before.plan)
	done.Kept = slices.DeleteFunc(keptFiles(planned), func(name string) bool { return slices.Contains(was, name) })
	for _, s := range added.suggestions {
		done.Suggestions = append(done.Suggestions, s.dirs...)
	}
	return done
}

func keptFiles(p *plan.Plan) []string {
	kept := p.Kept(p.Targets)
	for _, target := range p.Targets {
		if target.IsKept() {
			kept = append(kept, target.Output)
		}
	}
	slices.Sort(kept)
	return kept
}

// verify runs the check that the user will run, on the new targets that can be built here.
func (a *Adoption) verify(ctx context.Context, p *plan.Plan, found *pairing, options pipeline.Options) error {
	var targets []*plan.Target
	for _, pair := range found.pairs {
		switch {
		case pair.profile != "":
		case found.needsOutside(pair):
			a.Unchecked = append(a.Unchecked, pair.output)
		default:
			targets = append(targets, p.Producer(pair.output))
			if pair.inferred {
				a.Inferred = append(a.Inferred, pair.output)
			}
		}
	}
	verified, err := pipeline.New(p, options).Verify(ctx, targets, false)
	if err != nil {
		return err
	}
	for _, check := range verified.Checks {
		if verified.Fails(check) {
			a.Stale = append(a.Stale, check.Path)
		}
		switch check.Status { //nolint:exhaustive // the others need no words of their own
		case pipeline.Formatting:
			a.Reformatted = append(a.Reformatted, check.Path)
		case pipeline.Missing:
			a.Missing = append(a.Missing, check.Path)
		}
	}
	for _, problem := range finding.All(verified.Err) {
		a.Warnings = append(a.Warnings, problem.AsWarning())
	}
	return nil
}
