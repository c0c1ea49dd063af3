package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// TestServerCases compares lint with the answers of a real API server, and of Cluster API's webhooks.
func TestServerCases(t *testing.T) {
	t.Parallel()
	cases := testkit.Cases[struct {
		Cases []struct {
			Name, Template string
			RefusedBy      string `yaml:"refusedBy"`
		}
	}](t, "server.yaml").Cases
	files := testkit.Files{"template-gen.yaml": fmt.Sprintf("version: 1\nschemas: [%q, %q]\n",
		testkit.Shared(t, "corpus/crds/cluster-api"), testkit.Shared(t, "corpus/crds/openstack"))}
	var names []string
	for i, c := range cases {
		// A directory each, so that no case finds the ClusterClass of another.
		names = append(names, fmt.Sprintf("case-%d/template.yaml", i))
		files[names[i]] = c.Template
	}
	dir := testkit.Project(t, files)
	// Files that are named together share their ClusterClasses, so those that have one are checked alone.
	alone := func(name string) bool {
		return strings.Contains(files[name], "kind: ClusterClass") || strings.Contains(files[name], "topology:")
	}
	findings := lintJSON(t, dir, slices.DeleteFunc(slices.Clone(names), alone)...).Findings
	for i, c := range cases {
		own := slices.DeleteFunc(slices.Clone(findings), func(f lintFinding) bool { return f.File != names[i] })
		if alone(names[i]) {
			own = lintJSON(t, dir, names[i]).Findings
		}
		isError := func(f lintFinding) bool { return f.Severity == "error" }
		switch {
		case c.RefusedBy == "" && len(own) > 0:
			t.Errorf("%s: a cluster takes it, and lint says %v", c.Name, own)
		case c.RefusedBy != "" && !slices.ContainsFunc(own, isError):
			t.Errorf("%s: the %s refuses it, and lint finds no error, but %v", c.Name, c.RefusedBy, own)
		default:
			t.Logf("%s: %v", c.Name, own)
		}
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
}
