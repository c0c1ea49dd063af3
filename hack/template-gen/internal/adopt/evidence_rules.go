package adopt

import (
	"context"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// This file turns shell commands into pairs.

// earlierProfile is the profile of a pair whose output a later command overwrites.
const earlierProfile = "earlier"

func (r *repository) project(env map[string]string) shell.Project {
	return shell.Project{Files: r.tree, Env: env, Original: r.original, Build: func(dir string, flags shell.Flags) string {
		return r.buildOf(dir, orderOf(flags))
	}}
}

// original finds the committed template behind one in a release directory. A release ships
// templates/, so a recipe that reads out/cluster-template.yaml can read the file there instead.
func (r *repository) original(name string) string {
	shipped := path.Join("templates", path.Base(name))
	text, isShipped := r.text[shipped]
	if own, onDisk := r.text[name]; releaseDir.MatchString(name) && isTemplateName(name) && isShipped && !r.ignored[shipped] && (!onDisk || own == text) {
		return shipped
	}
	return name
}

func orderOf(flags shell.Flags) order {
	if flags.SourceOrder {
		return asWritten
	}
	return sorted
}

// takeRules takes every pair that the user's rules state.
func (f *pairing) takeRules(ctx context.Context, given *Rules, profile string, recipes []recipe) {
	project := f.project(nil)
	if i := slices.IndexFunc(recipes, func(r recipe) bool { return r.dir == given.Dir }); i >= 0 {
		project.Env = recipes[i].env // make -n does not print what it exports
	}
	found, skipped := project.Read(ctx, given.Dir, given.Name, project.Relocate(given.Text))
	pairs := f.pairsOf(ctx, found)
	if f.skipped = skipped; len(pairs) == 0 {
		f.warnings = append(f.warnings, noRules(nil).AsWarning())
	}
	for _, p := range pairs {
		if p.envsubst { // the file shows the values that came from the environment
			if values := filledValues(f.built(p), f.body(p.output)); len(p.replace) == 0 && len(values) > 0 {
				p.envsubst, p.values, p.replace = false, nil, values
			}
		}
		if profile != "" {
			p.profile = profile
		}
		switch other := f.claimed[slot{p.profile, p.output}]; {
		case other == nil:
			f.take(p)
		case len(p.dirs) > 0 && !slices.Equal(other.dirs, p.dirs):
			f.warnings = append(f.warnings, finding.In(p.output, "the rules also build this file from %s, but it has an entry already", p.dirs[0]).
				Then("run `template-gen init --update --profile NAME` with just those rules, to add them as a profile").AsWarning())
		}
	}
}

func (f *pairing) pairsOf(ctx context.Context, found []shell.Rule) (pairs []*pair) {
	var outputs []string
	for _, rule := range found {
		outputs = append(outputs, rule.Output)
	}
	f.askGit(ctx, outputs)
	for _, rule := range found {
		for _, dir := range rule.Dirs {
			f.ruleDirs[path.Dir(dir)] = true
		}
		if rule.Problem != "" || !isOutputName(rule.Output) {
			f.unexpressed[rule.Output] = true
			continue
		}
		p := &pair{
			output: rule.Output, dirs: rule.Dirs, file: rule.File, run: rule.Run, runFile: rule.RunFile,
			unrestricted: rule.Unrestricted, replace: rule.Replace, values: rule.Values,
			style: style{order: orderOf(rule.Flags), ignored: f.ignored[rule.Output], helm: rule.Helm, envsubst: rule.Envsubst, header: rule.Header},
		}
		for _, dir := range rule.Dirs {
			if o := f.byDir[dir]; o != nil {
				p.unrestricted, p.remote, p.helm = p.unrestricted || o.needs.Unrestricted, p.remote || o.needs.Remote, p.helm || o.needs.Helm
			}
		}
		if rule.Overwritten {
			p.profile = earlierProfile
		}
		pairs = append(pairs, p)
	}
	return pairs
}
