package topology

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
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

// program is a parsed Go template.
type program struct {
	template *template.Template // nil if it cannot be run
	failure  *failure           // why it does not parse
	uses     []fieldUse
	watch    *watch
}

// failure is why a Go template does not parse or run.
type failure struct {
	line   int
	reason string
}

// output is the result of running a program.
type output struct {
	text      string
	failure   *failure
	isUnknown bool // it depends on the value of a placeholder, or is too costly
	isCostly  bool // it was stopped
}

// maskedInAction finds a placeholder between {{ and }}, whose value may be part of the syntax.
var maskedInAction = regexp.MustCompile(`\{\{(?:[^}]|\}[^}])*` + maskMark)

// programOf parses a patch's template, or else a naming template, which has no Sprig and no optional fields.
func (c *Class) programOf(text part, isPatch bool) *program {
	if p := c.programs[text.node]; p != nil {
		return p
	}
	p, source, parser := &program{}, c.mask(text.text()), template.New("")
	c.programs[text.node] = p
	if isPatch {
		parser.Funcs(functions())
	} else {
		parser.Option("missingkey=error")
	}
	parsed, err := parser.Parse(source)
	if err != nil {
		if !maskedInAction.MatchString(source) {
			p.failure = failureOf(err)
		}
		return p
	}
	p.uses = fieldUses(parsed.Root, source)
	if p.watch = addWatch(parsed); c.filled || !p.watch.hasRandomCall {
		p.template = parsed
	}
	return p
}

// typeError matches the errors that a masked placeholder causes where an object, a list or a number was meant.
var typeError = regexp.MustCompile(`can't evaluate field|wrong type|invalid value|no entry for key "[^"]*` + maskMark)

func (p *program) run(data map[string]any) output {
	if p.template == nil {
		return output{failure: p.failure, isUnknown: p.failure == nil}
	}
	readsPlaceholder := slices.ContainsFunc(p.uses, func(use fieldUse) bool { return use.readsPlaceholder(data) })
	p.watch.reset()
	err := p.template.Execute(p.watch, data)
	switch {
	case errors.Is(err, errTooCostly):
		return output{isUnknown: true, isCostly: true}
	case p.watch.sawPlaceholder, err != nil && readsPlaceholder && typeError.MatchString(err.Error()):
		return output{isUnknown: true}
	case err != nil:
		return output{failure: failureOf(err)}
	case strings.Contains(p.watch.printed.String(), noValue) && slices.ContainsFunc(p.uses, fieldUse.isMasked):
		return output{isUnknown: true}
	}
	return output{text: p.watch.printed.String()}
}

// noValue is what a Go template prints for a field that its data lacks.
const noValue = "<no value>"

var templateError = regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: (?:executing "[^"]*" at <.*?>: )?(.*)$`)

func failureOf(err error) *failure {
	f := &failure{reason: err.Error()}
	if parts := templateError.FindStringSubmatch(f.reason); parts != nil {
		f.line, _ = strconv.Atoi(parts[1])
		f.reason = parts[2]
	}
	if strings.HasPrefix(f.reason, "range can't iterate over") { // the rest is the value, which may be a password
		f.reason = "range needs a list or an object"
	}
	const longest = 160
	f.reason, _, _ = strings.Cut(unmask(f.reason), "\n")
	f.reason = strings.ToValidUTF8(f.reason[:min(len(f.reason), longest)], "")
	return f
}

func (f *failure) advice() string {
	if strings.HasPrefix(f.reason, "function ") {
		return "use Go's or Sprig's functions, except those that read the clock, the environment or random text; Helm's, such as toYaml, are not available"
	}
	return "correct the template"
}
