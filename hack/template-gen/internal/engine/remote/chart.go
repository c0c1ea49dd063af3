package remote

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// pullChart runs `helm pull` as kustomize does, but keeps the package, whose SHA-256 is the pin.
func pullChart(ctx context.Context, dir string, s source, wanted pin) (download, error) {
	home := cmp.Or(s.configHome, filepath.Join(dir, "helm"))
	helm := child.Program{
		Role: "a Helm chart", Command: []string{"helm", "pull", "--destination", dir},
		Timeout: downloadTimeout, Install: "install helm 3 or 4",
		Env: []string{
			"HELM_CONFIG_HOME=" + home, "HELM_CACHE_HOME=" + home + "/.cache", "HELM_DATA_HOME=" + home + "/.data",
		},
	}
	if _, err := helm.Find(); err != nil {
		return download{}, err
	}
	var printed strings.Builder
	if err := helm.Stream(ctx, &printed, s.pullArguments(cmp.Or(wanted.Version, s.ref))...); err != nil {
		_, reason, _ := strings.Cut(printed.String(), "Error: ")
		return download{}, s.failure("helm", cmp.Or(reason, finding.All(err)[0].Cause))
	}
	got, err := readPackage(dir)
	if err != nil {
		return download{}, finding.New("cannot use the chart %s: %s", s, finding.Reason(err)).
			Then("check it with `helm pull`")
	}
	got.floats = whyVersionFloats(s.ref)
	return got, nil
}

func (s source) pullArguments(version string) (args []string) {
	if version != "" {
		args = append(args, "--version="+version)
	}
	if s.devel {
		args = append(args, "--devel")
	}
	if strings.HasPrefix(s.url, "oci://") {
		return append(args, "--", strings.TrimSuffix(s.url, "/")+"/"+s.chart)
	}
	return append(args, "--repo="+s.url, "--", s.chart)
}

// readPackage reads the one file that helm has left in a directory. Its server chooses the name.
func readPackage(dir string) (download, error) {
	entries, _ := os.ReadDir(dir) // without one, the read below fails
	name := "the package"
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			name = entry.Name()
		}
	}
	packaged, err := tree.ReadPath(filepath.Join(dir, name))
	if err != nil {
		return download{}, err
	}
	got := download{pin: pinAt(sha256Of(packaged), "")}
	got.data, err = packChart(packaged)
	if err != nil {
		return download{}, err
	}
	got.Version, err = versionOf(got.data)
	return got, err
}

func versionOf(archive []byte) (string, error) {
	files, err := unpack(archive)
	if err != nil {
		return "", err
	}
	data, err := fs.ReadFile(files, "Chart.yaml")
	if err != nil {
		return "", err
	}
	documents, err := manifest.Decode("Chart.yaml", data)
	if err != nil || len(documents) == 0 || manifest.Text(documents[0], "version") == "" {
		return "", errors.New("its Chart.yaml has no version")
	}
	return manifest.Text(documents[0], "version"), nil
}

func whyVersionFloats(version string) string {
	switch {
	case version == "":
		return "it follows the chart's newest version"
	case !regexp.MustCompile(`^=?v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`).MatchString(version):
		return "it follows the newest version in " + version
	}
	return ""
}
