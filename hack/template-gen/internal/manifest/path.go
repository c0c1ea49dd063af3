package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Path leads from an object to one of its values. Each element is a key, or the
// decimal index of a list item.
type Path []string

// Key returns the path to a field. It shares no memory with p.
func (p Path) Key(key string) Path { return append(slices.Clip(p), key) }

// Index returns the path to a list item.
func (p Path) Index(i int) Path { return p.Key(strconv.Itoa(i)) }

// HasPrefix reports whether the path leads to a parent or into it.
func (p Path) HasPrefix(parent Path) bool {
	return len(p) >= len(parent) && slices.Equal(p[:len(parent)], parent)
}

func (p Path) String() string { return strings.Join(p, ".") }

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// ParsePointer reads a JSON pointer, such as the path of a JSON patch operation.
func ParsePointer(pointer string) Path {
	path := strings.Split(pointer, "/")[1:]
	for i, element := range path {
		path[i] = pointerUnescaper.Replace(element)
	}
	return path
}

// Pointer writes the path as a JSON pointer.
func (p Path) Pointer() string {
	var pointer strings.Builder
	for _, element := range p {
		pointer.WriteString("/" + pointerEscaper.Replace(element))
	}
	return pointer.String()
}

// In returns the value that the path leads to from node, or nil.
func (p Path) In(node *yaml.Node) *yaml.Node {
	for _, element := range p {
		items := Items(node)
		if i, err := strconv.Atoi(element); err == nil && i >= 0 && i < len(items) {
			node = items[i]
		} else {
			node = Get(node, element)
		}
	}
	return node
}

// Line returns the line of the key or the item that the path leads to from node, or else of its nearest parent.
func (p Path) Line(node *yaml.Node) int {
	line := node.Line
	for _, element := range p {
		key, _ := Field(node, element)
		node = Path{element}.In(node)
		if node == nil {
			break
		}
		line = cmp.Or(key, node).Line
	}
	return line
}

// Walk visits node and every value below it, parents first. The path is valid
// during the visit only; clone it to keep it.
func Walk(node *yaml.Node, visit func(Path, *yaml.Node)) {
	walk(make(Path, 0, 16), node, visit)
}

func walk(at Path, node *yaml.Node, visit func(Path, *yaml.Node)) {
	visit(at, node)
	for i, item := range Items(node) {
		walk(append(at, strconv.Itoa(i)), item, visit)
	}
	for key, value := range Fields(node) {
		walk(append(at, key.Value), value, visit)
	}
}
