package vars

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// ClusterctlConfig is clusterctl's config file. The zero value stands for none.
type ClusterctlConfig struct {
	File   string
	Values Values
}

// FindClusterctlConfig returns the path of the config that clusterctl would read, or "".
func FindClusterctlConfig() string {
	configHome := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(configHome) {
		configHome, _ = os.UserConfigDir()
		if runtime.GOOS == "windows" {
			configHome = os.Getenv("LOCALAPPDATA")
		}
	}
	home, _ := os.UserHomeDir() // without one, the path below is relative and is skipped
	for _, dir := range []string{filepath.Join(configHome, "cluster-api"), filepath.Join(home, ".cluster-api")} {
		for _, name := range []string{"clusterctl.json", "clusterctl.yaml", "clusterctl.yml", "clusterctl.env"} {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return ""
}

// ProcessorOf returns the processor that the providers list gives a provider, which
// is "" if it gives none, and where. A provider is NAME, or TYPE-NAME as in infrastructure-azure.
func (c ClusterctlConfig) ProcessorOf(provider string) (processor string, pos finding.Pos, err error) {
	if c.File == "" {
		return "", pos, finding.New("there is no clusterctl config in which to look up the provider %q", provider).
			Then("pass its path with --clusterctl-config")
	}
	providers := c.Values["providers"]
	var names, chosen []string
	for _, item := range manifest.Items(&providers) {
		name := manifest.Text(item, "name")
		kind := strings.TrimSuffix(strings.ToLower(manifest.Text(item, "type")), "provider")
		names = append(names, name)
		if provider == name || provider == strings.Replace(kind, "controlplane", "control-plane", 1)+"-"+name {
			chosen = append(chosen, manifest.Text(item, "processor"))
			pos = manifest.PosOf(c.File, manifest.Get(item, "processor"))
		}
	}
	chosen = slices.Compact(chosen)
	switch {
	case len(chosen) == 1:
		return chosen[0], pos, nil
	case len(chosen) > 1:
		return "", pos, finding.At(pos, "several providers are named %q, and their processors differ", provider).
			Then("put the type first, as in infrastructure-%s", provider)
	}
	problem := finding.In(c.File, "the providers list has no %q", provider).
		Then("add the provider with its processor, or use --processor")
	if len(names) > 0 {
		problem = problem.Noting(finding.Pos{}, "the nearest is %q", finding.Nearest(provider, names))
	}
	return "", pos, problem
}
