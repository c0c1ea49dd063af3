package adopt

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// style is the target keys in which all the pairs of one entry must agree.
type style struct {
	order                  order
	ignored                bool // committed: false
	remote, helm, envsubst bool
	header, profile        string
}

// pair is an output and how it is made. It has one of dirs, file and run.
type pair struct {
	output  string
	dirs    []string
	file    string
	run     []string
	runFile string // what run writes into {out}, unless it prints the output
	style
	unrestricted    bool
	replace, values map[string]string

	anyReplace bool // the file could not be compared, so its entry's replace decides
	inferred   bool // there is no file, and the user did not name the pair either
}

// pairing is the pairs that were found so far. Each output has one source in each profile.
type pairing struct {
	*repository
	pairs       []*pair
	claimed     map[slot]*pair
	paired      map[string]bool // the directories that have an output of their own
	used        map[string]bool // those, and the parts of joined outputs
	unexpressed map[string]bool // the outputs that the rules make in a way that no target can
	ruleDirs    map[string]bool // the parents of the directories that rules build
	orphans     []string        // of the config that is there
	skipped     []shell.Skipped
	warnings    []*finding.Finding
}

type slot struct{ profile, output string }

func newPairing(r *repository) *pairing {
	return &pairing{
		repository: r, claimed: map[slot]*pair{},
		paired: map[string]bool{}, used: map[string]bool{}, unexpressed: map[string]bool{}, ruleDirs: map[string]bool{},
	}
}

// gather goes through the evidence, from the strongest to the weakest.
func (f *pairing) gather(ctx context.Context, request Request) {
	commands := f.readRecipes(ctx)
	if request.Rules != nil {
		f.takeRules(ctx, request.Rules, request.Profile, commands)
	}
	recipes, forRelease := f.recipePairs(ctx, commands)
	f.takeRecipes(recipes, f.matchesFile)
	f.choose(f.exactPairs())
	f.takeRecipes(recipes, f.isPlausible)
	f.takeConcatenations()
	f.choose(f.editedPairs())
	f.takeNamedFiles()
	f.takeCopies()
	for count := -1; count < len(f.pairs); { // an overlay may read an output that was just found
		count = len(f.pairs)
		f.takeRecipes(recipes, f.isPlausible)
		f.takeAbsentFiles(ctx)
	}
	f.takeRecipes(forRelease, func(p *pair) bool { return !f.used[p.dirs[0]] && f.isPlausible(p) })
	f.takeProfiles(recipes)
	for _, p := range f.pairs {
		f.hideCredentials(p)
	}
}

// respect takes what a config already has out of the search.
func (f *pairing) respect(p *plan.Plan) {
	for _, target := range slices.Concat(p.Targets, p.Inactive) {
		f.claim(&pair{output: target.Output, dirs: target.Sources, style: style{profile: target.Entry.Profile}})
	}
	for _, name := range p.Kept(p.Targets) {
		f.claim(&pair{output: name})
	}
	f.orphans = p.Unclaimed(p.Targets)
}

func (f *pairing) take(p *pair) {
	f.pairs = append(f.pairs, p)
	f.claim(p)
}

func (f *pairing) claim(p *pair) {
	f.claimed[slot{p.profile, p.output}] = p
	for _, dir := range p.dirs {
		f.used[dir], f.paired[dir] = true, f.paired[dir] || len(p.dirs) == 1
	}
}

func (f *pairing) isClaimed(name string) bool { return f.claimed[slot{"", name}] != nil }

// unpaired lists the overlays that have no output yet.
func (f *pairing) unpaired() []*overlay {
	return slices.DeleteFunc(slices.Clone(f.overlays), func(o *overlay) bool { return f.paired[o.dir] })
}

// pairOf pairs an overlay with a file, and takes the file's header.
func (r *repository) pairOf(o *overlay, name string, in order) *pair {
	header, _ := shell.SplitHeader(r.text[name])
	return &pair{
		output: name, dirs: []string{o.dir}, unrestricted: o.needs.Unrestricted,
		style: style{order: in, ignored: r.ignored[name], remote: o.needs.Remote, helm: o.needs.Helm, header: shell.HeaderKey(header)},
	}
}

// built is the text that a pair's sources give, without its header and its replacements.
func (r *repository) built(p *pair) string {
	parts := []string{r.text[p.file]}
	if len(p.dirs) > 0 {
		parts = nil
	}
	for _, dir := range p.dirs {
		parts = append(parts, r.buildOf(dir, p.order))
	}
	return strings.Join(parts, separator)
}

func (r *repository) buildOf(dir string, in order) string {
	if o := r.byDir[dir]; o != nil {
		return o.builtIn(in)
	}
	return ""
}

// needsOutside reports whether building a pair needs the network or a program.
func (f *pairing) needsOutside(p *pair) bool {
	if from := f.claimed[slot{"", p.file}]; from != nil && len(from.run) > 0 || len(p.run) > 0 {
		return true
	}
	return slices.ContainsFunc(p.dirs, func(dir string) bool {
		o := f.byDir[dir]
		return o != nil && (o.needsOutside() || o.failure != nil && slices.ContainsFunc(f.pairs, func(p *pair) bool { return len(p.run) > 0 }) && f.canBuild(o))
	})
}

// flavorStem starts the name of every template that clusterctl finds by flavor.
const flavorStem = "cluster-template"

func isFlavorName(name string) bool { return strings.HasPrefix(path.Base(name), flavorStem) }

// isTemplateName reports whether a file or a directory is named as clusterctl names templates.
func isTemplateName(name string) bool {
	return isFlavorName(name) || strings.HasPrefix(path.Base(name), "clusterclass") || strings.HasPrefix(path.Base(name), "cluster-class")
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
