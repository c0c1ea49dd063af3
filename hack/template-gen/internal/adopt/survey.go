package adopt

import (
	"context"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// repository is what there is to adopt.
type repository struct {
	tree         *tree.Tree
	overlays     []*overlay
	byDir        map[string]*overlay
	files        []string          // the YAML files that could be outputs
	text         map[string]string // their content, with LF and without a BOM
	read         map[string]bool   // by some overlay
	ignored      map[string]bool   // by git
	makefileDirs []string
	unfilled     []string // the files from which a script makes a kustomization
	scripts      []string
	sourcePaths  []string // the templates that e2e configs name

	commands *shell.Project // follows the repository's rules

	isIgnoredWhole bool // the project lies in a directory that an outer repository ignores

	// Answers that are asked for many times.
	globs     map[string][]string
	objects   map[string][]manifest.Fingerprint
	builtForm map[string]bool
}

func survey(ctx context.Context, files *tree.Tree) *repository {
	r := &repository{
		tree: files, byDir: map[string]*overlay{}, text: map[string]string{}, read: map[string]bool{}, ignored: map[string]bool{},
		globs: map[string][]string{}, objects: map[string][]manifest.Fingerprint{}, builtForm: map[string]bool{},
	}
	r.commands = &shell.Project{Files: files, Original: r.original, Build: r.buildForRules}
	dirs := r.walk(".")
	// git has no rule of its own for this name, so it is ignored only if everything is.
	const probe = "template-gen-probe"
	r.askGit(ctx, slices.Concat(dirs, r.files, r.makefileDirs, []string{probe}))
	if r.ignored[probe] {
		r.ignored, r.isIgnoredWhole = map[string]bool{}, true
	}
	for _, dir := range dirs {
		if !r.ignored[dir] {
			r.byDir[dir] = &overlay{dir: dir}
			r.overlays = append(r.overlays, r.byDir[dir])
		}
	}
	r.makefileDirs = slices.DeleteFunc(r.makefileDirs, func(dir string) bool { return r.ignored[dir] })
	r.unfilled = slices.DeleteFunc(r.unfilled, func(name string) bool { return r.byDir[path.Dir(name)] != nil })
	r.readTestConfigs()
	r.askGit(ctx, r.sourcePaths)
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
	if slices.Contains(makefile.Names, path.Base(name)) && name == r.makefileIn(path.Dir(name)) {
		r.makefileDirs = append(r.makefileDirs, path.Dir(name))
	}
	if unfilledName.MatchString(path.Base(name)) {
		r.unfilled = append(r.unfilled, name)
	}
	if ending := path.Ext(name); ending == ".sh" || ending == ".bash" {
		r.scripts = append(r.scripts, name)
	}
	if !manifest.IsYAMLName(name) || !isOutputName(name) {
		return
	}
	if file, err := r.tree.Read(name); err == nil {
		r.files = append(r.files, name)
		r.text[name] = manifest.Clean(string(file.Data))
	}
}

// isOutputName reports whether a path can be written as an entry's to, where braces have no escape.
func isOutputName(name string) bool {
	return !strings.Contains(name, "{") && output.CheckName(name) == nil
}

// matching returns the directories that an entry's from stands for.
func (r *repository) matching(from string) []string {
	if _, known := r.globs[from]; !known {
		r.globs[from] = slices.DeleteFunc(r.tree.Glob(from), func(dir string) bool { return !source.IsBuildable(r.tree, dir) })
	}
	return r.globs[from]
}

// askGit notes which of the names git ignores. Without git there are none.
func (r *repository) askGit(ctx context.Context, names []string) {
	names = slice.Filter(names, func(name string) bool {
		_, isKnown := r.ignored[name]
		return !isKnown
	})
	for _, name := range names {
		r.ignored[name] = false
	}
	if len(names) == 0 || r.isIgnoredWhole {
		return
	}
	// A file system monitor is a program that the repository's own settings name.
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=", "check-ignore", "--stdin", "-z")
	cmd.Dir = r.tree.Root()
	cmd.Stdin = strings.NewReader("./" + strings.Join(names, "\x00./") + "\x00") // ./ so that a leading colon means nothing to git
	listing, _ := cmd.Output()                                                   // it also fails when nothing is ignored
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if name != "" {
			r.ignored[path.Clean(name)] = true
		}
	}
}

// readText returns a file's text, or "" if it cannot be read.
func (r *repository) readText(name string) string {
	file, err := r.tree.Read(name)
	if err != nil {
		return ""
	}
	return manifest.Clean(string(file.Data))
}
