package release

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// fill runs the << >> actions of every text file.
func (p *provider) fill() error {
	var problems []*finding.Finding
	for _, a := range p.assets {
		if !a.isText() {
			continue
		}
		if a.isKustomized {
			a.data = gotemplate.Restore(a.data)
		}
		filled, err := gotemplate.Render(a.source, a.data, p.values)
		problems = append(problems, a.locate(finding.All(err))...)
		if _, given := p.values[registryKey]; err != nil && !given && strings.Contains(err.Error(), registryKey) {
			last := len(problems) - 1
			problems[last] = problems[last].Noting(finding.Pos{}, "--node-image-registry sets %s", registryKey)
		}
		if err == nil {
			a.data = filled
		}
	}
	return finding.Join(problems)
}
