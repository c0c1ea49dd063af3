// Package report lays out what the other packages find, as text, JSON,
// Markdown or GitHub annotations. Everything that came from a user's file goes
// through here, and comes out as plain text whatever it holds.
package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Format is the value of --format.
type Format string

// The formats that every report has.
const (
	Text     Format = "text"
	JSON     Format = "json"
	GitHub   Format = "github"
	Markdown Format = "markdown"
)

// Settings are what the printers of one run share.
type Settings struct {
	ShowSecrets  bool
	Debug        bool // print the stack of a crash
	Deprecations Deprecations
	Root         string   // the directory that names are relative to
	WorkDir      string   // the directory that printed paths are relative to
	Remotes      *Remotes // nil before there is a build
	Feeds        *Feeds
}

// Printer writes reports to one stream.
type Printer struct {
	Format Format
	*Settings

	out        io.Writer
	colour     bool
	hasWritten bool
	annotated  map[string]bool // so that a failure is not annotated twice
	summarized bool            // whether the step summary has the report
	excerpted  struct {        // the file that was last quoted; findings come sorted by file
		name  string
		lines []string
	}
	err error
}

// NewPrinter prints text to out, in colour if that is a terminal and NO_COLOR is not set.
func NewPrinter(out io.Writer) *Printer {
	colour := IsTerminal(out) && os.Getenv("NO_COLOR") == ""
	settings := &Settings{Feeds: &Feeds{}}
	return &Printer{Format: Text, Settings: settings, annotated: map[string]bool{}, out: out, colour: colour}
}

// IsTerminal reports whether a person watches the stream.
func IsTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// Write passes bytes on as they are. After a failure it writes nothing more.
func (p *Printer) Write(data []byte) (int, error) {
	if p.err == nil {
		_, p.err = p.out.Write(data)
		p.hasWritten = p.hasWritten || len(data) > 0
	}
	return len(data), p.err
}

// Raw is Write for callers that leave a failure to Err.
func (p *Printer) Raw(text string) { _, _ = io.WriteString(p, text) }

// rendered returns what a report would print in a format, without colour.
func (p *Printer) rendered(format Format, report func(*Printer)) string {
	var text strings.Builder
	other := *p
	other.Format = format
	other.out = &text
	other.colour = false
	other.err = nil
	report(&other)
	return text.String()
}

// Err is the first write that failed.
func (p *Printer) Err() error { return p.err }

// Path writes a name so that an editor in the working directory opens it, or as a URL.
func (p *Printer) Path(name string) string {
	if tree.IsRemote(name) {
		return finding.Readable(name)
	}
	if name == "" || name == "-" || p.Root == p.WorkDir && !filepath.IsAbs(name) {
		return name
	}
	return p.pathFrom(p.WorkDir, name)
}

func (p *Printer) pathFrom(dir, name string) string {
	abs := filepath.FromSlash(name)
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(p.Root, abs)
	}
	rel, err := filepath.Rel(dir, abs)
	if err != nil || filepath.IsAbs(name) && !filepath.IsLocal(rel) {
		return name
	}
	return filepath.ToSlash(rel)
}

func (p *Printer) paths(names []string) []string { return slice.Map(names, p.Path) }

func (p *Printer) pos(pos finding.Pos) string {
	pos.File = p.Path(pos.File)
	return pos.String()
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// Line prints one line of text.
func (p *Printer) Line(format string, args ...any) { p.styled(plain, format, args...) }

func (p *Printer) styled(s style, format string, args ...any) {
	line := inert(fmt.Sprintf(format, args...))
	if p.colour && s != plain && line != "" {
		line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	p.Raw(line + "\n")
}

// inert makes text one line that neither a terminal nor a CI runner acts on.
// GitHub takes a command from :: after any indentation, and from ##[ anywhere.
func inert(text string) string {
	text = strings.ReplaceAll(markup.Visible(text), "##[", `##\[`)
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		text = text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}

// count gives "1 thing" or "2 things".
func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return strconv.Itoa(n) + " " + thing + "s"
}

// verb picks the form that agrees with a count.
func verb(n int, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

// andMore names the first of several things and counts the rest.
func andMore(names []string) string { return firstOf(names, 1) }

// table prints rows in aligned columns, or as a Markdown table.
func (p *Printer) table(header []string, rows [][]string) {
	if p.Format == Markdown {
		p.markdownTable(header, rows)
		return
	}
	rows = append([][]string{slice.Map(header, strings.ToUpper)}, rows...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(markup.Visible(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, "%-*s  ", widths[i], markup.Visible(cell))
		}
		p.Line("%s", strings.TrimRight(line.String(), " "))
	}
}
