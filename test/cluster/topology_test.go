package cluster

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

var topologyEdits = flag.Int("topology.edits", 40, "the number of random edits to each ClusterClass")

// ownClasses are files in testdata/topology. Each has a class, its templates and a Cluster.
var ownClasses = []string{"v1beta1", "v1beta2", "idioms", "hosted"}

func ownClass(t *testing.T, name string) []any {
	return filledTopology(t, "testdata/topology/"+name+".yaml")
}

func TestTopologyOfOwnClasses(t *testing.T) {
	var trials []topologyTrial
	for _, name := range ownClasses {
		trials = append(trials, editedTopologies(name, ownClass(t, name))...)
	}
	compareTopologies(t, trials)
}

func TestTopologyOfRealClasses(t *testing.T) {
	const capo, capz, ci = "corpus/capo/templates/", "corpus/capz/templates/cluster-template-", "corpus/capz/templates/test/ci/cluster-template-prow-"
	read := func(class, cluster string) []any {
		return filledTopology(t, testkit.Shared(t, class+".yaml"), testkit.Shared(t, cluster+".yaml"))
	}
	// Linode's class is refused as it is, so edits to it would show nothing.
	trials := []topologyTrial{{name: "linode", objects: read("repos/linode/templates/clusterclass-kubeadm", "repos/linode/templates/cluster-template-clusterclass-kubeadm")}}
	for _, files := range [][2]string{
		{capo + "clusterclass-dev-test", capo + "cluster-template-topology"},
		{capz + "clusterclass", capz + "topology"},
		{capz + "aks-clusterclass", capz + "aks-topology"},
		{capz + "aks-aso-clusterclass", capz + "aks-aso-topology"},
		{ci + "clusterclass-ci-default", ci + "topology"},
		{ci + "clusterclass-ci-rke2", ci + "topology-rke2"},
	} {
		trials = append(trials, editedTopologies(files[0], read(files[0], files[1]))...)
	}
	compareTopologies(t, trials, testkit.Shared(t, "corpus/crds/azure"), testkit.Shared(t, "corpus/crds/openstack"))
}

// TestTopologyCases puts each case of cases.yaml into the smallest class.
func TestTopologyCases(t *testing.T) {
	const cluster, class, template = "0.spec.topology.", "1.spec.", "2.spec.template."
	paths := map[string]string{
		"schema": class + "variables.0.schema.openAPIV3Schema", "value": cluster + "variables.0.value",
		"enabledIf": class + "patches.0.enabledIf", "ops": class + "patches.0.definitions.0.jsonPatches",
		"template": class + "patches.0.definitions.0.jsonPatches.0.valueFrom.template", "spec": template + "spec",
	}
	var trials []topologyTrial
	smallest := ownClass(t, "smallest")
	for _, each := range decode(t, testkit.Read(t, "testdata/topology/cases.yaml")).([]any) {
		var objects any = smallest
		for field, value := range each.(map[string]any) { // no two of them overlap
			objects = with(objects, strings.Split(cmp.Or(paths[field], field), "."), value)
		}
		trials = append(trials, topologyTrial{name: encode(t, each), objects: objects.([]any)})
	}
	compareTopologies(t, trials)
}

// TestTopologyPlaceholders replaces a random value of a valid class or Cluster by a
// placeholder. The original is a value that it could take, so there must be no error.
func TestTopologyPlaceholders(t *testing.T) {
	var names, templates []string
	random := rand.New(rand.NewPCG(*seed, 0))
	for _, class := range ownClasses {
		objects := ownClass(t, class)
		places := slices.DeleteFunc(placesIn(nil, objects), func(at place) bool { return len(at.path) == 1 })
		for range 2 * *topologyEdits {
			at, placeholder := places[random.IntN(len(places))], "${VALUE}"
			if text, isText := at.value.(string); isText {
				placeholder = []string{placeholder, text[:len(text)/2] + placeholder, placeholder + text[len(text)/2:]}[random.IntN(3)]
			}
			names = append(names, fmt.Sprintf("%s, %s = %s", class, strings.Join(at.path, "."), placeholder))
			templates = append(templates, asStream(t, with(objects, at.path, placeholder).([]any)))
		}
	}
	_, findings := lintTopologies(t, templates, crdDirs(t))
	for i, found := range findings {
		for _, f := range found {
			if f.isError() {
				t.Errorf("%s: %s", names[i], f.Message)
			}
		}
	}
	t.Logf("%d trials", len(templates))
}

// filledTopology returns the class, its templates and the Cluster of some files, with their variables filled in.
func filledTopology(t *testing.T, files ...string) (objects []any) {
	values := map[string]string{"KUBERNETES_VERSION": "v1.34.1", "CONTROL_PLANE_MACHINE_COUNT": "3", "WORKER_MACHINE_COUNT": "2", "CLUSTER_CLASS_NAME": "ci-default"}
	for _, file := range files {
		text, args := testkit.Read(t, file), []string{"render", "--no-env", "-"}
		for _, use := range regexp.MustCompile(`\$\{(\w+)(?::=)?\}`).FindAllStringSubmatch(text, -1) {
			args = append(args, "--set", use[1]+"="+cmp.Or(values[use[1]], "demo"))
		}
		render := testkit.Command(t.TempDir(), binary, args...)
		render.Stdin = strings.NewReader(text)
		// What is left must not look like a variable, since the result is rendered again.
		filled := strings.NewReplacer("${", "$(", "$$", "$").Replace(testkit.Run(t, render).Want(t, 0).Stdout)
		for document := range strings.SplitSeq(filled, "\n---\n") {
			var object map[string]any
			testkit.Must(t, yaml.Unmarshal([]byte(document), &object))
			if kind := fmt.Sprint(object["kind"]); kind == "Cluster" || kind == "ClusterClass" || strings.HasSuffix(kind, "Template") {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// editedTopologies returns a trial of the objects as they are, and one for each random edit.
func editedTopologies(name string, objects []any) []topologyTrial {
	var places []place
	for _, at := range placesIn(nil, objects) {
		switch {
		case len(at.path) < 3 || at.path[1] != "spec" || slices.Contains(at.path, "description"):
		case len(at.path) > 3 && at.path[2] == "topology" && strings.HasPrefix(at.path[3], "class"): // then the class is not in the project
		case at.path[2] == "patches" || at.path[2] == "topology": // edited twice as often
			places = append(places, at, at)
		default:
			places = append(places, at)
		}
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	trials := []topologyTrial{{name: name, objects: objects, isValid: true}}
	for range *topologyEdits {
		at := places[random.IntN(len(places))]
		values := replacementsFor(at, places, random)
		value := values[random.IntN(len(values))]
		shown, _ := json.Marshal(value) // it was decoded from YAML
		if value == (deleted{}) {
			shown = []byte("(deleted)")
		}
		index, _ := strconv.Atoi(at.path[0])
		trials = append(trials, topologyTrial{
			name:    fmt.Sprintf("%s, %s %s = %.200s", name, objects[index].(map[string]any)["kind"], strings.Join(at.path[1:], "."), shown),
			objects: with(objects, at.path, value).([]any),
		})
	}
	return trials
}

// replacementsFor returns the values that a slip could put at a place: a typo, or what the same field holds elsewhere.
func replacementsFor(at place, all []place, random *rand.Rand) []any {
	field := at.path[len(at.path)-1]
	values := []any{deleted{}, oddValues[random.IntN(len(oddValues))]}
	switch value := at.value.(type) {
	case string:
		if field == "op" {
			return []any{"add", "replace", "remove"}
		}
		cut := random.IntN(len(value) + 1)
		values = append(values, value[:cut]+"x"+value[cut:], value[:cut]+value[min(cut+1, len(value)):])
		peers := slices.DeleteFunc(slices.Clone(all), func(other place) bool { return other.path[len(other.path)-1] != field || other.value == at.value })
		for range min(len(peers), 2) {
			values = append(values, peers[random.IntN(len(peers))].value)
		}
	case bool:
		values = append(values, !value, !value)
	case []any:
		values = append(values, slices.Concat(value, value[:min(len(value), 1)]))
	}
	return values
}
