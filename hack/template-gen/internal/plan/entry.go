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

// targetsOf returns the targets of one entry. earlier are the targets with an output that are planned already.
func (p *Plan) targetsOf(entry *config.Entry, earlier []*Target) ([]*Target, *finding.Finding) {
	switch {
	case entry.IsKeepOnly():
		return p.keptTargets(entry)
	case entry.IsPage():
		return []*Target{{Output: entry.To, Entry: entry}}, nil
	case entry.File != "":
		output := entry.OutputOf(withoutExtension(entry.File))
		return []*Target{{Output: output, Sources: []string{entry.File}, Entry: entry}}, nil
	case len(entry.Run) > 0:
		return runTargets(entry), nil
	case len(entry.Concat) > 0:
		return p.concatTargets(entry, earlier)
	}
	return p.overlayTargets(entry)
}

func runTargets(entry *config.Entry) (targets []*Target) {
	if len(entry.Outputs) == 0 {
		return []*Target{{Output: entry.To, Entry: entry}}
	}
	for _, file := range entry.Outputs {
		targets = append(targets, &Target{Output: entry.OutputOf(withoutExtension(file)), Entry: entry, RunFile: file})
	}
	return targets
}

func (p *Plan) overlayTargets(entry *config.Entry) (targets []*Target, problem *finding.Finding) {
	dirs, isGlob := []string{entry.From}, p.isGlob(entry)
	if isGlob {
		dirs = p.Tree.Glob(entry.From)
	} else if problem := p.checkDir(entry.Pos("from"), entry.From); problem != nil {
		return nil, problem
	}
	for _, dir := range dirs {
		if isExcluded(entry, dir) || isGlob && !source.IsBuildable(p.Tree, dir) {
			continue
		}
		target := &Target{Output: dir, Sources: []string{dir}, Entry: entry}
		if target.HasOutput() {
			target.Output = entry.OutputOf(dir)
		}
		targets = append(targets, target)
	}
	if isGlob && len(targets) == 0 {
		return nil, p.noDirectory(entry)
	}
	return targets, nil
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

func (p *Plan) keptTargets(entry *config.Entry) (targets []*Target, problem *finding.Finding) {
	for _, pattern := range entry.Keep {
		files := p.filesMatching(pattern)
		if len(files) == 0 {
			problem = finding.At(entry.Pos("keep"), "%s matches no file", pattern).
				Then("correct the path; it is relative to the config")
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
	return entry.File == "" && p.isPattern(entry.Pattern())
}

// isPattern is false for a file or a directory that has brackets in its name.
func (p *Plan) isPattern(name string) bool {
	return tree.IsGlob(name) && !p.Tree.IsDir(name) && !p.Tree.IsFile(name)
}

func (p *Plan) checkDir(pos finding.Pos, dir string) *finding.Finding {
	entry, err := p.Tree.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return finding.At(pos, "%s does not exist", dir).Then("correct the path; it is relative to the config")
	case err != nil:
		return finding.At(pos, "cannot read %s: %s", dir, finding.Reason(err)).
			Then("name a directory within the repository")
	case !entry.IsDir:
		return finding.At(pos, "%s is a file", dir).Then("name its directory, or use `file:` to copy it")
	case len(source.KustomizationFiles(p.Tree, dir)) == 0 && !source.IsAddon(p.Tree, dir):
		return finding.At(pos, "%s has no kustomization", dir).
			Then("add a kustomization.yaml to it, or correct the path")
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
