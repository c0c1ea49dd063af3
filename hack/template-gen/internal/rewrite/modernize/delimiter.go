package modernize

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// options say which piece of a text a replacement writes. Without a delimiter, it writes all of it.
type options struct {
	delimiter string
	index     int
}

// write puts the value of one var into a text.
type write struct {
	variable *variable
	options
	round int // the replacements of one round run in the order of their vars, and before those of the next
}

// template is a text with vars, on its way to being filled in.
type template struct {
	parts    []part
	texts    []string // what stands for each part now
	isSecret bool     // no word of it may become a delimiter
}

// earlierValues are those that each var had in the builds so far.
type earlierValues map[varID][]string

// writesFor finds the writes that fill in parts, of which now is the present text. A base may have
// filled in one of a var's earlier values. It returns the var for which there is no write, if any.
func writesFor(parts []part, now string, isSecret bool, earlier earlierValues) (writes []write, stuck *variable) {
	if len(parts) == 1 {
		if v := parts[0].variable; now != v.value {
			writes = append(writes, write{variable: v})
		}
		return writes, nil
	}
	var places []int
	for i, each := range parts {
		if each.variable != nil {
			places = append(places, i)
		}
	}
	texts, isAligned := align(parts, now, earlier)
	if !isAligned {
		return nil, parts[places[0]].variable
	}
	asDeclared, fromTheRight := slices.Clone(places), slices.Clone(places)
	slices.SortStableFunc(asDeclared, func(a, b int) int { return parts[a].variable.rank - parts[b].variable.rank })
	slices.Reverse(fromTheRight)
	// An index that counts the delimiters in another var's value is the last resort: it is wrong once that value
	// changes.
	for _, mayCountValues := range []bool{false, true} {
		for _, order := range [][]int{asDeclared, fromTheRight} {
			writes, stuck = template{parts, slices.Clone(texts), isSecret}.fill(order, mayCountValues)
			if stuck == nil {
				return writes, nil
			}
		}
	}
	return nil, stuck
}

// align finds what stands for each part in a text.
func align(parts []part, text string, earlier earlierValues) (texts []string, isAligned bool) {
	if len(parts) == 0 {
		return nil, text == ""
	}
	candidates := []string{parts[0].literal}
	if v := parts[0].variable; v != nil {
		candidates = append([]string{v.reference()}, earlier[v.varID]...)
	}
	for _, candidate := range candidates {
		rest, found := strings.CutPrefix(text, candidate)
		if !found {
			continue
		}
		if others, fits := align(parts[1:], rest, earlier); fits {
			return append([]string{candidate}, others...), true
		}
	}
	return nil, false
}

// fill writes the values of the parts at some places, in that order.
func (t template) fill(order []int, mayCountValues bool) (writes []write, stuck *variable) {
	round, lastRank := 0, 0
	for _, at := range order {
		v := t.parts[at].variable
		if t.texts[at] == v.value {
			continue
		}
		delimiters := t.delimiters(at)
		i := slices.IndexFunc(delimiters, func(delimiter string) bool {
			return t.isolates(delimiter, at) && (mayCountValues || !t.hasValueWith(delimiter, at))
		})
		if i < 0 {
			return nil, v
		}
		if v.rank < lastRank {
			round++
		}
		writes = append(writes, write{v, options{delimiters[i], strings.Count(t.before(at), delimiters[i])}, round})
		t.texts[at], lastRank = v.value, v.rank
	}
	return writes, nil
}

func (t template) before(at int) string { return strings.Join(t.texts[:at], "") }

var shortWord = memo.Regexp(`^\S{1,20}$`)

// delimiters are those to try for a part, the plainest first: a sign next to it, a word such as -cert, a letter.
func (t template) delimiters(at int) []string {
	var signs, literals, letters []string
	add := func(literal string, nearest rune) {
		switch {
		case literal == "":
			return
		case unicode.IsLetter(nearest) || unicode.IsDigit(nearest):
			letters = append(letters, string(nearest))
		default:
			signs = append(signs, string(nearest))
		}
		if shortWord().MatchString(literal) && !t.isSecret {
			literals = append(literals, literal)
		}
	}
	if at > 0 {
		last, _ := utf8.DecodeLastRuneInString(t.parts[at-1].literal)
		add(t.parts[at-1].literal, last)
	}
	if at+1 < len(t.parts) {
		first, _ := utf8.DecodeRuneInString(t.parts[at+1].literal)
		add(t.parts[at+1].literal, first)
	}
	// With a delimiter that the value lacks, an overlay can run the same replacement again for its own prefix.
	all := slices.Concat(signs, literals)
	isInValue := func(delimiter string) bool { return strings.Contains(t.parts[at].variable.value, delimiter) }
	return slices.Concat(slice.Without(all, isInValue), slice.Filter(all, isInValue), letters)
}

// isolates reports whether a delimiter cuts the text so that one piece is just the part.
func (t template) isolates(delimiter string, at int) bool {
	pieces := strings.Split(strings.Join(t.texts, ""), delimiter)
	index := strings.Count(t.before(at), delimiter)
	return pieces[index] == t.texts[at] && strings.Join(pieces[:index+1], delimiter) == t.before(at+1)
}

// hasValueWith reports whether a value that stands before a part holds the delimiter.
func (t template) hasValueWith(delimiter string, at int) bool {
	for i, each := range t.parts[:at] {
		if each.variable != nil && t.texts[i] != each.variable.reference() && strings.Contains(t.texts[i], delimiter) {
			return true
		}
	}
	return false
}
