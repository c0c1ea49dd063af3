package adopt

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// schemas returns the lines of the key schemas: the repository's own CRDs, and Cluster API's.
func (r *repository) schemas() []string {
	var lines []string
	for _, dir := range r.crdDirs() {
		lines = append(lines, "  - "+inBlock(dir))
	}
	if lines = append(lines, r.clusterAPISchemas()...); len(lines) == 0 {
		return nil
	}
	return append([]string{"schemas:"}, lines...)
}

var crdKind = regexp.MustCompile(`(?m)^kind: "?CustomResourceDefinition\b`)

// crdDirs lists the directories where controller-gen puts CRDs. If there are none, it
// lists the directories named crd or crds.
func (r *repository) crdDirs() []string {
	var generated, others []string
	for _, name := range r.files {
		dir := path.Dir(name)
		elements := strings.Split(dir, "/")
		switch text := r.text[name]; {
		case r.ignored[name] || slices.Contains(elements, "testdata") || !strings.Contains(text, "openAPIV3Schema") || !crdKind.MatchString(text):
		case strings.HasSuffix(dir, "crd/bases"):
			generated = append(generated, dir)
		case (slices.Contains(elements, "crds") || slices.Contains(elements, "crd")) && !slices.Contains(elements, "test") && !strings.Contains(text, "{{-"):
			others = append(others, dir)
		}
	}
	if len(generated) == 0 {
		generated = others
	}
	// Of two CRDs for one kind the first counts, so the tests' come last.
	slices.SortFunc(generated, func(a, b string) int {
		return cmp.Or(oneIf(strings.Contains(a, "test"))-oneIf(strings.Contains(b, "test")), cmp.Compare(a, b))
	})
	return slices.Compact(generated)
}

const clusterAPI = "sigs.k8s.io/cluster-api"

var (
	requiresClusterAPI = regexp.MustCompile(`(?m)^\s*(?:require\s+)?sigs\.k8s\.io/cluster-api(/api)?\s+(v\S+)\s*(?://.*)?$`)
	replacesClusterAPI = regexp.MustCompile(`(?m)^\s*(?:replace\s+)?sigs\.k8s\.io/cluster-api(?:\s+v\S+)?\s+=>\s+\S+(?:[ \t]+(v\S+))?`)
	minorVersion       = regexp.MustCompile(`^v(\d+)\.(\d+)\.`)
)

func (r *repository) clusterAPISchemas() (lines []string) {
	for _, modfile := range []string{"go.mod", "test/go.mod", "test/e2e/go.mod", "hack/tools/go.mod", "tools/go.mod"} {
		text := r.readText(modfile)
		required := requiresClusterAPI.FindAllStringSubmatch(text, -1)
		if strings.Contains("\n"+text, "\nmodule "+clusterAPI+"\n") {
			return nil // its CRDs are the repository's own
		} else if len(required) == 0 {
			continue
		}
		module, version, pinnedBy := clusterAPI, required[0][2], ""
		switch replaced := replacesClusterAPI.FindStringSubmatch(text); {
		case required[0][1] != "": // only the module of the Go types, which has no CRDs
			module += "@" + version
		case replaced != nil:
			version = cmp.Or(replaced[1], version)
		}
		if modfile != "go.mod" && module == clusterAPI {
			pinnedBy = ", modfile: " + modfile
		}
		for _, dir := range clusterAPICRDDirs(version) {
			lines = append(lines, fmt.Sprintf("  - {module: %s, path: %s%s}", inFlow(module), dir, pinnedBy))
		}
		return lines
	}
	return nil
}

func clusterAPICRDDirs(version string) []string {
	const movedIn = "v1.14" // the release that moved the core CRDs
	core := "config/crd/bases"
	if found := minorVersion.FindString(version); compareVersions(strings.TrimSuffix(found, "."), movedIn) >= 0 {
		core = "core/" + core
	}
	return []string{core, "bootstrap/kubeadm/config/crd/bases", "controlplane/kubeadm/config/crd/bases"}
}
