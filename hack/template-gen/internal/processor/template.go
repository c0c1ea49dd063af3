package processor

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Template is what a processor is given.
type Template struct {
	Name    string // for positions
	Data    []byte
	Sources func() []*tree.File // the files that it was built from, or nil if it was read from a file
}

// posOf is the position of an offset in a file.
func posOf(file string, data []byte, offset int) finding.Pos {
	before := data[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return finding.Pos{File: file, Line: 1 + bytes.Count(before, []byte("\n")), Column: 1 + utf8.RuneCount(line)}
}

// withSourcePositions moves the positions in an error from the built text, which is not a file,
// to a source file that has the same expression.
func (t Template) withSourcePositions(err error) error {
	if err == nil || t.Sources == nil {
		return err
	}
	const maxTraced = 200
	sources := t.Sources()
	lines, expression := strings.Split(string(t.Data), "\n"), regexp.MustCompile(`\$\{[^}]*\}?|<<.*?>>`)
	trace := func(pos *finding.Pos) {
		if pos.File != t.Name || pos.Line == 0 || pos.Line > len(lines) {
			return
		}
		line := []rune(lines[pos.Line-1])
		written := expression.FindString(string(line[min(len(line), max(0, pos.Column-1)):]))
		// The whole line tells two uses of one variable apart.
		for _, wanted := range []string{strings.TrimSpace(string(line)), written} {
			if at := slices.IndexFunc(sources, func(source *tree.File) bool { return bytes.Contains(source.Data, []byte(wanted)) }); at >= 0 && written != "" {
				source := sources[at]
				*pos = posOf(source.Path, source.Data, bytes.Index(source.Data, []byte(wanted))+strings.Index(wanted, written))
				return
			}
		}
	}
	for _, problem := range finding.All(err) {
		trace(&problem.Pos)
		for i := range problem.Notes[:min(len(problem.Notes), maxTraced)] {
			trace(&problem.Notes[i].Pos)
		}
	}
	return err
}
