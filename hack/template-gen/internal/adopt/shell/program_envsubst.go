package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var shellVariable = memo.Regexp(`\$\{(\w+)\}|\$([A-Za-z_]\w*)`)

// envsubst with a list of variables is a replacement, and without one the processor of that name.
func (m *model) envsubst(in *invocation, args []string) error {
	flags, list := options(args)
	if len(flags) > 0 {
		return errNoModel
	}
	nameOf := func(use string) string { return strings.Trim(use, "${}") }
	listed := slice.Map(shellVariable().FindAllString(strings.Join(list, " "), -1), nameOf)
	fillsAll := slice.All(list, isStdin)
	fill := func(text string) string {
		return shellVariable().ReplaceAllStringFunc(text, func(use string) string {
			if name := nameOf(use); fillsAll || slices.Contains(listed, name) {
				return cmp.Or(in.env[name], unknown.Unset(name))
			}
			return use
		})
	}
	in.print(m.edit(in.input(), fill, func(p *piece) {
		p.actual.Text = fill(p.actual.Text)
		if fillsAll {
			p.envsubst, p.values = true, publicValues(p.text, in.env)
		}
		for _, name := range listed {
			value, isSet := in.env[name]
			if !isSet || unknown.In(value) {
				value = unknown.Unset(name)
			}
			pattern := regexp.MustCompile(`\$\{` + name + `\}|\$` + name + `\b`)
			result := strings.ReplaceAll(value, "$", "$$")
			substitution{pattern: pattern, literal: "${" + name + "}", result: result, global: true}.addToReplace(p)
		}
	}))
	return nil
}

// publicValues returns the known values of a text's variables, without those that may be credentials.
func publicValues(text string, env map[string]string) map[string]string {
	values := map[string]string{}
	for _, found := range regexp.MustCompile(`\$\{(\w+)`).FindAllStringSubmatch(text, -1) {
		if value, isSet := env[found[1]]; isSet && !unknown.In(value) && !secret.IsName(found[1]) {
			values[found[1]] = value
		}
	}
	return values
}
