package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// encoded follows a variable's name in its marker once it went through base64.
const encoded = ":b64"

var (
	pieceMarker    = memo.Regexp(unknown.Start + `(\d+)` + unknown.End + `\n?`)
	variableMarker = memo.Regexp(unknown.Start + `=([A-Za-z_]\w*)(` + encoded + `)?` + unknown.End)
	openMarker     = memo.Regexp(unknown.Start + `[^=][^` + unknown.End + `]*` + unknown.End)
	notInName      = memo.Regexp(`\W+`)
)

// ValueName makes the name of a value from the placeholder that it replaces.
func ValueName(placeholder string) string {
	return cmp.Or(strings.Trim(notInName().ReplaceAllString(placeholder, "_"), "_0123456789"), "value")
}

// withoutCredentials cuts a line where it first speaks of a credential, since a value may follow.
func withoutCredentials(line string) string {
	const longest = 300
	line = secret.CutAtName(line)
	return finding.Clip(strings.Join(strings.Fields(strings.ReplaceAll(line, "\\\n", " ")), " "), longest)
}

// piece is the YAML that one marker stands for. It does not change once it has a marker.
type piece struct {
	// How a target would make it.
	dir      string
	file     string
	run      []string
	runFile  string
	flags    Flags
	text     string // before any replacement; "" if it is unknown
	replace  map[string]string
	envsubst bool
	values   map[string]string
	problem  string // why no target can

	actual Text // what the commands make of it, whether a target can or not

	line    int
	builtBy makefile.Target
}

func (m *model) marker(p piece) string {
	m.lock.Lock()
	defer m.lock.Unlock()
	m.pieces = append(m.pieces, &p)
	return unknown.Start + strconv.Itoa(len(m.pieces)-1) + unknown.End + "\n"
}

// split returns the pieces in a stream, and the texts before, between and after them.
func (m *model) split(stream string) (texts []string, pieces []*piece) {
	m.lock.Lock()
	defer m.lock.Unlock()
	for _, found := range pieceMarker().FindAllStringSubmatch(stream, -1) {
		p := &piece{problem: "the text has Unicode private-use characters, which init cannot follow"}
		if i, err := strconv.Atoi(found[1]); err == nil && i < len(m.pieces) {
			p = m.pieces[i]
		}
		pieces = append(pieces, p)
	}
	return pieceMarker().Split(stream, -1), pieces
}

// edit passes the texts and the pieces of a stream through two functions.
func (m *model) edit(stream string, editText func(string) string, editPiece func(*piece)) string {
	texts, pieces := m.split(stream)
	edited := editText(texts[0])
	for i, p := range pieces {
		changed := *p
		editPiece(&changed)
		edited += m.marker(changed) + editText(texts[i+1])
	}
	return edited
}

// spoil marks what is in a stream as something that no target can give.
func (m *model) spoil(stream, problem string) string {
	if !pieceMarker().MatchString(stream) {
		return m.marker(piece{problem: problem})
	}
	return m.edit(stream, unchanged, func(p *piece) {
		p.problem, p.actual.Lost = cmp.Or(p.problem, problem), cmp.Or(p.actual.Lost, problem)
	})
}

func unchanged(text string) string { return text }

// Unseen is why a text lacks a build that needs the network, or what a program prints.
const Unseen = "a program writes it"

// render gives a stream's real text, as far as that is known.
func (m *model) render(stream string) Text {
	texts, pieces := m.split(stream)
	rendered := Text{Text: texts[0]}
	for i, p := range pieces {
		rendered.Text += p.actual.Text + texts[i+1]
		rendered.Images = append(rendered.Images, p.actual.Images...)
		rendered.Lost = cmp.Or(rendered.Lost, p.actual.Lost)
		if p.actual.Text == "" {
			rendered.Lost = cmp.Or(rendered.Lost, p.problem, Unseen)
		}
	}
	return rendered
}

// Replace does what the target key replace does: one pass, the longest text first.
func Replace(text string, replacements map[string]string) string {
	var pairs []string
	for _, old := range slices.SortedFunc(maps.Keys(replacements), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, old, replacements[old])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Literal writes a text so that the target key replace takes none of it for an action.
func Literal(text string) string { return strings.ReplaceAll(text, "<<", `<< "<<" >>`) }

// asTemplate turns the variables in a text into actions, and adds them to values.
// They are empty there, as they are in a shell that lacks them.
func asTemplate(text string, values map[string]string) string {
	return variableMarker().ReplaceAllStringFunc(Literal(text), func(marker string) string {
		found := variableMarker().FindStringSubmatch(marker)
		values[found[1]] = ""
		if found[2] != "" {
			return "<< ." + found[1] + " | b64enc >>"
		}
		return "<< ." + found[1] + " >>"
	})
}
