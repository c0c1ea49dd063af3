package plan

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// expand turns each entry into its targets. It returns the entries that match
// nothing apart from the other problems, because Partial allows them.
func expand(cfg *config.Config, files *tree.Tree) (p *Plan, unmatched, invalid []*finding.Finding) {
	p = &Plan{Config: cfg, Tree: files, byOutput: map[string]*Target{}, leftovers: map[string]string{}}
	for _, expanded := range p.expandEntries() {
		if !p.isActive(expanded.entry) {
			p.Inactive = append(p.Inactive, expanded.targets...)
			continue
		}
		if expanded.problem != nil {
			unmatched = append(unmatched, expanded.problem)
		}
		p.Targets = append(p.Targets, expanded.targets...)
	}
	p.applyProfile()
	invalid = p.dropFaulty(p.index)
	invalid = append(invalid, p.overwrittenKept()...)
	p.dropFalseKept()
	p.dropRepeatedOverlays()
	// A source file may be another target's output, so this comes last.
	unmatched = append(unmatched, p.dropFaulty(p.missingFile)...)
	unmatched = append(unmatched, p.fillPages()...)
	return p, unmatched, append(invalid, p.nestedOutputs()...)
}

// dropFaulty removes each target that fails a check, and returns the problems.
func (p *Plan) dropFaulty(check func(*Target) *finding.Finding) (problems []*finding.Finding) {
	var kept []*Target
	for _, target := range p.Targets {
		problem := check(target)
		if problem == nil {
			kept = append(kept, target)
			continue
		}
		problems = append(problems, problem)
		if p.byOutput[target.Output] == target {
			delete(p.byOutput, target.Output)
		}
	}
	p.Targets = kept
	return problems
}

// expandedEntry is an entry with its targets, or with the reason why it has none.
type expandedEntry struct {
	entry   *config.Entry
	targets []*Target
	problem *finding.Finding
}

// expandEntries takes concat last, since its glob also matches outputs that are not written yet.
func (p *Plan) expandEntries() []expandedEntry {
	all := make([]expandedEntry, len(p.Config.Targets))
	var earlier []*Target
	for _, takeConcat := range []bool{false, true} {
		for i := range all {
			entry := &p.Config.Targets[i]
			isConcat := len(entry.Concat) > 0
			if isConcat != takeConcat {
				continue
			}
			targets, problem := p.targetsOf(entry, earlier)
			all[i] = expandedEntry{entry, targets, problem}
			earlier = append(earlier, Generated(targets)...)
		}
	}
	return all
}

func (p *Plan) missingFile(target *Target) *finding.Finding {
	key, files := "concat", target.Joined
	if target.Entry.File != "" {
		key, files = "file", target.Sources
	}
	for _, file := range files {
		if _, err := p.Tree.Stat(file); errors.Is(err, fs.ErrNotExist) && p.byOutput[file] == nil {
			return finding.At(target.Entry.Pos(key), "%s does not exist", file).
				Then("correct the path; it is relative to the config")
		}
	}
	return nil
}

// dropRepeatedOverlays removes each overlay without an output that another target builds already.
func (p *Plan) dropRepeatedOverlays() {
	isBuilt := map[string]bool{}
	for _, target := range Generated(p.Targets) {
		if len(target.Sources) == 1 {
			isBuilt[target.Sources[0]] = true
		}
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		if !target.IsBuildOnly() {
			return false
		}
		isRepeated := isBuilt[target.Output]
		isBuilt[target.Output] = true
		return isRepeated
	})
}

func (p *Plan) isActive(entry *config.Entry) bool {
	return entry.Profile == "" || entry.Profile == p.Config.Profile
}

// applyProfile lets each target with a profile take the place of the target without one that has its output.
func (p *Plan) applyProfile() {
	chosen := map[string]*Target{}
	for _, target := range Built(p.Targets) {
		if target.Entry.Profile != "" {
			chosen[target.Output] = target
		}
	}
	p.Targets = slices.DeleteFunc(p.Targets, func(target *Target) bool {
		winner := chosen[target.Output]
		if winner == nil || target.Entry.Profile != "" {
			return false
		}
		winner.replaced = target
		p.Inactive = append(p.Inactive, target)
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
