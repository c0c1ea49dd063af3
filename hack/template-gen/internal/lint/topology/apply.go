package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// draft is a template while it is patched. It remembers which step wrote what, which a
// JSON patch library could not tell, and it lets paths lead into unknown values.
type draft struct {
	*placeholders
	root *yaml.Node

	writer   map[*yaml.Node]*step // of each value that a step put in
	lastEdit map[*yaml.Node]*step // below each object or list
	dropped  map[*yaml.Node]bool  // empty values that the patches will not find on a cluster
	isOpaque bool                 // a step has made changes that are not known
	faults   []fault
}

// fault is what a step did wrong.
type fault struct {
	step        *step
	field       string // of the operation, at which it is reported
	cause, next string
	isDoubtful  bool
	isInPath    bool          // the step cannot be applied; otherwise its result is refused
	missing     manifest.Path // the first part of the step's path that does not exist, if that is the fault
	siblings    []string      // the keys beside the missing one
}

// apply patches a template with the steps that are chosen.
func (r *run) apply(in instance, template manifest.Object, steps []*step, isChosen func(*step) bool) *draft {
	d := &draft{placeholders: &r.placeholders, root: r.asStored(template, in.isObject), writer: map[*yaml.Node]*step{}, lastEdit: map[*yaml.Node]*step{}}
	d.dropped = droppedByConversion(template, d.root)
	for _, s := range steps {
		switch {
		case !isChosen(s):
		case s.isOpaque:
			d.isOpaque = true
		case strings.HasPrefix(s.operation.text("path"), "/spec"):
			d.apply(s)
		}
	}
	return d
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// apply goes on after a missing path as if it were there, so that one mistake is reported once.
func (d *draft) apply(s *step) {
	op, path := s.operation.text("op"), manifest.Path(strings.Split(s.operation.text("path"), "/")[1:])
	for i := range path {
		path[i] = pointerEscapes.Replace(path[i])
	}
	parent, last := d.root, len(path)-1
	fail := func(f fault) {
		if f.step, f.field, f.isInPath = s, "path", true; !d.hasFault(s) && !d.isOpaque {
			d.faults = append(d.faults, f)
		}
	}
	for i, key := range path {
		child := manifest.Path{key}.In(parent)
		isList := parent.Kind == yaml.SequenceNode
		switch {
		case d.isUnknown(parent), child == nil && d.has(strings.Join(keysOf(parent), "")):
			return
		case parent.Kind == yaml.ScalarNode:
			fail(fault{cause: pointer(path[:i]) + " is neither an object nor a list", next: "correct the path"})
			return
		case isList && i == last && op == "add" && (key == "-" || key == "0"):
		case isList && child == nil:
			fail(fault{cause: pointer(path[:i]) + " is a list, and has no item " + key, next: "add to a list at /- or /0, or replace the whole list"})
			return
		case i == last && child == nil && op != "add", i < last && manifest.IsNull(child):
			fail(fault{cause: "it has no " + pointer(path[:i+1]), missing: path[:i+1], siblings: keysOf(parent)})
			if op == "remove" || isList {
				return
			}
		}
		if d.dropped[child] && (i < last || op != "add") {
			fail(fault{
				cause: pointer(path[:i+1]) + " is empty, and Cluster API drops it when it stores the template", isDoubtful: true,
				next: "add the empty value with an earlier operation",
			})
			delete(d.dropped, child)
		}
		d.lastEdit[parent] = s
		if i == last {
			d.change(s, parent, key)
			break
		}
		if manifest.IsNull(child) {
			if child = (fields{}).node(); path[i+1] == "-" || path[i+1] == "0" {
				child = emptyList()
			}
			setField(parent, key, child)
			d.writer[child] = s
		}
		parent = child
	}
	if len(path) > 1 && (path[0] != "spec" || path[1] != "template" || len(path) > 2 && path[2] != "spec" && path[2] != "metadata") {
		fail(fault{cause: "Cluster API uses only what is under /spec/template/spec and /spec/template/metadata", next: "correct the path", isDoubtful: true})
	}
}

func (d *draft) change(s *step, parent *yaml.Node, key string) {
	op, value := s.operation.text("op"), manifest.Expand(s.value)
	d.writer[value] = s
	switch isList := parent.Kind == yaml.SequenceNode; {
	case isList && op == "add" && key == "0":
		parent.Content = slices.Insert(parent.Content, 0, value)
	case isList && op == "add":
		parent.Content = append(parent.Content, value)
	case isList: // the webhook refuses it
	case op == "remove":
		i := keyIndex(parent, key)
		parent.Content = slices.Delete(parent.Content, i, i+2)
	default:
		setField(parent, key, value)
	}
}

func (d *draft) hasFault(s *step) bool {
	return slices.ContainsFunc(d.faults, func(f fault) bool { return f.step == s })
}

func pointer(path manifest.Path) string { return "/" + strings.Join(path, "/") }
