package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const bothWorkers = "workers of class `small` and `large`"

// phrasesOf has the ways in which a verdict may name each set of machines.
var phrasesOf = map[string][]string{
	"control plane's machines": {"control plane's machines"},
	"workers of class `small`": {"workers of class `small` are", bothWorkers},
	"workers of class `large`": {"workers of class `large` are", bothWorkers},
}

// TestRandomClassUpdates compares the verdicts on a class with what Cluster API's controller
// wants of one Cluster before and after.
func TestRandomClassUpdates(t *testing.T) {
	old := ownClass(t, "running")
	const class, fixedTemplate = "1", "5" // an update of the control plane's template is refused
	places := slices.DeleteFunc(placesIn(nil, old), func(at place) bool {
		return len(at.path) < 4 || at.path[1] != "spec" || at.path[0] == "0" || at.path[0] == fixedTemplate ||
			at.path[0] == class && at.path[2] == "variables"
	})
	random := rand.New(rand.NewPCG(*seed, 0)) //nolint:gosec // the same edits in every run
	trials := []*updateTrial{{name: "no edit", before: asStream(t, old), after: asStream(t, old)}}
	for range 5 * *updateCount {
		at := places[random.IntN(len(places))]
		values := slices.Concat(likelyValues(at.value), replacementsFor(at, places, random)[2:])
		value := values[random.IntN(len(values))]
		trials = append(trials, &updateTrial{
			name:   fmt.Sprintf("%s = %#v", strings.Join(at.path, "."), value),
			before: trials[0].before, after: asStream(t, with(old, at.path, value).([]any)),
		})
	}
	answers := askTopology(t, judge(t, trials), len(trials), crdDirs(t))
	tally := map[string]int{}
	for i, each := range trials {
		if answers[i].RefusedBy != "" || kubeadmRefusal(t, slices.Collect(maps.Values(answers[i].Objects))) != "" {
			tally["not valid"]++
			continue
		}
		if each.says("refused", "A cluster refuses") {
			t.Errorf("false refusal: %s: %v", each.name, each.verdicts)
		}
		actual := updateOfCluster(t, answers[0], answers[i])
		for machines, phrases := range phrasesOf {
			isSaid := func(phrase string) bool { return each.says("rolls", phrase, "every cluster") }
			if slices.Contains(actual.Outdated, machines) != slices.ContainsFunc(phrases, isSaid) {
				t.Errorf("%s: Cluster API replaces %q, but the verdicts are %v", each.name, actual.Outdated, each.verdicts)
			}
		}
		if each.says("refused") != (actual.Refusal != "") {
			t.Errorf("%s: the control plane's update gives %q, but the verdicts are %v", each.name, actual.Refusal, each.verdicts)
		}
		tally[fmt.Sprintf("valid, rolls: %t", len(actual.Outdated) > 0)]++
	}
	t.Logf("%d trials: %v", len(trials), tally)
	if min(tally["valid, rolls: true"], tally["valid, rolls: false"]) < len(trials)/10 {
		t.Error("too few edits roll, or do not, to show anything")
	}
}

// updateOfCluster applies the new control plane over the old. The controller rotates any other template whose spec differs.
func updateOfCluster(t *testing.T, old, now topologyAnswer) (outcome updateOutcome) {
	controlPlane := func(answer topologyAnswer) any {
		object := with(answer.Objects["controlPlane"], []string{"metadata"}, map[string]any{"name": "lake"})
		return with(object, strings.Split("spec.machineTemplate.spec.infrastructureRef.name", "."), "lake")
	}
	result := management(t).Update(t, controlPlane(old), controlPlane(now))
	outcome.Refusal = result.Refusal
	if len(result.Outdated) > 0 {
		outcome.Outdated = append(outcome.Outdated, "control plane's machines")
	}
	for role, object := range now.Objects {
		if role == "infrastructure" || role == "controlPlane" || patchedPart(t, object, role) == patchedPart(t, old.Objects[role], role) {
			continue
		}
		machines := "control plane's machines"
		if _, worker, isWorker := strings.Cut(role, "["); isWorker {
			class, _, _ := strings.Cut(worker, "]") // each worker is named after its class
			machines = "workers of class `" + class + "`"
		}
		outcome.Outdated = append(outcome.Outdated, machines)
	}
	return outcome
}
