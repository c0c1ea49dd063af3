package report

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/release"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// ReleaseWarnings prints what is wrong with a release. Deprecated fields change
// nothing in it, so they get one line in all, unless they are to be listed.
func (p *Printer) ReleaseWarnings(done *release.Release) {
	switch n := len(done.Deprecations); {
	case p.Deprecations == ListOfDeprecations:
		p.Findings(done.Deprecations)
	case n > 0 && p.Deprecations != NoDeprecations && p.Format == Text:
		p.styled(dim, "note: the kustomizations use deprecated fields in %s %s", count(n, "place"), deprecationHelp)
	}
	p.Findings(done.Warnings)
}

// Release reports a release that was laid out, or that --strict refused.
func (p *Printer) Release(done *release.Release) {
	if p.Format == JSON {
		p.jsonRelease(done)
		return
	}
	if p.Format == GitHub {
		p.ReleaseWarnings(done)
	}
	if done.IsRefused {
		warnings := count(len(done.Warnings), "warning")
		p.Line("nothing was written, because --strict is set and the release has %s", warnings)
		return
	}
	for i, dir := range done.Providers {
		if p.Format != Markdown {
			p.Line("wrote %s with checksums to %s", count(len(dir.Files), "file"), p.Path(dir.Path))
			continue
		}
		if i > 0 {
			p.Line("")
		}
		p.Line("### %s", markup.Text(dir.Label+" "+done.Version))
		p.Line("")
		row := func(file release.Checksum) []string { return []string{file.Name, file.SHA256} }
		p.table([]string{"file", "sha256"}, slice.Map(dir.Files, row))
	}
	if p.Format == Markdown {
		return
	}
	if all := done.Assets; all != nil {
		p.Line("wrote all %s for a GitHub release to %s", count(len(all.Files), "file"), p.Path(all.Path))
	}
	if n := len(done.Warnings); n > 0 {
		p.Line("the release has %s", count(n, "warning"))
	}
}

type jsonReleaseFile struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

type jsonProvider struct {
	Provider  string            `json:"provider,omitempty"`
	Directory string            `json:"directory,omitempty"`
	Files     []jsonReleaseFile `json:"files,omitempty"`
}

func (p *Printer) jsonRelease(done *release.Release) {
	report := struct {
		jsonVersion
		OK           bool           `json:"ok"`
		Release      string         `json:"release"`
		jsonProvider                // the first
		Providers    []jsonProvider `json:"providers"`
		Assets       string         `json:"assets,omitempty"`
		Warnings     []jsonFinding  `json:"warnings"`
	}{jsonVersion: version1, OK: !done.IsRefused, Release: done.Version}
	report.Providers = slice.Map(done.Providers, func(dir release.Directory) jsonProvider {
		files := slice.Map(dir.Files, func(file release.Checksum) jsonReleaseFile { return jsonReleaseFile(file) })
		return jsonProvider{dir.Label, p.Path(dir.Path), files}
	})
	if len(report.Providers) > 0 {
		report.jsonProvider = report.Providers[0]
	}
	if done.Assets != nil {
		report.Assets = p.Path(done.Assets.Path)
	}
	report.Warnings = p.jsonFindings(slices.Concat(done.Warnings, done.Deprecations))
	p.json(report)
}
