package report

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonFile struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	jsonResult
}

func fileStatus(file diff.File) string {
	if !file.Differs() {
		return "same"
	}
	return string(file.Kind)
}

// Diff reports on pairs of files, which are named as they were given.
func (p *Printer) Diff(files []diff.File) {
	differing := slice.Count(files, diff.File.Differs)
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Same  bool       `json:"same"`
			Files []jsonFile `json:"files"`
		}{version1, differing == 0, slice.Map(files, p.jsonFile)})
		return
	}
	if p.Format == GitHub {
		p.annotateFiles(files, finding.Error)
	} else {
		seen := firstShown{}
		for _, file := range files {
			if file.Differs() || len(file.Notes) > 0 {
				p.section(file.Path, fileStatus(file), p.resultLines(file.Path, file.Result, seen))
			}
		}
	}
	switch {
	case differing == 0 && len(files) == 1:
		p.Line("no differences")
	case differing == 0:
		p.Line("no differences in %s", count(len(files), "file"))
	case len(files) > 1:
		p.Line("%d of %s %s", differing, count(len(files), "file"), verb(differing, "differs", "differ"))
	}
}

func (p *Printer) jsonFile(file diff.File) jsonFile {
	return jsonFile{p.Path(file.Path), fileStatus(file), p.jsonResult(file.Result)}
}

func (p *Printer) annotateFiles(files []diff.File, severity finding.Severity) {
	for _, file := range files {
		if file.Differs() {
			lines := shortened(p.resultLines(file.Path, file.Result, nil), longestField)
			lines = append([]string{fileStatus(file)}, lines...)
			p.annotate(severity, finding.Pos{File: file.Path}, "template-gen diff", lines)
		}
	}
}
