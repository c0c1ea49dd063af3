package test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// placeInFile is a finding without what it says.
type placeInFile struct {
	File, Rule, Severity string
	Line                 int
}

func TestConvertLeavesProvidersWithoutNewLintErrors(t *testing.T) {
	t.Parallel()
	for provider, want := range map[string]struct {
		keep   string
		places int
	}{
		"gcp":      {`templates/cluster-template*.yaml, "test/e2e/data/infrastructure-gcp/**/*.yaml"`, 1},
		"k3s":      {`"samples/**/*{template,clusterclass,cluster,resource-set}*.yaml"`, 0},
		"kubevirt": {"templates/*.yaml", 14},
		"proxmox":  {"templates/*.yaml", 0},
	} {
		t.Run(provider, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "providers/"+provider))
			config := fmt.Sprintf("version: 1\nschemas: [%q]\ntargets:\n- keep: [%s]\n", testkit.Shared(t, "corpus/crds/cluster-api"), want.keep)
			testkit.Write(t, dir, testkit.Files{"template-gen.yaml": config})
			var before, after struct{ Findings []placeInFile }
			var converted struct{ Manual, Notes []placeInFile }
			decode := func(result testkit.Result, into any) { testkit.Must(t, json.Unmarshal([]byte(result.Stdout), into)) }
			decode(run(t, dir, "lint", "--format", "json"), &before)
			decode(run(t, dir, "convert", clusterAPIRules, "--force", "--format", "json").Want(t, min(want.places, 1)), &converted)
			decode(run(t, dir, "lint", "--format", "json"), &after)
			if len(converted.Manual) != want.places {
				t.Errorf("%d places are listed, want %d: %v", len(converted.Manual), want.places, converted.Manual)
			}

			gained := map[placeInFile]int{}
			for change, findings := range map[int][]placeInFile{-1: before.Findings, 1: after.Findings} {
				for _, found := range findings {
					found.Line = 0
					gained[found] += change
				}
			}
			for found, count := range gained {
				if count > 0 && found.Severity == "error" {
					t.Errorf("%s has %d more errors of the rule %s", found.File, count, found.Rule)
				}
			}
		})
	}
}
