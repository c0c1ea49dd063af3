package releaserule

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the templates and the other files that a release rule publishes.

// addFiles gives them to the infrastructure provider, or else to the first.
func (s *Section) addFiles(rule *Rule, planned *plan.Plan) {
	owner := cmp.Or(s.provider(infrastructure), s.providers[0])
	var shipped, edited, unsourced []string // under their own names
	hasTemplate := false
	for _, file := range rule.shipped {
		name, sources := path.Base(file.Name), shippedSources(file, planned)
		switch {
		case name == config.MetadataName:
			s.takeMetadata(file, rule.repo)
			continue
		case len(sources) == 0 || !hasFixedName(file):
			unsourced = append(unsourced, name)
			continue
		case tree.IsGlob(name) || name == path.Base(sources[0]):
			shipped = append(shipped, sources...)
		default:
			owner.files = append(owner.files, config.ReleaseFile{From: sources[0], To: name})
		}
		if isEdited(file, rule.outputOf(sources[0])) {
			edited = append(edited, name)
		}
		hasTemplate = hasTemplate || survey.IsTemplateName(name)
	}
	if len(edited) > 0 {
		s.doubt("the rule edits %s, and release does not", listed(edited))
	}
	unsourced = slice.Filter(unsourced, isWorthAWarning)
	if len(unsourced) > 0 {
		remark := s.note // of binaries and archives, which clusterctl does not read
		if slices.ContainsFunc(unsourced, manifest.IsYAMLName) {
			remark = s.doubt
		}
		names := listed(slice.Map(unsourced, withoutMarkers))
		remark("release does not write %s, which the rule publishes; keep those commands, or use `files`", names)
	}
	owner.templates, shipped = wholeGroups(shipped, planned)
	globs := survey.WithGlobs(shipped, planned.Tree.WithOutputs(planned.Outputs()))
	asFile := func(from string) config.ReleaseFile { return config.ReleaseFile{From: from} }
	owner.files = append(slice.Map(globs, asFile), owner.files...)
	// clusterctl reads templates from no other type.
	if nearest := usersTemplate(planned); !hasTemplate && nearest != nil && owner.kind == infrastructure {
		owner.templates = append(owner.templates, nearest.Entry.Group)
		remark := s.doubt
		if path.Dir(nearest.Output) == "templates" { // where Cluster API's convention has them
			remark = s.note
		}
		if group := nearest.Entry.Group; rule.file != "" {
			remark("the release rule publishes no template that init knows, so it guessed the group %s", group)
		}
	}
}

// BuiltTemplates returns, by name, the overlay of each template that the rule builds for the release.
func (rule *Rule) BuiltTemplates() map[string]*survey.Overlay {
	built := map[string]*survey.Overlay{}
	for _, file := range rule.shipped {
		if survey.IsTemplateName(file.Name) && len(file.Parts) == 1 && rule.repo.ByDir[file.Parts[0].Source] != nil {
			built[path.Base(file.Name)] = rule.repo.ByDir[file.Parts[0].Source]
		}
	}
	return built
}

// EditedCopies returns the source of each file that the rule makes by editing another, committed file.
func (rule *Rule) EditedCopies() map[string]string {
	sources := map[string]string{}
	for _, file := range rule.written {
		if len(file.Parts) != 1 || file.CopyOf != "" || file.Lost != "" {
			continue
		}
		if from := file.Parts[0].Source; from != file.Name && rule.repo.Tree.IsFile(from) {
			sources[file.Name] = from
		}
	}
	return sources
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
	_, changed := compare(repo.Text[s.metadata], file.Text.Text)
	if repo.Tree.IsFile(file.CopyOf) {
		s.metadata = file.CopyOf
	} else if file.Lost != "" || len(changed) > 0 {
		s.doubt("the rule publishes other metadata than the committed %s, and release does not", s.metadata)
	}
}

// isWorthAWarning is false for release notes and checksums, and for a glob that matches nothing.
func isWorthAWarning(name string) bool {
	return !slices.Contains([]string{".md", ".txt", ".sha256"}, path.Ext(name)) && !tree.IsGlob(name)
}

// withoutMarkers spells a name for a message.
func withoutMarkers(name string) string {
	return strings.NewReplacer(sampleVersion, "VERSION", sampleNumber, "VERSION").Replace(unknown.Elided(name))
}

// shippedSources finds the files of the project that a file of the release is an unchanged copy of.
// There may be several if the rule copies a glob of outputs that are not on disk.
func shippedSources(file shell.File, planned *plan.Plan) (sources []string) {
	if planned.Tree.IsFile(file.CopyOf) {
		for _, target := range planned.Targets {
			if target.Entry.File == file.CopyOf && path.Base(target.Output) == path.Base(file.Name) {
				return []string{target.Output}
			}
		}
		return []string{file.CopyOf}
	}
	parts := slice.Map(file.Parts, func(part shell.Part) string { return part.Source })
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

// wholeGroups returns the groups whose files are all among some names, and the other names.
func wholeGroups(names []string, planned *plan.Plan) (groups, rest []string) {
	rest = names
	all := slice.Map(planned.Targets, func(target *plan.Target) string { return target.Entry.Group })
	for _, group := range slice.Unique(all) {
		targets := planned.Matching([]plan.Selector{{Text: group}})
		members := planned.Kept(targets)
		for _, target := range slice.Without(targets, (*plan.Target).IsBuildOnly) {
			members = append(members, target.Output)
		}
		if group != "" && len(members) > 0 && survey.ContainsAll(names, members) {
			groups = append(groups, group)
			rest = slice.Without(rest, func(name string) bool { return slices.Contains(members, name) })
		}
	}
	return groups, rest
}

// usersTemplate is the template that lies nearest to the top, and is neither a test nor an example.
func usersTemplate(planned *plan.Plan) *plan.Target {
	forUsers := slice.Filter(planned.Targets, func(target *plan.Target) bool {
		name := target.Output
		isTemplate := survey.IsTemplateName(name) && target.Entry.Group != ""
		return isTemplate && !isForTests(path.Dir(name)) && !survey.IsExample(name)
	})
	if len(forUsers) == 0 {
		return nil
	}
	return slices.MinFunc(forUsers, func(a, b *plan.Target) int { return compareDepths(a.Output, b.Output) })
}
