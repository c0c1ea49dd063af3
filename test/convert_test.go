package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drone/envsubst/v2"

	"github.com/template-gen/template-gen/test/testkit"
)

const clusterAPIRules = "cluster-api/v1beta2"

// hubSpec is an object's v1beta2 spec, as Cluster API's own code reads or converts it.
type hubSpec struct {
	Kind, Name, Version, Error string
	Spec                       any
}

// orderOfArguments is an exception for oracle.compare, where patches append to the lists that Cluster API sorts.
const orderOfArguments = "the order of arguments"

// orderIfNoted excepts the order of arguments only if convert has said that it differs.
func orderIfNoted(converted testkit.Result) []string {
	if strings.Contains(converted.Stdout, "out of order") {
		return []string{orderOfArguments}
	}
	return nil
}

// oracle runs tools/convert.
type oracle string

var oracleBuild sync.Once

func buildOracle(t *testing.T) oracle {
	t.Helper()
	testkit.Slow(t, "it compiles Cluster API's conversion functions")
	program := filepath.Join(filepath.Dir(binary), "convert-oracle.exe")
	oracleBuild.Do(func() {
		testkit.Run(t, testkit.Command(filepath.Join(testkit.Root(t), "tools"), "go", "build", "-ldflags=-s -w", "-o", program, "./convert")).Want(t, 0)
	})
	return oracle(program)
}

func (o oracle) specs(t *testing.T, stream string) (specs []hubSpec) {
	t.Helper()
	cmd := testkit.Command("", string(o), "specs")
	cmd.Stdin = strings.NewReader(stream)
	for line := range strings.Lines(testkit.Run(t, cmd).Want(t, 0).Stdout) {
		var spec hubSpec
		testkit.Must(t, json.Unmarshal([]byte(line), &spec))
		specs = append(specs, spec)
	}
	return specs
}

// compare returns how many objects it compared. It leaves out the fields with the given names.
func (o oracle) compare(t *testing.T, oldStream, newStream string, except ...string) int {
	t.Helper()
	want, got := o.specs(t, oldStream), o.specs(t, newStream)
	if len(want) != len(got) {
		t.Fatalf("%d objects became %d", len(want), len(got))
	}
	for i := range want {
		if want[i].Error != "" || got[i].Error != "" || got[i].Version != "v1beta2" {
			t.Errorf("%s %s: is at %s; errors: %q before, %q after", got[i].Kind, got[i].Name, got[i].Version, want[i].Error, got[i].Error)
		} else if difference := firstDifference("spec", want[i].Spec, got[i].Spec, except); difference != "" {
			t.Errorf("%s %s: %s", got[i].Kind, got[i].Name, difference)
		}
	}
	return len(want)
}

// kubeadmVersion is something that convert changes and Cluster API's webhook does not:
// the version in a ClusterClass's references to its templates.
var kubeadmVersion = regexp.MustCompile(`^((?:bootstrap|controlplane)\.cluster\.x-k8s\.io)/v1beta1$`)

func firstDifference(at string, want, got any, except []string) string {
	wantMap, isMap := want.(map[string]any)
	gotMap, _ := got.(map[string]any)
	wantList, isList := want.([]any)
	gotList, _ := got.([]any)
	switch {
	case isMap && gotMap != nil:
		if version, _ := wantMap["apiVersion"].(string); version != "" && strings.HasPrefix(fmt.Sprint(wantMap["kind"]), "Kubeadm") {
			wantMap["apiVersion"] = kubeadmVersion.ReplaceAllString(version, "$1/v1beta2")
		}
		for _, key := range slices.Concat(slices.Sorted(maps.Keys(wantMap)), slices.Sorted(maps.Keys(gotMap))) {
			if difference := firstDifference(at+"."+key, wantMap[key], gotMap[key], except); difference != "" && !slices.Contains(except, key) {
				return difference
			}
		}
	case isList && len(wantList) == len(gotList):
		if strings.HasSuffix(at, "xtraArgs") && slices.Contains(except, orderOfArguments) {
			slices.SortFunc(gotList, func(a, b any) int {
				return strings.Compare(a.(map[string]any)["name"].(string), b.(map[string]any)["name"].(string))
			})
		}
		for i := range wantList {
			if difference := firstDifference(fmt.Sprint(at, ".", i), wantList[i], gotList[i], except); difference != "" {
				return difference
			}
		}
	case strings.HasSuffix(at, ".strategy.type") && want == nil && got == "RollingUpdate": // v1beta2's CRDs require it
	case !reflect.DeepEqual(want, got):
		return fmt.Sprintf("%s is %#v, and Cluster API gives %#v", at, got, want)
	}
	return ""
}

// filledIn gives every variable without a default a value that fits. timeout is for the one that is a duration.
func filledIn(t *testing.T, template, timeout string) string {
	t.Helper()
	filled, err := envsubst.Eval(template, func(name string) string {
		switch {
		case strings.HasSuffix(name, "_COUNT"):
			return "3"
		case strings.HasSuffix(name, "_TIMEOUT"):
			return timeout
		case strings.Contains(template, "${"+name+"}"):
			return "value"
		}
		return ""
	})
	testkit.Must(t, err)
	return filled
}

func TestConvertCorpus(t *testing.T) {
	t.Parallel()
	o := buildOracle(t)
	for corpus, places := range map[string]int{"capz": 8, "capo-2022": 0} {
		t.Run(corpus, func(t *testing.T) {
			dir := testkit.Corpus(t, corpus)
			before := testkit.Snapshot(t, dir)
			var report struct {
				Written []string
				Manual  []any
			}
			result := run(t, dir, "convert", clusterAPIRules, "--force", "--format", "json").Want(t, min(places, 1))
			testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
			if len(report.Manual) != places {
				t.Errorf("%d places are listed, want %d:\n%s", len(report.Manual), places, result.Stdout)
			}

			after := testkit.Snapshot(t, dir)
			var oldStream, newStream strings.Builder
			for _, output := range report.Written {
				oldStream.WriteString("\n---\n" + filledIn(t, before[output], "90s"))
				newStream.WriteString("\n---\n" + filledIn(t, after[output], "90"))
			}
			t.Logf("%d objects in %d outputs", o.compare(t, oldStream.String(), newStream.String(), "jsonPatches", orderOfArguments), len(report.Written))
			if want := map[string]int{"capz": 82, "capo-2022": 8}[corpus]; len(report.Written) != want {
				t.Errorf("%d outputs were written, want %d", len(report.Written), want)
			}

			run(t, dir, "verify", "--reference").Want(t, 0)
			run(t, dir, "convert", clusterAPIRules).Want(t, 0, "nothing to convert")
			if !maps.Equal(after, testkit.Snapshot(t, dir)) {
				t.Error("a second run changed a file")
			}
		})
	}
}

func TestConvertAgreesWithClusterAPIOnEveryField(t *testing.T) {
	t.Parallel()
	o := buildOracle(t)
	objects := testkit.Run(t, testkit.Command("", string(o), "generate", "40")).Want(t, 0).Stdout
	dir := testkit.Project(t, testkit.Files{"template-gen.yaml": "version: 1\ntargets:\n- keep: [objects.yaml]\n", "objects.yaml": objects})
	run(t, dir, "convert", clusterAPIRules, "--force").Want(t, 1, "is gone in v1beta2")
	if count := o.compare(t, objects, testkit.Read(t, dir, "objects.yaml")); count != 40*16 {
		t.Errorf("%d objects were compared", count)
	}
}

func TestConvertGeneratedOverlays(t *testing.T) {
	t.Parallel()
	o := buildOracle(t)
	seeds := []uint64{153, 157, 228} // patches that run in a circle, and items that must be removed before a shared patch
	for seed := range uint64(*convertSeeds) {
		seeds = append(seeds, seed)
	}
	for _, seed := range slices.Compact(slices.Sorted(slices.Values(seeds))) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dir := testkit.Project(t, generateOverlays(seed))
			run(t, dir, "generate").Want(t, 0)
			before := testkit.Snapshot(t, dir)
			converted := run(t, dir, "convert", clusterAPIRules, "--force").Want(t, 0)
			var oldStream, newStream string
			for name, text := range testkit.Snapshot(t, dir) {
				if path.Dir(name) == "out" {
					oldStream, newStream = oldStream+"\n---\n"+before[name], newStream+"\n---\n"+text
				}
			}
			o.compare(t, oldStream, newStream, orderIfNoted(converted)...)
		})
	}
}

func TestLintFixRevivesTheDeadPatchesOfLinode(t *testing.T) {
	t.Parallel()
	dir := testkit.Copy(t, testkit.Shared(t, "repos/linode"))
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": `version: 1
targets:
- {from: "templates/flavors/{kubeadm,rke2}/*", to: "out/{parent}-{name}.yaml", loadRestrictor: none}
`})
	run(t, dir, "lint", "--fix").Want(t, 1, "9 findings fixed in 6 files")
	if got := testkit.Read(t, dir, "out/rke2-etcd-disk.yaml"); !strings.Contains(got, "/var/lib/etcd_data") {
		t.Error("the etcd-disk flavor still has no etcd disk")
	}
	if again := run(t, dir, "lint").Output(); strings.Contains(again, "--fix") {
		t.Errorf("something is left to fix:\n%s", again)
	}
}
