package manifest

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Decode returns the root node of each document that is not empty, as written:
// with comments, aliases and lines that count from the top of the file. A
// document that is returned is within the limits, and so is safe to walk.
func Decode(file string, data []byte) ([]*yaml.Node, error) {
	documents, malformed := decodeStream(data)
	// A reader that stops before the malformed document would still meet these.
	if err := checkLimits(file, documents); err != nil {
		return nil, err
	}
	if malformed != nil {
		return nil, syntaxError(file, data, malformed)
	}
	return documents, nil
}

func decodeStream(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		if len(document.Content) == 1 && !IsNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
}

// StartsDocument reports whether a text starts with the --- that YAML takes for the start of a document.
func StartsDocument(text string) bool {
	rest, hasMark := strings.CutPrefix(text, "---")
	return hasMark && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n"))
}

// SplitDocuments yields the lines of each document, with its --- line, and the number of lines above them.
// It does not parse, so a document that is not YAML does not hide the others.
func SplitDocuments(lines []string) iter.Seq2[int, []string] {
	return func(yield func(above int, document []string) bool) {
		for start, end := 0, 1; end <= len(lines); end++ {
			if end < len(lines) && !StartsDocument(lines[end]) {
				continue
			}
			if !yield(start, lines[start:end]) {
				return
			}
			start = end
		}
	}
}

var (
	parserMessage    = memo.Regexp(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	separatorAfterCR = memo.Regexp(`\r---\s+\S`)
	conflictMarker   = memo.Regexp(`(?m)^<<<<<<<(?: |\r?$)`)
)

// ConflictMarker returns a finding at the first merge-conflict marker, if there is one.
func ConflictMarker(file string, data []byte) *finding.Finding {
	at := conflictMarker().FindIndex(data)
	if at == nil {
		return nil
	}
	line := 1 + bytes.Count(data[:at[0]], []byte("\n"))
	return finding.At(finding.Pos{File: file, Line: line}, "a merge-conflict marker is left in the file").
		Then("resolve the conflict")
}

// HiddenSeparator returns a finding if a --- line comes after a line that ends in CR alone.
// kustomize does not cut a file there, and drops the documents that follow without a word.
func HiddenSeparator(file string, data []byte) *finding.Finding {
	if !separatorAfterCR().Match(data) {
		return nil
	}
	return finding.In(file, "its lines end in CR alone, so kustomize would lose the documents after the first ---").
		Then("save the file with LF or CRLF line endings")
}

func syntaxError(file string, data []byte, err error) error {
	if conflict := ConflictMarker(file, data); conflict != nil {
		return conflict
	}
	reported, problem := splitParserMessage(err)
	if isTooDeepToParse(err) {
		return tooDeep(finding.Pos{File: file, Line: reported})
	}
	lines := bytes.SplitAfter(data, []byte("\n"))
	pos := finding.Pos{File: file, Line: trueLine(data, lines, reported, err)}
	if pos.Line > 0 && bytes.HasPrefix(bytes.TrimLeft(lines[pos.Line-1], " "), []byte("\t")) {
		return finding.At(pos, "the line is indented with a tab, which YAML forbids").Then("indent it with spaces")
	}
	if pos.Line > 0 && gluedAfterClosing().Match(lines[pos.Line-1]) {
		return gluedAt(pos)
	}
	if strings.HasPrefix(problem, "unknown anchor") { // the name may be a password that starts with *
		return finding.At(pos, "a value starts with *, but no anchor has that name").
			Then("quote the value, or define the anchor above it")
	}
	return finding.At(pos, "not valid YAML: %s", problem).Then("check the indentation, quotes and brackets there")
}

func splitParserMessage(err error) (line int, problem string) {
	parts := parserMessage().FindStringSubmatch(err.Error())
	if parts == nil {
		return 0, err.Error()
	}
	line, _ = strconv.Atoi(parts[1]) // 0 if the parser names none
	return line, parts[2]
}

// trueLine finds the first line with which the text fails as the whole does. The
// parser itself names the start of the enclosing block, which may be far above.
func trueLine(data []byte, lines [][]byte, reported int, whole error) int {
	const largestSearched = 1 << 20
	if len(data) > largestSearched {
		return min(reported, len(lines))
	}
	first := min(max(reported, 1), len(lines))
	found := first + sort.Search(len(lines)-first, func(extra int) bool {
		_, err := decodeStream(bytes.Join(lines[:first+extra], nil))
		return err != nil && err.Error() == whole.Error()
	})
	if len(lines[found-1]) == 0 { // the empty rest after a final newline
		found--
	}
	return found
}
