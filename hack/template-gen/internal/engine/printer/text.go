package printer

import (
	"fmt"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
)

// noFolding stands for the indent of a key, which stays on one line.
const noFolding = -1

func (w *writer) string(text string, indent int) {
	hasLines := strings.Contains(text, "\n")
	switch {
	case needsEscapes(text),
		hasLines && (strings.Contains(text, " \n") || strings.HasSuffix(text, " ")),
		!hasLines && readsAsOtherType(text):
		w.folded(`"`, escaped(text), indent)
	case hasLines:
		w.block(text, indent)
	case needsQuotes(text):
		w.folded("'", strings.ReplaceAll(text, "'", "''"), indent)
	default:
		w.folded("", text, indent)
	}
}

func (w *writer) block(text string, indent int) {
	body, endsLine := strings.CutSuffix(text, "\n")
	w.write("|")
	if !endsLine {
		w.write("-")
	}
	w.endLine()
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			w.indent(indent)
			w.write(line)
		}
		w.endLine()
	}
}

// folded writes a text on one line, or on several if it has a space past the line's width.
func (w *writer) folded(quote, text string, indent int) {
	w.write(quote)
	written := 0
	for i := max(lineWidth-(len(w.text)-w.lineStart), 1); indent != noFolding && i < len(text)-1; i++ {
		// Only in double quotes can a line start with a space, which is then escaped.
		nextIsSpace := text[i+1] == ' '
		if text[i] != ' ' || text[i-1] == ' ' || nextIsSpace && quote != `"` {
			continue
		}
		w.write(text[written:i])
		written = i
		if w.isPastWidth() {
			w.endLine()
			w.indent(indent)
			written++
			if nextIsSpace {
				w.write(`\`)
			}
		}
	}
	w.write(text[written:])
	w.write(quote)
}

// needsEscapes is for tabs and for characters of four bytes. Plain strings have no other such character.
func needsEscapes(text string) bool {
	for _, first := range []byte("\t\xf0\xf1\xf2\xf3\xf4") {
		if strings.IndexByte(text, first) >= 0 {
			return true
		}
	}
	return false
}

var shortEscapes = map[rune]string{'\n': `\n`, '\t': `\t`, '"': `\"`, '\\': `\\`}

func escaped(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08X`, r)
		case r < ' ' || r == '"' || r == '\\':
			out.WriteString(shortEscapes[r])
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// readsAsOtherType reports whether YAML 1.1 takes a text without quotes for a number, a boolean, a date or null.
func readsAsOtherType(text string) bool {
	if text == "" {
		return true
	}
	isNumeric := strings.IndexByte("+-.0123456789", text[0]) >= 0 && !strings.HasPrefix(text, "--")
	if !isNumeric && !isKeyword(text) {
		return false
	}
	printed, err := yamlv2.Marshal(text)
	return err == nil && printed[0] == '"'
}

func isKeyword(text string) bool {
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "<<":
		return true
	}
	return false
}

// needsQuotes reports whether a line holds something that YAML would take for syntax.
func needsQuotes(text string) bool {
	first, last := text[0], text[len(text)-1]
	switch {
	case strings.IndexByte(" #,[]{}&*!|>'\"%@`", first) >= 0, last == ' ', last == ':':
		return true
	case (first == '-' || first == '?') && (len(text) == 1 || text[1] == ' '): // a list item, or a complex key
		return true
	case strings.HasPrefix(text, "---"), strings.HasPrefix(text, "..."):
		return true
	}
	return strings.Contains(text, ": ") || strings.Contains(text, " #")
}
