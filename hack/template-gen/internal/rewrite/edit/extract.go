package edit

import (
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Extract writes a node as a text of its own, with plain line feeds. The parts of the node
// that come from this file keep their text, and their comments move with them.
func (f *File) Extract(node *yaml.Node) string {
	w := writeDocument(scan(f.text, f.asParsed), node, nil)
	maps.Copy(f.taken, w.used)
	return strings.ReplaceAll(restore(w.out.String()), "\r\n", "\n")
}

// ExtractComments returns the comments that are left of a file without documents.
func (f *File) ExtractComments() (comments string) {
	text, _ := write(scan(f.text, f.asParsed), f.Documents, f.taken)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			comments += line + "\n"
		}
	}
	return comments
}
