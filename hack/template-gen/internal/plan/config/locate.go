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
	root := workDir
	if explicit != "" {
		if _, err := os.Stat(explicit); err != nil {
			return nil, "", finding.In(filepath.ToSlash(explicit), "cannot be read: %s", finding.Reason(err)).
				Then("check the path after --config")
		}
		root, name = filepath.Dir(explicit), filepath.Base(explicit)
	} else {
		// The nearest config wins, under either ending.
		for _, candidate := range []string{FileName, OtherFileName} {
			if dir, found := tree.FindUp(workDir, candidate); found && (name == "" || len(dir) > len(root)) {
				root, name = dir, candidate
			} else if found && dir == root {
				return nil, "", finding.In(filepath.ToSlash(filepath.Join(dir, candidate)), "there is a %s too", name).
					Then("delete one of the two configs")
			}
		}
	}
	files, err = tree.OnDisk(root)
	return files, name, err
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
