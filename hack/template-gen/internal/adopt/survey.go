package adopt

import (
	"context"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// repository is what there is to adopt.
type repository struct {
	tree     *tree.Tree
	overlays []*overlay
	byDir    map[string]*overlay
	files    []string          // the YAML files that could be outputs
	text     map[string]string // their content, as on a checkout with LF
	ignored  map[string]bool   // by git
	globs    map[string][]string
}

func survey(ctx context.Context, files *tree.Tree) *repository {
	r := &repository{tree: files, byDir: map[string]*overlay{}, text: map[string]string{}, globs: map[string][]string{}}
	dirs := r.walk(".")
	r.ignored = gitIgnored(ctx, files.Root(), slices.Concat(dirs, r.files))
	for _, dir := range dirs {
		if !r.ignored[dir] {
			r.byDir[dir] = &overlay{dir: dir}
			r.overlays = append(r.overlays, r.byDir[dir])
		}
	}
	return r
}

// walk notes the YAML files under dir, and returns the directories that can be built.
func (r *repository) walk(dir string) (buildable []string) {
	if source.IsBuildable(r.tree, dir) {
		buildable = append(buildable, dir)
	}
	names, _ := r.tree.List(dir) // what cannot be read cannot be adopted
	for _, name := range names {
		child := path.Join(dir, name)
		found, err := r.tree.Stat(child)
		switch {
		case err != nil || strings.HasPrefix(name, "."):
		case found.Path != child: // a link can be built, but is neither followed nor written through
			if source.IsBuildable(r.tree, child) {
				buildable = append(buildable, child)
			}
		case !found.IsDir:
			r.noteFile(child)
		case !r.isForeign(child):
			buildable = append(buildable, r.walk(child)...)
		}
	}
	return buildable
}

// isForeign reports whether a directory is vendored, or a project of its own.
func (r *repository) isForeign(dir string) bool {
	return slices.Contains([]string{"vendor", "node_modules", "third_party"}, path.Base(dir)) ||
		r.tree.IsFile(path.Join(dir, config.FileName)) || isCheckout(r.tree.Abs(path.Join(dir, ".git")))
}

func isCheckout(gitDir string) bool {
	_, err := os.Lstat(gitDir)
	return err == nil
}

func (r *repository) noteFile(name string) {
	// In to, braces are placeholders and have no escape.
	if !manifest.IsYAMLName(name) || strings.Contains(name, "{") || output.CheckName(name) != nil {
		return
	}
	if file, err := r.tree.Read(name); err == nil {
		r.files = append(r.files, name)
		r.text[name] = manifest.Clean(string(file.Data))
	}
}

// matching returns the directories that an entry's from stands for.
func (r *repository) matching(from string) []string {
	if _, known := r.globs[from]; !known {
		r.globs[from] = slices.DeleteFunc(r.tree.Glob(from), func(dir string) bool { return !source.IsBuildable(r.tree, dir) })
	}
	return r.globs[from]
}

// gitIgnored returns the names that git ignores. Without git, or in a project
// that an outer repository ignores whole, there are none.
func gitIgnored(ctx context.Context, root string, names []string) map[string]bool {
	// A file system monitor is a program that the repository's own settings name.
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=", "check-ignore", "--stdin", "-z")
	cmd.Dir = root
	cmd.Stdin = strings.NewReader("./" + strings.Join(names, "\x00./") + "\x00") // ./ so that a leading colon is no magic
	listing, _ := cmd.Output()                                                   // it fails, too, when nothing is ignored
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if name != "" {
			ignored[path.Clean(name)] = true
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return !ignored[name] }) {
		return nil
	}
	return ignored
}
