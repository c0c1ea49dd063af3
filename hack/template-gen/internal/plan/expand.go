package plan

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// expand turns each entry into its targets. It returns the entries that match
// nothing apart from the other problems, because Partial allows them.
func expand(cfg *config.Config, files *tree.Tree) (p *Plan, unmatched, invalid []*finding.Finding) {
	p = &Plan{Config: cfg, Tree: files, byOutput: map[string]*Target{}}
	for i := range cfg.Targets {
		entry := &cfg.Targets[i]
		targets, problem := p.targetsOf(entry)
		if !p.isActive(entry) {
			p.Inactive = append(p.Inactive, targets...)
			continue
		}
		if problem != nil {
			unmatched = append(unmatched, problem)
		}
		p.Targets = append(p.Targets, targets...)
	}
	p.applyProfile()
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		problem := p.index(target)
		if problem != nil {
			invalid = append(invalid, problem)
		}
		return problem != nil
	})
	invalid = append(invalid, p.overwrittenKept()...)
	p.dropFalseKept()
	// The source of a file entry may be another target's output, so this comes last.
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		file := target.Entry.File
		if _, err := files.Stat(file); file == "" || !errors.Is(err, fs.ErrNotExist) || p.byOutput[file] != nil {
			return false
		}
		unmatched = append(unmatched, finding.At(target.Entry.Pos("file"), "%s does not exist", file).Then("correct the path"))
		delete(p.byOutput, target.Output)
		return true
	})
	return p, unmatched, append(invalid, p.nestedOutputs()...)
}

func (p *Plan) isActive(entry *config.Entry) bool {
	return entry.Profile == "" || entry.Profile == p.Config.Profile
}

// applyProfile lets each target with a profile take the place of the target without one that has its output.
func (p *Plan) applyProfile() {
	chosen := map[string]*Target{}
	for _, target := range Generated(p.Targets) {
		if target.Entry.Profile != "" {
			chosen[target.Output] = target
		}
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		winner := chosen[target.Output]
		if winner == nil || target.Entry.Profile != "" {
			return false
		}
		winner.replaced, p.Inactive = target, append(p.Inactive, target)
		return true
	})
}

// dropFalseKept removes what a keep glob matched twice, or matched although it is generated.
func (p *Plan) dropFalseKept() {
	seen := map[string]bool{}
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		if !target.IsKept() {
			return false
		}
		if seen[target.Output] || !p.isHandWritten(target.Output, target.Entry) {
			return true
		}
		seen[target.Output] = true
		return false
	})
}

func (p *Plan) targetsOf(entry *config.Entry) (targets []*Target, problem *finding.Finding) {
	add := func(name, parent string, sources ...string) {
		targets = append(targets, &Target{Output: entry.OutputFor(name, path.Base(parent)), Sources: sources, Entry: entry})
	}
	addDirs := func(dirs ...string) { add(path.Base(dirs[0]), path.Dir(dirs[0]), dirs...) }
	switch {
	case entry.IsKeepOnly():
		return p.keptTargets(entry)
	case entry.File != "":
		add(withoutExtension(entry.File), path.Dir(entry.File), entry.File)
	case len(entry.Outputs) > 0:
		for i, file := range entry.Outputs {
			add(withoutExtension(file), path.Dir(file))
			targets[i].RunFile = file
		}
	case len(entry.Run) > 0:
		add("", "")
	case len(entry.Concat) > 0:
		for _, dir := range entry.Concat {
			if problem := p.checkDir(entry.Pos("concat"), dir); problem != nil {
				return nil, problem
			}
		}
		addDirs(entry.Concat...)
	case !p.isGlob(entry):
		if problem = p.checkDir(entry.Pos("from"), entry.From); problem == nil && !isExcluded(entry, entry.From) {
			addDirs(entry.From)
		}
	default:
		for _, dir := range p.Tree.Glob(entry.From) {
			if !isExcluded(entry, dir) && source.IsBuildable(p.Tree, dir) {
				addDirs(dir)
			}
		}
		if len(targets) == 0 {
			problem = p.noDirectory(entry)
		}
	}
	return targets, problem
}

func withoutExtension(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

func (p *Plan) keptTargets(entry *config.Entry) (targets []*Target, problem *finding.Finding) {
	for _, pattern := range entry.Keep {
		files := p.filesMatching(pattern)
		if len(files) == 0 {
			problem = finding.At(entry.Pos("keep"), "%s matches no file", pattern).Then("correct the path; it is relative to the config")
		}
		for _, file := range files {
			if !isExcluded(entry, file) {
				targets = append(targets, &Target{Output: file, Sources: []string{file}, Entry: entry})
			}
		}
	}
	return targets, problem
}

func (p *Plan) noDirectory(entry *config.Entry) *finding.Finding {
	if p.Config.File == "" {
		return finding.New("there is no %s here or above, and no kustomization in %s", config.FileName, entry.From).
			Then("run `template-gen init` to write a config")
	}
	return finding.At(entry.Pos("from"), "%s matches no directory with a kustomization", entry.From).
		Then("correct the glob or the entry's exclude; paths are relative to the config")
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
		return finding.At(pos, "%s is a file", dir).Then("name its directory, or use `file:` to copy it")
	case len(source.KustomizationFiles(p.Tree, dir)) == 0 && !source.IsAddon(p.Tree, dir):
		return finding.At(pos, "%s has no kustomization", dir).Then("add a kustomization.yaml to it, or correct the path")
	}
	return nil
}

func isExcluded(entry *config.Entry, name string) bool {
	return slices.ContainsFunc(entry.Exclude, func(pattern string) bool {
		if strings.Contains(pattern, "/") {
			return tree.Match(pattern, name)
		}
		return tree.Match(pattern, path.Base(name))
	})
}
