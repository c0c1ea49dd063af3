package report

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

type jsonTarget struct {
	Output    string   `json:"output"`
	Group     string   `json:"group"`
	Sources   []string `json:"sources"`
	Committed bool     `json:"committed"`
	Processor string   `json:"processor,omitempty"`
}

// Targets lists targets.
func (p *Printer) Targets(targets []*plan.Target) {
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Targets []jsonTarget `json:"targets"`
		}{version1, mapped(targets, func(t *plan.Target) jsonTarget {
			return jsonTarget{p.Path(t.Output), t.Entry.Group, p.paths(t.Sources), t.Entry.Committed, t.Entry.Processor}
		})})
		return
	}
	p.table([]string{"group", "output", "source"}, mapped(targets, func(t *plan.Target) []string {
		return []string{t.Entry.Group, p.Path(t.Output), strings.Join(p.paths(t.Sources), " + ")}
	}))
}
