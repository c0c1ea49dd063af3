package report

import "github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"

// outputCount counts outputs for a summary, which does not call a page a template.
type outputCount struct{ templates, pages int }

// with adds one output. An orphan has no result.
func (c outputCount) with(result *pipeline.Result) outputCount {
	if result != nil && result.Target.IsPage() {
		c.pages++
	} else {
		c.templates++
	}
	return c
}

func (c outputCount) total() int { return c.templates + c.pages }

func (c outputCount) String() string {
	switch {
	case c.pages == 0:
		return count(c.templates, "template")
	case c.templates == 0:
		return count(c.pages, "page")
	}
	return count(c.templates, "template") + " and " + count(c.pages, "page")
}
