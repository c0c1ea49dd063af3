// Package placeholder knows the parts of a text that are filled in later: ${VARIABLES},
// << actions >> and {{ expressions }}. It says where they are, what a text may become,
// and whether two texts may be equal. It also masks them as plain words, and restores them.
package placeholder

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Syntax is a set of the ways to write a placeholder.
type Syntax int

const (
	// Variable is ${NAME}, which clusterctl fills in.
	Variable Syntax = 1 << iota
	// Action is << .Name >>, which the gotemplate processor or a release fills in.
	Action
	// Expression is {{ .name }} or {% if %}, which a ClusterClass, Helm or cloud-init fills in.
	Expression

	// None is for a text that has been filled in, where ${ is ordinary text.
	None Syntax = 0
	// Unfilled is what is filled in before a cluster gets the text.
	Unfilled = Variable | Action
	// Any is all of them.
	Any = Unfilled | Expression
)

// The marks that start a placeholder.
const (
	VariableStart   = "${"
	ActionStart     = "<<"
	ExpressionStart = "{{"
)

// actionPattern does not match a shell's `cat <<EOF >>file`, in either case of letters.
var actionPattern = memo.Regexp(`<<-?\s*(?:[.$(]|/\*|"<<"|[a-z]\w*\s+[^\s>]|(?:end|else|break|continue)\b).*?>>`)

var (
	expressionPattern = memo.Regexp(`\{\{.*?\}\}+|\{%.*?%\}`)
	logicPattern      = memo.Regexp(`^((\{\{|<<)-?\s*(if|else|end|range|with)\b|\{%)`)
	loosePattern      = memo.Regexp(`\$\{[^}]*\}?|<<.*?>>`)
	capitalsPattern   = memo.Regexp(`(^|[^$])\$\{?\s*[A-Z]`)
)

// For returns the placeholder of a variable: ${NAME}.
func For(name string) string { return VariableStart + name + "}" }

// Has reports whether a text has a variable or an action.
func Has(text string) bool { return Unfilled.In(text) }

// In reports whether a text has a placeholder. A variable counts even if it is malformed or escaped.
func (s Syntax) In(text string) bool {
	return s&Variable != 0 && strings.Contains(text, VariableStart) ||
		s&Action != 0 && strings.Contains(text, ActionStart) && actionPattern().MatchString(text) ||
		s&Expression != 0 && strings.Contains(text, "{") && expressionPattern().MatchString(text)
}

// MayBeAnything reports whether a value is a scalar without quotes that has a
// placeholder. Filled in, it may be of any type, even a map or a list.
func (s Syntax) MayBeAnything(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode && node.Style == 0 && s.In(node.Value)
}

// Span is the bytes of one placeholder in a text.
type Span struct{ Offset, End int }

// Find returns the well-formed placeholders of a text in order, without those that are within another.
func (s Syntax) Find(text string) []Span {
	var spans []Span
	if (s & Variable).In(text) {
		for _, use := range Uses(text) {
			spans = append(spans, Span{use.Offset, use.End})
		}
	}
	addMatches := func(pattern *regexp.Regexp) {
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			spans = append(spans, Span{match[0], match[1]})
		}
	}
	if (s & Action).In(text) {
		addMatches(actionPattern())
	}
	if (s & Expression).In(text) {
		addMatches(expressionPattern())
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Offset - b.Offset })
	var outermost []Span
	end := 0
	for _, span := range spans {
		if span.Offset >= end {
			outermost = append(outermost, span)
			end = span.End
		}
	}
	return outermost
}

// Replace passes each placeholder that Find returns through a function.
func (s Syntax) Replace(text string, replace func(written string) string) string {
	var out strings.Builder
	end := 0
	for _, span := range s.Find(text) {
		out.WriteString(text[end:span.Offset])
		out.WriteString(replace(text[span.Offset:span.End]))
		end = span.End
	}
	return out.String() + text[end:]
}

// Fill puts the same value in the place of each placeholder.
func (s Syntax) Fill(text, value string) string {
	return s.Replace(text, func(string) string { return value })
}

// Starts reports whether a text starts with a placeholder.
func (s Syntax) Starts(text string) bool {
	spans := s.Find(text)
	return len(spans) > 0 && spans[0].Offset == 0
}

// IsAll reports whether a text has placeholders, and nothing else but white space.
func (s Syntax) IsAll(text string) bool {
	return s.In(text) && strings.TrimSpace(s.Fill(text, "")) == ""
}

// IsLogic reports whether a text starts with an action or an expression that prints nothing, such as if or end.
func IsLogic(text string) bool { return logicPattern().MatchString(text) }

// First returns what looks like the first variable or action of a text, even if it is malformed.
func First(text string) string { return loosePattern().FindString(text) }

// MayMeanVariable reports whether a text has ${NAME} or $NAME in capitals, even if it is malformed.
func MayMeanVariable(text string) bool { return capitalsPattern().MatchString(text) }
