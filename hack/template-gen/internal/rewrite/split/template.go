package split

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Template is a hand-written template in a form that kustomize can read.
type Template struct {
	*patch.Stream                   // its objects hold stand-ins
	Replace       map[string]string // the text that each stand-in stands for
	Header        string            // the comment on top, which is part of no object

	text   string // with the stand-ins
	blocks []block
}

// ReadTemplate parses a template, with a stand-in for each part that is not YAML until it is filled in.
// The name of a stand-in depends on its text alone.
func ReadTemplate(file string, data []byte) (*Template, error) {
	if problem := manifest.HiddenSeparator(file, data); problem != nil {
		return nil, problem
	}
	text := string(manifest.Clean(data))
	t, err := readWithStandIns(file, text, forBlocks)
	if err != nil {
		t, err = readWithStandIns(file, text, forBlocksAndValues)
	}
	if err != nil {
		return nil, cmp.Or(gluedSeparator(file, t.text), err)
	}
	return t, nil
}

func readWithStandIns(file, text string, kinds standInKinds) (*Template, error) {
	t := &Template{Replace: map[string]string{}}
	t.text = t.withStandIns(text, kinds)
	t.Header = headerOf(t.text)
	var err error
	t.Stream, err = patch.Read(file, []byte(t.text))
	return t, err
}

// gluedSeparator finds the mark of a script that joined two files, of which the first had no last line end.
func gluedSeparator(file, text string) error {
	lines := outline(text)
	for i, l := range lines {
		isGlued := l.isStructure && !l.isSeparator() && strings.HasSuffix(l.text, "---")
		if next := neighbour(lines, i, +1); isGlued && next.indent == 0 && !next.isSeparator() {
			return finding.At(finding.Pos{File: file, Line: i + 1}, "this --- does not start a line, so two objects run into one").
				Marking("---").Then("move it to a line of its own")
		}
	}
	return nil
}

// headerOf returns the lines of comment that a text starts with.
func headerOf(text string) string {
	var header strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			break
		}
		header.WriteString(line)
	}
	if strings.TrimSpace(header.String()) == "" {
		return ""
	}
	return strings.TrimRight(header.String(), "\n") + "\n"
}

// forLayers reads the template again without its header, and with every null spelled out:
// a merge patch drops each field of its object that is merely left empty. The lines keep their numbers.
func (t *Template) forLayers() (*patch.Stream, error) {
	lines := strings.SplitAfter(t.text, "\n")
	for i := range strings.Count(t.Header, "\n") {
		lines[i] = "\n"
	}
	empty := map[int]int{} // the column of the empty value on each line
	for _, object := range t.Objects {
		manifest.Walk(object.Node, func(_ manifest.Path, node *yaml.Node) {
			for _, value := range manifest.Fields(node) {
				if manifest.IsNull(value) && value.Value == "" && node.Style&yaml.FlowStyle == 0 {
					empty[value.Line] = value.Column
				}
			}
		})
	}
	for _, number := range slices.Sorted(maps.Keys(empty)) {
		if number < 1 || number > len(lines) {
			continue
		}
		line, end := []rune(lines[number-1]), empty[number]-1
		if end > 0 && end <= len(line) && line[end-1] == ':' {
			lines[number-1] = string(line[:end]) + " null" + string(line[end:])
		}
	}
	if t.Header == "" && len(empty) == 0 {
		return t.Stream, nil
	}
	return patch.Read(t.File, []byte(strings.Join(lines, "")))
}
