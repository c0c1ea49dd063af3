package plan

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Kept returns the hand-written files that the entries of these targets keep beside
// their outputs. It leaves out the files of keep-only entries, which are targets themselves.
func (p *Plan) Kept(targets []*Target) []string {
	isTarget := slice.Set(slice.Map(targets, func(target *Target) string { return target.Output }))
	var kept []string
	for _, entry := range entriesOf(Built(targets)) {
		for _, pattern := range entry.Keep {
			kept = append(kept, slices.DeleteFunc(p.filesMatching(pattern), func(name string) bool {
				return isTarget[name] || !p.isHandWritten(name, entry)
			})...)
		}
	}
	return slice.Unique(kept)
}

// KeptTarget makes a target of a file that Kept returned, so that it can be read as the others are.
func KeptTarget(name string) *Target {
	return &Target{Output: name, Sources: []string{name}, Entry: &config.Entry{Keep: []string{name}, Committed: true}}
}

// isHandWritten reports whether a file that the entry's keep matches is not generated after all.
// A glob does not claim the output of another profile, but a full path does.
func (p *Plan) isHandWritten(name string, entry *config.Entry) bool {
	if p.byOutput[name] != nil || name == p.Config.File {
		return false
	}
	return slices.Contains(entry.Keep, name) || !p.isInactiveOutput(name)
}

func (p *Plan) isInactiveOutput(name string) bool {
	return slices.ContainsFunc(p.Inactive, func(t *Target) bool { return t.Output == name && t.HasOutput() })
}

func (p *Plan) filesMatching(pattern string) []string {
	names := p.Tree.Glob(pattern)
	if !slices.Contains(names, pattern) { // a file may have brackets in its name
		names = append(names, pattern)
	}
	return slice.Filter(names, p.Tree.IsFile)
}

func (p *Plan) isKept(file string) bool {
	return slices.ContainsFunc(p.Config.Targets, func(entry config.Entry) bool {
		return slices.ContainsFunc(entry.Keep, func(pattern string) bool { return tree.Match(pattern, file) })
	})
}

// entriesOf lists the entries of targets, and of the targets that they replace under a profile.
func entriesOf(targets []*Target) []*config.Entry {
	var entries []*config.Entry
	for _, target := range targets {
		for ; target != nil; target = target.replaced {
			if !slices.Contains(entries, target.Entry) {
				entries = append(entries, target.Entry)
			}
		}
	}
	return entries
}
