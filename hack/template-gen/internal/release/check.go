package release

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/release/clusterctl"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// inspection checks a release directory for what clusterctl would refuse.
type inspection struct {
	*content
	files    *tree.Tree // the directory
	repo     clusterctl.Release
	findings []*finding.Finding
}

// check inspects the files that are in dir now, which the plugin may have changed.
func (c *content) check(dir, version string, isDevelopment bool) (warnings []*finding.Finding, err error) {
	files, err := tree.OnDisk(dir)
	var names []string
	if err == nil {
		names, err = files.List(".")
	}
	if err != nil {
		return nil, c.byPlugin("the release directory cannot be read after the plugin has run: %s", finding.Reason(err))
	}
	in := &inspection{content: c, files: files, repo: clusterctl.Release{Version: version, IsDevelopment: isDevelopment, Files: names}}
	for _, a := range c.assets {
		names = append(names, a.name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch _, isComponents := c.config.Release.Components[name]; {
		case name == metadataName:
			in.inspect(name, in.repo.CheckMetadata)
		case isComponents:
			in.inspect(name, in.checkComponents)
		case isTemplateName(name) && manifest.IsYAMLName(name):
			in.inspect(name, in.repo.CheckTemplate)
		}
	}
	var problems []*finding.Finding
	for _, found := range finding.Merge(in.findings) {
		if found.Severity == finding.Warning {
			warnings = append(warnings, found)
		} else {
			problems = append(problems, found)
		}
	}
	return warnings, finding.Join(problems)
}

// isTemplateName reports whether clusterctl would look for a name like this one, its ending aside.
func isTemplateName(name string) bool {
	return !strings.Contains(name, "/") && (strings.HasPrefix(name, "cluster-template") || strings.HasPrefix(name, "clusterclass-"))
}

func (c *content) byPlugin(format string, args ...any) *finding.Finding {
	return finding.At(c.config.Pos("release", "provider", "plugin"), format, args...).Then("fix the plugin")
}

func (in *inspection) inspect(name string, check func(name string, data []byte) []*finding.Finding) {
	parts := in.parts(name)
	switch file, err := in.files.Read(name); {
	case errors.Is(err, fs.ErrNotExist):
		in.findings = append(in.findings, in.byPlugin("the plugin deleted %s, which clusterctl needs", name))
	case err != nil:
		in.findings = append(in.findings, finding.At(in.config.Pos("release"), "%s cannot be checked: %s", name, finding.Reason(err)))
	case len(parts) > 0 && bytes.Equal(file.Data, join(parts)):
		for _, found := range check(name, file.Data) {
			in.findings = append(in.findings, inSource(parts, found))
		}
	case isEmpty(file.Data) && !isEmpty(join(parts)):
		in.findings = append(in.findings, in.byPlugin("the plugin emptied %s, which clusterctl needs", name))
	default:
		for _, found := range check(name, file.Data) {
			for _, part := range parts {
				part.hideValues(found, file.Data)
			}
			found.Cause = "after the plugin has run, " + found.Pos.String() + ": " + found.Cause
			found.Pos, found.Mark = in.config.Pos("release", "provider", "plugin"), ""
			in.findings = append(in.findings, found)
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
		lines := bytes.Count(join([]*asset{parts[0], {}}), []byte("\n")) // with the separator
		if found.Pos.Line <= lines {
			break
		}
		parts, found.Pos.Line = parts[1:], found.Pos.Line-lines
	}
	return parts[0].locate([]*finding.Finding{found})[0]
}

// checkComponents lets a second components file hold several namespaces. Providers
// ship such a file for kubectl, beside the one that clusterctl installs.
func (in *inspection) checkComponents(name string, data []byte) []*finding.Finding {
	kind, _ := providerType(in.config) // Create has checked it
	usual := kind + "-components.yaml"
	_, hasUsual := in.config.Release.Components[usual]
	return in.repo.CheckComponents(name, data, !hasUsual || name == usual)
}
