package pipeline

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// NodeKind is what a node of the graph stands for. The words are part of the JSON report.
type NodeKind string

// A FileNode is the source of a file target, or a URL. The Path of a ProgramNode is a run target's command.
const (
	OverlayNode   NodeKind = "overlay"
	ComponentNode NodeKind = "component"
	FileNode      NodeKind = "file"
	ProgramNode   NodeKind = "program"
	OutputNode    NodeKind = "output"
)

// Node is a directory or a file.
type Node struct {
	Path string
	Kind NodeKind
}

// Edge leads from a node to one that is built from it.
type Edge struct{ From, To Node }

// Graph is how overlays, components and outputs build on each other, sorted by path.
type Graph struct {
	Nodes []Node
	Edges []Edge
}

// GraphOf draws the sources of targets.
func (r *Runner) GraphOf(all []Sources) Graph {
	var graph Graph
	for _, sources := range all {
		graph.Edges = append(graph.Edges, r.edgesOf(sources)...)
		for _, built := range sources.Graphs { // an overlay without an output may have no edge
			graph.Nodes = append(graph.Nodes, dirNode(built.Root))
		}
	}
	byPath := func(a, b Node) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) }
	slices.SortFunc(graph.Edges, func(a, b Edge) int { return cmp.Or(byPath(a.From, b.From), byPath(a.To, b.To)) })
	for _, edge := range graph.Edges {
		graph.Nodes = append(graph.Nodes, edge.From, edge.To)
	}
	slices.SortFunc(graph.Nodes, byPath)
	return Graph{slices.Compact(graph.Nodes), slices.Compact(graph.Edges)}
}

func (r *Runner) edgesOf(sources Sources) (edges []Edge) {
	target, output := sources.Target, Node{sources.Target.Output, OutputNode}
	for _, name := range slice.Filter(target.Sources, target.ReadsAsFile) {
		edges = append(edges, Edge{r.fileNode(name), output})
	}
	for _, described := range target.Described {
		edges = append(edges, Edge{r.fileNode(described.Output), output})
	}
	if target.IsRun() {
		program := Node{target.Entry.CommandLine(), ProgramNode}
		edges = append(edges, Edge{program, output})
		for _, node := range slice.Map(sources.Reads.Files(), r.fileNode) {
			if node.Kind == OutputNode {
				edges = append(edges, Edge{node, program})
			}
		}
	}
	for _, graph := range sources.Graphs {
		if target.HasOutput() {
			edges = append(edges, Edge{dirNode(graph.Root), output})
		}
		for _, k := range graph.Kustomizations {
			for _, ref := range k.Refs {
				if from, drawn := r.refNode(graph, k, ref); drawn {
					edges = append(edges, Edge{from, dirNode(k)})
				}
			}
		}
	}
	return edges
}

// refNode is the directory, the output or the URL that a ref leads to. Other files are not drawn.
func (r *Runner) refNode(graph *source.Graph, k *source.Kustomization, ref source.Ref) (Node, bool) {
	if ref.Inline != nil {
		return Node{}, false
	}
	if base := graph.Dir(k, ref.Value); base != nil {
		return dirNode(base), true
	}
	file, err := graph.Read(k, ref.Value)
	if err != nil {
		return Node{}, false
	}
	node := r.fileNode(file.Path)
	return node, node.Kind == OutputNode || remote.IsHTTP(ref.Value)
}

func (r *Runner) fileNode(name string) Node {
	if r.Plan.Producer(name) != nil {
		return Node{name, OutputNode}
	}
	return Node{name, FileNode}
}

func dirNode(k *source.Kustomization) Node {
	if k.IsComponent() {
		return Node{k.Dir, ComponentNode}
	}
	return Node{k.Dir, OverlayNode}
}
