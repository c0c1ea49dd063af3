package split

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// placeFor chooses where the sources of a directory's templates go, and returns what is there already.
func (r AdoptRequest) placeFor(p *plan.Plan, set []Input, sets int) (string, Existing) {
	dir := path.Dir(set[0].File)
	home := overlaysOf(p, dir)
	if home != "" && !r.Flat && (r.Out == "" || r.Out == home) {
		existing := Existing{}
		for _, name := range p.Tree.Glob(configedit.Literal(home) + "/**") {
			if file, err := p.Tree.Read(name); err == nil {
				existing[strings.TrimPrefix(name, home+"/")] = file.Data
			}
		}
		if names, err := flavorNames(set, false); err == nil && !slices.ContainsFunc(names, existing.has) {
			return home, existing
		}
	}
	switch {
	case r.Out == "":
		return freeDirFor(p, dir), nil
	case sets > 1:
		return path.Join(r.Out, dir), nil
	}
	return r.Out, nil
}

// overlaysOf returns the directory that has the overlays of most of a directory's generated templates, or "".
func overlaysOf(p *plan.Plan, templates string) string {
	var homes []string
	for _, t := range plan.Generated(p.Targets) {
		if t.Entry.From != "" && path.Dir(t.Output) == templates && path.Dir(t.Sources[0]) != "." {
			homes = append(homes, path.Dir(t.Sources[0]))
		}
	}
	if len(homes) == 0 {
		return ""
	}
	return slices.MaxFunc(slice.GroupBy(homes, path.Clean), func(a, b []string) int { return len(a) - len(b) })[0]
}

// freeDirFor chooses a directory that does not exist, since an entry may build all that is in one that does.
func freeDirFor(p *plan.Plan, templates string) string {
	dir := path.Join(templates, "kustomize")
	if templates == "templates" && !p.Tree.IsDir("kustomize") {
		return "kustomize" // where a project without a config has them
	}
	for p.Tree.IsDir(dir) {
		dir += "-split"
	}
	return dir
}

// sources returns the new directories' files and the edited config.
func (a *Adoption) sources(ctx context.Context, p *plan.Plan, options pipeline.Options) (map[string][]byte, error) {
	files := map[string][]byte{}
	scopeOf := func(template string) Scope { return scopeIn(p, template) }
	var first configedit.Edit
	for _, s := range a.Splits {
		for name, data := range s.paths() {
			files[path.Join(s.Dir, name)] = data
		}
		first.Unkeep = append(first.Unkeep, slice.Map(s.Flavors, func(f *Flavor) string { return f.Template.File })...)
		if !s.joinsOthers {
			first.Targets = append(first.Targets, s.Entries(s.Flavors, scopeOf)...)
		}
	}
	var err error
	files[p.Config.File], err = first.Apply(p)
	if err != nil {
		return nil, err
	}
	for _, s := range slice.Filter(a.Splits, func(s Placed) bool { return s.joinsOthers }) {
		joined, err := change.Replanned(p, files)
		if err != nil {
			return nil, err
		}
		files[p.Config.File], err = s.joiningEdit(ctx, pipeline.New(joined, options), scopeOf).Apply(joined)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// scopeIn returns the scope that a template had. One that the config does not list joins the others in its directory.
func scopeIn(p *plan.Plan, template string) Scope {
	for _, targets := range slice.GroupBy(p.Targets, func(t *plan.Target) *config.Entry { return t.Entry }) {
		if slices.Contains(keptBy(p, targets), template) {
			return scopeOfEntry(targets[0].Entry)
		}
	}
	for _, t := range plan.Generated(p.Targets) {
		if path.Dir(t.Output) == path.Dir(template) {
			return scopeOfEntry(t.Entry)
		}
	}
	return Scope{}
}

func scopeOfEntry(entry *config.Entry) Scope { return Scope{entry.Group, entry.Profile} }

// joiningEdit leaves a new flavor to an entry whose glob matches it, if that generates its template
// as it is. Any other flavor gets an entry of its own, and the globs skip it.
func (s Placed) joiningEdit(ctx context.Context, runner *pipeline.Runner, scopeOf func(string) Scope) configedit.Edit {
	joining := configedit.Edit{Exclude: map[*config.Entry][]string{}}
	var apart []*Flavor
	for _, f := range s.Flavors {
		dir, file := path.Join(s.Dir, f.Dir), f.Template.File
		producer := runner.Plan.Producer(file)
		isSuited := producer != nil && scopeOf(file) == scopeOfEntry(producer.Entry) &&
			f.Template.isKeptBy(runner.Result(ctx, producer))
		if !isSuited {
			apart = append(apart, f)
		}
		for _, t := range slices.Concat(runner.Plan.Targets, runner.Plan.Inactive) {
			if slices.Contains(t.Sources, dir) && (!isSuited || t.Output != file) {
				joining.Exclude[t.Entry] = append(joining.Exclude[t.Entry], dir)
			}
		}
	}
	joining.Targets = s.Entries(apart, scopeOf)
	return joining
}

// isKeptBy reports whether a target's result has all that matters of the template.
func (t *Template) isKeptBy(result *pipeline.Result) bool {
	generated, err := ReadTemplate(t.File, t.withOwnBlocks(result.Data))
	hasQuotes := err == nil && generated.QuotesVariable() == t.QuotesVariable()
	hasVariables := len(t.variableChanges(result.Data)) == 0
	return result.Target.Entry.Committed && hasQuotes && hasVariables && t.checkOutput(result.Data) == nil
}
