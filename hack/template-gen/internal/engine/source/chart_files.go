package source

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

const helmIgnore = ".helmignore"

// chartWalk visits the files that helm reads of one chart. Like helm, it follows links to directories.
type chartWalk struct {
	files   *tree.Tree
	dir     string
	ignored []string // the lines of .helmignore
	visit   func(name string) error
}

func eachChartFile(files *tree.Tree, dir string, visit func(name string) error) error {
	walk := chartWalk{files: files, dir: dir, visit: visit}
	if file, err := files.Read(path.Join(dir, helmIgnore)); err == nil { // the walk reports one that cannot be read
		walk.ignored = strings.Split(manifest.Clean(string(file.Data)), "\n")
	}
	return walk.below(".", nil)
}

// below visits the files at or below a path within the chart. above are the directories that lead to it.
func (c chartWalk) below(within string, above []string) error {
	name := path.Join(c.dir, within)
	entry, err := c.files.Stat(name)
	switch {
	case c.isIgnored(within, entry.IsDir):
		return nil
	case err != nil:
		return err
	case !entry.IsDir:
		return c.visit(name)
	case slices.Contains(above, entry.Path):
		return tree.ErrLinkLoop
	}
	children, err := c.files.List(name)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := c.below(path.Join(within, child), append(above, entry.Path)); err != nil {
			return err
		}
	}
	return nil
}

// isIgnored is true only where every version of helm ignores a path. Versions differ on
// a line with !, so what such a line matches is kept, and helm decides.
func (c chartWalk) isIgnored(within string, isDir bool) (ignored bool) {
	if slices.Contains([]string{".", helmIgnore, "values.yaml"}, within) { // kustomize reads the values itself
		return false
	}
	for _, line := range c.ignored {
		pattern, isNegated := strings.CutPrefix(strings.TrimSpace(line), "!")
		pattern, isForDirs := strings.CutSuffix(pattern, "/")
		subject := within
		if !strings.Contains(pattern, "/") {
			subject = path.Base(within)
		}
		matches, _ := path.Match(strings.TrimPrefix(pattern, "/"), subject) // helm reports a bad pattern
		if matches && (isDir || !isForDirs) && !strings.HasPrefix(pattern, "#") {
			ignored = !isNegated
		}
	}
	return ignored
}
