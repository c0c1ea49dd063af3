package adopt

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// hideCredentials keeps what may be a credential out of the config, unless git has it anyway.
// The config gets an action and an empty value instead, for --set to fill.
func (r *repository) hideCredentials(p *pair) {
	if _, onDisk := r.Text[p.output]; len(p.replace) == 0 || p.isSplit || onDisk && !p.ignored && r.matchesFile(p) {
		return
	}
	built := r.built(p)
	for old, text := range p.replace {
		isNamedAsSecret := secret.IsName(old) && !r.isPathInRules(text)
		if !strings.Contains(text, "<< .") && (isNamedAsSecret || isSecretValue(built, old)) {
			if p.values == nil {
				p.values = map[string]string{}
			}
			name := shell.ValueName(old)
			p.replace[old], p.values[name] = "<< ."+name+" >>", ""
		}
	}
}

// isPathInRules reports whether a value is a path, as for ${KEYFILE}, that a script or a Makefile spells out.
func (r *repository) isPathInRules(value string) bool {
	isPath := path.IsAbs(value) || path.Ext(value) != ""
	rules := slices.Concat(r.Scripts, slice.Map(r.MakefileDirs, r.MakefileIn))
	return isPath && slices.ContainsFunc(rules, func(name string) bool {
		return !r.Ignored[name] && strings.Contains(r.ReadText(name), value)
	})
}

// isSecretValue reports whether a placeholder is a whole value in a Secret.
func isSecretValue(built, placeholder string) bool {
	const sample = "sample-of-a-value"
	text := strings.ReplaceAll(built, placeholder, sample)
	lines := strings.Split(text, "\n")
	for number := range secret.Lines(text) {
		if _, value, _ := strings.Cut(lines[number-1], ": "); strings.Trim(value, `"'`) == sample {
			return true
		}
	}
	return false
}
