package test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// The steps share one checkout, since each new one has to link the tool again.
func TestMakefile(t *testing.T) {
	testkit.Slow(t, "it compiles the tool again")
	t.Parallel()
	dir := freshCheckout(t)

	t.Run("help lists the targets", func(t *testing.T) {
		runMake(t, dir).Want(t, 0, "  templates ", "  e2e-templates ", "  verify-gen ", "  test ", "  lint ")
	})

	t.Run("make -j brings back the outputs, and then verifies them", func(t *testing.T) {
		outputs := []string{"templates", "test/e2e/data/infrastructure-openstack"}
		for _, name := range outputs {
			testkit.Must(t, os.RemoveAll(filepath.Join(dir, name)))
		}
		testkit.Must(t, os.Remove(filepath.Join(dir, "docs/flavors.md")))
		runMake(t, dir, "-j8", "templates", "e2e-templates", "verify-gen").Want(t, 0, "11 templates and 1 page are up to date")
		for _, name := range outputs {
			if !maps.Equal(testkit.Snapshot(t, filepath.Join(dir, name)), testkit.Snapshot(t, filepath.Join(testkit.Root(t), name))) {
				t.Errorf("%s differs from what is committed", name)
			}
		}
	})

	t.Run("clusterctl reads a release", func(t *testing.T) {
		runMake(t, dir, "release").Want(t, 0, "v0.1.0-h")
		runMake(t, dir, "release", "VERSION=v0.1.7").Want(t, 0)
		components := filepath.Join(dir, "out/infrastructure-openstack/v0.1.7/infrastructure-components.yaml")
		providers := "providers: [{name: openstack, type: InfrastructureProvider, url: '" + components + "'}]"
		ownClusterctl(t, providers, "generate", "provider", "--infrastructure", "openstack:v0.1.7").Want(t, 0, "version: v0.1.7")
		ownClusterctl(t, providers, "generate", "cluster", "demo", "--infrastructure", "openstack:v0.1.7", "--flavor", "without-lb", "--target-namespace", "default").
			Want(t, 0, "name: demo-control-plane", "enabled: false")
	})

	t.Run("a stale page fails verify-gen", func(t *testing.T) {
		editFile(t, dir, "docs/commands.md", "--prune", "--trim")
		editFile(t, dir, "docs/graph.md", "multi-az", "one-az")
		runMake(t, dir, "verify-gen").Want(t, 2, "docs/commands.md is stale", "docs/graph.md is stale", "make docs")
		runMake(t, dir, "docs").Want(t, 0, "wrote docs/commands.md")
	})

	t.Run("a field that Cluster API lacks fails verify-gen", func(t *testing.T) {
		const source = "kustomize/v1beta1/default/workers.yaml"
		editFile(t, dir, source, "failureDomain:", "failureZone:")
		runMake(t, dir, "templates", "verify-gen").Want(t, 2, source, "failureZone")
		editFile(t, dir, source, "failureZone:", "failureDomain:")
		runMake(t, dir, "templates").Want(t, 0)
	})

	t.Run("an edit to the base fails verify-gen, in a short report", func(t *testing.T) {
		editFile(t, dir, "kustomize/v1beta2/default/cluster.yaml", "allowAllInClusterTraffic: true", "allowAllInClusterTraffic: false")
		report := runMake(t, dir, "verify-gen").Want(t, 2, "templates/cluster-template-without-lb.yaml", "OpenStackCluster",
			"spec.managedSecurityGroups.allowAllInClusterTraffic", "8 templates are stale", "template-gen generate").Output()
		if strings.Count(report, "\n") > 50 || strings.Contains(report, "templates/v1beta1") {
			t.Errorf("the report says more than what changed:\n%s", report)
		}
	})

	t.Run("the tool is rebuilt when its source changes, and only then", func(t *testing.T) {
		runMake(t, dir, "--question", "bin/template-gen").Want(t, 0)
		const added = "hack/template-gen/added.go"
		testkit.Write(t, dir, testkit.Files{added: "package main\n\nfunc init() { println(\"rebuilt\") }\n"})
		runMake(t, dir, "templates").Want(t, 0, "rebuilt")
		runMake(t, dir, "--question", "bin/template-gen").Want(t, 0)
		testkit.Must(t, os.Remove(filepath.Join(dir, added)))
		runMake(t, dir, "--question", "bin/template-gen").Want(t, 1)
	})
}
