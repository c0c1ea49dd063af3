package loop

import (
	"crypto/rand"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// kustomize's filter prints and parses the whole object twice to apply a JSON patch. The
// fields that the operations do not reach are therefore taken out, and put back afterwards.
// That saves 32% of the CPU time of a cold verify of capz, and 11 to 15% on capo, linode and argocd.

// pointers is a tree of the paths that operations reach. A nil tree stands for all that lies below.
type pointers map[string]pointers

// anyItem stands for every index, since an operation may shift the items of a list.
const anyItem = "-"

func pointersOf(operations jsonpatch.Patch) pointers {
	all := pointers{"apiVersion": nil, "kind": nil, "metadata": nil}
	for _, operation := range operations {
		path, _ := operation.Path() // the filter fails on an operation without one
		all = all.with(manifest.ParsePointer(path), operation.Kind() == "test")
		if from, err := operation.From(); err == nil {
			all = all.with(manifest.ParsePointer(from), true)
		}
	}
	return all
}

// with adds a path. With whole, the operation also reads the value at its end.
func (p pointers) with(path []string, whole bool) pointers {
	if p == nil || len(path) == 0 && whole || len(path) > 0 && path[0] == "" {
		return nil
	}
	if len(path) > 0 {
		name := elementOf(path[0])
		below, known := p[name]
		if !known {
			below = pointers{}
		}
		p[name] = below.with(path[1:], whole)
	}
	return p
}

func elementOf(key string) string {
	if strings.Trim(key, "+-0123456789") == "" {
		return anyItem
	}
	return key
}

// marker starts each text that stands for something that was taken out. No source can hold it.
var marker = "hidden" + rand.Text()

// takenOut holds the values and the fields that a patch does not reach.
type takenOut []*yaml.Node

func (t *takenOut) add(node *yaml.Node) *yaml.Node {
	*t = append(*t, node)
	return manifest.String(marker + strconv.Itoa(len(*t)-1))
}

func (t takenOut) find(standIn *yaml.Node) *yaml.Node {
	if number, isMarked := strings.CutPrefix(standIn.Value, marker); isMarked {
		index, _ := strconv.Atoi(number) // add wrote it
		return t[index]
	}
	return nil
}

// trim returns what the operations must see of a node.
func (t *takenOut) trim(node *yaml.Node, reached pointers) *yaml.Node {
	switch {
	case reached == nil, node.Tag != kyaml.NodeTagString && len(node.Content) == 0:
		return node
	case len(reached) == 0:
		return t.add(node)
	}
	trimmed, rest := *node, &yaml.Node{}
	trimmed.Content = nil
	for _, item := range manifest.Items(node) {
		below, isReached := reached[anyItem]
		if !isReached {
			below = pointers{}
		}
		trimmed.Content = append(trimmed.Content, t.trim(item, below))
	}
	for key, value := range manifest.Fields(node) {
		if below, isReached := reached[elementOf(key.Value)]; isReached {
			trimmed.Content = append(trimmed.Content, key, t.trim(value, below))
		} else {
			rest.Content = append(rest.Content, key, value)
		}
	}
	if len(rest.Content) > 0 {
		trimmed.Content = append(trimmed.Content, manifest.String(marker), t.add(rest))
	}
	return &trimmed
}

func (t takenOut) putBack(node *yaml.Node) {
	var rest []*yaml.Node
	for i := 0; i < len(node.Content); i++ {
		if child := node.Content[i]; child.Value == marker {
			rest = t.find(node.Content[i+1]).Content
			node.Content = append(node.Content[:i], node.Content[i+2:]...)
			i--
		} else if original := t.find(child); original != nil {
			node.Content[i] = original
		} else {
			t.putBack(child)
		}
	}
	node.Content = append(node.Content, rest...)
}

func (l layer) filterTrimmed(object *resource.Resource, patch *operations) error {
	whole := l.asAfterJSON(object.YNode(), false)
	if l.keepsLayout || whole == nil || len(patch.reads) == 0 {
		return object.ApplyFilter(patch.filter)
	}
	var hidden takenOut
	object.RNode = *kyaml.NewRNode(hidden.trim(whole, patch.reads))
	if err := object.ApplyFilter(patch.filter); err != nil {
		return err
	}
	hidden.putBack(object.YNode())
	return nil
}
