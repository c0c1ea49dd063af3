package test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

var (
	variableRow  = regexp.MustCompile("(?m)^\\| `([A-Z0-9_]+)` \\| ([^|]*) \\|")
	variableName = regexp.MustCompile("`([A-Z0-9_]+)`")
	notUsed      = regexp.MustCompile(`(?m)^It does not use .*`)
	standsApart  = regexp.MustCompile(`(?m)^(In place of the shared|It has (the variables of every|only the variables|none of))`)
	pageCommand  = regexp.MustCompile(`(?m)^clusterctl generate cluster .*`)
)

// flavorsOn reads a page as its user does. It gives each flavor's command, and whether each of its variables is required.
func flavorsOn(page string) map[string]map[string]bool {
	read := func(text string) map[string]bool {
		isRequired := map[string]bool{}
		for _, row := range variableRow.FindAllStringSubmatch(text, -1) {
			isRequired[row[1]] = row[2] == "**required**"
		}
		return isRequired
	}
	page, _, _ = strings.Cut(page, "\n## ClusterClasses")
	sections := strings.Split(page, "\n### ")
	shared, _, _ := strings.Cut(sections[0], "clusterctl sets these")
	ofAll, ofMost, _ := strings.Cut(shared, "Unless its section says otherwise")
	flavors := map[string]map[string]bool{}
	for _, section := range sections[1:] {
		variables := read(ofAll)
		if !standsApart.MatchString(section) {
			maps.Copy(variables, read(ofMost))
		}
		for _, name := range variableName.FindAllStringSubmatch(notUsed.FindString(section), -1) {
			delete(variables, name[1])
		}
		maps.Copy(variables, read(section))
		flavors[pageCommand.FindString(section)] = variables
	}
	return flavors
}

// Each command on the page is given to the real clusterctl, which lists what the flavor needs.
func TestThePageOfFlavorsAgreesWithClusterctl(t *testing.T) {
	const config = `targets:
  - {group: templates, keep: ["templates/*.yaml"]}
  - {describe: [templates], to: flavors.md}
release: {provider: {name: toy, type: infrastructure}}
`
	for repository, count := range map[string]int{"providers/proxmox": 10, "corpus/capz": 27} {
		t.Run(repository, func(t *testing.T) {
			t.Parallel()
			clusterctl, dir := testkit.Tool(t, "clusterctl"), t.TempDir()
			const release = "infrastructure-toy/v1.0.0/"
			files := testkit.Files{
				"template-gen.yaml":                        config,
				"clusterctl.yaml":                          "providers: [{name: toy, type: InfrastructureProvider, url: '" + dir + "/" + release + "infrastructure-components.yaml'}]",
				release + "infrastructure-components.yaml": "",
				release + "metadata.yaml": "{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Metadata, " +
					"releaseSeries: [{major: 1, minor: 0, contract: v1beta2}]}",
			}
			for name, text := range testkit.Snapshot(t, testkit.Shared(t, repository+"/templates")) {
				if !strings.Contains(name, "/") {
					files["templates/"+name], files[release+name] = text, text
				}
			}
			testkit.Write(t, dir, files)
			run(t, dir, "generate").Want(t, 0)
			flavors := flavorsOn(testkit.Read(t, dir, "flavors.md"))
			if len(flavors) != count {
				t.Fatalf("the page has %d flavors, want %d", len(flavors), count)
			}
			for command, got := range flavors {
				// Without a version, clusterctl would ask a management cluster for it.
				args := strings.Fields(strings.Replace(command, " toy", " toy:v1.0.0", 1))[1:]
				cmd := testkit.Command(dir, clusterctl, append(args, "--list-variables", "-n", "a", "--config", "clusterctl.yaml")...)
				cmd.Env = []string{"HOME=" + dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
				required, optional, _ := strings.Cut(testkit.Run(t, cmd).Want(t, 0).Stdout, "Optional")
				want := map[string]bool{}
				for _, name := range slices.Concat(bullets(required), bullets(optional)) {
					want[name] = slices.Contains(bullets(required), name)
				}
				for _, name := range []string{"CLUSTER_NAME", "NAMESPACE", "CONTROL_PLANE_MACHINE_COUNT", "WORKER_MACHINE_COUNT"} {
					delete(want, name)
				}
				if !maps.Equal(got, want) {
					t.Errorf("%s\nthe page has   %v\nclusterctl has %v", command, got, want)
				}
			}
		})
	}
}
