package processor

import (
	"bytes"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Template is what a processor is given.
type Template struct {
	Name    string // for positions
	Data    []byte
	Sources func() []*tree.File // the files that it was built from, or nil if it was read from a file
}

// withSourcePositions moves the positions in an error from the built text, which is not a file,
// to a source file that has the same expression.
func (t Template) withSourcePositions(err error) error {
	if err == nil || t.Sources == nil {
		return err
	}
	const maxTraced = 200 // of the places of one finding
	sources := t.Sources()
	lines := strings.Split(string(t.Data), "\n")
	for _, problem := range finding.All(err) {
		places := problem.Places()
		for _, pos := range places[:min(len(places), maxTraced)] {
			if pos.File == t.Name && pos.Line > 0 && pos.Line <= len(lines) {
				*pos = inSources(*pos, lines[pos.Line-1], sources)
			}
		}
	}
	return err
}

// inSources finds the expression that stands at pos in a line of the built text. It returns pos if no source has it.
func inSources(pos finding.Pos, line string, sources []*tree.File) finding.Pos {
	runes := []rune(line)
	start := min(len(runes), max(0, pos.Column-1))
	written := placeholder.First(string(runes[start:]))
	if written == "" {
		return pos
	}
	// The whole line tells two uses of one variable apart.
	for _, wanted := range []string{strings.TrimSpace(string(runes)), written} {
		for _, source := range sources {
			if at := bytes.Index(source.Data, []byte(wanted)); at >= 0 {
				before := source.Data[:at+strings.Index(wanted, written)]
				return finding.Pos{File: source.Path, Line: 1, Column: 1}.After(string(before))
			}
		}
	}
	return pos
}
