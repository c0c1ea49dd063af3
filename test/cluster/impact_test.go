package cluster

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

var updateCount = flag.Int("updates", 30, "the number of random updates to each object")

// updateTrial is one template before and after a change.
type updateTrial struct {
	name          string
	before, after string // may have variables
	real          updateOutcome
	isValidAlone  bool // the cluster would create the new object, so only the update can be at fault
	verdicts      []verdict
}

type verdict struct {
	Effect, Message string
	Outputs         []string
}

// says reports whether there is a verdict of an effect that has some words.
func (u *updateTrial) says(effect string, words ...string) bool {
	return slices.ContainsFunc(u.verdicts, func(v verdict) bool {
		return v.Effect == effect && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(v.Message, word) })
	})
}

// judge gives all trials to one diff --since, each as a flavor of its own. It returns the project.
func judge(t *testing.T, trials []*updateTrial) string {
	own, err := filepath.Abs("testdata/crds")
	testkit.Must(t, err)
	config := map[string]any{"version": 1, "schemas": append(crdDirs(t), own), "targets": []any{map[string]any{"keep": []string{"cluster-*"}}}}
	before, after, byFile := testkit.Files{"template-gen.yaml": encode(t, config)}, testkit.Files{}, map[string]*updateTrial{}
	for i, each := range trials {
		before[topologyFile(i)], after[topologyFile(i)], byFile[topologyFile(i)] = each.before, each.after, each
	}
	dir := testkit.Project(t, before)
	testkit.Commit(t, dir)
	testkit.Write(t, dir, after)
	result := testkit.Run(t, testkit.Command(dir, binary, "diff", "--since", "HEAD", "--impact", "--exit-zero", "--format", "json")).Want(t, 0)
	var report struct{ Impact []verdict }
	testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	for _, v := range report.Impact {
		for _, output := range v.Outputs {
			byFile[output].verdicts = append(byFile[output].verdicts, v)
		}
	}
	return dir
}

// objectsToUpdate prefers the objects of updates.yaml, which have more of the fields that matter.
func objectsToUpdate(t *testing.T) map[string][]byte {
	_, objects := validObjects(t)
	_, richer := objectsIn(t, "testdata/updates.yaml")
	maps.Copy(objects, richer)
	return objects
}

// TestRandomUpdates allows no false refusal and no wrong word on a rollout, and wants 95% of the refusals found.
func TestRandomUpdates(t *testing.T) {
	objects := objectsToUpdate(t)
	random := rand.New(rand.NewPCG(*seed, 0)) //nolint:gosec // the same edits in every run
	var trials []*updateTrial
	for _, name := range []string{
		"v1 Lock", "v1 Lock", "v1 Pond", "v1beta2 Cluster", "v1beta2 ClusterClass", "v1beta2 ClusterResourceSet", "v1beta1 MachinePool",
		"v1beta1 MachineDeployment", "v1beta2 MachineDeployment", "v1beta2 MachineHealthCheck", "v1beta2 KubeadmConfigTemplate",
		"v1beta1 KubeadmControlPlane", "v1beta1 KubeadmControlPlane", "v1beta2 KubeadmControlPlane", "v1beta2 KubeadmControlPlane",
		"v1beta1 KubeadmControlPlaneTemplate", "v1beta2 KubeadmControlPlaneTemplate",
	} {
		for range *updateCount {
			trials = append(trials, randomUpdate(t, random, name, decode(t, string(objects[name]))))
		}
	}
	judge(t, trials)
	var all, ofUpdates struct{ refused, found int }
	rolled := 0
	for _, each := range trials {
		if each.real.Refusal == "" {
			rolled += min(1, len(each.real.Outdated))
			checkAccepted(t, each)
			continue
		}
		found := 0
		if each.says("refused") {
			found = 1
		} else {
			t.Logf("missed: %s: %.300s", each.name, each.real.Refusal)
		}
		all.refused, all.found = all.refused+1, all.found+found
		if each.isValidAlone {
			ofUpdates.refused, ofUpdates.found = ofUpdates.refused+1, ofUpdates.found+found
		}
	}
	t.Logf("of %d updates, %d roll; refusals: %+v, and of objects that are valid alone: %+v", len(trials), rolled, all, ofUpdates)
	if ofUpdates.refused < len(trials)/10 || rolled < len(trials)/20 {
		t.Error("too few updates are refused or roll to show anything")
	}
	if all.found*100 < all.refused*95 || ofUpdates.found*100 < ofUpdates.refused*95 {
		t.Error("want 95% of the refusals found")
	}
}

// checkAccepted compares the verdicts on an update that the cluster takes.
func checkAccepted(t *testing.T, trial *updateTrial) {
	if trial.says("refused") {
		t.Errorf("false refusal: %s: %v", trial.name, trial.verdicts)
		return
	}
	if !strings.Contains(trial.name, "KubeadmControlPlane:") && !strings.Contains(trial.name, "MachineDeployment:") {
		return
	}
	onlyFirst := slices.Equal(trial.real.Outdated, []string{"first"})
	if trial.says("rolls") != (len(trial.real.Outdated) > 0) || trial.says("rolls", "first machine") != onlyFirst {
		t.Errorf("%s: Cluster API replaces %v, but the verdicts are %v", trial.name, trial.real.Outdated, trial.verdicts)
	}
}

// randomUpdate edits a value of the spec, or undoes such an edit. In both templates, a variable stands for another value.
func randomUpdate(t *testing.T, random *rand.Rand, kind string, old any) *updateTrial {
	places := slices.DeleteFunc(placesIn(nil, old), func(at place) bool { return len(at.path) < 2 || at.path[0] != "spec" })
	at := places[random.IntN(len(places))]
	values := likelyValues(at.value)
	value := values[random.IntN(len(values))]
	now := with(old, at.path, value)
	trial := &updateTrial{name: fmt.Sprintf("%s: %s = %#v", kind, strings.Join(at.path, "."), value)}
	trial.isValidAlone = management(t).Refusal(t, now) == ""
	if trial.isValidAlone && random.IntN(3) == 0 {
		old, now, trial.name = now, old, trial.name+", undone"
	}
	trial.real = management(t).Update(t, old, now)

	hidden := places[random.IntN(len(places))]
	shared := min(len(hidden.path), len(at.path)) // an edit to a list may move its other items
	_, isText := hidden.value.(string)
	isNear := slices.Equal(hidden.path[:shared-1], at.path[:shared-1])
	if isText && !isNear {
		old, now = with(old, hidden.path, "${VALUE}"), with(now, hidden.path, "${VALUE}")
		trial.name += ", with a variable for " + strings.Join(hidden.path, ".")
	}
	trial.before, trial.after = encode(t, old), encode(t, now)
	return trial
}

// likelyValues are what a maintainer may put in the place of a value. Most are valid.
func likelyValues(value any) []any {
	switch value := value.(type) {
	case string:
		if strings.HasPrefix(value, "v1.3") {
			return []any{"v1.33.1", "v1.34.1", "v1.35.0", "v1.36.0"}
		} else if strings.HasPrefix(value, "v1.12") {
			return []any{"v1.11.3", "v1.12.2", deleted{}}
		}
		return []any{value + "x", value + "x", "x" + value, deleted{}}
	case float64:
		return []any{value + 2, value - 2, deleted{}}
	case bool:
		return []any{!value, deleted{}}
	case []any:
		reversed := slices.Clone(value)
		slices.Reverse(reversed)
		return []any{reversed, deleted{}}
	}
	return []any{deleted{}}
}

// TestChosenUpdates wants the cluster's exact answer for each line of testdata/updates.txt.
func TestChosenUpdates(t *testing.T) {
	objects := objectsToUpdate(t)
	var trials []*updateTrial
	for line := range strings.Lines(testkit.Read(t, "testdata/updates.txt")) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		if line[0] == '#' {
			continue
		} else if len(parts) < 3 || objects[parts[1]] == nil {
			t.Fatalf("cannot read %q", line)
		}
		old, now := chosenEdit(t, "", objects[parts[1]], nil), chosenEdit(t, "", objects[parts[1]], parts[2:])
		trial := &updateTrial{name: strings.TrimSpace(line), before: old.template, after: now.template}
		trial.real = management(t).Update(t, old.object, now.object)
		trials = append(trials, trial)
	}
	judge(t, trials)
	for _, each := range trials {
		isRefused, rolls := strings.HasPrefix(each.name, "refused"), strings.HasPrefix(each.name, "rolls")
		isTrue := (each.real.Refusal != "") == isRefused && (len(each.real.Outdated) > 0) == rolls
		if !isTrue || each.says("refused") != isRefused || each.says("rolls") != rolls {
			t.Errorf("%s\n\tthe cluster says %.400v\n\tthe verdicts are %v", each.name, each.real, each.verdicts)
		}
	}
}
