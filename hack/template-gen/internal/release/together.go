package release

import (
	"context"
	"os"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// assetsLabel names the directory that has the files of all providers. No provider can have this label.
const assetsLabel = "assets"

// collectAssets puts the files of several providers into one directory, for the one
// GitHub release that they share. Their own directories repeat metadata.yaml and checksums.txt.
func (j *job) collectAssets(ctx context.Context, dirOf dirFinder) error {
	if len(j.providers) == 1 {
		return nil
	}
	type origin struct{ label, sha256 string }
	origins := map[string]origin{}
	for _, p := range j.providers {
		files, err := checksums(ctx, dirOf(p.label))
		if err != nil {
			return cannotWrite(j.repo.versionDir(p.label, j.version), err)
		}
		for _, file := range files {
			other, isTaken := origins[file.Name]
			if isTaken && other.sha256 != file.SHA256 {
				j.warnings = append(j.warnings, sharedName(p, other.label, file.Name))
				return nil
			}
			origins[file.Name] = origin{p.label, file.SHA256}
		}
	}
	for name, from := range origins {
		source := filepath.Join(dirOf(from.label), filepath.FromSlash(name))
		info, err := os.Stat(source)
		if err == nil {
			err = (&asset{name: name, large: source, mode: info.Mode().Perm()}).write(ctx, dirOf(assetsLabel))
		}
		if err != nil {
			return cannotWrite(j.repo.versionDir(assetsLabel, j.version), err)
		}
	}
	return nil
}

func sharedName(p *provider, other, name string) *finding.Finding {
	return finding.At(p.settings.Pos(),
		"%s and %s have different files called %s, and one GitHub release can hold only one", other, p.label, name).
		Noting(finding.Pos{}, "there is no %s directory for this version", assetsLabel).
		Then("let them share that file, or release each from a config of its own").AsWarning()
}
