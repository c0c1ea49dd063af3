package report

import (
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type jsonNode struct {
	Path string            `json:"path"`
	Kind pipeline.NodeKind `json:"kind"`
}

type jsonEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Graph draws a graph in Mermaid, which Markdown puts in a code block.
func (p *Printer) Graph(graph pipeline.Graph) {
	if p.Format == JSON {
		nodes := slice.Map(graph.Nodes, func(n pipeline.Node) jsonNode { return jsonNode{p.nodeName(n), n.Kind} })
		edges := slice.Map(graph.Edges, func(e pipeline.Edge) jsonEdge {
			return jsonEdge{From: p.nodeName(e.From), To: p.nodeName(e.To)}
		})
		p.json(struct {
			jsonVersion
			Nodes []jsonNode `json:"nodes"`
			Edges []jsonEdge `json:"edges"`
		}{version1, nodes, edges})
		return
	}
	p.block("mermaid", p.mermaid(graph))
}

func (p *Printer) nodeName(node pipeline.Node) string {
	if node.Kind == pipeline.ProgramNode {
		return node.Path
	}
	return p.Path(node.Path)
}

var mermaidShapes = map[pipeline.NodeKind]string{
	pipeline.OverlayNode:   `["%s"]`,
	pipeline.ComponentNode: `{{"%s"}}`,
	pipeline.FileNode:      `[/"%s"/]`,
	pipeline.ProgramNode:   `[["%s"]]`,
	pipeline.OutputNode:    `(["%s"])`,
}

func (p *Printer) mermaid(graph pipeline.Graph) []string {
	lines := []string{"flowchart LR"}
	ids := map[pipeline.Node]string{}
	for i, node := range graph.Nodes {
		ids[node] = fmt.Sprintf("n%d", i+1)
		lines = append(lines, "  "+ids[node]+fmt.Sprintf(mermaidShapes[node.Kind], markup.Mermaid(p.nodeName(node))))
	}
	for _, edge := range graph.Edges {
		arrow := "-->"
		if edge.From.Kind == pipeline.ComponentNode {
			arrow = "-.->"
		} else if edge.To.Kind == pipeline.OutputNode {
			arrow = "==>"
		}
		lines = append(lines, fmt.Sprintf("  %s %s %s", ids[edge.From], arrow, ids[edge.To]))
	}
	return lines
}
