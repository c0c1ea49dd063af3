package source

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

type contentKey struct {
	dir, file string
	digest    tree.Digest
}

// Loader parses each distinct file once, however many targets read it. The zero
// Loader is ready, and safe for concurrent use.
type Loader struct {
	kustomizations memo.Map[contentKey, *Kustomization]
	files          memo.Map[contentKey, *YAML]
}

func (l *Loader) parse(file *tree.File) (*YAML, error) {
	key := contentKey{file: file.Path, digest: file.Digest}
	return l.files.Get(key, func() (*YAML, error) { return ParseYAML(file.Path, file.Data) })
}

// Load reads dir and all that it names through files. It reports every problem
// that it meets, not only the first.
func (l *Loader) Load(files *tree.Tree, dir string, options Options) (*Graph, error) {
	graph := &Graph{
		loader: l, options: options, tree: files,
		dirs: map[string]*Kustomization{}, files: map[string]*YAML{}, hasRead: map[string]bool{},
		fetched: map[written]string{}, pulled: map[string]string{}, contents: map[string]Contents{},
	}
	w := walk{Graph: graph}
	graph.Root = w.root(dir)
	if len(w.problems) > 0 {
		return nil, finding.Join(w.problems)
	}
	return graph, nil
}
