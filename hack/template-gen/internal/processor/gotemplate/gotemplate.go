// Package gotemplate runs Go's text/template between << and >>.
//
// Shell scripts and YAML are full of both marks, so marks.go first picks out those
// that are actions. rewrite.go then routes each key, condition and result of the
// parsed template through run.go, which knows what is unset, what is false and what is too much.
package gotemplate

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/gotree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// name stands for the file in text/template's messages.
const name = "file"

// Render fills in one file. Text without an action comes back as it is. file names it in errors.
func Render(file string, text []byte, values vars.Values) ([]byte, error) {
	if !bytes.Contains(text, []byte("<<")) {
		return text, nil
	}
	p, err := compile(file, string(text))
	if err != nil {
		return nil, err
	}
	r := &run{program: p, names: slices.Sorted(maps.Keys(values)), missing: map[string]vars.Variable{}}
	out := &buffer{}
	err = p.template.Funcs(r.hooks()).Execute(out, values.Tree(leaf))
	switch {
	case len(r.missing) > 0: // any other failure may follow from these
		return nil, vars.Missing(file, slices.Collect(maps.Values(r.missing)))
	case err != nil:
		return nil, explain(file, err)
	}
	return out.data, nil
}

// Variables lists the top-level keys that a file reads.
func Variables(file string, text []byte) ([]vars.Variable, error) {
	p, err := compile(file, string(text))
	if err != nil {
		return nil, err
	}
	return p.variables(), nil
}

// program is a parsed and rewritten template.
type program struct {
	template *template.Template
	keys     []key
}

func compile(file, text string) (*program, error) {
	marked, err := mark(file, text)
	if err != nil {
		return nil, err
	}
	parsed, err := template.New(name).Delims(marked.opener, ">>").Funcs(functions()).Parse(marked.text)
	if err != nil {
		return nil, explain(file, err)
	}
	w := &rewriter{source: marked}
	for _, each := range parsed.Templates() {
		w.rewrite(each.Tree)
	}
	return &program{template: parsed, keys: w.keys}, nil
}

func (p *program) variables() []vars.Variable {
	keys := slice.Filter(p.keys, func(k key) bool { return k.top })
	slices.SortStableFunc(keys, func(a, b key) int { return a.pos.Compare(b.pos) })
	var variables []vars.Variable
	for _, uses := range slice.GroupBy(keys, func(k key) string { return k.path[0] }) {
		v := vars.Variable{Name: uses[0].path[0]}
		for _, use := range uses {
			v.Uses = append(v.Uses, use.pos)
			v.Required = v.Required || !use.tested && !use.inBranch
			if v.Default == "" && len(use.path) == 1 {
				v.Default = use.fallback
			}
		}
		if v.Required {
			v.Default = ""
		} else if !slices.ContainsFunc(uses, func(use key) bool { return use.tested }) {
			v.Note = "required if the branch that uses it is taken"
		}
		variables = append(variables, v)
	}
	return vars.Sort(variables)
}

// explain turns text/template's error into a finding, without the rewritten action that it quotes.
func explain(file string, err error) error {
	line, reason := gotree.SplitError(err)
	if line == 0 {
		return finding.In(file, "%v", err).Then("simplify the template")
	}
	cause := strings.ReplaceAll(reason, " at "+name+":", " at line ")
	problem := finding.At(finding.Pos{File: file, Line: line}, "%.200s", cause)
	if unknown := regexp.MustCompile(`^function "(.*)" not defined`).FindStringSubmatch(cause); unknown != nil {
		nearest := finding.Nearest(unknown[1], functionNames())
		return problem.Then("the nearest is %q; no function reads the clock, the environment or the network", nearest)
	}
	if message, isRequired := strings.CutPrefix(cause, "error calling required: "); isRequired {
		problem.Cause = message
		return problem.Then("pass the value with --set NAME=VALUE or --values FILE")
	}
	return problem.Then(`correct the action, or write << "<<" >> for a << that is plain text`)
}
