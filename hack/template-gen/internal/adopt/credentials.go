package adopt

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
)

// hideCredentials keeps what may be a credential out of the config, unless git has it anyway.
// The config gets an action and an empty value instead, for --set to fill.
func (r *repository) hideCredentials(p *pair) {
	if _, onDisk := r.Text[p.output]; len(p.replace) == 0 || p.isSplit || onDisk && !p.ignored && r.matchesFile(p) {
		return
	}
	built := r.built(p)
	for old, text := range p.replace {
		if !strings.Contains(text, "<< .") && (secret.IsName(old) || isSecretValue(built, old)) {
			if p.values == nil {
				p.values = map[string]string{}
			}
			name := shell.ValueName(old)
			p.replace[old], p.values[name] = "<< ."+name+" >>", ""
		}
	}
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
