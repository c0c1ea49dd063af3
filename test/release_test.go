package test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

const (
	releaseMetadata = `apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3
kind: Metadata
releaseSeries:
  - {major: 0, minor: 9, contract: v1beta1}
  - {major: 0, minor: 14, contract: v1beta2}
  - {major: 0, minor: 10, contract: v1beta1}
`
	releaseController = `apiVersion: v1
kind: Namespace
metadata: {name: capo-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: capo-controller-manager, namespace: capo-system}
spec:
  template:
    spec:
      containers:
        - name: manager
          image: staging.example.test/controller:dev
          args: ["--v=${CAPO_LOG_LEVEL:=2}", "--release=<< .Version >>"]
`
	releaseConfig = `release:
  provider: {name: openstack, type: infrastructure}
  templates: [templates]
  components: {infrastructure-components.yaml: config/default}
`
	releaseDir = "out/infrastructure-openstack/v0.14.0"
)

// releasable is a project with one hand-written template, whose config ends in more keys of release.
func releasable(more string) testkit.Files {
	return testkit.Files{
		"template-gen.yaml":                 "version: 1\ntargets:\n  - {group: templates, file: cluster.yaml, to: templates/cluster-template.yaml}\n" + releaseConfig + more,
		"cluster.yaml":                      "kind: Cluster\n",
		"templates/cluster-template.yaml":   "kind: Cluster\n",
		"metadata.yaml":                     releaseMetadata,
		"config/default/kustomization.yaml": "resources: [manager.yaml]\n",
		"config/default/manager.yaml":       releaseController,
	}
}

func TestClusterctlInstallsFromARelease(t *testing.T) {
	dir := testkit.Corpus(t, "capo")
	files := releasable("")
	testkit.Write(t, dir, testkit.Files{
		"template-gen.yaml": testkit.Read(t, dir, "template-gen.yaml") + releaseConfig + "  files: [templates/clusterclass-*.yaml]\n",
		"metadata.yaml":     releaseMetadata, "config/default/manager.yaml": releaseController,
		"config/default/kustomization.yaml": files["config/default/kustomization.yaml"],
	})
	for _, mode := range []string{"v0.14.0", "--mode=hash"} {
		var done struct{ Release, Directory string }
		report := run(t, dir, "release", mode, "--image", "staging.example.test/controller=registry.example.test/capo:<< .Version >>", "--format", "json").Want(t, 0)
		testkit.Must(t, json.Unmarshal([]byte(report.Stdout), &done))
		released := filepath.Join(dir, done.Directory)
		want := []string{
			"checksums.txt", "cluster-template-capi-v1beta1.yaml", "cluster-template-flatcar-sysext.yaml", "cluster-template-flatcar.yaml",
			"cluster-template-topology.yaml", "cluster-template-without-lb.yaml", "cluster-template.yaml", "clusterclass-dev-test.yaml",
			"infrastructure-components.yaml", "metadata.yaml",
		}
		if got := slices.Sorted(maps.Keys(testkit.Snapshot(t, released))); !slices.Equal(got, want) {
			t.Fatalf("the release has %v, want %v", got, want)
		}
		template := testkit.Read(t, dir, "templates/cluster-template-without-lb.yaml")
		if testkit.Read(t, released, "cluster-template-without-lb.yaml") != template {
			t.Error("a template without an action was changed")
		}

		home := testkit.Project(t, testkit.Files{"clusterctl.yaml": fmt.Sprintf(
			"providers: [{name: openstack, type: InfrastructureProvider, url: %q}]\n", filepath.Join(released, "infrastructure-components.yaml"))})
		clusterctl := func(args ...string) testkit.Result {
			cmd := testkit.Command(home, testkit.Tool(t, "clusterctl"), append(args, "--infrastructure", "openstack:"+done.Release, "--config", "clusterctl.yaml")...)
			cmd.Env = []string{"HOME=" + home, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"} // no kubeconfig, no proxy and no look for updates
			for _, name := range regexp.MustCompile(`OPENSTACK_\w+`).FindAllString(template, -1) {
				cmd.Env = append(cmd.Env, name+"=dGVzdA==")
			}
			return testkit.Run(t, cmd)
		}
		cluster := clusterctl("generate", "cluster", "demo", "--flavor", "without-lb", "--kubernetes-version", "v1.34.0", "--target-namespace", "default")
		if cluster.Want(t, 0, "kind: OpenStackCluster", "name: demo-md-0"); strings.Contains(cluster.Stdout, "enabled: true") {
			t.Errorf("the cluster has a load balancer:\n%s", cluster.Stdout)
		}
		clusterctl("generate", "provider").Want(t, 0, "image: registry.example.test/capo:"+done.Release, "--release="+done.Release, "--v=2")
	}
}

func TestClusterctlInstallsEachOfSeveralProviders(t *testing.T) {
	files := releasable("")
	files["template-gen.yaml"] = `release:
  providers:
    - {name: demo, type: bootstrap, components: {bootstrap-components.yaml: config/default}, images: {staging.example.test/controller: r.example.test/a}}
    - {name: demo, type: control-plane, components: {control-plane-components.yaml: config/default}, images: {staging.example.test/controller: r.example.test/b}}
`
	dir := testkit.Project(t, files)
	run(t, dir, "release", "v0.14.0").Want(t, 0)
	testkit.Write(t, dir, testkit.Files{"clusterctl.yaml": fmt.Sprintf(
		"providers: [{name: demo, type: BootstrapProvider, url: %q}, {name: demo, type: ControlPlaneProvider, url: %q}]\n",
		filepath.Join(dir, "out/bootstrap-demo/latest/bootstrap-components.yaml"),
		filepath.Join(dir, "out/control-plane-demo/latest/control-plane-components.yaml"))})
	for flag, image := range map[string]string{"--bootstrap": "r.example.test/a:dev", "--control-plane": "r.example.test/b:dev"} {
		cmd := testkit.Command(dir, testkit.Tool(t, "clusterctl"), "generate", "provider", flag, "demo", "--config", "clusterctl.yaml")
		cmd.Env = []string{"HOME=" + dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"} // no kubeconfig, and no look for updates
		testkit.Run(t, cmd).Want(t, 0, "image: "+image, "--release=v0.14.0")
	}
}

func TestReleaseHashFollowsTheContentAlone(t *testing.T) {
	release := func(edit func(testkit.Files), args ...string) (string, testkit.Files) {
		files := releasable("  files: [notes.txt]\n  values: {Go: 1.30}\n")
		files["notes.txt"] = "<< .Version >> << .Go >>\n"
		edit(files)
		dir := testkit.Project(t, files)
		result := run(t, dir, append([]string{"release", "--mode", "hash"}, args...)...).Want(t, 0)
		version := regexp.MustCompile(`v0\.14\.0-h[0-9a-f]{12}\n`).FindString(result.Stdout)
		if version == "" {
			t.Fatalf("no version of the newest series in %q", result.Stdout)
		}
		version = strings.TrimSpace(version)
		return version, testkit.Snapshot(t, filepath.Join(dir, "out/infrastructure-openstack", version))
	}
	replace := func(name, old, text string) func(testkit.Files) {
		return func(files testkit.Files) { files[name] = strings.Replace(files[name], old, text, 1) }
	}
	unchanged := func(testkit.Files) {}
	first, want := release(unchanged)
	if want["notes.txt"] != first+" 1.30\n" {
		t.Errorf("notes.txt is %q", want["notes.txt"])
	}
	windows, got := release(func(files testkit.Files) {
		for _, name := range []string{"template-gen.yaml", "metadata.yaml", "cluster.yaml", "templates/cluster-template.yaml", "config/default/manager.yaml"} {
			files[name] = "\uFEFF" + strings.ReplaceAll(files[name], "\n", "\r\n")
		}
		files["README.md"] = "not released"
	}, "--no-cache", "--jobs", "1")
	if windows != first || !maps.Equal(got, want) {
		t.Errorf("another checkout gives %s, not %s:\n%v", windows, first, got)
	}
	seen := map[string]bool{first: true}
	differs := func(edit func(testkit.Files), args ...string) {
		t.Helper()
		version, _ := release(edit, args...)
		if seen[version] {
			t.Errorf("other content has the same version %s", version)
		}
		seen[version] = true
	}
	differs(replace("notes.txt", "\n", "!\n"))
	differs(replace("config/default/manager.yaml", ":dev", ":new"))
	differs(replace("template-gen.yaml", "1.30", "1.3"))
	differs(unchanged, "--image", "staging.example.test/controller=r.example.test/other")
	differs(replace("template-gen.yaml", "  files:", "  imagePullPolicy: Never\n  files:"))
	differs(replace("template-gen.yaml", "  files:", "  images: {staging.example.test/controller: r.example.test/other}\n  files:"))
	differs(unchanged, "--node-image-registry", "registry.example.test")
}

func TestReleaseCopiesBinariesAndKeepsModes(t *testing.T) {
	files := releasable("  files: [node-images]\n")
	files["node-images/build.sh"] = "cat <<EOF >> log\r\n<< .NodeImageRegistry >>/${IMAGE}\r\nEOF\r\n"
	files["node-images/a b/logo.bin"] = "\x00\xff<< .Version >>\r\n"
	files["node-images/disk.img"] = strings.Repeat("<< .Unset >>\n", 2600<<10) // past the limit for a source
	dir := testkit.Project(t, files)
	testkit.Must(t, os.Chmod(filepath.Join(dir, "node-images/build.sh"), 0o770))
	run(t, dir, "release", "v0.14.0").Want(t, 2, "node-images/build.sh:2", "--node-image-registry")
	run(t, dir, "release", "v0.14.0", "--node-image-registry", "r.example.test").Want(t, 0)

	got := testkit.Snapshot(t, filepath.Join(dir, releaseDir))
	files["node-images/build.sh"] = "cat <<EOF >> log\r\nr.example.test/${IMAGE}\r\nEOF\r\n"
	for _, name := range []string{"node-images/build.sh", "node-images/a b/logo.bin", "node-images/disk.img"} {
		if got[name] != files[name] {
			t.Errorf("%s is %.80q, want %.80q", name, got[name], files[name])
		}
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(files[name])), name); !strings.Contains(got["checksums.txt"], line) {
			t.Errorf("checksums.txt lacks %s", line)
		}
	}
	info, err := os.Stat(filepath.Join(dir, releaseDir, "node-images/build.sh"))
	if testkit.Must(t, err); info.Mode().Perm() != 0o770 {
		t.Errorf("build.sh has the mode %v", info.Mode())
	}
}

// kustomize breaks long lines at any space, also within an action.
func TestReleaseFillsActionsThatKustomizeFolded(t *testing.T) {
	files := releasable("")
	var source, want bytes.Buffer
	for _, text := range []*bytes.Buffer{&source, &want} {
		text.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: long}\ndata:\n")
	}
	for length := 30; length < 85; length++ {
		for i, lead := range []string{"plain", "# single", "\\t double"} {
			line := fmt.Sprintf("  k%d-%d: \"%s%s", i, length, lead, strings.Repeat("x", length))
			source.WriteString(line + `<< .Version >> << .Cloud | default \"Bo's public cloud\" | len >> cat << \"EOF\" >> log"` + "\n")
			want.WriteString(line + `v0.14.0 17 cat << \"EOF\" >> log"` + "\n")
		}
	}
	files["config/default/manager.yaml"], files["want.yaml"] = source.String(), want.String()
	dir := testkit.Project(t, files)
	run(t, dir, "release", "v0.14.0").Want(t, 0)
	run(t, dir, "diff", "want.yaml", releaseDir+"/infrastructure-components.yaml").Want(t, 0)
}

func TestReleaseRefusesBadSettings(t *testing.T) {
	for _, c := range []struct{ file, old, text, want string }{
		{"template-gen.yaml", "name: openstack", "name: ../../x", "template-gen.yaml:5: error: the provider's name"},
		{"template-gen.yaml", "type: infrastructure", "type: ../x", "use one of infrastructure,"},
		{"template-gen.yaml", "type: infrastructure", "type: core", "only together"},
		{"template-gen.yaml", "{infrastructure-components", "{../../../x", "template-gen.yaml:7: error: the components file cannot be called"},
		{"template-gen.yaml", "{infrastructure-components", "{Metadata", "would both be Metadata.yaml"},
		{"template-gen.yaml", "config/default", "config/gone", "needs config/gone, which does not exist"},
		{"template-gen.yaml", "config/default", "config", "kustomization"},
		{"template-gen.yaml", "[templates]", "[flavors]", "template-gen.yaml:6: error: \"flavors\" is not a group"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [gone/*]", "matches nothing"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [.]", "cannot be released as a whole"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [../x]", "outside the repository"},
		{"template-gen.yaml", "[templates]", "[templates]\n  values: {Version: v1}", "reserved for the version"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [{from: cluster.yaml, to: ../x}]", "cannot be called"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [{from: '*.yaml', to: x}]", "cannot all be x"},
		{"template-gen.yaml", "[templates]", "[templates]\n  files: [{to: x}]", "matches nothing"},
		{"template-gen.yaml", "[templates]", "[templates]\n  images: {other: r.example.test/x}", "template-gen.yaml:7: error: release.images: no container"},
		{"template-gen.yaml", "[templates]", "[templates]\n  images: {other: a b}", "is not an image name"},
		{"template-gen.yaml", "[templates]", "[templates]\n  imagePullPolicy: always", "IfNotPresent"},
		{"template-gen.yaml", "config/default", "[config/default, gone]", "needs gone, which does not exist"},
		{"template-gen.yaml", "config/default", "[]", "has no source"},
		{"template-gen.yaml", releaseConfig, "", "has no release"},
		{"metadata.yaml", "minor: 14", "minor: 15", "releaseSeries lacks v0.14"},
		{"metadata.yaml", "minor: 14", "minor: '14'", "metadata.yaml:5: error: the series has no whole number for minor"},
		{"metadata.yaml", ", contract: v1beta2", "", "has no contract"},
		{"metadata.yaml", "v1alpha3", "v1", "not clusterctl's metadata"},
		{"cluster.yaml", "Cluster", "Other", "templates/cluster-template.yaml: error: this generated file is stale"},
		{"config/default/manager.yaml", ".Version", ".Edition", "Edition (config/default/manager.yaml:14)"},
		{"config/default/manager.yaml", ":=2}", "-2}", "config/default/manager.yaml:14: error: clusterctl rejects"},
		{"config/default/manager.yaml", "staging.example.test/", "", "config/default/manager.yaml:13: error: clusterctl refuses the image"},
		{"config/default/manager.yaml", "          args:", "          command:\n          - |\n            a\n            ${B-c}\n          args:", "config/default/manager.yaml:17: error: "},
	} {
		files := releasable("")
		files[c.file] = strings.Replace(files[c.file], c.old, c.text, 1)
		dir := testkit.Project(t, files)
		run(t, dir, "release", "v0.14.0").Want(t, 2, c.want)
		if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
			t.Errorf("%q left a directory behind", c.want)
		}
	}
	dir := testkit.Project(t, releasable(""))
	for want, args := range map[string][]string{
		"either one VERSION": {}, "or --mode hash": {"v0.14.0", "--mode", "hash"}, "only hash": {"--mode", "git"},
		"not a semantic version": {"v0.14.0/../../x"}, "write it as v1.2.3": {"v0.14"}, "OLD=NEW": {"v0.14.0", "--image", "controller"},
		`their images: ["staging.example.test/controller:dev"]`: {"v0.14.0", "--image", "control=x"},
	} {
		run(t, dir, append([]string{"release"}, args...)...).Want(t, 2, want)
	}
}

func TestReleaseReadsHandWrittenFiles(t *testing.T) {
	for _, c := range []struct {
		text string
		code int
		want string
	}{
		{"a: ${A}\n<<<<<<< ours\nb: 1\n=======\nb: 2\n>>>>>>> theirs\n", 2, "clusterclass-a.yaml:2"},
		{"a:\n\tb: 1\n", 2, "clusterclass-a.yaml:2"},
		{"a: 1\n${MORE}\nb: 2\n", 0, "warning"},
		{"# nothing\n", 0, "no object"},
		{"# Andr\xe9\na: << .Unset >>\n", 2, "Unset"},
	} {
		files := releasable("  files: [clusterclass-a.yaml]\n")
		files["clusterclass-a.yaml"] = c.text
		run(t, testkit.Project(t, files), "release", "v0.14.0").Want(t, c.code, c.want)
	}
}

func TestExampleReleasePlugin(t *testing.T) {
	testkit.Slow(t, "it compiles the plugin")
	plugin := filepath.Join(t.TempDir(), "plugin")
	testkit.Run(t, testkit.Command(testkit.Root(t), "go", "build", "-o", plugin, "./examples/release-plugin")).Want(t, 0)
	files := releasable("")
	files["template-gen.yaml"] = strings.Replace(files["template-gen.yaml"], "type: infrastructure",
		fmt.Sprintf("type: infrastructure, plugin: [%q], config: {images: {ubuntu: rootfs}}", plugin), 1)
	files["rootfs/etc/motd"] = "welcome\n"
	dir := testkit.Project(t, files)
	run(t, dir, "release", "v0.14.0").Want(t, 2, "give one with --node-image-registry")
	run(t, dir, "release", "v0.14.0", "--node-image-registry", "https://images.example.test").Want(t, 0, "packed rootfs")

	got := testkit.Snapshot(t, filepath.Join(dir, releaseDir))
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(got["ubuntu-v0.14.0.tar.gz"])))
	if want := "images:\n  - name: \"ubuntu\"\n    url: \"https://images.example.test/ubuntu-v0.14.0.tar.gz\"\n    sha256: \"" + sum + "\"\n"; got["node-images.yaml"] != want {
		t.Errorf("node-images.yaml is\n%swant\n%s", got["node-images.yaml"], want)
	}
	testkit.Run(t, testkit.Command(dir, "tar", "-xzOf", releaseDir+"/ubuntu-v0.14.0.tar.gz", "etc/motd")).Want(t, 0, "welcome")
}
