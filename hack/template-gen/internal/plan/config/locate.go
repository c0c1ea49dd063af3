package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Locate opens the project that workDir lies in, or the one whose config is
// explicit. name is the config within it, or "" if there is none.
func Locate(workDir, explicit string) (files *tree.Tree, name string, err error) {
	root, name := filepath.Dir(explicit), filepath.Base(explicit)
	if explicit == "" {
		root, name, err = findNearest(workDir)
	} else if _, err := os.Stat(explicit); err != nil {
		return nil, "", finding.In(filepath.ToSlash(explicit), "cannot be read: %s", finding.Reason(err)).
			Then("check the path after --config")
	}
	if err != nil {
		return nil, "", err
	}
	files, err = tree.OnDisk(root)
	return files, name, err
}

// findNearest looks in workDir and above it for a config with either ending. Without one, the root is workDir.
func findNearest(workDir string) (root, name string, err error) {
	dir, found := tree.FindUp(workDir, FileName)
	otherDir, foundOther := tree.FindUp(workDir, OtherFileName)
	switch {
	case found && dir == otherDir:
		return "", "", finding.In(filepath.ToSlash(filepath.Join(dir, OtherFileName)), "there is a %s too", FileName).
			Then("delete one of the two configs")
	case foundOther && len(otherDir) > len(dir):
		return otherDir, OtherFileName, nil
	case found:
		return dir, FileName, nil
	}
	return workDir, "", nil
}

// NameIn returns the name that today's config has in another commit's tree, or "" if it has none there.
func NameIn(files *tree.Tree, today string) string {
	today = cmp.Or(today, FileName)
	stem := strings.TrimSuffix(today, filepath.Ext(today))
	return slice.Find([]string{today, stem + ".yaml", stem + ".yml"}, files.IsFile)
}

// Load reads the config that Locate found, or gives the default for "".
func Load(files *tree.Tree, name string) (*Config, error) {
	if name == "" {
		return Default(), nil
	}
	file, err := files.Read(name)
	if err != nil {
		return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).
			Then("make the config a regular file within the repository")
	}
	return Parse(name, file.Data)
}
