// Package plan turns a config and a tree into targets: which sources give which
// output. It also selects among them, and names the files that none accounts for.
package plan

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Target is one output file and the sources that it is built from.
type Target struct {
	Output  string
	Sources []string // one directory, several for concat, or the file of a file entry
	Entry   *config.Entry
}

// IsFile reports whether the source is a file that kustomize does not see.
func (t *Target) IsFile() bool { return t.Entry.File != "" }

// Plan is all the targets of a project.
type Plan struct {
	Config  *config.Config
	Tree    *tree.Tree
	Targets []*Target // in the order of the config, and by source within a glob

	byOutput map[string]*Target
}

// New plans a project. An entry that matches nothing is an error.
func New(cfg *config.Config, files *tree.Tree) (*Plan, error) {
	p, unmatched, invalid := expand(cfg, files)
	if len(cfg.Targets) == 0 {
		invalid = append(invalid, finding.At(cfg.Pos("targets"), "the config has no targets").Then("add one, such as {from: kustomize/*, to: \"templates/{name}.yaml\"}"))
	}
	if err := finding.Join(finding.Merge(append(unmatched, invalid...))); err != nil {
		return nil, err
	}
	return p, nil
}

// Partial plans what there is of a project, leaving out the entries that match
// nothing. It serves an earlier commit, and commands that need no target.
func Partial(cfg *config.Config, files *tree.Tree) (*Plan, error) {
	p, _, invalid := expand(cfg, files)
	if err := finding.Join(invalid); err != nil {
		return nil, err
	}
	return p, nil
}

// Producer returns the target with this output, or nil.
func (p *Plan) Producer(output string) *Target { return p.byOutput[output] }

// Outputs lists the output of every target.
func (p *Plan) Outputs() []string {
	outputs := make([]string, len(p.Targets))
	for i, target := range p.Targets {
		outputs[i] = target.Output
	}
	return outputs
}

// TargetFor returns the target that is built from dir alone. If there is none it
// returns one that is no part of the plan, with the config's defaults.
func (p *Plan) TargetFor(dir string) *Target {
	for _, target := range p.Targets {
		if slices.Equal(target.Sources, []string{dir}) {
			return target
		}
	}
	entry, defaults := config.NewEntry(), p.Config.Defaults
	entry.From, entry.LoadRestrictor, entry.Order = dir, defaults.LoadRestrictor, defaults.Order
	entry.Quotes, entry.Remote, entry.Helm = defaults.Quotes, defaults.Remote, defaults.Helm
	return &Target{Output: dir, Sources: []string{dir}, Entry: &entry}
}

func expand(cfg *config.Config, files *tree.Tree) (p *Plan, unmatched, invalid []*finding.Finding) {
	p = &Plan{Config: cfg, Tree: files, byOutput: map[string]*Target{}}
	var later []*Target // file entries, whose source may be another target's output
	for i := range cfg.Targets {
		entry := &cfg.Targets[i]
		matches, problem := p.sourcesOf(entry)
		if problem != nil {
			unmatched = append(unmatched, problem)
		}
		for _, sources := range matches {
			target := &Target{Output: outputOf(entry, sources[0]), Sources: sources, Entry: entry}
			if problem := p.add(target); problem != nil {
				invalid = append(invalid, problem)
			} else if target.IsFile() {
				later = append(later, target)
			}
		}
	}
	for _, target := range later {
		if _, err := files.Stat(target.Entry.File); errors.Is(err, fs.ErrNotExist) && p.byOutput[target.Entry.File] == nil {
			unmatched = append(unmatched, finding.At(target.Entry.Pos("file"), "%s does not exist", target.Entry.File).Then("correct the path"))
			p.Targets = slices.DeleteFunc(p.Targets, func(t *Target) bool { return t == target })
			delete(p.byOutput, target.Output)
		}
	}
	return p, unmatched, append(invalid, p.nestedOutputs()...)
}

func (p *Plan) sourcesOf(entry *config.Entry) ([][]string, *finding.Finding) {
	switch {
	case entry.File != "":
		return [][]string{{entry.File}}, nil
	case len(entry.Concat) > 0:
		for _, dir := range entry.Concat {
			if problem := p.checkDir(entry.Pos("concat"), dir); problem != nil {
				return nil, problem
			}
		}
		return [][]string{entry.Concat}, nil
	case !p.isGlob(entry):
		if problem := p.checkDir(entry.Pos("from"), entry.From); problem != nil || isExcluded(entry, entry.From) {
			return nil, problem
		}
		return [][]string{{entry.From}}, nil
	}
	var matches [][]string
	for _, dir := range p.Tree.Glob(entry.From) {
		if !isExcluded(entry, dir) && source.IsBuildable(p.Tree, dir) {
			matches = append(matches, []string{dir})
		}
	}
	switch {
	case len(matches) > 0:
		return matches, nil
	case p.Config.File == "":
		return nil, finding.New("there is no %s here or above, and no kustomization in %s", config.FileName, entry.From).
			Then("run `template-gen init` to write a config")
	}
	return nil, finding.At(entry.Pos("from"), "%s matches no directory with a kustomization", entry.From).
		Then("correct it or its exclude; paths are relative to the config")
}

func (p *Plan) isGlob(entry *config.Entry) bool {
	return tree.IsGlob(entry.From) && !p.Tree.IsDir(entry.From)
}

func (p *Plan) checkDir(pos finding.Pos, dir string) *finding.Finding {
	entry, err := p.Tree.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return finding.At(pos, "%s does not exist", dir).Then("correct the path; it is relative to the config")
	case err != nil:
		return finding.At(pos, "cannot read %s: %s", dir, finding.Reason(err)).Then("name a directory within the repository")
	case !entry.IsDir:
		return finding.At(pos, "%s is a file", dir).Then("name its directory, or use the key file")
	case len(source.KustomizationFiles(p.Tree, dir)) == 0 && !source.IsAddon(p.Tree, dir):
		return finding.At(pos, "%s has no kustomization", dir).Then("add a kustomization.yaml to it, or correct the path")
	}
	return nil
}

func isExcluded(entry *config.Entry, dir string) bool {
	return slices.ContainsFunc(entry.Exclude, func(pattern string) bool {
		if strings.Contains(pattern, "/") {
			return tree.Match(pattern, dir)
		}
		return tree.Match(pattern, path.Base(dir))
	})
}

func outputOf(entry *config.Entry, src string) string {
	name := path.Base(src)
	if entry.File != "" {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return OutputName(entry.To, entry.DefaultFlavor, name, path.Base(path.Dir(src)))
}

// OutputName fills in the placeholders of an entry's to.
func OutputName(to, defaultFlavor, name, parent string) string {
	if name == defaultFlavor {
		to = strings.ReplaceAll(to, "-{name}", "")
	}
	return path.Clean(strings.NewReplacer("{name}", name, "{parent}", parent).Replace(to))
}

func (p *Plan) add(target *Target) *finding.Finding {
	pos := target.Entry.Pos("to")
	if err := output.CheckName(target.Output); err != nil {
		return finding.At(pos, "%s cannot be an output: %v", target.Output, err).Then("choose a path within the project")
	}
	if target.Output == p.Config.File {
		return finding.At(pos, "the output %s is the config itself", target.Output).Then("choose another path")
	}
	if other := p.byOutput[target.Output]; other != nil {
		return finding.At(pos, "%s and %s both give the output %s", other.Sources[0], target.Sources[0], target.Output).
			Then("tell them apart with {name} or {parent}, or exclude one")
	}
	p.byOutput[target.Output] = target
	p.Targets = append(p.Targets, target)
	return nil
}

func (p *Plan) nestedOutputs() []*finding.Finding {
	var problems []*finding.Finding
	for _, target := range p.Targets {
		for dir := path.Dir(target.Output); dir != "."; dir = path.Dir(dir) {
			if p.byOutput[dir] != nil {
				problems = append(problems, finding.At(target.Entry.Pos("to"), "the output %s lies within the output %s", target.Output, dir).Then("move one of them"))
			}
		}
	}
	return problems
}
