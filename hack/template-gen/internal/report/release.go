package report

import "github.com/template-gen/template-gen/hack/template-gen/internal/release"

// Release reports a release that was laid out.
func (p *Printer) Release(done *release.Release) {
	type jsonFile struct {
		Name   string `json:"name"`
		SHA256 string `json:"sha256"`
	}
	switch p.Format {
	case JSON:
		p.json(struct {
			jsonVersion
			Provider  string        `json:"provider"`
			Release   string        `json:"release"`
			Directory string        `json:"directory"`
			Files     []jsonFile    `json:"files"`
			Warnings  []jsonFinding `json:"warnings"`
		}{
			version1, done.Provider, done.Version, p.Path(done.Dir),
			mapped(done.Files, func(file release.Checksum) jsonFile { return jsonFile(file) }), p.jsonFindings(done.Warnings),
		})
	case Markdown:
		p.Line("### %s", markdownText(done.Provider+" "+done.Version))
		p.Line("")
		p.table([]string{"file", "sha256"}, mapped(done.Files, func(file release.Checksum) []string { return []string{file.Name, file.SHA256} }))
	default:
		if p.Format == GitHub {
			p.Findings(done.Warnings)
		}
		p.Line("wrote %s with checksums to %s", count(len(done.Files), "file"), p.Path(done.Dir))
	}
}
