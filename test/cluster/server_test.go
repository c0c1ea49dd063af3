package cluster

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the random edits")
	editCount = flag.Int("edits", 60, "the number of random edits to each object")
)

// trial is one object, as lint and as the cluster get it.
type trial struct {
	name     string
	template string // may have variables
	object   any    // has them filled in

	refusal  string
	errors   []string // of any rule
	isSchema bool     // the schema rule found an error
}

// compare gives each trial to the cluster and to lint.
func compare(t *testing.T, trials []*trial) {
	module, err := clusterAPI()
	testkit.Must(t, err)
	crds, err := filepath.Abs("testdata/crds")
	testkit.Must(t, err)
	config := fmt.Sprintf("version: 1\nlint: {disable: [dangling-ref]}\nschemas:\n- %q\n", crds)
	for _, manager := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		config += fmt.Sprintf("- %q\n", filepath.Join(module, manager, "config/crd/bases"))
	}
	files, args, byFile := testkit.Files{"template-gen.yaml": config}, []string{"lint", "--format", "json"}, map[string]*trial{}
	for i, each := range trials {
		each.refusal = management(t).Refusal(t, each.object)
		name := fmt.Sprintf("cluster-template-%d.yaml", i)
		files[name], byFile[name], args = each.template, each, append(args, name)
	}
	var report struct {
		Findings, Errors []struct{ Rule, Severity, File, Message string }
	}
	result := testkit.Run(t, testkit.Command(testkit.Project(t, files), binary, args...))
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Errors) > 0 {
		t.Fatalf("%v %v %s", err, report.Errors, result.Stderr)
	}
	for _, f := range report.Findings {
		if each := byFile[f.File]; f.Severity == "error" {
			each.errors, each.isSchema = append(each.errors, f.Message), each.isSchema || f.Rule == "schema"
		}
	}
}

// validObjects returns the objects of testdata/objects.yaml as JSON, by their version and kind.
func validObjects(t *testing.T) (names []string, objects map[string][]byte) {
	return objectsIn(t, "testdata/objects.yaml")
}

func objectsIn(t *testing.T, file string) (names []string, objects map[string][]byte) {
	objects = map[string][]byte{}
	for document := range strings.SplitSeq(testkit.Read(t, file), "\n---\n") {
		var header struct{ APIVersion, Kind string }
		text, err := yaml.YAMLToJSON([]byte(document))
		testkit.Must(t, err)
		testkit.Must(t, json.Unmarshal(text, &header))
		name := filepath.Base(header.APIVersion) + " " + header.Kind
		names, objects[name] = append(names, name), text
	}
	return names, objects
}

// TestRandomEdits allows no false error, and wants 95% of the refusals found.
func TestRandomEdits(t *testing.T) {
	names, objects := validObjects(t)
	random := rand.New(rand.NewPCG(*seed, 0)) //nolint:gosec // the same edits in every run
	var trials []*trial
	for _, name := range names {
		for range *editCount {
			edited := randomEdit(t, random, objects[name])
			edited.name = name + ": " + edited.name
			trials = append(trials, edited)
		}
	}
	compare(t, trials)
	refused, found := 0, 0
	for _, each := range trials {
		switch {
		case each.refusal == "" && each.isSchema:
			t.Errorf("false error: %s: %q", each.name, each.errors)
		case each.refusal != "" && len(each.errors) == 0:
			refused++
			t.Logf("missed: %s: %.300s", each.name, each.refusal)
		case each.refusal != "":
			refused, found = refused+1, found+1
		}
	}
	t.Logf("the cluster refused %d of %d edits, and lint found %d of those", refused, len(trials), found)
	if refused < len(trials)/4 || found*100 < refused*95 {
		t.Errorf("lint found %d of %d refusals, want 95%%", found, refused)
	}
}

// TestChosenEdits wants the cluster's exact answer for each valid object, and for each line of testdata/edits.txt.
func TestChosenEdits(t *testing.T) {
	names, objects := validObjects(t)
	var trials []*trial
	var wantRefusal []bool
	for _, name := range names {
		trials, wantRefusal = append(trials, chosenEdit(t, name, objects[name], nil)), append(wantRefusal, false)
	}
	for line := range strings.Lines(testkit.Read(t, "testdata/edits.txt")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := strings.Split(line, " | ")
		if len(parts) < 3 || !slices.Contains(names, parts[1]) {
			t.Fatalf("cannot read %q", line)
		}
		trials, wantRefusal = append(trials, chosenEdit(t, line, objects[parts[1]], parts[2:])), append(wantRefusal, parts[0] == "refused")
	}
	compare(t, trials)
	for i, each := range trials {
		if (each.refusal != "") != wantRefusal[i] || each.isSchema != wantRefusal[i] {
			t.Errorf("%s\n\tthe cluster says %.400q\n\tlint says %q", each.name, each.refusal, each.errors)
		}
	}
}
