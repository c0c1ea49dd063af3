package report

import (
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// excerpt prints the source line of a finding, with the mistake underlined.
func (p *Printer) excerpt(f *finding.Finding, colour style) {
	if f.Pos.Line == 0 || f.HideLine {
		return
	}
	lines := p.shownLines(f.Pos.File)
	if f.Pos.Line > len(lines) || strings.TrimSpace(lines[f.Pos.Line-1]) == "" {
		return
	}
	line := secret.WithoutCredentials(strings.ReplaceAll(lines[f.Pos.Line-1], "\t", " "))
	if f.Rule == "" && strings.Contains(line, "op") {
		line = operationValue().ReplaceAllString(line, "${1}…")
	}
	before, underlined, after := cutAtMark(line, f.Mark)
	number := strconv.Itoa(f.Pos.Line)
	width := func(text string) int { return utf8.RuneCountInString(inert("."+text)) - 1 }
	p.Line("  %s | %s%s%s", number, before, underlined, after)
	p.styled(colour, "  %*s | %*s%s", len(number), "", width(before), "", strings.Repeat("^", width(underlined)))
}

// operationValue is the value of a JSON patch. One that fails may have been meant for a Secret, whatever its path.
var operationValue = memo.Regexp(`(\bvalue"?:\s*).*`)

// cutAtMark splits a line around the text to mark, and shortens a long line to what is near that.
func cutAtMark(line, mark string) (before, underlined, after string) {
	const longestPart = 80
	line = strings.TrimRight(line, " ")
	mark, _, _ = strings.Cut(mark, "\n")
	if mark == "" || !strings.Contains(line, mark) {
		mark = strings.TrimPrefix(strings.TrimLeft(line, " "), "- ")
	}
	before, after, _ = strings.Cut(line, mark)
	if runes := []rune(before); len(runes) > longestPart {
		before = "…" + string(runes[len(runes)-longestPart/2:])
	}
	underlined = finding.Clip(mark, longestPart)
	if underlined != mark {
		return before, underlined, ""
	}
	return before, underlined, finding.Clip(after, longestPart/2)
}

// manifestKey tells objects and patches from other YAML, such as a file of values or credentials.
var manifestKey = memo.Regexp(`(?m)^[-{\[\s]*"?(apiVersion|kind|op)"?:`)

// shownLines returns the lines of a file, with those that may hold a secret left empty.
func (p *Printer) shownLines(name string) []string {
	if p.excerpted.name == name {
		return p.excerpted.lines
	}
	p.excerpted.name, p.excerpted.lines = name, nil
	text, found := p.readSource(name)
	if !found || !manifestKey().MatchString(text) && !source.IsKustomizationName(path.Base(name)) && !isConfig(text) {
		return nil
	}
	lines := strings.Split(text, "\n")
	if !p.ShowSecrets {
		if p.feedsSecret(name, text) {
			return nil
		}
		for line := range secret.Lines(text) {
			lines[line-1] = ""
		}
	}
	p.excerpted.lines = lines
	return lines
}

var (
	targetsKey    = memo.Regexp(`(?m)^targets:`)
	keyWithValues = memo.Regexp(`\b(values|replace|config|command|plugin|run)\b`)
)

// isConfig accepts a template-gen.yaml, unless it has a key under which people put credentials.
func isConfig(text string) bool {
	return targetsKey().MatchString(text) && !keyWithValues().MatchString(text)
}

// readSource reads through a tree, which opens neither a pipe nor a link that leaves the repository.
func (p *Printer) readSource(name string) (text string, found bool) {
	root := p.Root
	if filepath.IsAbs(name) {
		root, name = filepath.Split(name)
	}
	files, err := tree.OnDisk(root)
	if err != nil || root == "" {
		return "", false
	}
	if tree.IsRemote(name) && p.Remotes != nil {
		files = p.Remotes.Files
	}
	file, err := files.Read(name)
	if err != nil {
		return "", false
	}
	return manifest.Clean(string(file.Data)), true
}
