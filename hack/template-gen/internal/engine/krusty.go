package engine

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/failure"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// runKrusty builds with the library as the kustomize command sets it up.
func runKrusty(files *tree.Tree, graph *source.Graph, options Options) (documents []*yaml.Node, data []byte, err error) {
	need := builtInSchema
	if options.Remote || graph.HasSchema() { // a remote base may bring a schema that cannot be seen from here
		need = ownSchema
	}
	err = withKustomize(need, func(schemaNeed) error {
		view := &treeFS{FileSystem: filesys.MakeFsOnDisk(), files: files, graph: graph, remote: options.Remote}
		defer confineKrusty(options.Remote, view.checkFetched)()
		built, err := callKrusty(view, options)
		if err != nil {
			return err
		}
		for _, object := range built.Resources() {
			documents = append(documents, object.Document())
		}
		data, err = built.AsYaml()
		return err
	})
	if err != nil {
		return nil, nil, failure.OfKrusty(graph, err)
	}
	return documents, data, nil
}

func callKrusty(view *treeFS, options Options) (resmap.ResMap, error) {
	files, graph := view.files, view.graph
	settings := krusty.MakeDefaultOptions()
	if !options.KeepOrder {
		settings.Reorder = krusty.ReorderOptionUnspecified
	}
	if options.Unrestricted {
		settings.LoadRestrictions = types.LoadRestrictionsNone
	}
	if options.Helm {
		settings.PluginConfig.HelmConfig = loop.HelmConfig
	}
	built, err := krusty.MakeKustomizer(settings).Run(view, files.Abs(graph.Root.Dir))
	if err != nil {
		return nil, errors.Join(view.refused, err)
	}
	if slices.Contains(graph.Root.Spec.BuildMetadata, types.ManagedByLabelOption) {
		// The library labels with the version of whichever program it is linked into.
		for _, object := range built.Resources() {
			if label, _ := object.Pipe(yaml.Lookup("metadata", "labels", konfig.ManagedbyLabelKey)); label != nil {
				label.YNode().Value = "kustomize-" + KustomizeVersion
			}
		}
	}
	return built, nil
}

// treeFS shows a tree to krusty, which calls ReadFile and CleanedAbs, and
// RemoveAll on its git clones. Only those clones are reached on the disk itself.
type treeFS struct {
	filesys.FileSystem
	files   *tree.Tree
	graph   *source.Graph
	remote  bool
	refused error // krusty rewords a failed read, or drops it
}

func (f *treeFS) isClone(abs string) bool {
	if !f.remote || tree.Within(".", f.files.Name(abs)) {
		return false
	}
	temp, _ := filepath.EvalSymlinks(os.TempDir())
	resolved, err := filepath.EvalSymlinks(abs)
	return err == nil && strings.HasPrefix(resolved, filepath.Join(temp, "kustomize-"))
}

func (f *treeFS) isAddonKustomization(name string) bool {
	return f.graph.Root.IsAddon && name == f.graph.Root.File
}

func (f *treeFS) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	if f.isClone(abs) {
		return f.FileSystem.CleanedAbs(abs)
	}
	entry := tree.Entry{Path: f.files.Name(abs)}
	if !f.isAddonKustomization(entry.Path) {
		var err error
		if entry, err = f.files.Stat(entry.Path); err != nil {
			return "", "", err
		}
	}
	if entry.IsDir {
		return filesys.ConfirmedDir(f.files.Abs(entry.Path)), "", nil
	}
	return filesys.ConfirmedDir(f.files.Abs(path.Dir(entry.Path))), path.Base(entry.Path), nil
}

func (f *treeFS) ReadFile(abs string) ([]byte, error) {
	name := f.files.Name(abs)
	if f.isAddonKustomization(name) {
		return f.graph.Root.Data, nil
	}
	if f.isClone(abs) {
		data, err := f.FileSystem.ReadFile(abs)
		if err != nil {
			return nil, err
		}
		return data, f.checkFetched(filepath.Base(abs), data)
	}
	file, err := f.files.Read(name)
	if err != nil {
		return nil, err
	}
	if f.graph.HasRead(file.Path) {
		return file.Data, nil
	}
	if _, err := source.ParseYAML(file.Path, file.Data); err != nil { // package source could not foresee it
		f.refused = err
		return nil, err
	}
	return file.Data, nil
}

// checkFetched holds a remote file to the limits. The file is gone when the error
// is shown, so the error points at the kustomization.
func (f *treeFS) checkFetched(name string, data []byte) error {
	err := tree.ErrTooLarge
	if len(data) <= tree.MaxFileSize {
		_, err = source.ParseYAML(name, data)
	}
	if err != nil {
		problem := finding.All(err)[0]
		f.refused = finding.At(*cmp.Or(f.graph.Remote, new(f.graph.Root.Pos())), "the remote file %.200s is refused: %s", name, problem.Cause).
			Then("correct the file where it is published, or copy it into the repository")
	}
	return err
}
