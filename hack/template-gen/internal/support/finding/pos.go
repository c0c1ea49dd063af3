package finding

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Pos is a place in a file. File is a slash path relative to the project root,
// or absolute, or the name of a remote file. Line and Column count from 1, and are 0 where unknown.
type Pos struct {
	File   string
	Line   int
	Column int
}

func (p Pos) String() string {
	text := Readable(p.File)
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			text += ":" + strconv.Itoa(p.Column)
		}
	}
	return text
}

// Compare orders positions by file, then from the top.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// After returns the position that follows a text which starts at p. Columns count characters.
func (p Pos) After(text string) Pos {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.Line += strings.Count(text, "\n")
		p.Column, text = 1, text[last+1:]
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}

// URLSlash stands for a slash of the URL with which the name of a remote file starts. It keeps
// the URL one element of the path, which path.Join leaves whole. No local name has it.
const URLSlash = "\x00_"

// Readable writes the names of remote files in a text as URLs.
func Readable(text string) string { return strings.ReplaceAll(text, URLSlash, "/") }
