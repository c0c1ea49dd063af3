package releaserule

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the templates and the other files that a release rule publishes.

// addFiles gives them to the infrastructure provider, or else to the first.
func (s *Section) addFiles(rule *Rule, planned *plan.Plan) {
	owner := cmp.Or(s.provider(infrastructure), s.providers[0])
	var shipped, unsourced []string // under their own names
	hasTemplate := false
	for _, file := range rule.shipped {
		name, sources := path.Base(file.Name), shippedSources(file, planned)
		switch {
		case name == config.MetadataName:
			s.takeMetadata(file, rule.repo)
			continue
		case len(sources) == 0:
			if isWorthAWarning(name) {
				unsourced = append(unsourced, name)
			}
			continue
		case tree.IsGlob(name) || name == path.Base(sources[0]):
			shipped = append(shipped, sources...)
		default:
			owner.files = append(owner.files, config.ReleaseFile{From: sources[0], To: name})
		}
		if isEdited(file, rule.outputOf(sources[0])) {
			s.doubt("the rule edits "+name+", and release does not", compareWithRule)
		}
		hasTemplate = hasTemplate || survey.IsTemplateName(name)
	}
	if len(unsourced) > 0 {
		names := finding.Clip(strings.Join(slice.Map(unsourced, withoutMarkers), ", "), 200)
		s.doubt("release does not write "+names+", which the rule publishes",
			"keep the commands that write them, or generate each with a target and add it to `files` under `release`")
	}
	owner.templates, shipped = wholeGroups(shipped, planned)
	owner.files = append(withGlobs(shipped, planned), owner.files...)
	// clusterctl reads templates from no other type.
	if group := usersGroup(planned); !hasTemplate && group != "" && owner.kind == infrastructure {
		owner.templates = append(owner.templates, group)
		if rule.file != "" {
			s.doubt("the release rule publishes no template that init knows, so it guessed the group "+group,
				"check `templates` under `release`")
		}
	}
}

// isEdited reports whether the rule publishes another text than a target's output, which is "" if it is unknown.
func isEdited(file shell.File, output string) bool {
	text := file.Text.Text
	if text == "" || file.CopyOf != "" {
		return false
	}
	differs := output != "" && survey.Overlap(survey.BareLines(text), survey.BareLines(output)) < 1
	return differs || file.Lost != "" || strings.Contains(text, sampleNumber)
}

func (s *Section) takeMetadata(file shell.File, repo *survey.Repository) {
	if repo.Tree.IsFile(file.CopyOf) {
		s.metadata = file.CopyOf
	} else if file.Lost != "" || file.Text.Text != repo.Text[s.metadata] {
		s.doubt("the rule publishes other metadata than the committed "+s.metadata+", and release does not", compareWithRule)
	}
}

// isWorthAWarning is false for release notes and checksums, and for a glob that matches nothing.
func isWorthAWarning(name string) bool {
	return !slices.Contains([]string{".md", ".txt", ".sha256"}, path.Ext(name)) && !tree.IsGlob(name)
}

// withoutMarkers spells a name for a message.
func withoutMarkers(name string) string {
	return strings.ReplaceAll(unknown.Elided(name), sampleVersion, "VERSION")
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
		if containsAll(names, members[group]) {
			groups = append(groups, group)
			rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(members[group], name) })
		}
	}
	return groups, rest
}

func containsAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

// withGlobs lists files, with a glob for those that are all the templates of their kind in a directory.
func withGlobs(names []string, planned *plan.Plan) (files []config.ReleaseFile) {
	all := planned.Tree.WithOutputs(planned.Outputs())
	for _, name := range names {
		file := config.ReleaseFile{From: name}
		if glob := survey.TemplateGlob(name); glob != "" {
			if matches := all.Glob(glob); len(matches) > 1 && containsAll(names, matches) {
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
	forUsers := slice.Filter(planned.Targets, func(target *plan.Target) bool {
		name := target.Output
		isTemplate := survey.IsTemplateName(name) && target.Entry.Group != ""
		return isTemplate && !isForTests(path.Dir(name)) && !survey.IsExample(name)
	})
	if len(forUsers) == 0 {
		return ""
	}
	return slices.MinFunc(forUsers, func(a, b *plan.Target) int { return compareDepths(a.Output, b.Output) }).Entry.Group
}
