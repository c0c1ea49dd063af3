package report

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonDeps struct {
	Output  string   `json:"output"`
	Sources []string `json:"sources"`
	Reads   []string `json:"reads"`

	Remotes    []jsonRemote `json:"remotes,omitempty"`
	Incomplete string       `json:"incomplete,omitempty"`
}

type jsonRemote struct {
	URL string `json:"url"`
	Pin string `json:"pin"`
}

func (p *Printer) jsonRemote(r tree.Remote) jsonRemote {
	return jsonRemote{URL: p.Path(r.Name), Pin: r.Pin}
}

// always is a prerequisite that Make never takes for current.
const always = "template-gen-always"

// Deps prints a Make depfile. It fails, and prints nothing, if a path cannot be written
// in a Makefile. valuesFiles are the files of --values.
func (p *Printer) Deps(project *plan.Plan, all []pipeline.Sources, valuesFiles []string) error {
	inputs := func(s pipeline.Sources) []string {
		if s.Target.Entry.UsesValues() {
			return append(s.Inputs(), valuesFiles...)
		}
		return s.Inputs()
	}
	if p.Format == JSON {
		targets := slice.Map(all, func(s pipeline.Sources) jsonDeps {
			return jsonDeps{
				Output:     p.outputOf(s.Target),
				Sources:    p.paths(s.Target.Sources),
				Reads:      p.paths(inputs(s)),
				Remotes:    slice.Map(s.Reads.Remotes(), p.jsonRemote),
				Incomplete: s.Untracked,
			}
		})
		p.json(struct {
			jsonVersion
			Targets []jsonDeps `json:"targets"`
		}{version1, targets})
		return nil
	}
	m := makeEscaper{printer: p}
	var outputs, rules, sources []string
	needsAlways := false
	for _, target := range all {
		if !target.Target.HasOutput() {
			continue
		}
		// The list of outputs serves on both sides of a colon, where these are escaped differently.
		output := m.escape(target.Target.Output, "%|*?[")
		outputs = append(outputs, output)
		sources = append(sources, inputs(target)...)
		words := append([]string{output + ":"}, slice.Map(inputs(target), m.prerequisite)...)
		if target.Target.IsRun() && target.Untracked != "" {
			words = append(words, always)
			needsAlways = true
		}
		rules = append(rules, strings.Join(words, " \\\n  "))
	}
	rules = append(rules, strings.Join(append([]string{"TEMPLATE_GEN_OUTPUTS :="}, outputs...), " \\\n  "))
	if config := project.Config.File; config != "" {
		rules = append(rules, "$(TEMPLATE_GEN_OUTPUTS): "+m.prerequisite(config))
		sources = append(sources, config)
	}
	// With a rule of its own, a source that was deleted counts as changed instead of stopping Make.
	var empty []string
	for _, source := range slice.Unique(sources) {
		if project.Producer(source) == nil {
			empty = append(empty, m.target(source)+":")
		}
	}
	if needsAlways {
		empty = append(empty, ".PHONY: "+always, always+":")
	}
	if m.err == nil {
		p.Raw(strings.Join(append(rules, strings.Join(empty, "\n")), "\n\n") + "\n")
	}
	return m.err
}

// Make decides what kind of line it reads before it expands functions, so an = is hidden in one.
var makeEscapes = strings.NewReplacer(
	" ", `\ `, "#", `\#`, ":", `\:`, "$", "$$", "*", `\*`, "?", `\?`, "[", `\[`, "=", "$(strip =)")

type makeEscaper struct {
	printer *Printer
	err     error
}

func (m *makeEscaper) escape(name, alsoRefused string) string {
	path := m.printer.Path(name)
	hasRefused := strings.ContainsAny(path, ";\\\t"+alsoRefused) || strings.ContainsFunc(path, markup.IsControl)
	if hasRefused || strings.HasSuffix(path, ")") || strings.HasPrefix(path, "~") {
		m.err = finding.In(name, "this path cannot be written in a Makefile").
			Then("rename the file, or use --format json")
	}
	return makeEscapes.Replace(path)
}

func (m *makeEscaper) target(name string) string {
	return strings.ReplaceAll(m.escape(name, ""), "%", `\%`)
}

func (m *makeEscaper) prerequisite(name string) string {
	return strings.ReplaceAll(m.escape(name, ""), "|", `\|`)
}
