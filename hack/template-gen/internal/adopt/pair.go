package adopt

import (
	"cmp"
	"context"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// style is the target keys in which all the pairs of one entry must agree.
type style struct {
	order                  survey.Order
	ignored                bool // committed: false
	remote, helm, envsubst bool
	keepsQuotes            bool
	header, profile        string
	group                  string // if it is not the one that the output's directory suggests
}

// pair is an output and how it is made. Its source is joined, or else one of dirs, file and run.
type pair struct {
	output  string
	dirs    []string
	joined  []string // the directories and files, if a file is among them
	file    string
	run     []string
	runFile string // what run writes into {out}, unless it prints the output
	style
	unrestricted    bool
	replace, values map[string]string

	nearness   float64 // of a stale file to the build
	anyReplace bool    // the file could not be compared, so its entry's replace decides
	inferred   bool    // there is no file, and the user did not name the pair either
	isSplit    bool    // the file has the same objects, and replace only puts back its placeholders
}

// sources are the directories and files that the output is made from, in order.
func (p *pair) sources() []string {
	switch {
	case p.joined != nil:
		return p.joined
	case p.file != "":
		return []string{p.file}
	}
	return p.dirs
}

// pairing is the pairs that were found so far. Each output has one source in each profile.
type pairing struct {
	*repository
	pairs       []*pair
	claimed     map[slot]*pair
	paired      map[string]bool    // the directories that have an output of their own
	used        map[string]bool    // those, and the parts of joined outputs
	unexpressed map[string]bool    // the outputs that the rules make in a way that no target can
	ruleDirs    map[string]bool    // the parents of the directories that rules build
	reasons     map[string]string  // by directory, why its output is among the unexpressed
	givenUp     []*finding.Finding // why each pair that was taken back does not build

	// editedElsewhere has the files of which the release rule edits a copy. Such a kustomization need not build.
	editedElsewhere map[string]bool

	// The config that is there.
	known   *plan.Plan
	kept    map[string]bool // its hand-written files
	listed  map[string]bool // its overlays without an output
	orphans []string

	skipped  []shell.Skipped
	warnings []*finding.Finding
}

type slot struct{ profile, output string }

func newPairing(r *repository) *pairing {
	return &pairing{
		repository: r, claimed: map[slot]*pair{},
		paired: map[string]bool{}, used: map[string]bool{}, unexpressed: map[string]bool{}, ruleDirs: map[string]bool{},
		reasons: map[string]string{}, kept: map[string]bool{}, listed: map[string]bool{},
		editedElsewhere: map[string]bool{},
	}
}

// gather goes through the evidence, from the strongest to the weakest.
func (f *pairing) gather(ctx context.Context, request Request) {
	if request.Rules != nil {
		f.takeRules(ctx, *request.Rules, request.Profile)
	}
	found := f.recipePairs(ctx)
	recipes := found.likely
	f.takeRecipes(slices.Concat(recipes, found.doubtful), f.matchesFile)
	f.choose(f.exactPairs())
	f.takeRecipes(recipes, f.isPlausible)
	f.takeConcatenations(false)
	f.choose(f.editedPairs())
	f.takeSplitTemplates()
	f.takeConcatenations(true)
	f.choose(f.namedPairs())
	f.takeCopies()
	for count := -1; count < len(f.pairs); { // an overlay may read an output that was just found
		count = len(f.pairs)
		f.takeRecipes(recipes, f.isPlausible)
		f.takeAbsentFiles(ctx)
	}
	f.takeRecipes(found.forRelease, func(p *pair) bool { return !f.used[p.dirs[0]] && f.isPlausible(p) })
	f.takeProfiles(recipes)
	for _, p := range f.pairs {
		f.hideCredentials(p)
	}
}

// respect takes what a config already has out of the search.
func (f *pairing) respect(p *plan.Plan) {
	for _, target := range slices.Concat(p.Targets, p.Inactive) {
		if target.IsBuildOnly() {
			f.listed[target.Output] = true
		} else if target.HasOutput() {
			own := style{profile: target.Entry.Profile, remote: target.Entry.Remote, helm: target.Entry.Helm}
			f.claim(&pair{output: target.Output, dirs: target.Sources, run: target.Entry.Run, style: own})
		}
	}
	for _, name := range keptFiles(p) {
		f.kept[name] = true
		f.claim(&pair{output: name})
	}
	f.known, f.orphans = p, p.Unclaimed(p.Targets)
}

func (f *pairing) warn(problem *finding.Finding) {
	f.warnings = append(f.warnings, problem.AsWarning())
}

func (f *pairing) take(p *pair) {
	f.pairs = append(f.pairs, p)
	f.claim(p)
}

func (f *pairing) claim(p *pair) {
	f.claimed[slot{p.profile, p.output}] = p
	for _, dir := range p.dirs {
		f.used[dir], f.paired[dir] = true, f.paired[dir] || len(p.sources()) == 1
	}
}

// giveUp takes a pair back.
func (f *pairing) giveUp(p *pair) {
	f.pairs = slices.DeleteFunc(f.pairs, func(other *pair) bool { return other == p })
	delete(f.claimed, slot{p.profile, p.output})
	if f.kept[p.output] {
		f.claim(&pair{output: p.output})
	}
	clear(f.used)
	clear(f.paired)
	for _, other := range f.claimed {
		f.claim(other)
	}
}

func (f *pairing) isClaimed(name string) bool { return f.claimed[slot{"", name}] != nil }

// unpaired lists the overlays that have no output yet.
func (f *pairing) unpaired() []*survey.Overlay {
	return slice.Filter(f.Overlays, func(o *survey.Overlay) bool { return !f.paired[o.Dir] })
}

// pairOf pairs a file with the overlays and files that it is joined from, and takes the file's header.
func (r *repository) pairOf(name string, in survey.Order, sources ...string) *pair {
	header, _ := shell.SplitHeader(r.Text[name])
	needs := r.NeedsOf(sources)
	p := &pair{output: name, unrestricted: needs.Unrestricted, style: style{
		order: in, ignored: r.Ignored[name], remote: needs.Remote, helm: needs.Helm, header: shell.HeaderKey(header),
	}}
	p.dirs = slice.Filter(sources, func(source string) bool { return r.ByDir[source] != nil })
	if len(p.dirs) < len(sources) {
		p.joined = sources
	}
	return p
}

// built is the text that a pair's sources give, without its header and its replacements.
func (r *repository) built(p *pair) string {
	textOf := func(name string) []byte { return []byte(cmp.Or(r.Text[name], r.BuildOf(name, p.order))) }
	return string(manifest.Join(slice.Map(p.sources(), textOf)...))
}

// needsOutside reports whether building a pair needs the network or a program, if only for an output that it reads.
func (f *pairing) needsOutside(p *pair) bool {
	return p.isOutside() || slices.ContainsFunc(p.sources(), f.readsOutside)
}

func (p *pair) isOutside() bool { return len(p.run) > 0 || p.remote || p.helm }

// readsOutside is needsOutside for one directory or file.
func (f *pairing) readsOutside(name string) bool {
	o := f.ByDir[name]
	if o != nil && o.NeedsOutside() {
		return true
	}
	lacksOutput := o != nil && o.Failure != nil && f.canBuild(o)
	for claim, p := range f.claimed {
		if claim.profile == "" && p.isOutside() && (p.output == name || o.HasRead(p.output) || lacksOutput) {
			return true
		}
	}
	return false
}
