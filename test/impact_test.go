package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// The files of testdata/impact that the cases edit.
const (
	clusterFile  = "kustomize/default/cluster.yaml"
	workersFile  = "kustomize/default/workers.yaml"
	addonFile    = "kustomize/default/addon.yaml"
	haFile       = "kustomize/ha/kustomization.yaml"
	topologyFile = "templates/cluster-template-topology.yaml"
	classFile    = "templates/clusterclass-pond.yaml"
)

type impactVerdict struct {
	Effect, Message, File string
	Line                  int
	Outputs               []string
}

// impactOf runs --impact, and checks its exit code.
func impactOf(t testing.TB, dir string, args ...string) []impactVerdict {
	t.Helper()
	result := run(t, dir, append([]string{"diff", "--since", "HEAD", "--impact", "--format", "json"}, args...)...)
	var report struct{ Impact []impactVerdict }
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %s", err, result.Output())
	}
	code := 0
	stopsUsers := func(v impactVerdict) bool { return v.Effect == "breaks" || v.Effect == "refused" }
	if slices.ContainsFunc(report.Impact, stopsUsers) {
		code = 1
	}
	result.Want(t, code)
	return report.Impact
}

// wantVerdicts takes each verdict, in order, as "effect | a part of its source line | words | of | its message".
func wantVerdicts(t *testing.T, dir string, got []impactVerdict, want ...string) {
	t.Helper()
	fits := func(v impactVerdict, wanted string) bool {
		parts := strings.Split(wanted, " | ")
		text, _ := os.ReadFile(filepath.Join(dir, v.File)) // the source of a removed flavor is gone
		lines := strings.Split(string(text), "\n")
		isAtLine := parts[1] == "*" || v.Line > 0 && v.Line <= len(lines) && strings.Contains(lines[v.Line-1], parts[1])
		isMissing := func(word string) bool { return !strings.Contains(v.Message, word) }
		return v.Effect == parts[0] && isAtLine && !slices.ContainsFunc(parts[2:], isMissing)
	}
	if !slices.EqualFunc(got, want, fits) {
		var shown []string
		for _, v := range got {
			shown = append(shown, fmt.Sprintf("%s:%d: %s: %s", v.File, v.Line, v.Effect, v.Message))
		}
		t.Errorf("got\n%s\nwant\n%s", strings.Join(shown, "\n"), strings.Join(want, "\n"))
	}
}

func impactProject(t testing.TB) string {
	dir := testkit.Copy(t, "testdata/impact")
	testkit.Commit(t, dir)
	return dir
}

// replaceAll takes old and new texts in turn.
func replaceAll(t testing.TB, dir, file string, pairs ...string) {
	t.Helper()
	text := testkit.Read(t, dir, file)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("%s lacks %q", file, pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	testkit.Write(t, dir, testkit.Files{file: text})
}

type impactCase struct {
	name, file string
	edits      []string
	want       []string
}

func edit(pairs ...string) []string { return pairs }

func gives(verdicts ...string) []string { return verdicts }

var impactCases = []impactCase{
	{"a new required variable", clusterFile, edit("port: 6443", "port: ${PORT}"),
		gives("breaks | ${PORT} | new variable `PORT` is required")},
	{"a lost default", clusterFile, edit("${SIZE:=small}", "${SIZE}"),
		gives("breaks | ${SIZE} | `SIZE` has lost its default")},
	{"an empty default is none", clusterFile, edit("${SIZE:=small}", "${SIZE:=}"),
		gives("breaks | ${SIZE | `SIZE` has lost its default")},
	{"a renamed variable", clusterFile, edit("${IMAGE}", "${OS_IMAGE}"),
		gives("breaks | ${OS_IMAGE} | `IMAGE` is renamed to `OS_IMAGE`")},
	{"a renamed optional variable", clusterFile, edit("${SIZE:", "${FLAVOR:"),
		gives("breaks | ${FLAVOR | `SIZE` is renamed to `FLAVOR` | ignored")},
	{"a renaming that keeps the old name", clusterFile, edit("${IMAGE}", "${OS_IMAGE:=${IMAGE}}"),
		gives("changes | ${OS_IMAGE | `OS_IMAGE` is new")},
	{"a variable that is fixed now", clusterFile, edit("${SIZE:=small}", "small"),
		gives("breaks | size: small | `SIZE` is no longer read")},
	{"one variable goes and another comes", clusterFile, edit("${NETWORK}", "lan", "port: 6443", "port: ${PORT}"),
		gives("breaks | ${PORT} | `PORT` is required", "breaks | name: lan | `NETWORK` is no longer read")},
	{"a renamed variable with another default", clusterFile, edit("${SIZE:=small}", "${FLAVOR:=large}"),
		gives("breaks | ${FLAVOR | `SIZE` is renamed to `FLAVOR`",
			"changes | ${FLAVOR | from `small` to `large` | expect a refusal")},
	{"a renamed variable without its default", clusterFile, edit("${SIZE:=small}", "${FLAVOR}"),
		gives("breaks | ${FLAVOR} | `SIZE` is renamed to `FLAVOR`",
			"breaks | ${FLAVOR} | `FLAVOR` has lost its default")},
	{"only a template is renamed", workersFile,
		edit("\n  name: ${CLUSTER_NAME}-worker", "\n  name: ${CLUSTER_NAME}-node"),
		gives("breaks | -worker | refers to `KubeadmConfigTemplate/${CLUSTER_NAME}-worker`")},
	{"only a reference is renamed", workersFile, edit("-small", "-large"),
		gives("breaks | -large | which the template does not have")},
	{"a variable that clusterctl sets", clusterFile,
		edit("replicas: 1", "replicas: ${CONTROL_PLANE_MACHINE_COUNT}"), nil},
	{"another control plane", clusterFile, edit("-cp", "-control-plane"),
		gives("breaks | -control-plane | another control plane")},

	{"a rule on oldSelf", clusterFile, edit("mtu: 1500", "mtu: 9000"),
		gives("refused | mtu: 9000 | `spec.network.mtu` | the network is fixed")},
	{"a variable keeps the value under such a rule", clusterFile, edit("mtu: 1500", "mtu: ${MTU:=1500}"),
		gives("changes | ${MTU | `MTU` is new | `1500`")},
	{"a new default changes it", clusterFile, edit("mtu: 1500", "mtu: ${MTU:=9000}"),
		gives("refused | ${MTU | network is fixed", "changes | ${MTU | `MTU`")},
	{"an object that is no longer valid", clusterFile, edit("port: 6443", "port: 70000"),
		gives("refused | port: 70000 | `spec.port`")},
	{"a control plane's fixed field", clusterFile, edit("/etc/pki", "/pki"),
		gives("refused | /pki | `clusterConfiguration.certificatesDir`")},
	{"a machine template under its name", clusterFile, edit("diskGB: 20", "diskGB: 40"),
		gives("refused | diskGB: 40 | usually | new name")},
	{"a resource set's selector", addonFile, edit(`"plain"`, "other"),
		gives("refused | cni: other | `spec.clusterSelector.matchLabels.cni`")},

	{"a kubeadm flag", clusterFile, edit(`v: "2"`, `v: "4"`),
		gives(`rolls | v: "4" | control plane's machines | extraArgs.v`)},
	{"a line of a file", clusterFile, edit("the pond", "the lake"), gives("rolls | the lake | `files`")},
	{"a patch of one flavor", haFile, edit("keepalived", "haproxy"), gives("rolls | haproxy | `preKubeadmCommands`")},
	{"a fixed version", workersFile, edit("${KUBERNETES_VERSION}", "v1.33.0"),
		gives("rolls | v1.33.0 | workers of `MachineDeployment/${CLUSTER_NAME}-md-0`")},
	{"a failure domain", workersFile, edit("north", "south"), gives("rolls | south | `failureDomain`")},
	{"a bootstrap template with a new name", workersFile, edit("-worker", "-worker-2", "swapoff -a", "date"),
		gives("rolls | -worker-2 | `bootstrap.configRef.name`")},

	{"a bootstrap template under its name", workersFile, edit("swapoff -a", "date"),
		gives("changes | date | only new workers")},
	{"only initConfiguration", clusterFile, edit("{name: node}", "{name: first}"),
		gives("changes | first | only a new cluster")},
	{"CoreDNS", clusterFile, edit("v1.12.1", "v1.12.2"), gives("changes | v1.12.2 | CoreDNS")},
	{"a default", clusterFile, edit(":=small", ":=large"),
		gives("changes | :=large | `SIZE` | from `small` to `large` | expect a refusal")},
	{"a variable gets a default", clusterFile, edit("${IMAGE}", "${IMAGE:=ubuntu}"),
		gives("changes | ubuntu | `IMAGE` is now optional")},
	{"a new field that is empty by default", clusterFile, edit("diskGB: 20", "diskGB: 20\n      key: ${KEY:=\"\"}"),
		gives("changes | ${KEY | `KEY` is new")},
	{"an addon's image", addonFile, edit("v0.6.4", "v0.8.1"),
		gives("changes | v0.8.1 | `cni` changes from `v0.6.4` to `v0.8.1`")},
	{"an addon's manifest", addonFile, edit("hostNetwork: true", "hostNetwork: false"),
		gives("changes | hostNetwork | addon in `ConfigMap/cni`")},
	{"another resource set", addonFile, edit("  name: cni\nspec", "  name: net\nspec"),
		gives("changes | * | Set/cni` is no longer", "changes | name: net | is new")},
	{"the network", clusterFile, edit("10.1.0.0", "10.2.0.0"), gives("changes | 10.2.0.0 | network")},
	{"renamed workers", workersFile, edit("-md-0", "-md-1"),
		gives("changes | * | md-0` is no longer", "changes | -md-1 | md-1` is new")},
	{"a provider's own field", clusterFile, edit("port: 6443", "port: 443"),
		gives("unknown | port: 443 | provider decides")},

	{"replicas", workersFile, edit("replicas: 2", "replicas: 5"), nil},
	{"labels", workersFile,
		edit("pool: first", "pool: second",
			"  name: ${CLUSTER_NAME}-md-0", "  name: ${CLUSTER_NAME}-md-0\n  labels: {a: b}"), nil},
	{"a field that changes in place", clusterFile, edit("1m", "2m"), nil},
	{"a CRD's default is written out", clusterFile, edit("port: 6443", "port: 6443\n  bastion: false"), nil},
	{"a namespace", haFile, edit("resources:", "namespace: ${NAMESPACE}\nresources:"), nil},

	{"a class requires a new variable", classFile, edit("name: note, required: false", "name: note, required: true"),
		gives("breaks | name: note | now requires the variable `note`")},
	{"a patch needs an optional variable", classFile, edit("{variable: image}", "{variable: note}"),
		gives("breaks | name: note | now requires the variable `note`", "rolls | op: add | that set `note` | `image`")},
	{"a class drops a variable", classFile, edit("name: note,", "name: remark,"),
		gives("breaks | variables: | dropped the variable `note`", "changes | remark | new optional variable")},
	{"an enum narrows", classFile, edit("medium, ", ""), gives("breaks | enum | `size` | no longer allows `medium`")},
	{"a bound narrows", classFile, edit("maxLength: 200", "maxLength: 63"),
		gives("breaks | 63 | `maxLength` is now `63`")},
	{"a field goes", classFile, edit("          bypass: {type: string}\n", ""),
		gives("breaks | properties | no longer has the field `bypass`")},
	{"a field's type", classFile, edit("bypass: {type: string}", "bypass: {type: boolean}"),
		gives("breaks | bypass | `proxy.bypass` | `boolean`")},
	{"another pattern", classFile, edit("^http", "^https"), gives("unknown | pattern | `proxy.url`")},
	{"a schema widens", classFile, edit("large]", "large, huge]", ", maxLength: 200", ""), nil},
	{"a worker class goes", classFile, edit("class: worker", "class: node", "[worker]", "[node]"),
		gives("breaks | machineDeployments | lost the worker class `worker`",
			"changes | class: node | new worker class `node`")},
	{"a class's patch fails", classFile, edit("preKubeadmCommands/-", "preKubeadmCommands/3"),
		gives("refused | /3 | `pond` is refused")},
	{"a class takes another kind", classFile, edit("PondClusterTemplate", "SeaClusterTemplate"),
		gives("refused | SeaClusterTemplate | another kind of template")},
	{"a control plane's template under its name", classFile, edit("modprobe overlay", "date"),
		gives("refused | date | KubeadmControlPlaneTemplate | new name")},
	{"a class's machine template under its name", classFile, edit("diskGB: 20", "diskGB: 40"),
		gives("refused | diskGB: 40 | usually")},
	{"a class's machine template with a new name", classFile,
		edit("diskGB: 20", "diskGB: 40", "pond-machine", "pond-machine-2"),
		gives("rolls | diskGB: 40 | control plane's machines | every cluster of `pond`",
			"rolls | diskGB: 40 | workers of class `worker`")},
	{"only the name of a class's template", classFile, edit("pond-machine", "pond-machine-2"), nil},
	{"a class's bootstrap template", classFile, edit("swapoff -a", "date"),
		gives("rolls | date | workers of class `worker` | every cluster")},
	{"a patch for some clusters", classFile, edit("export PROXY", "export HTTP_PROXY"),
		gives("rolls | op: add | control plane's machines | that set `proxy`")},
	{"a patch that is written otherwise", classFile,
		edit("{variable: image}", `{template: "{{ .image }}"}`,
			"name: machines", "name: nodes", "and the size", ""), nil},
	{"a class with a new name", classFile, edit("  name: pond\nspec", "  name: pond-2\nspec"),
		gives("changes | * | `pond` is no longer", "changes | pond-2 | `pond-2` is new")},
	{"a class's default", classFile, edit("default: small", "default: large"),
		gives("changes | default: large | from `small` to `large` | keep their value")},
	{"a condition that no sample meets", classFile, edit("if .proxy }}", `if and .proxy (ne .image \"old\") }}`),
		gives("unknown | name: proxy | patch `proxy`")},
	{"an external patch", classFile,
		edit("  patches:\n", "  patches:\n  - {name: remote, external: {generateExtension: a.b}}\n"),
		gives("unknown | remote | external patch `remote`")},

	{"a topology's value", topologyFile, edit("value: small", "value: large"),
		gives("rolls | value: large | workers of class `worker` | `size`")},
	{"a topology's value that no patch reads", topologyFile,
		edit("    variables:\n", "    variables:\n    - {name: note, value: hello}\n"), nil},
	{"a topology loses its workers", topologyFile, edit("\n      - {class: worker, name: md-0, replicas: 2}", " []"),
		gives("breaks | * | `md-0` | deletes their machines")},
	{"a topology renames its workers", topologyFile, edit("md-0", "md-1"),
		gives("rolls | machineDeployments | `md-1` in place of `md-0`")},
	{"a topology's replicas", topologyFile, edit("replicas: 2", "replicas: 3", "replicas: 1", "replicas: 3"), nil},
	{"a class from elsewhere", topologyFile, edit("class: pond", "class: sea"),
		gives("unknown | class: sea | not in the project")},
}

func TestImpactOfAnEdit(t *testing.T) {
	project := impactProject(t)
	for _, c := range impactCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Copy(t, project)
			replaceAll(t, dir, c.file, c.edits...)
			wantVerdicts(t, dir, impactOf(t, dir), c.want...)
		})
	}
}

// TestImpactOfASecondEdit is for what the project lacks: the first edit is committed.
func TestImpactOfASecondEdit(t *testing.T) {
	const (
		end      = "      diskGB: 20\n"
		pod      = "{kind: Pod, spec: {containers: [{image: 'registry.test/vip:v1'}]}}\n"
		workload = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: ccm}\n" +
			"spec:\n  selector: {matchLabels: {app: ccm}}\n  template:\n    metadata: {labels: {app: ccm}}\n" +
			"    spec: {containers: [{name: ccm, image: 'registry.test/ccm:v1', args: [--v=1]}]}\n"
		check = "---\napiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineHealthCheck\nmetadata: {name: all}\n" +
			"spec: {clusterName: '${CLUSTER_NAME}', selector: {matchLabels: {pool: first}}}\n"
	)
	sizeTwice := edit("Welcome", "Welcome ${SIZE:=small}")
	for name, c := range map[string]struct{ first, second, want []string }{
		"one of two defaults": {sizeTwice, edit("size: ${SIZE:=small}", "size: ${SIZE:=large}"),
			gives("changes | :=large | from `small` to `large`")},
		"one of two uses gets its own variable": {sizeTwice, edit("size: ${SIZE:", "size: ${DISK:"),
			gives("breaks | ${DISK | -small` no longer reads the variable `SIZE` | Set `DISK` instead",
				"changes | ${DISK | `DISK` is new")},
		"a default names a renamed variable": {edit(":=small", ":=${IMAGE}"), edit("${IMAGE}", "${OS}"),
			gives("breaks | ${OS} | renamed")},
		"an invalid object gets a new name": {edit("port: 6443", "port: 70000"),
			edit("PondCluster\n    name: ${CLUSTER_NAME}", "PondCluster\n    name: pond",
				"PondCluster\nmetadata:\n  name: ${CLUSTER_NAME}", "PondCluster\nmetadata:\n  name: pond"),
			gives("breaks | name: pond | another infrastructure")},
		"a static Pod's image": {edit("Welcome\n        to the pond\n", pod), edit("vip:v1", "vip:v2"),
			gives("rolls | vip:v2 | `files`", "changes | vip:v2 | `vip` changes from `v1` to `v2`")},
		"a variable is split in two": {sizeTwice, edit("size: ${SIZE:", "size: ${DISK:", "${SIZE:", "${MOTD:"),
			gives("breaks | * | `SIZE` is no longer read | Set `DISK` and `MOTD` instead",
				"changes | ${MOTD | is new",
				"changes | ${DISK | is new")},
		"a workload comes": {nil, edit(end, end+workload),
			gives("changes | name: ccm | addon `Deployment/ccm` is new")},
		"a workload's argument": {edit(end, end+workload), edit("--v=1", "--v=2"),
			gives("changes | --v=2 | addon in `Deployment/ccm`")},
		"a health check goes": {edit(end, end+check), edit(check, ""),
			gives("changes | * | `MachineHealthCheck/all` is no longer")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Copy(t, "testdata/impact")
			replaceAll(t, dir, clusterFile, c.first...)
			testkit.Commit(t, dir)
			replaceAll(t, dir, clusterFile, c.second...)
			wantVerdicts(t, dir, impactOf(t, dir), c.want...)
		})
	}
}

func TestImpactNamesItsFlavorsBriefly(t *testing.T) {
	t.Parallel()
	files := testkit.Files{"template-gen.yaml": "targets: [{group: all, keep: [templates/cluster-*]}, {keep: [test/*]}]\n"}
	touched := []string{"templates/cluster-template.yaml", "test/cluster-template.yaml"}
	for _, flavor := range []string{"lb", "lb-a", "lb-b", "k3s", "k3s-a", "k3s-b"} {
		touched = append(touched, "templates/cluster-template-"+flavor+".yaml")
	}
	for _, file := range touched {
		files[file] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '${A}'}\n"
	}
	dir := testkit.Project(t, files)
	testkit.Commit(t, dir)
	wantScope := func(scope string, edited ...string) {
		for _, file := range edited {
			replaceAll(t, dir, file, "${A}", "${B}")
		}
		run(t, dir, "diff", "--since", "HEAD", "--impact", "--format", "markdown").
			Want(t, 1, "("+scope+"; `templates/cluster-template.yaml:4`)")
	}
	wantScope("`default`, `lb*` in `templates`; `default` in `test`", touched[:5]...)
	wantScope("all flavors but `k3s-b` in `templates`; `default` in `test`", touched[5:7]...)
}

func TestALongCommentKeepsItsVerdicts(t *testing.T) {
	t.Parallel()
	version := func(value string) testkit.Files {
		files := testkit.Files{"template-gen.yaml": "targets: [{keep: [cluster-*]}]\n"}
		for i := range 600 {
			text := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: ${%s}\n  b%d: %[1]s%[2]d\n", value, i)
			files[fmt.Sprintf("cluster-template-%s-%d.yaml", strings.Repeat("long", 20), i)] = text
		}
		return files
	}
	dir := testkit.Project(t, version("OLD"))
	testkit.Commit(t, dir)
	testkit.Write(t, dir, version("NEW"))
	comment := run(t, dir, "diff", "--since", "HEAD", "--format", "markdown").
		Want(t, 1, "did not fit", "`OLD` is renamed to `NEW`").Stdout
	if len(comment) > 65_536 || len(comment) < 50_000 { // the first change, which is in all files, cannot fit
		t.Errorf("the comment has %d bytes", len(comment))
	}
}

func TestImpactOfAGroupHasTheClassBesideIt(t *testing.T) {
	t.Parallel()
	dir := impactProject(t)
	replaceAll(t, dir, "template-gen.yaml", "- from:", "- group: flavors\n  from:")
	replaceAll(t, dir, classFile, "medium, ", "")
	wantVerdicts(t, dir, impactOf(t, dir, "flavors"), "breaks | enum | `medium`")
	wantVerdicts(t, dir, impactOf(t, dir, "kustomize/ha"))
}

func TestImpactIsGivenOnceForAllFlavors(t *testing.T) {
	t.Parallel()
	dir := impactProject(t)
	replaceAll(t, dir, clusterFile, "the pond", "the lake")
	replaceAll(t, dir, haFile, "keepalived", "haproxy")
	got := impactOf(t, dir)
	wantVerdicts(t, dir, got, "rolls | the lake | `files` in", "rolls | haproxy | to `preKubeadmCommands` in")
	both := []string{"templates/cluster-template.yaml", "templates/cluster-template-ha.yaml"}
	if len(got) == 2 && (!slices.Equal(got[0].Outputs, both) || !slices.Equal(got[1].Outputs, both[1:])) {
		t.Errorf("the outputs are %v and %v", got[0].Outputs, got[1].Outputs)
	}
	wantVerdicts(t, dir, impactOf(t, dir, both[0]), "rolls | the lake | `files`")
}

func TestImpactOfADefaultSaysItsConsequence(t *testing.T) {
	for _, c := range []struct{ file, fixed, from, to, consequence string }{
		{clusterFile, "1500", "1500", "9000", "Users who do not set it can expect a refusal"},
		{clusterFile, "Welcome", "Hello", "Bye", "Users who do not set it can expect their machines to be replaced."},
		{workersFile, "north", "north", "south", "Users who do not set it can expect their machines to be replaced."},
		{topologyFile, "small", "small", "large", "Users who do not set it can expect their machines to be replaced."},
		{clusterFile, "-cp", "-cp", "-main", "For users who do not set it, that is a breaking change."},
		{clusterFile, "6443", "6443", "443", "It is not known whether"},
		{clusterFile, "1m", "1m", "2m", "To keep a running cluster"}, // it changes in place
	} {
		t.Run(c.fixed, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Copy(t, "testdata/impact")
			replaceAll(t, dir, topologyFile, "- {name: size, value: small}", "- name: size\n      value: small")
			replaceAll(t, dir, c.file, c.fixed, "${X:="+c.from+"}")
			testkit.Commit(t, dir)
			replaceAll(t, dir, c.file, "${X:="+c.from, "${X:="+c.to)
			wantVerdicts(t, dir, impactOf(t, dir), "changes | ${X | to `"+c.to+"`. "+c.consequence)
		})
	}
}

func TestImpactJoinsTheSameEditOfSeveralObjects(t *testing.T) {
	t.Parallel()
	dir := testkit.Copy(t, "testdata/impact")
	const otherClassFile = "templates/clusterclass-sea.yaml"
	class := testkit.Read(t, dir, classFile)
	worker := class[strings.Index(class, "    - class: worker"):strings.Index(class, "  variables:")]
	class = strings.Replace(class, worker, worker+strings.Replace(worker, "class: worker", "class: spare", 1), 1)
	const machines = "---\napiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: PondMachineTemplate\n" +
		"metadata: {name: '{a|b}'}\nspec: {template: {spec: {diskGB: 20, zone: one}}}\n"
	testkit.Write(t, dir, testkit.Files{
		classFile:      class,
		otherClassFile: strings.ReplaceAll(class, "pond", "sea"),
		workersFile:    testkit.Read(t, dir, workersFile) + machines,
	})
	testkit.Commit(t, dir)
	for _, file := range []string{classFile, otherClassFile} {
		replaceAll(t, dir, file, "medium, ", "", "swapoff -a", "date")
	}
	replaceAll(t, dir, clusterFile, "diskGB: 20", "diskGB: 40")
	replaceAll(t, dir, workersFile, "diskGB: 20", "diskGB: 40")
	const narrows = "breaks | enum | The ClusterClasses `pond` and `sea` narrow the variable `size`"
	const rolls = "rolls | date | class `worker` and `spare` are replaced in every cluster of `pond` and `sea`,"
	got := impactOf(t, dir)
	wantVerdicts(t, dir, got, narrows,
		"refused | diskGB: 40 | -small` and `PondMachineTemplate/{a|b}` change in `diskGB` under | each template",
		rolls)
	if len(got) > 0 && !slices.Equal(got[0].Outputs, []string{classFile, otherClassFile}) {
		t.Errorf("the outputs are %v", got[0].Outputs)
	}

	// Objects that change in different fields keep their own verdicts.
	replaceAll(t, dir, workersFile, "zone: one", "zone: two")
	wantVerdicts(t, dir, impactOf(t, dir), narrows,
		"refused | diskGB: 40 | -small` changes in `diskGB` under | the template a new name",
		"refused | diskGB: 40 | {a|b}` changes in `diskGB` and `zone` under", rolls)
}

func TestImpactNamesTheImagesInPatches(t *testing.T) {
	const pod = "kind: Pod\nspec:\n  containers:\n  - args: ['{{ .note }}']\n    image: registry.test/vip:v1"
	indented := func(text string) string { return "\n  " + strings.ReplaceAll(text, "\n", "\n  ") }
	files := "- path: /vip.yaml" + indented("content: |"+indented(pod))
	for name, value := range map[string]string{
		"value":    "value:" + indented(files),
		"template": "valueFrom:" + indented("template: |"+indented(files)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Copy(t, "testdata/impact")
			const end = "{{ .proxy.url }}"
			operation := "\n- op: add" + indented("path: /spec/template/spec/kubeadmConfigSpec/files\n"+value)
			replaceAll(t, dir, classFile, end, end+strings.ReplaceAll(operation, "\n", "\n      "))
			testkit.Commit(t, dir)
			replaceAll(t, dir, classFile, "vip:v1", "vip:v2")
			wantVerdicts(t, dir, impactOf(t, dir),
				"rolls | * | `files`", "changes | vip:v2 | `vip` changes from `v1` to `v2`")
		})
	}
}

func TestImpactOfConvertIsOneVerdict(t *testing.T) {
	t.Parallel()
	dir := impactProject(t)
	replaceAll(t, dir, "template-gen.yaml", "keep: [", "keep: ["+classFile+", ")
	run(t, dir, "generate").Want(t, 0)
	testkit.Commit(t, dir)
	run(t, dir, "convert", "cluster-api/v1beta2").Want(t, 0)
	const moved = "changes | v1beta2 | from `v1beta1` to `v1beta2`"
	wantVerdicts(t, dir, impactOf(t, dir), moved)

	// A real change still shows through the conversion.
	replaceAll(t, dir, clusterFile, "/var/log/audit", "/audit")
	wantVerdicts(t, dir, impactOf(t, dir), "rolls | /audit | `clusterConfiguration.apiServer.extraArgs`", moved)
}

func TestImpactOnFlavors(t *testing.T) {
	move := func(t *testing.T, dir, from, to string) {
		testkit.Must(t, os.Rename(filepath.Join(dir, from), filepath.Join(dir, to)))
	}
	const release = "release: {provider: {name: pond, type: infrastructure}, templates: [kustomize/default]%s}\ntargets:"
	for name, test := range map[string]func(*testing.T, string) []string{
		"removed": func(t *testing.T, dir string) []string {
			testkit.Must(t, os.RemoveAll(filepath.Join(dir, "kustomize/ha")))
			return gives("breaks | * | flavor `ha` is removed")
		},
		"renamed": func(t *testing.T, dir string) []string {
			move(t, dir, "kustomize/ha", "kustomize/three")
			return gives("breaks | resources | `ha` is renamed to `three` | `--flavor three`")
		},
		"renamed and edited": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, clusterFile, "the pond", "the lake")
			move(t, dir, "kustomize/ha", "kustomize/three")
			return gives("breaks | resources | `ha` is renamed to `three`", "rolls | the lake | `files`")
		},
		"one goes and another comes": func(t *testing.T, dir string) []string {
			testkit.Must(t, os.RemoveAll(filepath.Join(dir, "kustomize/ha")))
			testkit.Write(t, dir, testkit.Files{"kustomize/gold/kustomization.yaml": "resources: [../default]\ncommonAnnotations: {tier: gold}\n"})
			return gives("breaks | * | `ha` is removed", "changes | resources | `gold` is new")
		},
		"the directory moves": func(t *testing.T, dir string) []string {
			move(t, dir, "templates", "flavors")
			replaceAll(t, dir, "template-gen.yaml", "templates/", "flavors/")
			return nil
		},
		"from a hand-written file to an overlay": func(t *testing.T, dir string) []string {
			testkit.Git(t, dir, "rm", "--quiet", "template-gen.yaml")
			testkit.Commit(t, dir)
			testkit.Write(t, dir, testkit.Files{
				"template-gen.yaml":                     "targets: [{from: kustomize/*, to: 'templates/cluster-template-{name}.yaml'}]\n",
				"kustomize/topology/kustomization.yaml": "resources: [cluster.yaml]\n",
			})
			move(t, dir, topologyFile, "kustomize/topology/cluster.yaml")
			return nil
		},
		"not released": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, "template-gen.yaml", "targets:", fmt.Sprintf(release, ""))
			replaceAll(t, dir, haFile, "keepalived", "'${NEW}'")
			replaceAll(t, dir, classFile, "medium, ", "")
			return nil
		},
		"released as a file": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, "template-gen.yaml", "targets:", fmt.Sprintf(release, ", files: ["+classFile+"]"))
			replaceAll(t, dir, classFile, "medium, ", "")
			return gives("breaks | enum | `medium`")
		},
		"no longer released": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, "template-gen.yaml", "targets:", fmt.Sprintf(release, ""), "[kustomize/default]", "[kustomize/default, kustomize/ha]")
			testkit.Commit(t, dir)
			replaceAll(t, dir, "template-gen.yaml", ", kustomize/ha]", "]")
			return gives("breaks | resources | `ha` is removed")
		},
		"not for clusterctl": func(t *testing.T, dir string) []string {
			testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "targets: [{from: kustomize/*}]\n"})
			testkit.Commit(t, dir)
			replaceAll(t, dir, clusterFile, "${IMAGE}", "${OS_IMAGE}")
			return nil
		},
		"as Windows saves it": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, classFile, "medium, ", "", "\n", "\r\n")
			testkit.Write(t, dir, testkit.Files{topologyFile: "\uFEFF# A comment\n---\n" + testkit.Read(t, dir, topologyFile)})
			return gives("breaks | enum | `medium`")
		},
		"no YAML until it is filled in": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, classFile, "[swapoff -a]", "[${COMMANDS}]\n${MORE}")
			testkit.Commit(t, dir)
			replaceAll(t, dir, classFile, "${MORE}", "${EXTRA}", "diskGB: 20", "diskGB: 40")
			return gives("breaks | ${EXTRA} | `MORE` is renamed", "refused | diskGB | usually")
		},
		"an upgrade": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, topologyFile, "${KUBERNETES_VERSION}", "v1.33.0")
			testkit.Commit(t, dir)
			replaceAll(t, dir, topologyFile, "v1.33.0", "v1.34.0")
			return gives("rolls | v1.34.0 | All machines")
		},
		"an upgrade that skips a version": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, topologyFile, "${KUBERNETES_VERSION}", "v1.33.0")
			testkit.Commit(t, dir)
			replaceAll(t, dir, topologyFile, "v1.33.0", "v1.35.0")
			return gives("refused | v1.35.0 | cannot skip")
		},
		"not YAML at all": func(t *testing.T, dir string) []string {
			replaceAll(t, dir, topologyFile, "class: pond", "class: [${CLASS}")
			return gives("breaks | ${CLASS} | `CLASS` is required", "unknown | apiVersion | not compared")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := impactProject(t)
			want := test(t, dir)
			wantVerdicts(t, dir, impactOf(t, dir), want...)
		})
	}
}

func TestImpactHidesSecrets(t *testing.T) {
	t.Parallel()
	dir := impactProject(t)
	replaceAll(t, dir, classFile, "{type: string}}}", "{type: string, format: password, default: hunter6}}}")
	testkit.Commit(t, dir)
	replaceAll(t, dir, classFile, "hunter6", "hunter7")
	replaceAll(t, dir, addonFile, "hunter2", "hunter3", "${REGION}", "${REGION:=hunter4}\n  key: ${KEY:=hunter5}")
	for _, format := range []string{"text", "json", "markdown", "github"} {
		shown := run(t, dir, "diff", "--since", "HEAD", "--impact", "--format", format)
		shown.Want(t, 0, "TOKEN", "REGION", "KEY", "`note`")
		if strings.Contains(shown.Output(), "hunter") {
			t.Errorf("%s shows a secret:\n%s", format, shown.Output())
		}
	}
	run(t, dir, "diff", "--since", "HEAD", "--impact", "--show-secrets").Want(t, 0, "from `hunter2` to `hunter3`")
}
