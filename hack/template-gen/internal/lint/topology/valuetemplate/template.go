// Package valuetemplate runs the Go templates of a ClusterClass: enabledIf, valueFrom.template
// and the naming templates.
//
// A template's text and data may hold masked placeholders. A template that only copies
// one gives a known output, and one that tests or transforms it does not. monitor.go tells the
// two apart while the template runs. uses.go lists the fields that a template reads.
package valuetemplate

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/gotree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// functions are those that Cluster API gives a patch. Sprig lists a map in random order; this sorts it.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	all["keys"] = func(dicts ...map[string]any) (keys []string) {
		for _, dict := range dicts {
			keys = append(keys, slices.Sorted(maps.Keys(dict))...)
		}
		return append([]string{}, keys...)
	}
	all["values"] = func(dict map[string]any) []any {
		values := []any{}
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			values = append(values, dict[key])
		}
		return values
	}
	return all
})

// Template is a parsed Go template. It is not safe for concurrent use.
type Template struct {
	Failure  *Failure // why it does not parse
	Uses     []Use
	IsRandom bool // it calls a function whose result differs from run to run

	parsed  *template.Template // nil if it does not parse
	monitor *monitor
}

// Failure is why a template does not parse or run.
type Failure struct {
	Line   int
	Reason string
}

// Output is the result of running a template.
type Output struct {
	Text      string
	Failure   *Failure
	IsUnknown bool // it depends on the value of a placeholder, or the template was stopped
	IsStopped bool // the template took too much time or memory
}

// ForPatch parses an enabledIf or a valueFrom.template.
func ForPatch(source string) *Template { return parseWith(template.New("").Funcs(functions()), source) }

// ForName parses a naming template, which has no Sprig and fails on a missing field.
func ForName(source string) *Template {
	return parseWith(template.New("").Option("missingkey=error"), source)
}

var (
	maskedInAction = memo.Regexp(`\{\{(?:[^}]|\}[^}])*` + placeholder.MaskMark)
	lacksAction    = memo.Regexp(`unexpected (EOF|\{\{)|undefined variable`)
)

// mayHoldSyntax reports whether a placeholder may stand for a part of the template's syntax: for
// words within an action, for one end of an action, or for an action at the start or the end of the text.
func mayHoldSyntax(source string, parseError error) bool {
	if placeholder.IsMasked(source) && strings.Count(source, "{") != strings.Count(source, "}") {
		return true
	}
	if parseError == nil {
		return false
	}
	source = strings.TrimSpace(source)
	isAtEdge := strings.HasPrefix(source, placeholder.MaskMark) || strings.HasSuffix(source, placeholder.MaskMark)
	return maskedInAction().MatchString(source) || isAtEdge && lacksAction().MatchString(parseError.Error())
}

func parseWith(parser *template.Template, source string) *Template {
	parsed, err := parser.Parse(source)
	switch {
	case mayHoldSyntax(source, err):
		return &Template{}
	case err != nil:
		return &Template{Failure: failureOf(err)}
	}
	t := &Template{parsed: parsed, Uses: findUses(parsed.Root, source)}
	t.monitor, t.IsRandom = addMonitor(parsed)
	return t
}

// IsUnread reports whether the template was not parsed, because a placeholder may hold some of its syntax.
func (t *Template) IsUnread() bool { return t.parsed == nil && t.Failure == nil }

// typeError matches the errors that a masked placeholder causes where an object, a list or a number was meant.
var typeError = memo.Regexp(`can't evaluate field|wrong type|invalid value|` +
	`no entry for key "[^"]*` + placeholder.MaskMark)

// Run executes the template.
func (t *Template) Run(data map[string]any) Output {
	if t.parsed == nil {
		return Output{Failure: t.Failure, IsUnknown: t.IsUnread()}
	}
	readsPlaceholder := slices.ContainsFunc(t.Uses, func(use Use) bool { return use.readsPlaceholder(data) })
	*t.monitor = monitor{}
	err := t.parsed.Execute(t.monitor, data)
	printed := t.monitor.printed.String()
	switch {
	case errors.Is(err, errTooCostly):
		return Output{IsUnknown: true, IsStopped: true}
	case t.monitor.dependsOnPlaceholder, err != nil && readsPlaceholder && typeError().MatchString(err.Error()):
		return Output{IsUnknown: true}
	case err != nil:
		return Output{Failure: failureOf(err)}
	case strings.Contains(printed, NoValue) && slices.ContainsFunc(t.Uses, Use.IsMasked):
		return Output{IsUnknown: true}
	}
	return Output{Text: printed}
}

// NoValue is what a Go template prints for a field that its data lacks.
const NoValue = "<no value>"

func failureOf(err error) *Failure {
	f := &Failure{}
	f.Line, f.Reason = gotree.SplitError(err)
	if strings.HasPrefix(f.Reason, "range can't iterate over") { // the rest is the value, which may be a password
		f.Reason = "range needs a list or an object"
	}
	const maxLength = 160
	f.Reason, _, _ = strings.Cut(placeholder.Restore(f.Reason), "\n")
	f.Reason = strings.ToValidUTF8(f.Reason[:min(len(f.Reason), maxLength)], "")
	return f
}

// Advice says how to fix a template that does not parse.
func (f *Failure) Advice() string {
	if f.Reason == `function "ds" not defined` || f.Reason == `function "v1" not defined` {
		return `to pass an expression on to cloud-init, print it as a string: {{ "{{ ds.meta_data.hostname }}" }}`
	}
	if strings.HasPrefix(f.Reason, "function ") {
		return "use Go's or Sprig's functions, except those that read the clock, the environment or random text; " +
			"Helm's, such as toYaml, are not available"
	}
	return "correct the template"
}
