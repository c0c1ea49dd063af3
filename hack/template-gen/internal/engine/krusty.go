package engine

import (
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
)

// runKrusty builds with the library as the kustomize command sets it up.
func runKrusty(files *tree.Tree, graph *source.Graph, options Options) ([]*yaml.Node, []byte, error) {
	need := builtInSchema
	if options.Remote || graph.HasSchema() { // a build that may connect runs alone too; see confineKrusty
		need = ownSchema
	}
	view := &treeFS{FileSystem: filesys.MakeFsOnDisk(), files: files, graph: graph, remote: options.Remote}
	defer func() { _ = os.RemoveAll(view.scratch) }() // it does nothing for ""
	if err := view.providePulledCharts(); err != nil {
		return nil, nil, err
	}
	var documents []*yaml.Node
	var data []byte
	err := withKustomize(need, func(schemaNeed) error {
		defer confineKrusty(options.Remote)()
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
	graph := view.graph
	settings := krusty.MakeDefaultOptions()
	if !options.KeepOrder {
		settings.Reorder = krusty.ReorderOptionUnspecified
	}
	if options.Unrestricted {
		settings.LoadRestrictions = types.LoadRestrictionsNone
	}
	if options.Helm && !options.NoExec {
		settings.PluginConfig.HelmConfig = loop.HelmConfig
	}
	built, err := krusty.MakeKustomizer(settings).Run(view, view.abs(graph.Root.Dir))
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
	refused error  // krusty rewords a failed read, or drops it
	scratch string // the directory in which the project seems to lie, if it has pulled charts
}

// providePulledCharts keeps helm from pulling charts into the project, and from pulling others than the lock names.
func (f *treeFS) providePulledCharts() error {
	charts, err := f.graph.ProjectChartFiles()
	if err != nil || len(charts) == 0 {
		return err
	}
	f.files = f.files.WithEdits(charts)
	f.scratch, err = os.MkdirTemp("", "template-gen-chart-")
	if err != nil {
		return err
	}
	return loop.CopyForHelm(f.graph, charts, f.scratch)
}

func (f *treeFS) abs(name string) string {
	if f.scratch == "" {
		return f.files.Abs(name)
	}
	return loop.InScratch(f.scratch, f.files.Abs(name))
}

func (f *treeFS) name(abs string) string {
	if within, isInScratch := strings.CutPrefix(abs, f.scratch); f.scratch != "" && isInScratch {
		abs = filepath.VolumeName(f.files.Root()) + within
	}
	return f.files.Name(abs)
}

func (f *treeFS) isClone(abs string) bool {
	if !f.remote || tree.Within(".", f.name(abs)) {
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
	entry := tree.Entry{Path: f.name(abs)}
	if !f.isAddonKustomization(entry.Path) {
		var err error
		entry, err = f.files.Stat(entry.Path)
		if err != nil {
			return "", "", err
		}
	}
	if entry.IsDir {
		return filesys.ConfirmedDir(f.abs(entry.Path)), "", nil
	}
	return filesys.ConfirmedDir(f.abs(path.Dir(entry.Path))), path.Base(entry.Path), nil
}

func (f *treeFS) ReadFile(abs string) ([]byte, error) {
	name := f.name(abs)
	if f.isAddonKustomization(name) {
		return f.graph.Root.Data, nil
	}
	if f.isClone(abs) {
		return f.FileSystem.ReadFile(abs)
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
