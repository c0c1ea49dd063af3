// Package e2e reads the configs of Cluster API's test framework: where they are,
// which files they list, and which variables those files still need.
package e2e

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Config is one e2e config.
type Config struct {
	Name  string
	Files []File
	root  *yaml.Node
}

// File is a file that the framework copies into a provider's repository.
type File struct {
	SourcePath *yaml.Node
	TargetName string
}

// Is reports whether a text looks like an e2e config, even one that does not parse.
// clusterctl's own config has providers too, but no versions.
func Is(data []byte) bool {
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	if !has("providers:") || !has(" versions:") || !has("Provider") {
		return false
	}
	return has("\nproviders:") || bytes.HasPrefix(manifest.Clean(data), []byte("providers:"))
}

// Find returns the project's hand-written e2e configs. It looks below the directories that are named for tests.
func Find(p *plan.Plan) (names []string) {
	for name := range p.Tree.Walk(".", mayLeadToTests) {
		if !manifest.IsYAMLName(name) || !isForTests(name) || p.Producer(name) != nil {
			continue
		}
		if file, err := p.Tree.Read(name); err == nil && Is(file.Data) {
			names = append(names, name)
		}
	}
	return names
}

func isForTests(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
		return element == "test" || element == "tests" || strings.Contains(element, "e2e")
	})
}

func mayLeadToTests(dir string) bool {
	const deepest = 2 // as in bootstrap/kubeadm/test
	base := path.Base(dir)
	isForeign := strings.HasPrefix(base, ".") || slices.Contains([]string{"vendor", "node_modules", "testdata"}, base)
	return !isForeign && !isBuildDir(base) && (strings.Count(dir, "/") < deepest || isForTests(dir))
}

// isBuildDir reports whether a directory's name is one that Makefiles fill before the tests run.
func isBuildDir(base string) bool { return base == "_artifacts" || base == "_out" || base == "out" }

// Parse reads a text that Is has recognised.
func Parse(name string, data []byte) (*Config, error) {
	documents, err := manifest.Decode(name, data)
	if err != nil || len(documents) == 0 {
		return &Config{Name: name}, err
	}
	c := &Config{Name: name, root: manifest.Expand(documents[0])}
	for _, provider := range manifest.Items(manifest.Get(c.root, "providers")) {
		for _, version := range manifest.Items(manifest.Get(provider, "versions")) {
			c.addFiles(version)
		}
		c.addFiles(provider)
	}
	return c, nil
}

func (c *Config) addFiles(holder *yaml.Node) {
	for _, item := range manifest.Items(manifest.Get(holder, "files")) {
		source, target := manifest.Get(item, "sourcePath"), manifest.Text(item, "targetName")
		if manifest.Text(source) == "" {
			continue
		}
		if target == "" {
			target = path.Base(source.Value)
		}
		c.Files = append(c.Files, File{source, target})
	}
}

// Locate returns a file's name in the project. If the file is missing, that is where it is most likely meant to be.
// It returns "" if the path depends on the machine that runs the tests, or on a file that the tests build.
func (c *Config) Locate(files *tree.Tree, file File) string {
	written, dirs := placeholder.Plain(file.SourcePath.Value), []string{path.Dir(c.Name)}
	if rest, isFromWorkDir := strings.CutPrefix(written, placeholder.For("PWD")+"/"); isFromWorkDir {
		// Make runs envsubst over such a config, usually at the top of the project.
		written, dirs = rest, []string{"."}
		for dir := path.Dir(c.Name); dir != path.Dir(dir); dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	if path.IsAbs(written) || strings.ContainsAny(written, "{$") || placeholder.Has(written) {
		return ""
	}
	for _, dir := range dirs {
		if name := path.Join(dir, written); files.IsFile(name) {
			return name
		}
	}
	name := path.Join(dirs[0], written)
	if !tree.Within(".", name) || slices.ContainsFunc(strings.Split(name, "/"), isBuildDir) {
		return ""
	}
	return name
}
