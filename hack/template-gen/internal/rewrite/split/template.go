package split

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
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
		return readWithStandIns(file, text, forBlocksAndValues)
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
		for node := range manifest.Nodes(object.Node) {
			for _, value := range manifest.Fields(node) {
				if manifest.IsNull(value) && value.Value == "" && node.Style&yaml.FlowStyle == 0 {
					empty[value.Line] = value.Column
				}
			}
		}
	}
	for number, column := range empty {
		if number < 1 || number > len(lines) {
			continue
		}
		line, end := []rune(lines[number-1]), column-1
		if end > 0 && end <= len(line) && line[end-1] == ':' {
			lines[number-1] = string(line[:end]) + " null" + string(line[end:])
		}
	}
	if t.Header == "" && len(empty) == 0 {
		return t.Stream, nil
	}
	return patch.Read(t.File, []byte(strings.Join(lines, "")))
}
