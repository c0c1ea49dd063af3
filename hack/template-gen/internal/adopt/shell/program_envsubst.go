package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
)

var shellVariable = regexp.MustCompile(`\$\{(\w+)\}|\$([A-Za-z_]\w*)`)

// envsubst with a list of variables is a replacement, and without one the processor of that name.
func (m *model) envsubst(in *invocation, args []string) (bool, error) {
	flags, list := options(args)
	if len(flags) > 0 {
		return false, nil
	}
	list = slices.DeleteFunc(list, func(arg string) bool { return arg == "-" })
	in.print(m.edit(in.input(), unchanged, func(p *piece) {
		if len(list) == 0 {
			p.envsubst, p.values = true, map[string]string{}
			for _, found := range regexp.MustCompile(`\$\{(\w+)`).FindAllStringSubmatch(p.text, -1) {
				if value, isSet := in.env[found[1]]; isSet && !hasMarker(value) && !secret.IsName(found[1]) {
					p.values[found[1]] = value
				}
			}
		}
		for _, found := range shellVariable.FindAllStringSubmatch(strings.Join(list, " "), -1) {
			name := found[1] + found[2]
			value, isSet := in.env[name]
			if !isSet || hasMarker(value) {
				value = Unset(name)
			}
			pattern := regexp.MustCompile(`\$\{` + name + `\}|\$` + name + `\b`)
			substitution{pattern, "${" + name + "}", strings.ReplaceAll(value, "$", "$$"), true}.applyToPiece(p)
		}
	}))
	return true, nil
}
