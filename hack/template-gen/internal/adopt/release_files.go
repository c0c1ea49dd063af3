package adopt

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// This file finds the templates and the other files that a release rule publishes.

// addFiles gives them to the infrastructure provider, or else to the first.
func (s *releaseSection) addFiles(rule *releaseRule, planned *plan.Plan, warn func(cause, next string)) {
	owner := s.providers[max(0, slices.IndexFunc(s.providers, func(p *provider) bool { return p.kind == infrastructure }))]
	var shipped, unsourced []string // under their own names
	hasTemplate := false
	for _, file := range rule.shipped {
		name, sources := path.Base(file.Name), shippedSources(file, planned)
		switch {
		case name == config.MetadataName:
			s.metadata = cmp.Or(file.CopyOf, s.metadata)
		case len(sources) == 0:
			if ending := path.Ext(name); ending != ".md" && ending != ".txt" && !tree.IsGlob(name) {
				unsourced = append(unsourced, unknown.WithoutUnset(name))
			}
		case tree.IsGlob(name) || name == path.Base(sources[0]):
			shipped = append(shipped, sources...)
		default:
			owner.files = append(owner.files, config.ReleaseFile{From: sources[0], To: name})
		}
		hasTemplate = hasTemplate || len(sources) > 0 && isTemplateName(name)
	}
	if len(unsourced) > 0 {
		warn("release does not write "+strings.Join(unsourced, ", ")+", as the rule does",
			"generate each with a target, and add it to `files` under `release`")
	}
	owner.templates, shipped = wholeGroups(shipped, planned)
	owner.files = append(withGlobs(shipped, planned), owner.files...)
	if group := usersGroup(planned); !hasTemplate && group != "" {
		owner.templates = append(owner.templates, group)
		if len(rule.components) > 0 {
			warn("the release rule publishes no template that init knows, so it guessed the group "+group, "check `templates` under `release`")
		}
	}
}

// shippedSources finds the files of the project that a file of the release is an unchanged copy of.
// There may be several if the rule copies a glob of outputs that are not on disk.
func shippedSources(file shell.File, planned *plan.Plan) (sources []string) {
	if planned.Tree.IsFile(file.CopyOf) {
		return []string{file.CopyOf}
	}
	var parts []string
	for _, part := range file.Parts {
		parts = append(parts, part.Source)
	}
	for _, target := range plan.Generated(planned.Targets) {
		switch {
		case file.CopyOf != "" && tree.Match(file.CopyOf, target.Output):
			sources = append(sources, target.Output)
		case len(parts) == 0 || !slices.Equal(target.Sources, parts):
		case path.Base(target.Output) == path.Base(file.Name):
			return []string{target.Output}
		case len(sources) == 0:
			sources = []string{target.Output}
		}
	}
	return sources
}

// membersOf lists the files that release takes for each group.
func membersOf(planned *plan.Plan) map[string][]string {
	members := map[string][]string{}
	for _, target := range planned.Targets {
		if group := target.Entry.Group; group != "" && !target.IsBuildOnly() {
			members[group] = append(members[group], target.Output)
		}
	}
	for group := range members {
		members[group] = append(members[group], planned.Kept(planned.Matching([]plan.Selector{{Text: group}}))...)
	}
	return members
}

// wholeGroups returns the groups whose files are all among some names, and the other names.
func wholeGroups(names []string, planned *plan.Plan) (groups, rest []string) {
	members := membersOf(planned)
	rest = slices.Clone(names)
	for _, group := range slices.Sorted(maps.Keys(members)) {
		if !slices.ContainsFunc(members[group], func(name string) bool { return !slices.Contains(names, name) }) {
			groups = append(groups, group)
			rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(members[group], name) })
		}
	}
	return groups, rest
}

// withGlobs lists files, with a glob for those that are all the templates of their kind in a directory.
func withGlobs(names []string, planned *plan.Plan) (files []config.ReleaseFile) {
	all := planned.Tree.WithOutputs(planned.Outputs())
	for _, name := range names {
		file := config.ReleaseFile{From: name}
		for _, glob := range templateGlobs(name) {
			matches := all.Glob(glob)
			if len(matches) > 1 && !slices.ContainsFunc(matches, func(match string) bool { return !slices.Contains(names, match) }) {
				file.From = glob
			}
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// usersGroup is the group of the templates that lie nearest to the top, and are neither tests nor examples.
func usersGroup(planned *plan.Plan) string {
	var best *plan.Target
	for _, target := range planned.Targets {
		isForUsers := isTemplateName(target.Output) && !strings.Contains(path.Dir(target.Output), "test") && !isExample(target.Output)
		if isForUsers && target.Entry.Group != "" && (best == nil || strings.Count(target.Output, "/") < strings.Count(best.Output, "/")) {
			best = target
		}
	}
	if best == nil {
		return ""
	}
	return best.Entry.Group
}
