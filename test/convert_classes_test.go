package test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// A class that convert passes must patch its templates as before, whichever optional patches apply.
func TestConvertGeneratedClasses(t *testing.T) {
	t.Parallel()
	o := buildOracle(t)
	emptyValue := regexp.MustCompile(`: \[\]|criSocket: ""`)
	compared := 0
	for seed := range uint64(2 * *convertSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dir := testkit.Project(t, testkit.Files{
				"template-gen.yaml": "version: 1\ntargets:\n- keep: [class.yaml]\n",
				"class.yaml":        generateClass(seed),
			})
			before := run(t, dir, "render", "class.yaml", "--topology")
			if before.Code != 0 { // an operation fails for some Cluster
				return
			}
			converted := run(t, dir, "convert", clusterAPIRules, "--force")
			if converted.Code == 1 && !strings.Contains(converted.Stdout, "after the conversion") {
				return
			}
			converted.Want(t, 0)
			after := run(t, dir, "render", "class.yaml", "--topology").Want(t, 0).Stdout
			o.compare(t, before.Stdout, after, orderIfNoted(converted)...)
			if t.Failed() || emptyValue.MatchString(after) {
				t.Errorf("the templates differ, or one has an empty value:\n%s\nbecame\n%s", generateClass(seed), testkit.Read(t, dir, "class.yaml"))
			}
			compared++
		})
	}
	if compared < *convertSeeds/2 {
		t.Errorf("only %d classes were compared", compared)
	}
	t.Logf("%d classes were compared", compared)
}

const generatedClass = `apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: class}
spec:
  infrastructure: {ref: {apiVersion: example.io/v1, kind: ToyClusterTemplate, name: toy}}
  controlPlane: {ref: {apiVersion: example.io/v1, kind: ToyControlPlaneTemplate, name: toy}}
  variables:
  - {name: a, required: true, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: b, required: true, schema: {openAPIV3Schema: {type: string, default: ""}}}
  workers:
    machineDeployments:
`

const generatedWorker = `    - class: %s
      template:
        bootstrap: {ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: %s}}
        infrastructure: {ref: {apiVersion: example.io/v1, kind: ToyMachineTemplate, name: toy}}
`

const generatedPatch = `  - name: patch-%d
    enabledIf: '%s'
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [%s]}}
      jsonPatches:
`

const generatedCluster = `---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: cluster-%d}
spec:
  topology:
    class: class
    version: v1.33.0
    variables: [{name: a, value: %t}, {name: b, value: %q}]
    workers: {machineDeployments: [{name: one, class: one}, {name: two, class: two}]}
`

// generateClass writes a class, its templates, and a Cluster for each combination of its variables.
func generateClass(seed uint64) string {
	m := overlayMaker{Rand: rand.New(rand.NewPCG(seed, 2))}
	const arguments = "joinConfiguration/nodeRegistration/kubeletExtraArgs"
	text := generatedClass + fmt.Sprintf(generatedWorker, "one", "one") + fmt.Sprintf(generatedWorker, "two", m.pick("one", "two")) + "  patches:\n"
	for i := range 2 + m.IntN(3) {
		condition := m.pick("true", "true", "{{ .a }}", "{{ if not .a }}true{{ end }}", `{{ eq .b "x" }}`, `{{ eq .b "y" }}`, "{{ if and .a .b }}true{{ end }}")
		text += fmt.Sprintf(generatedPatch, i, condition, m.pick("one", "two", "one, two", `"*"`))
		for range 1 + m.IntN(2) {
			argument := fmt.Sprintf("%s/arg-%d, ", arguments, m.IntN(3))
			text += "      - {op: add, path: /spec/template/spec/" + m.pick(
				argument+"value: set", argument+"valueFrom: {variable: b}", arguments+", value: {arg-0: whole}", arguments+", value: {}",
				"files, value: []", "files/-, value: {path: /more}", "files/-, value: {path: /more}",
				`files, valueFrom: {template: "- path: /{{ .a }}"}`, arguments+`, valueFrom: {template: "arg-1: is-{{ .a }}"}`,
				"joinConfiguration/nodeRegistration/criSocket, valueFrom: {variable: b}", "joinConfiguration/discovery/timeout, value: 1m") + "}\n"
		}
	}
	for _, name := range []string{"one", "two"} {
		text += fmt.Sprintf("---\napiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfigTemplate\nmetadata: {name: %s}\n"+
			"spec: {template: {spec: {verbosity: 1, files: %s, joinConfiguration: {nodeRegistration: {kubeletExtraArgs: %s}}}}}\n",
			name, m.pick("[]", "[{path: /first}]"), m.pick("{}", "{other: x}", "{other: x}", "{arg-0: x}"))
	}
	for _, kind := range []string{"Cluster", "ControlPlane", "Machine"} {
		text += fmt.Sprintf("---\n{apiVersion: example.io/v1, kind: Toy%sTemplate, metadata: {name: toy}, spec: {template: {spec: {size: 1}}}}\n", kind)
	}
	for i := range 6 {
		text += fmt.Sprintf(generatedCluster, i, i%2 == 0, []string{"", "x", "y"}[i/2])
	}
	return text
}
