package report

import (
	"cmp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonTarget struct {
	Output    string   `json:"output"`
	Group     string   `json:"group"`
	Sources   []string `json:"sources"`
	Committed bool     `json:"committed"`
	Processor string   `json:"processor,omitempty"`
	Profile   string   `json:"profile,omitempty"`
	Run       []string `json:"run,omitempty"`
	Kept      bool     `json:"kept,omitempty"`
	Describe  []string `json:"describe,omitempty"`
}

func (p *Printer) jsonTarget(t *plan.Target) jsonTarget {
	return jsonTarget{
		Output:    p.outputOf(t),
		Group:     t.Entry.Group,
		Sources:   p.paths(t.Sources),
		Committed: t.Entry.Committed && !t.IsBuildOnly(),
		Processor: t.Entry.Processor,
		Profile:   t.Entry.Profile,
		Run:       t.Entry.Run,
		Kept:      t.IsKept(),
		Describe:  t.Entry.Describe,
	}
}

// Targets lists targets.
func (p *Printer) Targets(targets []*plan.Target) {
	if p.Format == JSON {
		p.json(struct {
			jsonVersion
			Targets []jsonTarget `json:"targets"`
		}{version1, slice.Map(targets, p.jsonTarget)})
		return
	}
	p.table([]string{"group", "output", "source"}, slice.Map(targets, func(t *plan.Target) []string {
		source := strings.Join(p.paths(t.Sources), " + ")
		switch {
		case t.IsKept():
			source = "(hand-written)"
		case t.IsRun():
			source = "run: " + t.Entry.CommandLine()
		case t.IsPage():
			source = "describe: " + strings.Join(t.Entry.Describe, ", ")
		}
		return []string{t.Entry.Group, cmp.Or(p.outputOf(t), "(none)"), source}
	}))
}

// outputOf is "" for an overlay without an output.
func (p *Printer) outputOf(t *plan.Target) string {
	if t.IsBuildOnly() {
		return ""
	}
	return p.Path(t.Output)
}
