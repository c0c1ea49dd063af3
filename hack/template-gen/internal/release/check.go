package release

import (
	"bytes"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// check reads the filled-in files that clusterctl will read, since no build has seen the hand-written ones.
func (c *content) check() error {
	var problems []*finding.Finding
	for _, a := range c.assets {
		if !a.isComponents && (!isTemplateName(a.name) || !manifest.IsYAMLName(a.name)) {
			continue
		}
		documents, err := manifest.Decode(a.source, []byte(blankVariables(string(a.data))))
		switch {
		case err == nil && len(documents) == 0:
			c.warnings = append(c.warnings, finding.In(a.source, "is released with no object in it").AsWarning())
		case bytes.Contains(a.data, []byte("${")) && manifest.ConflictMarker(a.source, a.data) == nil:
			for _, problem := range a.explain(err) { // the right values may yet make it YAML
				c.warnings = append(c.warnings, problem.AsWarning())
			}
		default:
			problems = append(problems, a.explain(err)...)
		}
	}
	return finding.Join(problems)
}

// isTemplateName reports whether clusterctl would look for a name like this one, its ending aside.
func isTemplateName(name string) bool {
	return !strings.Contains(name, "/") && (strings.HasPrefix(name, "cluster-template") || strings.HasPrefix(name, "clusterclass-"))
}
