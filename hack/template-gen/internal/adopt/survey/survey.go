// Package survey lists what a repository has for init to adopt, and builds each of its overlays.
package survey

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/makefile"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Repository is what there is to adopt.
type Repository struct {
	Tree         *tree.Tree
	Overlays     []*Overlay
	ByDir        map[string]*Overlay
	Files        []string          // the YAML files that could be outputs
	Text         map[string]string // their content, with LF and without a BOM
	Read         map[string]bool   // by some overlay
	Ignored      map[string]bool   // by git
	MakefileDirs []string
	Unfilled     []string // the files from which a script makes a kustomization
	Scripts      []string
	Remotes      string // as git lists them

	isIgnoredWhole bool // the project lies in a directory that an outer repository ignores
}

// Of lists the files and the overlays of a project. Build builds the overlays.
func Of(ctx context.Context, files *tree.Tree) *Repository {
	r := &Repository{
		Tree: files, ByDir: map[string]*Overlay{},
		Text: map[string]string{}, Read: map[string]bool{}, Ignored: map[string]bool{},
	}
	r.Remotes = r.git(ctx, "", "remote", "-v")
	dirs := r.walk(".")
	// git has no rule of its own for this name, so it is ignored only if everything is.
	const probe = "template-gen-probe"
	r.AskGit(ctx, slices.Concat(dirs, r.Files, r.MakefileDirs, []string{probe}))
	if r.Ignored[probe] {
		r.Ignored, r.isIgnoredWhole = map[string]bool{}, true
	}
	for _, dir := range dirs {
		if !r.Ignored[dir] {
			r.ByDir[dir] = &Overlay{Dir: dir}
			r.Overlays = append(r.Overlays, r.ByDir[dir])
		}
	}
	r.MakefileDirs = slices.DeleteFunc(r.MakefileDirs, func(dir string) bool { return r.Ignored[dir] })
	r.Unfilled = slices.DeleteFunc(r.Unfilled, func(name string) bool { return r.ByDir[path.Dir(name)] != nil })
	return r
}

// MakefileIn returns the file that make reads in a directory.
func (r *Repository) MakefileIn(dir string) string {
	inDir := func(name string) string { return path.Join(dir, name) }
	return slice.Find(slice.Map(makefile.Names, inDir), r.Tree.IsFile)
}

// walk notes the YAML files under dir, and returns the directories that can be built.
func (r *Repository) walk(dir string) (buildable []string) {
	if source.IsBuildable(r.Tree, dir) {
		buildable = append(buildable, dir)
	}
	names, _ := r.Tree.List(dir) // what cannot be read cannot be adopted
	for _, name := range names {
		child := path.Join(dir, name)
		found, err := r.Tree.Stat(child)
		switch {
		case err != nil || strings.HasPrefix(name, "."):
		case found.Path != child: // a link can be built, but is neither followed nor written through
			if source.IsBuildable(r.Tree, child) {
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

// isForeign reports whether a directory is vendored, or a project or a checkout of its own.
func (r *Repository) isForeign(dir string) bool {
	return slices.Contains([]string{"vendor", "node_modules", "third_party"}, path.Base(dir)) ||
		r.Tree.IsFile(path.Join(dir, config.FileName)) || Exists(r.Tree, path.Join(dir, ".git"))
}

// Exists counts a dangling link too.
func Exists(files *tree.Tree, name string) bool {
	_, err := os.Lstat(files.Abs(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *Repository) noteFile(name string) {
	if slices.Contains(makefile.Names, path.Base(name)) && name == r.MakefileIn(path.Dir(name)) {
		r.MakefileDirs = append(r.MakefileDirs, path.Dir(name))
	}
	if unfilledName().MatchString(path.Base(name)) {
		r.Unfilled = append(r.Unfilled, name)
	}
	if ending := path.Ext(name); ending == ".sh" || ending == ".bash" {
		r.Scripts = append(r.Scripts, name)
	}
	if !manifest.IsYAMLName(name) || !IsOutputName(name) {
		return
	}
	if file, err := r.Tree.Read(name); err == nil {
		r.Files = append(r.Files, name)
		r.Text[name] = manifest.Clean(string(file.Data))
	}
}

// AskGit notes which of the names git ignores. Without git there are none.
func (r *Repository) AskGit(ctx context.Context, names []string) {
	names = slice.Filter(names, func(name string) bool {
		_, isKnown := r.Ignored[name]
		return !isKnown
	})
	for _, name := range names {
		r.Ignored[name] = false
	}
	if len(names) == 0 || r.isIgnoredWhole {
		return
	}
	asked := "./" + strings.Join(names, "\x00./") + "\x00" // ./ so that a leading colon means nothing to git
	for name := range strings.SplitSeq(r.git(ctx, asked, "check-ignore", "--stdin", "-z"), "\x00") {
		if name != "" {
			r.Ignored[path.Clean(name)] = true
		}
	}
}

func (r *Repository) git(ctx context.Context, input string, args ...string) string {
	// A file system monitor is a program that the repository's own settings name.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir, cmd.Stdin = r.Tree.Root(), strings.NewReader(input)
	printed, _ := cmd.Output() // check-ignore also fails when nothing is ignored
	return string(printed)
}

// ReadText returns a file's text, or "" if it cannot be read.
func (r *Repository) ReadText(name string) string {
	file, err := r.Tree.Read(name)
	if err != nil {
		return ""
	}
	return manifest.Clean(string(file.Data))
}
