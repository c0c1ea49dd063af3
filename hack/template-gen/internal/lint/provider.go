package lint

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/e2e"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// The provider's files are the components and the metadata of the config's release section, and
// the e2e configs. Their findings are warnings, unless a target has the same file.

// AddComponents makes a target without an output of each directory that a release's components are built from.
func AddComponents(p *plan.Plan) error {
	releases, err := p.Config.Releases()
	for _, release := range releases {
		for _, name := range release.ComponentSources() {
			if p.Tree.IsDir(name) {
				p.AddOverlay(name)
			}
		}
	}
	return err
}

// WithProviderFiles adds the provider's plain files to a subject. AddComponents handles the directories.
func WithProviderFiles(s Subject) Subject {
	p := s.Runner.Plan
	for _, name := range slices.Concat(releaseSources(p), e2e.Find(p)) {
		if !p.Tree.IsDir(name) && !isInTargets(p, name) && !slices.Contains(s.Kept, name) {
			s.Kept = append(s.Kept, name)
		}
	}
	return s
}

func releaseSources(p *plan.Plan) (names []string) {
	releases, _ := p.Config.Releases() // AddComponents reports the error
	for _, release := range releases {
		names = append(names, release.MetadataFile())
		names = append(names, release.ComponentSources()...)
	}
	return names
}

// isInTargets reports whether the config's targets write, keep or build a file or directory.
func isInTargets(p *plan.Plan, name string) bool {
	return slices.Contains(p.Kept(p.Targets), name) || slices.ContainsFunc(p.Targets, func(t *plan.Target) bool {
		return t.Output == name && t.Entry.Pos().File != ""
	})
}

// providerFiles maps each of the provider's files to the rule that reads it.
// It leaves out a file that a target or the command line names too.
type providerFiles map[string]string

func providerFilesOf(p *project.Project) providerFiles {
	files, inProject := providerFiles{}, p.Runner.Plan
	kept := inProject.Kept(inProject.Targets)
	for _, name := range p.Subject.Kept {
		file, err := inProject.Tree.Read(name)
		if err == nil && !slices.Contains(kept, name) && e2e.Is(file.Data) {
			files[name] = rules.E2EConfig
		}
	}
	for _, release := range p.Releases() {
		files[release.MetadataFile()] = rules.Metadata
		for _, name := range release.ComponentSources() {
			files[name] = rules.Components
		}
	}
	for name := range files {
		isNamed := slices.ContainsFunc(p.Subject.Files, func(file *tree.File) bool { return file.Path == name })
		if isNamed || isInTargets(inProject, name) {
			delete(files, name)
		}
	}
	return files
}

// failures returns why one of the files could not be checked, as findings.
func (files providerFiles) failures(p *project.Project, r *project.Result) []*finding.Finding {
	rule := files[r.Name]
	if p.IsDisabled(rule) {
		return nil
	}
	found := finding.Reaching(r.Name, finding.All(r.Failure))
	for _, f := range found {
		f.Rule = rule
		if rule == rules.Metadata && !p.Plan.Tree.IsFile(r.Name) {
			f.Next = "add the file, or give its path under release.metadata"
		}
	}
	return found
}

// soften turns the findings that affect only these files into warnings. For a release it does
// that only to a dead patch, which is usually left over from scaffolding.
func (files providerFiles) soften(found []*finding.Finding, isForRelease bool) {
	isListed := func(name string) bool { return files[name] != "" }
	for _, f := range found {
		affectsOnlyThese := len(f.Targets) > 0 && slice.All(f.Targets, isListed)
		if affectsOnlyThese && (!isForRelease || f.Rule == rules.DeadPatch) {
			f.AsWarning()
		}
	}
}
