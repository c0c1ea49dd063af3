package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const (
	ownOverlays   = "test/e2e/data/kustomize/"
	ownE2EOutputs = "test/e2e/data/infrastructure-openstack/"
)

// ownSources gives the source of each committed template.
var ownSources = map[string]string{
	"templates/cluster-template.yaml":                                 "kustomize/v1beta2/default",
	"templates/cluster-template-without-lb.yaml":                      "kustomize/v1beta2/without-lb",
	"templates/cluster-template-external-cloud-provider.yaml":         "kustomize/v1beta2/external-cloud-provider",
	"templates/v1beta1/cluster-template.yaml":                         "kustomize/v1beta1/default",
	"templates/v1beta1/cluster-template-without-lb.yaml":              "kustomize/v1beta1/without-lb",
	"templates/v1beta1/cluster-template-external-cloud-provider.yaml": "kustomize/v1beta1/external-cloud-provider",
	ownE2EOutputs + "cluster-template.yaml":                           ownOverlays + "default",
	ownE2EOutputs + "cluster-template-without-lb.yaml":                ownOverlays + "without-lb",
	ownE2EOutputs + "cluster-template-external-cloud-provider.yaml":   ownOverlays + "external-cloud-provider",
	ownE2EOutputs + "cluster-template-multi-az.yaml":                  ownOverlays + "multi-az",
	ownE2EOutputs + "cluster-template-multi-network.yaml":             ownOverlays + "multi-network",
}

// ownClusterctl runs the real clusterctl with a value for each variable that has no default.
func ownClusterctl(t *testing.T, config string, args ...string) testkit.Result {
	t.Helper()
	home := testkit.Project(t, testkit.Files{"clusterctl.yaml": config})
	env := []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "none"), "KUBERNETES_SERVICE_HOST=", "CLUSTERCTL_DISABLE_VERSIONCHECK=true",
		"KUBERNETES_VERSION=v1.33.1", "OPENSTACK_CLOUD_YAML_B64=Y2xvdWRzOiB7fQo=", "OPENSTACK_DNS_NAMESERVER=192.0.2.53",
		"OPENSTACK_EXTERNAL_NETWORK_ID=00000000-0000-4000-8000-000000000001", "OPENSTACK_IMAGE_NAME=node", "OPENSTACK_SSH_KEY_NAME=key",
		`CNI_RESOURCES={"cni.yaml":"kind: List"}`, "OPENSTACK_FAILURE_DOMAIN_ALT=second",
		"OPENSTACK_EXTRA_NETWORK_1_ID=00000000-0000-4000-8000-000000000002", "OPENSTACK_EXTRA_NETWORK_2_ID=00000000-0000-4000-8000-000000000003",
	}
	return runWithEnv(t, home, env, testkit.Tool(t, "clusterctl"), append(args, "--config", "clusterctl.yaml")...)
}

func TestOwnTemplatesAreKustomizes(t *testing.T) {
	t.Parallel()
	dir := copyCheckout(t, templateFiles...)
	editFile(t, dir, "template-gen.yaml", "quotes: keep", "quotes: kustomize")
	run(t, dir, "generate").Want(t, 0)
	for output, source := range ownSources {
		if testkit.Read(t, dir, output) != testkit.Kustomize(t, dir, source).Want(t, 0).Stdout {
			t.Errorf("%s is not what kustomize builds from %s", output, source)
		}
	}
	// The committed files keep their quotes, and differ in nothing else.
	for _, outputs := range []string{"templates", "templates/v1beta1", ownE2EOutputs} {
		run(t, dir, "diff", filepath.Join(testkit.Root(t), outputs), outputs).Want(t, 0)
	}
}

func TestOwnTemplatesRenderWithClusterctl(t *testing.T) {
	t.Parallel()
	for output := range ownSources {
		cluster := ownClusterctl(t, "{}", "generate", "cluster", "demo", "--target-namespace", "default", "--worker-machine-count", "2",
			"--from", filepath.Join(testkit.Root(t), output)).
			Want(t, 0, "name: demo-control-plane", "replicas: 2", "version: v1.33.1", "cidr: 10.8.0.0/24", "{{ instance_id }}").Stdout
		if strings.Contains(cluster, "${") {
			t.Errorf("%s has a variable left:\n%s", output, cluster)
		}
	}
}

// withOlderE2E is the project with the three e2e flavors on top of the older API.
func withOlderE2E(t *testing.T) string {
	t.Helper()
	dir := copyCheckout(t, templateFiles...)
	for _, flavor := range []string{"default", "without-lb", "external-cloud-provider"} {
		overlay := testkit.Read(t, dir, ownOverlays, flavor, "kustomization.yaml")
		testkit.Write(t, dir, testkit.Files{ownOverlays + "older-" + flavor + "/kustomization.yaml": strings.ReplaceAll(overlay, "v1beta2", "v1beta1")})
	}
	return dir
}

func TestE2EComponentFitsTheOlderAPI(t *testing.T) {
	t.Parallel()
	dir := withOlderE2E(t)
	editFile(t, dir, "template-gen.yaml", "quotes: keep", "quotes: kustomize")
	for _, flavor := range []string{"default", "without-lb", "external-cloud-provider"} {
		built := run(t, dir, "generate", "--stdout", ownOverlays+"older-"+flavor).Want(t, 0, "infrastructure.cluster.x-k8s.io/v1beta1").Stdout
		for setting, want := range map[string]int{"cni: ${CLUSTER_NAME}-cni": 2, "- e2e": 1, "configDrive: true": 2, "verbosity: 5": 2} {
			if got := strings.Count(built, setting); got != want {
				t.Errorf("%s has %q %d times, want %d", flavor, setting, got, want)
			}
		}
		if built != testkit.Kustomize(t, dir, ownOverlays+"older-"+flavor).Want(t, 0).Stdout {
			t.Errorf("%s is not what kustomize builds", flavor)
		}
	}
}

// The config has only Cluster API's CRDs. The corpus has the OpenStack provider's too.
func TestOwnTemplatesFitTheOpenStackCRDs(t *testing.T) {
	t.Parallel()
	dir := withOlderE2E(t)
	testkit.Must(t, os.CopyFS(filepath.Join(dir, "crds"), os.DirFS(testkit.Shared(t, "corpus/crds/openstack"))))
	editFile(t, dir, "template-gen.yaml", "schemas:\n", "schemas:\n  - crds\n")
	run(t, dir, "lint", "--strict").Want(t, 0)
	editFile(t, dir, "kustomize/v1beta1/default/workers.yaml", "sshKeyName", "sshKey")
	run(t, dir, "lint", "--strict").Want(t, 1, "kustomize/v1beta1/default/workers.yaml", "sshKey")
}

func TestOwnTemplatesKeepANumericNameAString(t *testing.T) {
	t.Parallel()
	ownClusterctl(t, "{}", "generate", "cluster", "2024", "--target-namespace", "default", "--from", filepath.Join(testkit.Root(t), ownE2EOutputs, "cluster-template.yaml")).
		Want(t, 0, `clusterName: "2024"`, `- "2024"`)
}
