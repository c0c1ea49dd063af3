package test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const (
	metadataFile   = "metadata.yaml"
	componentsFile = "infrastructure-components.yaml"
	templateFile   = "cluster-template.yaml"
)

// soundRelease is a release that clusterctl accepts, and also the sources of that release.
var soundRelease = testkit.Files{
	metadataFile: releaseMetadata,
	templateFile: "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: ${CLUSTER_NAME}\nspec: {}\n",
	componentsFile: `apiVersion: v1
kind: Namespace
metadata: {name: demo}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: democlusters.example.test}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager}
spec:
  replicas: ${REPLICAS:=1}
  template:
    spec:
      containers:
        - image: registry.example.test/manager:v0.14.0
          env: [{name: A, value: "1"}]
          resources: {limits: {cpu: 1}}
          livenessProbe: {httpGet: {port: 80}}
`,
}

// verdict is what release says of a fault, and whether clusterctl fails on it.
type verdict int

const (
	accepted     verdict = iota
	risky                // a warning, and clusterctl succeeds
	needsMore            // a warning, and clusterctl fails without a flag, a value or a cluster
	refusedFault         // an error, and clusterctl fails
)

type releaseFault struct {
	file, old, text string // an empty old appends the text
	verdict         verdict
	want            string
}

func (f releaseFault) apply() testkit.Files {
	files := maps.Clone(soundRelease)
	if f.old == "" {
		files[f.file] += f.text
	} else {
		files[f.file] = strings.Replace(files[f.file], f.old, f.text, 1)
	}
	return files
}

func withImage(image string, v verdict, want string) releaseFault {
	return releaseFault{componentsFile, "registry.example.test/manager:v0.14.0", image, v, want}
}

const (
	webhookStart = "---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingWebhookConfiguration\n"
	crdStart     = "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: c}\n"
)

var releaseFaults = []releaseFault{
	{templateFile, "", "", accepted, ""},
	{templateFile, "", "# ${A-x}\n", refusedFault, "cluster-template.yaml:6:3: error: clusterctl rejects"},
	{componentsFile, "", "# ${A\n", refusedFault, "has no closing brace"},
	{templateFile, "", "a: [\n", refusedFault, "not valid YAML"},
	{templateFile, "", "---\nsome words\n", refusedFault, "not a Kubernetes object"},
	{templateFile, "", "--- {kind: A}\n", refusedFault, "nothing but a comment after ---"},
	{templateFile, "", "--- # a comment\n", accepted, ""},
	{templateFile, "", "a: &a b\n---\nkind: *a\n", refusedFault, "anchor in another document"},
	{templateFile, "", "a: {{ b }}\n", refusedFault, "a key is a list or a map"},
	{templateFile, "", "${MORE}\nb: 1\n", needsMore, "valid for some values"},
	{templateFile, "{}\n", "{topology: {classRef: {name: quick}, version: v1.34.0}}\n", needsMore, "has no clusterclass-quick.yaml"},
	{componentsFile, "", "---\n{apiVersion: v1, kind: Namespace, metadata: {name: other}}\n", refusedFault, "2 Namespace objects"},
	{componentsFile, "kind: Namespace", "kind: ConfigMap", needsMore, "--target-namespace"},
	{componentsFile, `value: "1"`, "value: 1", refusedFault, "env.0.value is an integer, and must be a string"},
	{componentsFile, `value: "1"`, "value: yes", refusedFault, "is a boolean, and must be a string"},
	{componentsFile, "${REPLICAS:=1}", `"${REPLICAS:=1}"`, refusedFault, "spec.replicas is quoted, and so a string, and must be an integer"},
	{componentsFile, "", webhookStart + "metadata: {name: w, annotations: {cert-manager.io/inject-ca-from: cert}}\n", refusedFault, "NAMESPACE/CERTIFICATE"},
	{componentsFile, "", webhookStart + "metadata: {name: w}\nwebhooks: {name: a}\n", refusedFault, "webhooks is a map, and must be a list"},
	{componentsFile, "", crdStart + "spec: {versions: [{served: 'true'}]}\n", refusedFault, "served is a string, and must be a boolean"},
	{templateFile, "", "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, subjects: [a]}\n", refusedFault, "must be a map"},
	{templateFile, "{}\n", "{controlPlaneEndpoint: {port: '${PORT:=6443}'}}\n", refusedFault, "port is quoted, and so a string"},
	{templateFile, "{}\n", "{clusterNetwork: {pods: {cidrBlocks: 10.0.0.0/8}}}\n", refusedFault, "cidrBlocks is a string, and must be a list"},
	{templateFile, "{}\n", "\n  clusterNetwork:\n    pods:\n      cidrBlocks: ${CIDRS:=[10.0.0.0/8]}\n", accepted, ""},
	{componentsFile, "", "---\n{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {dnsNames: a}}\n", refusedFault, "must be a list"},
	{componentsFile, "cpu: 1", "cpu: lots", refusedFault, "is not a valid quantity"},
	{componentsFile, "cpu: 1", `cpu: "${CPU:=1}"`, accepted, ""},
	{componentsFile, "port: 80", "port: [80]", refusedFault, "must be an integer or a string"},
	{componentsFile, "${REPLICAS:=1}", "1.5", refusedFault, "must be an integer"},
	{componentsFile, "", webhookStart + "metadata: {name: w}\nwebhooks: [{clientConfig: {caBundle: <CA>}}]\n", refusedFault, "caBundle is not valid base64"},
	{componentsFile, "", crdStart + "spec: {versions: [{schema: {openAPIV3Schema: {default: [], items: {}, maximum: 1.5}}}]}\n", accepted, ""},
	{componentsFile, "apps/v1", "apps/v1beta2", refusedFault, "use apiVersion: apps/v1"},
	{templateFile, "", "---\n{apiVersion: rbac.authorization.k8s.io/v1beta1, kind: RoleBinding, metadata: {name: b}}\n", refusedFault, "use apiVersion: rbac.authorization.k8s.io/v1"},
	{componentsFile, "", strings.Replace(crdStart, "/v1", "/v1beta1", 1), accepted, ""},
	{templateFile, "{}\n", "{paused: 'false'}\n", refusedFault, "paused is a string, and must be a boolean"},
	{templateFile, "", "---\nnull: a\n", refusedFault, "cluster-template.yaml:6: error: clusterctl cannot convert the document"},
	{templateFile, "apiVersion", "%YAML 1.1\n---\napiVersion", refusedFault, "cannot convert the document"},
	{componentsFile, "${REPLICAS:=1}", "${REPLICAS:=one}", needsMore, "when the variables have their default values"},
	{templateFile, "{}\n", "{topology: {classRef: {name: '${CLASS:=quick}'}}}\n", needsMore, "has no clusterclass-quick.yaml"},
	withImage("manager:${TAG:=v1}", needsMore, "not a full name"),
	withImage("r.example.test/manager:${TAG:=main}", risky, "the tag main"),
	{metadataFile, "apiVersion", "# A licence.\n---\napiVersion", accepted, ""},
	{metadataFile, "apiVersion", "---\n---\napiVersion", refusedFault, "only the first YAML document"},
	{metadataFile, "contract: v1beta2", "contract: 1beta2", refusedFault, "is not an API version"},
	{metadataFile, "contract: v1beta2", "contract: v1alpha4", needsMore, "cannot install a provider with the contract v1alpha4"},
	{metadataFile, "contract: v1beta1", "contract: beta", risky, "is not an API version"},
	{metadataFile, "", "metadata: x\n", refusedFault, "this Metadata: metadata is a string, and must be a map"},
	{metadataFile, "", "metadata: {labels: {a: 1}}\n", refusedFault, "metadata.labels.a is an integer, and must be a string"},
	{metadataFile, "", "metadata: {name: demo}\n", accepted, ""},
	{componentsFile, "{name: demo}", "{}", refusedFault, "this Namespace has no name"},
	{componentsFile, "{name: demo}", "{name: 1}", refusedFault, "this Namespace has no name"},
	{templateFile, "{}\n", "{topology: {classRef: quick}}\n", refusedFault, "classRef is a string, and must be a map"},
	{templateFile, "{}\n", "{topology: {classRef: {name: [quick]}}}\n", refusedFault, "classRef.name is a list, and must be a string"},
	withImage("manager:v1", refusedFault, "not a full name"),
	withImage("acme/manager:v1", refusedFault, "not a full name"),
	withImage("docker.io/manager:v1", refusedFault, "not a full name"),
	withImage("r.example.test/Manager:v1", refusedFault, "cannot parse the image"),
	withImage("r.example.test/manager:v1+build", refusedFault, "cannot parse the image"),
	withImage(`""`, refusedFault, "has no image"),
	{componentsFile, "", crdStart + "spec: {versions: [{schema: {openAPIV3Schema: {required: a}}}]}\n", refusedFault, "has a value of the wrong type, string, at required"},
	{componentsFile, "kind: CustomResourceDefinition", "kind: Other", risky, "has no CRD"},
	withImage("r.example.test:5000/a/b_c:0.14.0", accepted, ""),
	withImage("r.example.test/staging:v0.14.0", accepted, ""),
	withImage("r.example.test/manager:dev", risky, "has the tag dev instead of v0.14.0"),
	withImage("r.example.test/k8s-staging-demo/manager:v0.14.0", risky, "is in a staging registry"),
	withImage("localhost:5000/manager:v1", risky, "is in a loopback registry, and has the tag v1"),
	withImage("127.0.0.1:5000/manager:v0.14.0", risky, "is in a loopback registry"),
	withImage("${IMAGE:=r.example.test/manager:v0.14.0}", accepted, ""),
	withImage("${IMAGE:=r.example.test/manager:v1}", risky, "has the tag v1"),
	withImage("r.example.test/manager:main@sha256:"+strings.Repeat("0", 64), accepted, ""),
	withImage("r.example.test/manager:main", risky, "the tag main"),
	withImage("r.example.test/manager:latest", risky, "the tag latest"),
	withImage("r.example.test:5000/manager", risky, "the tag latest"),
}

// releaseOf runs release, without most of lint, on sources that go into it as they are. plugin is a shell script, or "".
func releaseOf(t *testing.T, sources testkit.Files, plugin string, args ...string) testkit.Result {
	t.Helper()
	files, provider := maps.Clone(sources), "name: demo, type: infrastructure"
	if plugin != "" {
		files["plugin.sh"], provider = `cd "$3"; `+plugin, provider+", plugin: [sh, plugin.sh], config: {}"
	}
	files["template-gen.yaml"] = fmt.Sprintf("lint: {disable: [schema, variable, clusterclass]}\nrelease:\n  provider: {%s}\n  components: {%[2]s: %[2]s}\n  files: [%s]\n", provider, componentsFile, templateFile)
	dir := testkit.Project(t, files)
	result := run(t, dir, append([]string{"release"}, args...)...)
	if _, err := os.Stat(filepath.Join(dir, "out")); (err == nil) != (result.Code == 0) {
		t.Errorf("exit code %d, but the directory out: %v", result.Code, err)
	}
	return result
}

func TestReleaseRefusesWhatClusterctlRefuses(t *testing.T) {
	t.Parallel()
	for _, fault := range releaseFaults {
		switch result := releaseOf(t, fault.apply(), "", "v0.14.0"); fault.verdict {
		case accepted:
			if result.Want(t, 0).Stderr != "" {
				t.Errorf("%q gives %s", fault.text, result.Stderr)
			}
		case refusedFault:
			result.Want(t, 2, fault.want)
		default:
			result.Want(t, 0, "warning: ", fault.want)
		}
	}
	releaseOf(t, soundRelease, "", "0.14.0").Want(t, 2, "write it as v0.14.0")
	if result := releaseOf(t, withImage("r.example.test/manager:main", risky, "").apply(), "", "--mode", "hash"); result.Want(t, 0).Stderr != "" {
		t.Errorf("a development version may use a tag that moves, but: %s", result.Stderr)
	}
}

func TestReleaseChecksWhatThePluginLeft(t *testing.T) {
	t.Parallel()
	for plugin, want := range map[string]string{
		"rm metadata.yaml":                            "the plugin deleted metadata.yaml",
		"rm cluster-template.yaml":                    "the plugin deleted cluster-template.yaml",
		"rm " + componentsFile:                        "the plugin deleted " + componentsFile,
		": > cluster-template.yaml":                   "the plugin emptied cluster-template.yaml",
		"echo 'a: [' >> cluster-template.yaml":        "after the plugin has run, cluster-template.yaml:6: not valid YAML",
		"echo 'kind: Other' > metadata.yaml":          "not clusterctl's metadata",
		"echo '${A-x}' > cluster-template-new.yaml":   "cluster-template-new.yaml:1:1: clusterctl rejects",
		"rm metadata.yaml; mkfifo metadata.yaml":      "metadata.yaml cannot be checked",
		"ln -s cluster-template.yaml other-name.yaml": "other-name.yaml: ",
	} {
		releaseOf(t, soundRelease, plugin, "v0.14.0").Want(t, 2, want)
	}
	withClass := releaseFault{file: templateFile, old: "{}\n", text: "{topology: {classRef: {name: quick}}}\n"}.apply()
	if result := releaseOf(t, withClass, "echo 'kind: ClusterClass' > clusterclass-quick.yaml", "v0.14.0"); result.Want(t, 0).Stderr != "" {
		t.Errorf("the plugin added the class, but: %s", result.Stderr)
	}
}

func TestReleaseQuotesNoValueFromTheCommandLine(t *testing.T) {
	t.Parallel()
	files := releasable("")
	files["cluster.yaml"] = "kind: Secret\na: TOKEN\n---\n{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, spec: {topology: {class: quick}}}\n"
	files["template-gen.yaml"] = strings.Replace(files["template-gen.yaml"], "file: cluster.yaml", "file: cluster.yaml, committed: false, replace: {TOKEN: << .Token >>}", 1)
	dir := testkit.Project(t, files)
	for _, token := range []string{"a${A-hunter2}", "a${hunter2", "a<< .hunter2 >>"} {
		if result := run(t, dir, "release", "v0.14.0", "--set", "Token="+token).Want(t, 2, "--show-secrets"); strings.Contains(result.Output(), "hunter2") {
			t.Errorf("the value is quoted:\n%s", result.Output())
		}
	}
	run(t, dir, "release", "v0.14.0", "--set", "Token=a<< .hunter2 >>", "--show-secrets").Want(t, 2, "no value is given for hunter2")
	run(t, dir, "release", "v0.14.0", "--set", "Token=hunter2").Want(t, 0, "has no clusterclass-quick.yaml") // on a line without the value
}

// clusterctlAccepts lays files out as a release by hand, and has the real clusterctl read it.
func clusterctlAccepts(t *testing.T, files testkit.Files, version, reads string) (bool, string) {
	t.Helper()
	home := t.TempDir()
	testkit.Write(t, filepath.Join(home, "infrastructure-demo", version), files)
	testkit.Write(t, home, testkit.Files{"clusterctl.yaml": fmt.Sprintf(
		"providers: [{name: demo, type: InfrastructureProvider, url: %q}]\n", filepath.Join(home, "infrastructure-demo/latest", componentsFile))})
	args := []string{"generate", "provider", "--infrastructure", "demo"}
	if reads == templateFile {
		args = []string{"generate", "cluster", "demo", "--infrastructure", "demo:" + version, "--target-namespace", "default"}
	}
	cmd := testkit.Command(home, testkit.Tool(t, "clusterctl"), append(args, "--config", "clusterctl.yaml")...)
	cmd.Env = []string{"HOME=" + home, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"} // no kubeconfig, and no look for updates
	result := testkit.Run(t, cmd)
	return result.Code == 0, result.Stderr
}

func TestClusterctlAgreesOnEachReleaseFault(t *testing.T) {
	t.Parallel()
	for _, fault := range releaseFaults {
		if accepts, said := clusterctlAccepts(t, fault.apply(), "v0.14.0", fault.file); accepts != (fault.verdict <= risky) {
			t.Errorf("for %q in %s, clusterctl accepts: %t\n%s", fault.text, fault.file, accepts, said)
		}
	}
	if accepts, _ := clusterctlAccepts(t, soundRelease, "0.14.0", componentsFile); accepts {
		t.Error("clusterctl accepts a version without its v")
	}
	for name := range soundRelease {
		files := maps.Clone(soundRelease)
		delete(files, name)
		if accepts, _ := clusterctlAccepts(t, files, "v0.14.0", name); accepts {
			t.Errorf("clusterctl accepts a release without %s", name)
		}
	}
}
