package adopt

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file turns shell commands into pairs.

// earlierProfile is the profile of a pair whose output a later command overwrites.
const earlierProfile = "earlier"

func noRules(skipped []shell.Skipped) *finding.Finding {
	problem := finding.New("none of these commands writes a file that template-gen can build").
		Then("pass the commands that build the templates, as in `make -nB templates | template-gen init --rules -`")
	for _, line := range skipped {
		problem.Noting(finding.Pos{}, "line %d: %s: %s", line.Line, line.Text, strings.Join(line.Reasons, "; "))
	}
	return problem
}

// original finds the committed template behind one in a release directory. A release ships
// templates/, so a recipe that reads out/cluster-template.yaml can read the file there instead.
func (r *repository) original(name string) string {
	shipped := path.Join("templates", path.Base(name))
	text, isShipped := r.Text[shipped]
	own, onDisk := r.Text[name]
	isReleased := releaseDir().MatchString(name) && survey.IsTemplateName(name)
	if isReleased && isShipped && !r.Ignored[shipped] && (!onDisk || own == text) {
		return shipped
	}
	return name
}

// takeRules takes every pair that the user's rules state.
func (f *pairing) takeRules(ctx context.Context, given shell.Script, profile string) {
	if read, err := f.commands.Makefile(ctx, makefile.Call{Dir: given.Dir}); err == nil {
		given.Env = read.Exports() // make -n does not print them
	}
	given.Text = f.commands.Relocate(given.Text)
	result := f.commands.Read(ctx, given)
	f.noteReasons(result.Rules)
	pairs := f.pairsOf(ctx, result.Rules)
	f.skipped = result.Skipped
	if len(pairs) == 0 {
		f.warn(noRules(nil))
	}
	for _, p := range pairs {
		if p.envsubst { // the file shows the values that came from the environment
			if values := filledValues(f.built(p), f.body(p.output)); len(p.replace) == 0 && len(values) > 0 {
				p.envsubst, p.values, p.replace = false, nil, values
			}
		}
		p.profile = cmp.Or(profile, p.profile)
		switch other := f.claimed[slot{p.profile, p.output}]; {
		case other == nil:
			f.take(p)
		case len(p.dirs) > 0 && !slices.Equal(other.dirs, p.dirs):
			f.warn(finding.In(p.output, "the rules also build this file from %s, but it has an entry", p.dirs[0]).
				Then("run `template-gen init --update --profile NAME` with just those rules, to add them as a profile"))
		}
	}
}

func (f *pairing) pairsOf(ctx context.Context, found []shell.Rule) (pairs []*pair) {
	outputs := slice.Map(found, func(rule shell.Rule) string { return rule.Output })
	f.AskGit(ctx, slice.Filter(outputs, survey.IsOutputName))
	for _, rule := range found {
		for _, dir := range rule.Dirs {
			f.ruleDirs[path.Dir(dir)] = true
		}
		if rule.Problem != "" || !survey.IsOutputName(rule.Output) {
			f.unexpressed[rule.Output] = true
			continue
		}
		needs := f.NeedsOf(rule.Dirs)
		p := &pair{
			output: rule.Output, dirs: rule.Dirs, joined: rule.Joined, file: rule.File,
			run: rule.Run, runFile: rule.RunFile, replace: rule.Replace, values: rule.Values,
			unrestricted: rule.Unrestricted || needs.Unrestricted,
			style: style{
				order: survey.OrderOf(rule.Flags), ignored: f.Ignored[rule.Output], header: rule.Header,
				remote: needs.Remote, helm: rule.Helm || needs.Helm, envsubst: rule.Envsubst,
			},
		}
		if rule.Overwritten {
			p.profile = earlierProfile
		}
		pairs = append(pairs, p)
	}
	return pairs
}
