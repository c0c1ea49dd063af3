package test

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/template-gen/template-gen/test/testkit"
)

const demoDeployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: manager\nspec:\n  template:\n    spec:\n      containers:\n      - name: manager\n"

// smallProvider has kubebuilder's layout, with a patch for the image and one for the pull policy.
func smallProvider() testkit.Files {
	return testkit.Files{
		"go.mod":        "module example.test/cluster-api-provider-demo\n",
		"metadata.yaml": "apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\nreleaseSeries: [{major: 0, minor: 3, contract: v1beta2}]\n",
		"config/default/kustomization.yaml": "namespace: demo\nresources: [../crd, ../manager]\n" +
			"patches: [{path: image.yaml}, {path: policy.yaml}]\n",
		"config/default/image.yaml":         demoDeployment + "        image: gcr.io/k8s-staging-demo/manager:main\n",
		"config/default/policy.yaml":        demoDeployment + "        imagePullPolicy: Always\n",
		"config/manager/kustomization.yaml": "resources: [manager.yaml]\n",
		"config/manager/manager.yaml": namespaceText + "---\n" +
			strings.Replace(demoDeployment, "  template:\n", "  selector: {matchLabels: {a: b}}\n  template:\n    metadata: {labels: {a: b}}\n", 1) +
			"        image: controller:latest\n      - name: proxy\n        image: registry.example/proxy:v1.0.0\n",
		"config/crd/kustomization.yaml": "resources: [crd.yaml]\n",
		"config/crd/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: toys.example.test\n" +
			"spec:\n  group: example.test\n  names: {kind: Toy, plural: toys}\n  scope: Namespaced\n" +
			"  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]\n",
		"templates/cluster-template.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata:\n  name: ${CLUSTER_NAME}\n",
	}
}

// providerWith lays one section of an archive over the small provider.
func providerWith(t *testing.T, archiveName, name string) testkit.Files {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/release-rules/" + archiveName + ".txtar")
	testkit.Must(t, err)
	files := smallProvider()
	for _, file := range archive.Files {
		if own, isOwn := strings.CutPrefix(file.Name, name+"/"); isOwn || path.Dir(file.Name) == "." {
			files[own] = string(file.Data)
		}
	}
	return files
}

// releasedByMake runs the real rule on a copy of a project, at a tag, and returns what it writes into a directory.
func releasedByMake(t *testing.T, project, version, dir string, args ...string) testkit.Files {
	t.Helper()
	copied := testkit.Copy(t, project)
	testkit.Git(t, copied, "tag", version)
	cmd := testkit.Command(copied, "make", args...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(testkit.Tool(t, "kustomize"))+string(filepath.ListSeparator)+os.Getenv("PATH"))
	testkit.Run(t, cmd).Want(t, 0)
	return testkit.Snapshot(t, filepath.Join(copied, dir))
}

// wantSameRelease compares the files of all providers in out with those of the rule.
func wantSameRelease(t *testing.T, project string, want testkit.Files) {
	t.Helper()
	got := testkit.Files{}
	for name, text := range testkit.Snapshot(t, filepath.Join(project, "out")) {
		if path.Base(name) != "checksums.txt" {
			got[path.Base(name)] = text
		}
	}
	if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("the release has %v, and the rule's %v", names, slices.Sorted(maps.Keys(want)))
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s differs from the rule's, with:\n%s", name, testkit.Read(t, project, "template-gen.yaml"))
		}
	}
}

func TestInitAndReleaseGiveWhatTheRuleGives(t *testing.T) {
	testkit.Slow(t, "it runs make and kustomize")
	for name, args := range map[string]string{
		"digitalocean": "release", "hetzner": "release", "ibmcloud": "release", "linode": "release RELEASE_DIR=out",
		"metal3": "release REGISTRY=registry.example/demo", "openstack": "release", "rke2": "release", "vsphere": "release",
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Project(t, providerWith(t, "skeletons", name))
			testkit.Commit(t, dir)
			want := releasedByMake(t, dir, "v0.3.1", "out", strings.Fields(args)...)
			if adopted := run(t, dir, "init").Want(t, 0); adopted.Stderr != "" {
				t.Errorf("init warns:\n%s", adopted.Stderr)
			}
			run(t, dir, "release", "--strict", "v0.3.1").Want(t, 0)
			wantSameRelease(t, dir, want)
		})
	}
}

// publishedByCI runs a project's ci.sh on a copy of it, at a tag, and returns the files that it publishes.
func publishedByCI(t *testing.T, project, version string) testkit.Files {
	t.Helper()
	copied, published, programs := testkit.Copy(t, project), t.TempDir(), t.TempDir()
	testkit.Git(t, copied, "tag", version)
	for _, name := range []string{"docker", "gcloud", "controller-gen", "go"} {
		testkit.Must(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n"), 0o755))
	}
	search := []string{programs, filepath.Dir(testkit.Tool(t, "kustomize")), os.Getenv("PATH")}
	cmd := testkit.Command(copied, "sh", "-e", "ci.sh")
	cmd.Env = append(cmd.Env, "V="+version, "PUBLISHED="+published, "PATH="+strings.Join(search, string(filepath.ListSeparator)))
	testkit.Run(t, cmd).Want(t, 0)
	return testkit.Snapshot(t, published)
}

func TestInitAndReleaseGiveWhatCIPublishes(t *testing.T) {
	testkit.Slow(t, "it runs make and kustomize")
	for name, warning := range map[string]string{
		"addressed-sed": "", "apart": "", "bare-version": "", "created": "", "goreleaser": "", "ipam": "", "kamaji": "",
		"kubevirt": "", "oci": "", "release-overlay": "", "workflow-only": "",
		"metal3": "", "separate-templates": "", "sliced": "", "two-jobs": "", "wrapped": "",
		"bare-input": "", "in-docker": "", "job-output": "", "later-goal": "", "piped-install": "", "tested-first": "",
		"edited-patch": "", "key-paths": "", "listed-tool": "", "make-goreleaser": "", "own-actions": "",
		"uploading-jobs": "",
		"elemental":      "guessed the group templates",
		"nutanix":        "took demo/cluster-api-provider-demo from go.mod",
		"byoh":           "release does not write agent",
		"cloudstack":     "release-manifests-metrics-port writes another",
		"tinkerbell":     "took demo/cluster-api-provider-demo from go.mod",
		"variant":        "release-debug-manifests writes another",
		"vsphere":        "guessed the group templates",
		"vultr":          "took it to be on Docker Hub",
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Project(t, providerWith(t, "published", name))
			testkit.Commit(t, dir)
			want := publishedByCI(t, dir, "v0.3.1")
			if adopted := run(t, dir, "init").Want(t, 0, warning); warning == "" && adopted.Stderr != "" {
				t.Errorf("init warns:\n%s", adopted.Stderr)
			}
			if name == "variant" { // nothing says which of its two rules is for users
				run(t, dir, "release", "--strict", "v0.3.1").Want(t, 1, warning)
				settleDoubts(t, dir)
			}
			run(t, dir, "release", "--strict", "v0.3.1").Want(t, 0)
			wantSameRelease(t, dir, want)
		})
	}
}

// settleDoubts deletes the config's # Check: comments.
func settleDoubts(t *testing.T, dir string) {
	t.Helper()
	config := regexp.MustCompile(`(?m)^ *# Check: .*\n`).ReplaceAllString(testkit.Read(t, dir, "template-gen.yaml"), "")
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": config})
}

// Where release cannot notice a difference from the rule, the config says so, and --strict refuses until that is settled.
func TestInitLeavesItsDoubtsInTheConfig(t *testing.T) {
	for name, part := range map[string]string{
		"edited-metadata":   "# Check: the rule publishes other metadata",
		"guessed-branch":    "# Check: the rule does more to infrastructure-components.yaml than init can follow: it depends",
		"secret-registry":   "# Check and uncomment this: the release rule's image depends on vars.REGISTRY",
		"version-in-flavor": "# Check: the rule edits cluster-template-edge.yaml",
		"unknown-output":    "# Check: the tag of gcr.io/k8s-staging-demo/manager depends on steps.next.outputs.version",
		"unsure-variable":   "# Check and uncomment this: the release rule's image depends on",
		"unknown-edit":      "# Check: the rule does more to infrastructure-components.yaml",
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Project(t, providerWith(t, "published", name))
			run(t, dir, "init").Want(t, 0)
			wantParts(t, testkit.Read(t, dir, "template-gen.yaml"), part)
			cause, isDoubt := strings.CutPrefix(part, "# Check: ")
			if !isDoubt {
				run(t, dir, "release", "--strict", "v0.3.1").Want(t, 1, "staging")
				return
			}
			run(t, dir, "release", "--strict", "v0.3.1").Want(t, 1, "template-gen.yaml:", cause)
			settleDoubts(t, dir)
			run(t, dir, "release", "--strict", "v0.3.1").Want(t, 0)
		})
	}
}

// These rules need a program or a URL that the tests lack, or do not tell all.
func TestInitReadsReleaseRules(t *testing.T) {
	testkit.Slow(t, "it adopts many projects")
	const images = "\n  images:\n    gcr.io/k8s-staging-demo/manager: registry.example/demo/manager:<< .Version >>\n"
	const proposal = "\n  # images:\n  #   gcr.io/k8s-staging-demo/manager: << .Registry >>/manager:<< .Version >>\n"
	rule := func(edit, filter string) string {
		return "release:\n\t" + edit + "\n\tkustomize build config/default " + filter + " > out/infrastructure-components.yaml\n\tcp templates/* out/\n"
	}
	setImage := func(image string) string {
		return "sed -i 's|image: .*|image: " + image + "|' config/default/image.yaml"
	}
	good := setImage("registry.example/demo/manager:$(TAG)")
	for name, c := range map[string]struct {
		makefile, warning string
		holds             string
	}{
		"aws":     {"", "", images + "  imagePullPolicy: IfNotPresent\n"},
		"azure":   {"", "read only the rule's edits of its files", images + "  imagePullPolicy: IfNotPresent\n"},
		"nutanix": {"", "does not set the manager's image", proposal},
		"talos":   {"", "guessed that infrastructure-components.yaml is built from config/default", proposal},

		"a fixed tag":         {rule(setImage("registry.example/demo/manager:v0.1.5"), ""), "", images},
		"a tag without its v": {rule(setImage("registry.example/demo/manager:$(TAG:v%=%)"), ""), "", `manager:<< .Version | trimPrefix "v" >>`},
		"an unset registry":   {rule(setImage("$(REGISTRY)/manager:$(TAG)"), ""), "depends on $REGISTRY, which is not set", proposal},
		"a local registry":    {rule(setImage("localhost:5000/manager:$(TAG)"), ""), "is in a local registry", proposal},
		"no registry":         {rule(setImage("manager:$(TAG)"), ""), "names no registry", proposal},
		"sed on the build":    {rule("true", "| sed 's|gcr.io/k8s-staging-demo/manager:main|registry.example/demo/manager:$(TAG)|'"), "", images},
		"yq on the patch": {
			rule(`yq -i '.spec.template.spec.containers[0].image = "registry.example/demo/manager:$(TAG)"' config/default/image.yaml`, ""), "", images,
		},
		"an edit that a patch undoes": {
			rule("cd config/manager && kustomize edit set image controller=registry.example/demo/manager:$(TAG)", ""), "does not reach", images,
		},
		"a further edit": {rule(good, "| sed s/toys/games/"), "changes more in infrastructure-components.yaml", images},
		"the version in a name": {
			rule(good, "| sed s/toys/toys-$(TAG)/"), "where a source has << .Version >>", images,
		},
		"envsubst": {
			rule(setImage("$${IMAGE}"), "| IMAGE=registry.example/demo/manager:$(TAG) envsubst '$$IMAGE'"), "", images,
		},
		"an unknown filter":  {rule(good, "| awk 1"), "`awk`", images},
		"an unknown edit":    {rule(good+"; cd config/default; kustomize edit set namespace other", ""), "kustomize edit set namespace", images},
		"a generated asset":  {rule(good+"; go run ./policy > out/policy.json", ""), "release does not write policy.json", images},
		"a binary":           {rule(good+"; go build -o out/agent$(EXT) ./agent", ""), "release does not write agent", images},
		"a written asset":    {rule(good+"; openapi-gen --output-file out/api.yaml", ""), "release does not write api.yaml", images},
		"further components": {rule(good+"; helm template chart > out/addon-components.yaml", ""), "release does not write addon-components.yaml", images},
		"a script":           {"release:\n\tTAG=$(TAG) hack/release.sh\n", "", images},
		"a copy named after the version": {
			rule(good+"; kustomize build config/default > out/$(TAG)-components.yaml", ""), "does not write VERSION-components.yaml", images,
		},
		"appended text":      {rule(good, "| (cat; echo ---; echo 'kind: Extra')"), "adds text of its own", images},
		"an edited template": {rule(good+"; sed s/Cluster/Other/ templates/cluster-template.yaml > out/cluster-template-b.yaml", ""), "cluster-template-b.yaml", images},
	} {
		t.Run(name, func(t *testing.T) {
			files := providerWith(t, "skeletons", name)
			if c.makefile != "" {
				files["Makefile"] = c.makefile
				files["hack/release.sh"] = "top=$PWD\ncopy=$(mktemp -d)\ncp -r config $copy\ncd $copy/config/default\n" +
					"kustomize edit set image gcr.io/k8s-staging-demo/manager=registry.example/demo/manager:$TAG\n" +
					"kustomize build > $top/out/infrastructure-components.yaml\ncp $top/templates/* $top/out/\n"
			}
			dir := testkit.Project(t, files)
			adopted := run(t, dir, "init").Want(t, 0, c.warning, "$(TEMPLATE_GEN) release --strict")
			if c.warning == "" && adopted.Stderr != "" {
				t.Errorf("init warns:\n%s", adopted.Stderr)
			}
			wantParts(t, testkit.Read(t, dir, "template-gen.yaml"), c.holds, "    infrastructure-components.yaml: config/default\n", "templates: [templates]")
			if c.holds == proposal {
				run(t, dir, "release", "--strict", "v0.3.1").Want(t, 1, "staging")
			}
		})
	}
}

func TestInitDoubtsAnEditWithoutEffectOnlyIfItsMeaningIsOpen(t *testing.T) {
	for image, comment := range map[string]string{"manager:$(TAG)": "# Note:", "proxy:v2.0.0": "# Check:"} {
		files := smallProvider()
		files["Makefile"] = "release:\n\tcd config/manager && kustomize edit set image controller=registry.example/" + image +
			"\n\tkustomize build config/default > out/infrastructure-components.yaml\n"
		_, config := adopt(t, testkit.Project(t, files), "")
		wantParts(t, config, comment+" the rule sets an image, but its edit does not reach")
	}
}

func TestInitReleasesACopiedTemplateWithItsGroup(t *testing.T) {
	dir := testkit.Project(t, providerWith(t, "published", "key-paths"))
	testkit.Commit(t, dir)
	run(t, dir, "init").Want(t, 0)
	if config := testkit.Read(t, dir, "template-gen.yaml"); strings.Contains(config, "files:") {
		t.Errorf("the release lists files one by one:\n%s", config)
	}
}

func TestPrintedReleaseRuleFindsTheTag(t *testing.T) {
	dir := testkit.Project(t, providerWith(t, "published", "edited-patch"))
	testkit.Commit(t, dir)
	testkit.Git(t, dir, "tag", "v0.3.1")
	_, rules, _ := strings.Cut(run(t, dir, "init").Want(t, 0).Stdout, "For the Makefile:")
	rules, _, _ = strings.Cut(rules, "For the steps")
	testkit.Write(t, dir, testkit.Files{"Makefile": rules})
	testkit.Run(t, testkit.Command(dir, "make", "-n", "release-provider")).Want(t, 0, "release --strict v0.3.1\n")
}

func TestInitNamesAWorkflowThatItCannotFollow(t *testing.T) {
	files := smallProvider()
	files[".github/workflows/release.yml"] = "on: {push: {tags: [v*]}}\njobs: {a: {steps: [{run: " +
		"'helm template chart > infrastructure-components.yaml; gh release create v1 *.yaml'}]}}\n"
	_, config := adopt(t, testkit.Project(t, files), "")
	wantParts(t, config, "# Check: init could not follow how .github/workflows/release.yml makes the components")
}

func TestInitReadsControlplaneAsAType(t *testing.T) {
	files := smallProvider()
	files["Makefile"] = "release:\n\tfor k in bootstrap controlplane; do kustomize build config/default > $$k-components.yaml; done\n"
	_, config := adopt(t, testkit.Project(t, files), "")
	wantParts(t, config, "type: bootstrap\n", "type: control-plane\n      components:\n        controlplane-components.yaml: ")
}

func TestInitTakesTheComponentsThatHaveCRDs(t *testing.T) {
	files := layout{"config/default/kustomization.yaml": "resources: [extension.yaml]\n", "config/default/extension.yaml": namespaceText}
	for name, text := range smallProvider() {
		files[strings.Replace(name, "config/", "provider/config/", 1)] = text
	}
	_, config := adopt(t, testkit.Project(t, testkit.Files(files)), "")
	wantParts(t, config, "# Check: init found no release rule, so it guessed", "infrastructure-components.yaml: provider/config/default")
}

func TestInitAndReleaseOnRealProviders(t *testing.T) {
	for name, c := range map[string]struct {
		version, makeArgs, image string
		providers                []string
	}{
		"gcp": {"v1.11.0", "release", "registry.k8s.io/cluster-api-gcp/cluster-api-gcp-controller", []string{"infrastructure"}},
		"k3s": {"v0.3.0", "release", "ghcr.io/k3s-io/cluster-api-k3s/", []string{"bootstrap", "control-plane"}},
		"proxmox": {
			"v0.9.0", "release-manifests release-templates RELEASE_VERSION=v0.9.0", "ghcr.io/ionos-cloud/cluster-api-provider-proxmox", []string{"infrastructure"},
		},
		"kubevirt": {
			"v0.11.0", "create-infrastructure-components REGISTRY=registry.example TAG=v0.11.0", "registry.example/capk-manager", []string{"infrastructure"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testkit.Copy(t, testkit.Shared(t, "providers/"+name))
			testkit.Write(t, dir, testkit.Files{"Makefile": testkit.Read(t, "testdata/release-rules", name+".mk")})
			testkit.Commit(t, dir)
			want := releasedByMake(t, dir, c.version, "out", strings.Fields(c.makeArgs)...)
			adopted := run(t, dir, "init").Want(t, 0, "split --adopt", " templates in ")
			if report, _, _ := strings.Cut(adopted.Stdout, "\n\n"); strings.Count(report, "\n") > 7 || strings.Contains(report, "unknown") {
				t.Errorf("the report is not short:\n%s", report)
			}
			if name == "kubevirt" { // only CI knows its registry
				adopted.Want(t, 0, "is in a local registry", "--set Registry=$(REGISTRY)")
				config := strings.NewReplacer("# images:", "images:", "#   127", "  127").Replace(testkit.Read(t, dir, "template-gen.yaml"))
				testkit.Write(t, dir, testkit.Files{"template-gen.yaml": config})
			}
			run(t, dir, "release", c.version, "--set", "Registry=registry.example").Want(t, 0)
			wantSameRelease(t, dir, want)
			for _, kind := range c.providers {
				generated := generateProvider(t, dir, kind, name).Want(t, 0, "image: "+c.image, ":"+c.version+"\n")
				if !strings.Contains(generated.Stdout, "kind: CustomResourceDefinition") {
					t.Errorf("clusterctl finds no CRD for the %s provider", kind)
				}
			}
		})
	}
}

// generateProvider has the real clusterctl read a provider's components from a release.
func generateProvider(t *testing.T, dir, kind, name string) testkit.Result {
	t.Helper()
	providerType := map[string]string{"infrastructure": "InfrastructureProvider", "bootstrap": "BootstrapProvider", "control-plane": "ControlPlaneProvider"}
	url := filepath.Join(dir, "out", kind+"-"+name, "latest", kind+"-components.yaml")
	testkit.Write(t, dir, testkit.Files{"clusterctl.yaml": "providers: [{name: " + name + ", type: " + providerType[kind] + ", url: " + url + "}]\n"})
	cmd := testkit.Command(dir, testkit.Tool(t, "clusterctl"), "generate", "provider", "--"+kind, name, "--raw", "--config", "clusterctl.yaml")
	cmd.Env = append(cmd.Env, "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "HOME="+t.TempDir())
	return testkit.Run(t, cmd)
}

func TestInitChecksTheRepositoryOfAnImageAgainstGit(t *testing.T) {
	for remote, comment := range map[string]string{"demo/cluster-api-provider-demo": "", "moved/elsewhere": "# Check:"} {
		dir := testkit.Project(t, providerWith(t, "published", "tinkerbell"))
		testkit.Commit(t, dir)
		testkit.Git(t, dir, "remote", "add", "origin", "/github.com/"+remote)
		run(t, dir, "init").Want(t, 0)
		if got := regexp.MustCompile(`# \w+:`).FindString(testkit.Read(t, dir, "template-gen.yaml")); got != comment {
			t.Errorf("with the remote %s, the config has the comment %q, want %q", remote, got, comment)
		}
	}
}
