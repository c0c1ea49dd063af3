package adopt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// configFile is the config as init finds it. Its text is empty if there is none yet.
type configFile struct {
	name string
	text string
	plan *plan.Plan
}

func openConfig(files *tree.Tree, request Request) (*configFile, error) {
	for _, name := range []string{request.Config, config.FileName, config.OtherFileName} {
		if !survey.Exists(files, name) {
			continue
		}
		if !request.Update {
			return nil, finding.In(name, "already exists, and init overwrites nothing").
				Then("run `template-gen init --update` to add what is new, or move the file away to start again")
		}
		cfg, err := config.Load(files, name)
		if err != nil {
			return nil, err
		}
		file, _ := files.Read(name) // it was just loaded
		planned, err := plan.Partial(cfg, files)
		return &configFile{name, string(file.Data), planned}, err
	}
	if request.Update {
		return nil, finding.In(request.Config, "does not exist, so there is nothing to update").
			Then("run `template-gen init` to write it")
	}
	return &configFile{name: request.Config, plan: &plan.Plan{Config: &config.Config{}, Tree: files}}, nil
}

// mentions reports whether the config has a top-level key, if only in a comment.
func (c *configFile) mentions(key string) bool {
	return regexp.MustCompile(`(?m)(^[#\s]*|[{,]\s*)"?` + key + `"?:`).MatchString(c.text)
}

// untriedGlob finds the globs in the comments that init writes for overlays that need the network or helm.
var untriedGlob = memo.Regexp(`# - \{from: "?([^",}]+)`)

// leavesOut reports whether the config's author knew of an overlay that has no target: a glob or a comment names it.
func (c *configFile) leavesOut(o *survey.Overlay) bool {
	for _, found := range untriedGlob().FindAllStringSubmatch(c.text, -1) {
		if o.NeedsOutside() && tree.Match(found[1], o.Dir) {
			return true
		}
	}
	matches := func(e config.Entry) bool { return tree.Match(e.From, o.Dir) }
	key := "from: " + configedit.InFlow(o.Dir)
	isNamed := strings.Contains(c.text, key+",") || strings.Contains(c.text, key+"}")
	return isNamed || slices.ContainsFunc(c.plan.Config.Targets, matches)
}

// with returns the config's text with what a draft adds.
func (c *configFile) with(d *draft, f *pairing) ([]byte, error) {
	if c.text == "" {
		return d.newConfig(), nil
	}
	change := configedit.Edit{Schemas: d.schemas, Release: d.release.Lines(), Remove: c.outgrownEntries(f)}
	change.Targets = slice.Map(d.entries, func(e *entry) configedit.Entry { return append(e.keys(), e.options()...) })
	for _, p := range f.pairs {
		if f.kept[p.output] {
			change.Unkeep = append(change.Unkeep, p.output)
		}
	}
	return change.Apply(c.plan)
}

// outgrownEntries returns the entries without `to` whose overlays all have an output now.
func (c *configFile) outgrownEntries(f *pairing) (outgrown []*config.Entry) {
	hasOutput := map[string]bool{}
	for _, p := range f.pairs {
		if len(p.sources()) == 1 && p.profile == "" {
			hasOutput[p.sources()[0]] = true
		}
	}
	isNeeded := map[*config.Entry]bool{}
	for _, target := range c.plan.Targets {
		if target.IsBuildOnly() {
			outgrown = append(outgrown, target.Entry)
			isNeeded[target.Entry] = isNeeded[target.Entry] || !hasOutput[target.Output] || len(target.Entry.Keep) > 0
		}
	}
	return slices.DeleteFunc(outgrown, func(entry *config.Entry) bool { return isNeeded[entry] })
}
