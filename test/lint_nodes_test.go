package test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// TestLintProviders expects the findings about nodes that were read, one by one, and found true.
func TestLintProviders(t *testing.T) {
	t.Parallel()
	rules := []string{
		"node-flag", "kubelet-mismatch", "unmounted-file", "network-overlap", "shell-syntax",
		"master-role", "fixed-name", "default-drift", "field-spec", "duplicate-key",
	}
	for _, provider := range []struct {
		name, targets string
		want          map[string]int
	}{
		{"gcp", `{keep: ["templates/cluster-*.yaml", "test/e2e/data/infrastructure-gcp/cluster*.yaml"]}`, map[string]int{"node-flag": 16, "shell-syntax": 2}},
		{"k3s", `{keep: ["samples/*/*.yaml"]}`, map[string]int{"fixed-name": 1}},
		{"kubevirt", `{keep: ["templates/cluster-*.yaml"]}`, map[string]int{"duplicate-key": 2, "fixed-name": 6, "master-role": 6}},
		{"proxmox", `{keep: ["templates/cluster-*.yaml"]}, {from: config/default, to: out/components.yaml}`, map[string]int{"field-spec": 2}},
	} {
		t.Run(provider.name, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "providers/"+provider.name))
			testkit.Write(t, dir, testkit.Files{"template-gen.yaml": fmt.Sprintf("version: 1\ntargets: [%s]\n", provider.targets)})
			report, got := lintJSON(t, dir), map[string]int{}
			for _, f := range report.Findings {
				if slices.Contains(rules, f.Rule) {
					got[f.Rule]++
				}
			}
			if !maps.Equal(got, provider.want) || len(report.Errors) > 0 {
				t.Errorf("got %v and the errors %v, want %v", got, report.Errors, provider.want)
			}
		})
	}
}
