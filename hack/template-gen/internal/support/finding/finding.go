// Package finding holds what every package has to say to the user: a position,
// a cause and a next step. Package report lays them out.
package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Severity says whether a finding fails the run.
type Severity int

// The zero Severity is Error.
const (
	Error Severity = iota
	Warning
)

func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// Deprecated is the Rule of a warning about a field that kustomize has deprecated.
const Deprecated = "deprecated"

// Note is a further line under a finding, about another place if Pos is set.
type Note struct {
	Text  string
	Pos   Pos
	Quote *Quote // set if Text is a line that a program printed
}

// Quote says where a note's line comes from, so that a report can tell whether it is secret.
type Quote struct {
	Output string
	Line   int  // in Output, from 1
	IsData bool // Output is the program's result, such as a part of a manifest, and not a message
}

// Finding is one thing that is wrong. It is also an error.
type Finding struct {
	Pos      Pos
	Severity Severity
	Rule     string // the lint rule, if one found it
	Cause    string
	Next     string // what to do about it
	Notes    []Note
	Targets  []string // the outputs that it affects
	Mark     string   // the text to underline in the line at Pos; all of the line unless set
	Fixes    []Fix    // the edits that fix it, if there is exactly one right answer
	Stack    string   // of a crash
	// HideLine keeps a report from quoting the line at Pos, as when Pos is about an old commit.
	HideLine bool
}

// Fix replaces Old by New within the key or the value that is written on a line. Both are
// given as YAML reads them, so whoever applies the fix adds the quotes and escapes.
type Fix struct {
	Pos      Pos
	Old, New string
	InKey    bool
}

// At starts a finding at a position.
func At(pos Pos, format string, args ...any) *Finding {
	return &Finding{Pos: pos, Cause: bounded(format, args)}
}

// bounded words a message. A name from a user's file may have any length, so the middle of a long message is left out.
func bounded(format string, args []any) string {
	const head, tail = 700, 300
	text := Readable(fmt.Sprintf(format, args...))
	if len(text) <= head+tail {
		return text
	}
	return strings.ToValidUTF8(text[:head]+"…"+text[len(text)-tail:], "")
}

// Clip shortens a text for a message to at most length characters and an ellipsis.
func Clip(text string, length int) string {
	if len(text) > length {
		if runes := []rune(text); len(runes) > length {
			return string(runes[:length]) + "…"
		}
	}
	return text
}

// In starts a finding about a whole file.
func In(file, format string, args ...any) *Finding {
	return At(Pos{File: file}, format, args...)
}

// New starts a finding that has no place, such as a usage error.
func New(format string, args ...any) *Finding {
	return At(Pos{}, format, args...)
}

// Then sets the next step.
func (f *Finding) Then(format string, args ...any) *Finding {
	f.Next = bounded(format, args)
	return f
}

// Noting adds a note.
func (f *Finding) Noting(pos Pos, format string, args ...any) *Finding {
	f.Notes = append(f.Notes, Note{Text: bounded(format, args), Pos: pos})
	return f
}

// Marking sets the text to underline.
func (f *Finding) Marking(text string) *Finding {
	f.Mark = text
	return f
}

// FixedBy adds edits for `lint --fix`.
func (f *Finding) FixedBy(fixes ...Fix) *Finding {
	f.Fixes = append(f.Fixes, fixes...)
	return f
}

// AsWarning lowers the severity.
func (f *Finding) AsWarning() *Finding {
	f.Severity = Warning
	return f
}

// Places returns the position of the finding and those of its notes, for a caller that moves them.
func (f *Finding) Places() []*Pos {
	places := []*Pos{&f.Pos}
	for i := range f.Notes {
		places = append(places, &f.Notes[i].Pos)
	}
	return places
}

func (f *Finding) Error() string {
	text := f.Cause
	if f.Pos.File != "" {
		text = f.Pos.String() + ": " + text
	}
	if f.Next != "" {
		text += ". " + f.Next
	}
	return text
}

// Reaching returns copies of the findings that name output as their target.
// Findings about a shared base are shared themselves, and so never edited.
func Reaching(output string, findings []*Finding) []*Finding {
	return slice.Map(findings, func(f *Finding) *Finding {
		own := *f
		own.Targets = []string{output}
		return &own
	})
}

// Merge folds findings that say the same about the same place into one that
// lists all their targets, and sorts the result by position. An error wins over a warning.
func Merge(findings []*Finding) []*Finding {
	type key struct {
		pos         Pos
		rule, cause string
	}
	var merged []*Finding
	seen := map[key]*Finding{}
	for _, f := range findings {
		k := key{f.Pos, f.Rule, f.Cause}
		if first := seen[k]; first != nil {
			if f.Severity < first.Severity {
				targets := first.Targets
				*first = *f
				first.Targets = targets
			}
			first.Targets = append(first.Targets, f.Targets...)
			continue
		}
		own := *f
		own.Targets = slices.Clone(f.Targets)
		seen[k] = &own
		merged = append(merged, &own)
	}
	for _, f := range merged {
		f.Targets = slice.Unique(f.Targets)
	}
	slices.SortStableFunc(merged, func(a, b *Finding) int { return a.Pos.Compare(b.Pos) })
	return merged
}
