package adopt

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

var (
	// providerID is how clusterctl names a provider, as in infrastructure-aws.
	providerID    = `(infrastructure|bootstrap|control-plane|ipam|runtime-extension|addon)-([a-z0-9][a-z0-9-]*)`
	providerLabel = regexp.MustCompile(`cluster\.x-k8s\.io/provider: "?` + providerID)
	projectName   = regexp.MustCompile(`cluster-api-(?:(ipam|addon|bootstrap|control-plane)-)?provider-([a-z0-9][a-z0-9-]*)`)
)

// release returns the lines of the key release, for a repository that has clusterctl's metadata.
func (r *repository) release(planned *plan.Plan) []string {
	i := slices.IndexFunc(metadataFiles, func(name string) bool { return strings.Contains(r.text[name], "releaseSeries") })
	if i < 0 {
		return nil
	}
	controller := r.controller()
	kind, name := r.provider(controller)
	lines := []string{"release:", fmt.Sprintf("  provider: {name: %s, type: %s}", inFlow(name), kind)}
	if i > 0 {
		lines = append(lines, "  metadata: "+metadataFiles[i])
	}
	lines = append(lines, "  templates: "+flowList(releasedTemplates(planned)))
	if controller != nil {
		lines = append(lines, "  components:", fmt.Sprintf("    %s-components.yaml: %s", kind, inBlock(controller.dir)))
	}
	return lines
}

var metadataFiles = []string{"metadata.yaml", "config/metadata.yaml", "config/release/metadata.yaml"}

// controller is the overlay that installs the provider, or nil.
func (r *repository) controller() (best *overlay) {
	for _, o := range r.overlays {
		isController := strings.HasSuffix("/"+o.dir, "/config/default") && !strings.Contains(o.dir, "test")
		if isController && (best == nil || len(o.dir) < len(best.dir)) {
			best = o
		}
	}
	return best
}

// provider finds the provider's type and name: in its label, or in the name of the module or the directory.
func (r *repository) provider(controller *overlay) (kind, name string) {
	labelled := ""
	if controller != nil {
		labelled = r.readText(path.Join(controller.dir, "kustomization.yaml")) + controller.built
	}
	module, _, _ := strings.Cut(r.readText("go.mod"), "\n")
	dir := strings.ToLower(filepath.Base(r.tree.Root()))
	if strings.TrimSpace(module) == "module "+clusterAPI {
		return "core", "cluster-api"
	}
	for _, found := range [][]string{
		providerLabel.FindStringSubmatch(labelled), projectName.FindStringSubmatch(module), projectName.FindStringSubmatch(dir),
	} {
		if found != nil {
			return cmp.Or(found[1], "infrastructure"), found[2]
		}
	}
	return "infrastructure", cmp.Or(strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(dir, "-"), "-"), "provider")
}

// releasedTemplates selects the templates that are not for tests and lie nearest to the top.
func releasedTemplates(planned *plan.Plan) []string {
	var best *plan.Target
	for _, target := range planned.Targets {
		isForUsers := isTemplateName(target.Output) && !strings.Contains(path.Dir(target.Output), "test") && target.Entry.Group != ""
		if isForUsers && (best == nil || strings.Count(target.Output, "/") < strings.Count(best.Output, "/")) {
			best = target
		}
	}
	if best == nil {
		return nil
	}
	return []string{best.Entry.Group}
}
