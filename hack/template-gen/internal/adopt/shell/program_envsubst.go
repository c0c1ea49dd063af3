package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var shellVariable = memo.Regexp(`\$\{(\w+)\}|\$([A-Za-z_]\w*)`)

// envsubst with a list of variables is a replacement, and without one the processor of that name.
func (m *model) envsubst(in *invocation, args []string) (bool, error) {
	flags, list := options(args)
	if len(flags) > 0 {
		return false, nil
	}
	list = slices.DeleteFunc(list, func(arg string) bool { return arg == "-" })
	isListed := func(name string) bool {
		return len(list) == 0 || slices.ContainsFunc(shellVariable().FindAllString(strings.Join(list, " "), -1), func(use string) bool {
			return strings.Trim(use, "${}") == name
		})
	}
	fill := func(text string) string {
		return shellVariable().ReplaceAllStringFunc(text, func(use string) string {
			if name := strings.Trim(use, "${}"); isListed(name) {
				return cmp.Or(in.env[name], unknown.Unset(name))
			}
			return use
		})
	}
	in.print(m.edit(in.input(), fill, func(p *piece) {
		actual := fill(p.actual)
		if len(list) == 0 {
			p.envsubst, p.values = true, map[string]string{}
			for _, found := range regexp.MustCompile(`\$\{(\w+)`).FindAllStringSubmatch(p.text, -1) {
				if value, isSet := in.env[found[1]]; isSet && !unknown.In(value) && !secret.IsName(found[1]) {
					p.values[found[1]] = value
				}
			}
		}
		for _, found := range shellVariable().FindAllStringSubmatch(strings.Join(list, " "), -1) {
			name := found[1] + found[2]
			value, isSet := in.env[name]
			if !isSet || unknown.In(value) {
				value = unknown.Unset(name)
			}
			pattern := regexp.MustCompile(`\$\{` + name + `\}|\$` + name + `\b`)
			result := strings.ReplaceAll(value, "$", "$$")
			substitution{pattern: pattern, literal: "${" + name + "}", result: result, global: true}.applyToPiece(p)
		}
		p.actual = actual
	}))
	return true, nil
}
