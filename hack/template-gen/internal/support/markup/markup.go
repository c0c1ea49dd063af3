// Package markup writes users' text into Markdown, Mermaid and command lines, so that it stays text.
package markup

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Visible escapes control characters and line breaks, as Go would.
func Visible(text string) string {
	if !strings.ContainsFunc(text, IsControl) {
		return text
	}
	var written strings.Builder
	for _, r := range text {
		if IsControl(r) {
			written.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			written.WriteRune(r)
		}
	}
	return written.String()
}

// IsControl reports whether a character acts on the text around it, or is no character at all.
func IsControl(r rune) bool {
	return r != '\t' && (unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == utf8.RuneError)
}

var (
	backticks        = memo.Regexp("`+")
	markdownSpecials = memo.Regexp("[\\\\`*_\\[\\]<>|&~#!@$:]")
)

func longestBackticks(text string) int {
	longest := 0
	for _, run := range backticks().FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}

// Code makes a Markdown code span that nothing in text can end.
func Code(text string) string {
	if text == "" {
		return ""
	}
	text = Visible(text)
	fence := strings.Repeat("`", longestBackticks(text)+1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// CodeInCell is Code for a table. A pipe ends a cell even within a code span, unless it is escaped.
func CodeInCell(text string) string { return strings.ReplaceAll(Code(text), "|", `\|`) }

// Text escapes prose for Markdown, so that it makes no link, tag, formula or mention.
func Text(text string) string {
	text = markdownSpecials().ReplaceAllString(Visible(text), `\$0`)
	return strings.NewReplacer(`\@`, "@&#8203;", `\: `, ": ").Replace(text) // before a space, a colon starts nothing
}

// Paragraph is Text for the start of a line, where a dash or a number could begin a list.
func Paragraph(text string) string {
	text = Text(strings.TrimSpace(text))
	afterNumber := strings.TrimLeft(text, "0123456789")
	if strings.IndexAny(afterNumber, "-+.)") != 0 {
		return text
	}
	return strings.TrimSuffix(text, afterNumber) + `\` + afterNumber
}

// Fence returns the line that opens and closes a Markdown code block, which none of its lines can end.
func Fence(lines []string) string {
	return strings.Repeat("`", max(3, longestBackticks(strings.Join(lines, "\n"))+1))
}

// mermaidSpecials is all but what is known to be plain. Mermaid reads a label as
// Markdown, in which an underscore is plain only within a word.
var mermaidSpecials = memo.Regexp(`[\pL\pN]_[\pL\pN]|[^\pL\pN ./-]`)

// Mermaid escapes the text of a quoted label.
func Mermaid(text string) string {
	return mermaidSpecials().ReplaceAllStringFunc(Visible(text), func(match string) string {
		if runes := []rune(match); len(runes) == 1 {
			return fmt.Sprintf("#%d;", runes[0])
		}
		return match
	})
}

var shellSafe = memo.Regexp(`^[\w./=:,+@-]+$`)

// ShellLine quotes a command so that a shell reads back the same words.
func ShellLine(words []string) string {
	return strings.Join(slice.Map(words, func(word string) string {
		if shellSafe().MatchString(word) {
			return word
		}
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}), " ")
}
