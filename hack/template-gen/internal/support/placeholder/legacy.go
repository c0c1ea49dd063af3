package placeholder

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// locator holds a text with each ${ NAME } rewritten as ${NAME}, and leads from
// its offsets back to positions in the original.
type locator struct {
	original, rewritten string
	gaps                []gap // those that locate has not passed

	removed int // the bytes in the gaps that it has passed
	offset  int
	pos     finding.Pos
}

// gap is white space that was removed before an offset of the rewritten text.
type gap struct{ before, size int }

func newLocator(file, text string) *locator {
	const (
		space    = " \t\n\f\r"
		nameRune = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$"
	)
	l := &locator{original: text, pos: finding.Pos{File: file, Line: 1, Column: 1}}
	if strings.HasPrefix(text, bom) {
		l.pos.Column = 0 // no editor counts it
	}
	var out strings.Builder
	for {
		before, inner, found := strings.Cut(text, "${")
		out.WriteString(before)
		if !found {
			l.rewritten = out.String()
			return l
		}
		out.WriteString("${")
		text = inner
		fromName := strings.TrimLeft(inner, space)
		afterName := strings.TrimLeft(fromName, nameRune)
		fromBrace := strings.TrimLeft(afterName, space)
		name := fromName[:len(fromName)-len(afterName)]
		leading, trailing := len(inner)-len(fromName), len(afterName)-len(fromBrace)
		if name != "" && leading+trailing > 0 && strings.HasPrefix(fromBrace, "}") {
			l.gaps = append(l.gaps, gap{out.Len(), leading}, gap{out.Len() + len(name), trailing})
			out.WriteString(name)
			text = fromBrace
		}
	}
}

// locate must be given offsets that never decrease, which keeps a scan linear.
func (l *locator) locate(rewritten int) (offset int, pos finding.Pos) {
	for ; len(l.gaps) > 0 && l.gaps[0].before <= rewritten; l.gaps = l.gaps[1:] {
		l.removed += l.gaps[0].size
	}
	l.pos = l.pos.After(l.original[l.offset : rewritten+l.removed])
	l.offset = rewritten + l.removed
	return l.offset, l.pos
}

const bom = "\uFEFF"
