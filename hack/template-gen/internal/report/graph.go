package report

import (
	"fmt"
	"regexp"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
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
	switch p.Format {
	case JSON:
		p.json(struct {
			jsonVersion
			Nodes []jsonNode `json:"nodes"`
			Edges []jsonEdge `json:"edges"`
		}{
			version1,
			mapped(graph.Nodes, func(n pipeline.Node) jsonNode { return jsonNode{p.nodeName(n), n.Kind} }),
			mapped(graph.Edges, func(e pipeline.Edge) jsonEdge { return jsonEdge{p.nodeName(e.From), p.nodeName(e.To)} }),
		})
	case Markdown:
		p.fenced("mermaid", p.mermaid(graph))
	default:
		for _, line := range p.mermaid(graph) {
			p.Line("%s", line)
		}
	}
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
		lines = append(lines, "  "+ids[node]+fmt.Sprintf(mermaidShapes[node.Kind], mermaidText(p.nodeName(node))))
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

// mermaidSpecials is all but what is known to be plain. Mermaid reads a label as
// Markdown, in which an underscore is plain only within a word.
const mermaidSpecials = `[\pL\pN]_[\pL\pN]|[^\pL\pN ./-]`

func mermaidText(text string) string {
	return regexp.MustCompile(mermaidSpecials).ReplaceAllStringFunc(visible(text), func(match string) string {
		if runes := []rune(match); len(runes) == 1 {
			return fmt.Sprintf("#%d;", runes[0])
		}
		return match
	})
}
