package release

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// inspection checks a release directory for what clusterctl would refuse.
type inspection struct {
	*provider
	files    *tree.Tree // the directory
	repo     clusterctl.Release
	findings []*finding.Finding
}

func (in *inspection) report(found *finding.Finding) { in.findings = append(in.findings, found) }

// check inspects the files that are in dir now, which the plugin may have changed. It sets the provider's warnings.
func (p *provider) check(dir string, release clusterctl.Release) error {
	files, err := tree.OnDisk(dir)
	var names []string
	if err == nil {
		names, err = files.List(".")
	}
	if err != nil {
		return p.byPlugin("the release directory cannot be read after the plugin has run: %s", finding.Reason(err))
	}
	release.Type, release.Files = p.kind, names
	in := &inspection{provider: p, files: files, repo: release}
	for _, a := range p.assets {
		names = append(names, a.name)
	}
	for _, name := range slice.Unique(names) {
		switch _, isComponents := p.settings.Components[name]; {
		case name == config.MetadataName:
			in.inspect(name, in.repo.CheckMetadata)
		case isComponents:
			in.inspect(name, in.checkComponents)
		case isTemplateName(name) && manifest.IsYAMLName(name):
			in.inspect(name, in.repo.CheckTemplate)
		}
	}
	if p.kind == clusterctl.Infrastructure {
		in.checkDefaultFlavor()
	}
	found := finding.Merge(in.findings)
	isWarning := func(f *finding.Finding) bool { return f.Severity == finding.Warning }
	p.warnings = slice.Filter(found, isWarning)
	return finding.Join(slice.Without(found, isWarning))
}

// checkDefaultFlavor warns if clusterctl finds a template only with --flavor.
func (in *inspection) checkDefaultFlavor() {
	const defaultName = "cluster-template.yaml"
	if len(in.files.Glob("cluster-template-*.yaml")) == 0 || in.files.IsFile(defaultName) {
		return
	}
	in.report(finding.At(in.settings.Pos("templates"), "the release has flavors, but no %s", defaultName).
		Noting(finding.Pos{}, "`clusterctl generate cluster` fails without --flavor").
		Then("choose one with the target's defaultFlavor, or add {from: PATH, to: %s} to release.files", defaultName).
		AsWarning())
}

// isTemplateName reports whether clusterctl would look for a name like this one, its ending aside.
func isTemplateName(name string) bool {
	return tree.Match("cluster-template*", name) || tree.Match("clusterclass-*", name)
}

func (p *provider) byPlugin(format string, args ...any) *finding.Finding {
	return finding.At(p.settings.Pos("provider", "plugin"), format, args...).Then("fix the plugin")
}

func (in *inspection) inspect(name string, check func(name string, data []byte) []*finding.Finding) {
	parts := slice.Filter(in.assets, func(a *asset) bool { return a.name == name })
	switch file, err := in.files.Read(name); {
	case errors.Is(err, fs.ErrNotExist):
		in.report(in.byPlugin("the plugin deleted %s, which clusterctl needs", name))
	case err != nil:
		in.report(finding.At(in.settings.Pos(), "%s cannot be checked: %s", name, finding.Reason(err)))
	case len(parts) > 0 && bytes.Equal(file.Data, join(parts)):
		for _, found := range check(name, file.Data) {
			in.report(inSource(parts, found))
		}
	case isEmpty(file.Data) && !isEmpty(join(parts)):
		in.report(in.byPlugin("the plugin emptied %s, which clusterctl needs", name))
	default:
		for _, found := range check(name, file.Data) {
			for _, part := range parts {
				part.hideValues(found, file.Data)
			}
			found.Cause = "after the plugin has run, " + found.Pos.String() + ": " + found.Cause
			found.Pos, found.Mark = in.settings.Pos("provider", "plugin"), ""
			in.report(found)
		}
	}
}

func isEmpty(data []byte) bool {
	documents, err := manifest.Decode("", data)
	return err == nil && len(documents) == 0
}

// inSource moves a finding from a file of the release to the source of the part that holds its line.
func inSource(parts []*asset, found *finding.Finding) *finding.Finding {
	for len(parts) > 1 {
		lines := bytes.Count(manifest.Join(parts[0].data, nil), []byte("\n")) // with the separator
		if found.Pos.Line <= lines {
			break
		}
		parts = parts[1:]
		found.Pos.Line -= lines
	}
	return parts[0].locate([]*finding.Finding{found})[0]
}

// checkComponents lets a second components file hold several namespaces. Providers
// ship such a file for kubectl, beside the one that clusterctl installs.
func (in *inspection) checkComponents(name string, data []byte) []*finding.Finding {
	usual := in.kind.ComponentsName()
	_, hasUsual := in.settings.Components[usual]
	return in.repo.CheckComponents(name, data, !hasUsual || name == usual)
}
