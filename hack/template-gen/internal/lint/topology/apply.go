package topology

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// draft is a copy of a template while it is patched. A JSON patch library would not do here:
// a draft records which step wrote each value, and lets a path lead into an unknown value.
type draft struct {
	*placeholders
	root *yaml.Node

	writer            map[*yaml.Node]*step // the step that put a value in
	lastEditor        map[*yaml.Node]*step // the last step that changed something inside an object or a list
	dropped           map[*yaml.Node]bool  // empty values that the patches will not find on a cluster
	hasUnknownChanges bool
	problems          []stepProblem
}

// stepProblem is what one step did wrong.
type stepProblem struct {
	step        *step
	field       string // the operation's field at which it is reported
	cause, next string
	isWarning   bool
	cannotApply bool          // otherwise the step is applied, and its result is refused
	missing     manifest.Path // the start of the step's path, up to the first key that does not exist
	siblings    []string      // the keys beside the missing one
}

// apply patches a copy of a template.
func (r *clusterRun) apply(use templateUse, template manifest.Object, steps []*step) *draft {
	d := &draft{
		placeholders: &r.placeholders, root: r.asStored(template, use.info.BecomesObject),
		writer: map[*yaml.Node]*step{}, lastEditor: map[*yaml.Node]*step{},
	}
	d.dropped = droppedByConversion(template, d.root)
	for _, s := range steps {
		if s.hasUnknownEffect {
			d.hasUnknownChanges = true
		} else if strings.HasPrefix(s.operation.text("path"), "/spec") { // checkOperation reports any other
			d.apply(s)
		}
	}
	return d
}

func (d *draft) apply(s *step) {
	path := manifest.ParsePointer(s.operation.text("path"))
	parent := d.root
	for i, key := range path {
		if !d.checkKey(s, parent, path, i) {
			return
		}
		d.lastEditor[parent] = s
		if i == len(path)-1 {
			d.change(s, parent, key)
		} else {
			parent = d.descend(s, parent, key, path[i+1])
		}
	}
	if isIgnoredByController(path) {
		d.fail(s, stepProblem{
			cause: "Cluster API uses only what is under /spec/template/spec and /spec/template/metadata",
			next:  "correct the path", isWarning: true,
		})
	}
}

// checkKey reports what is wrong with the i-th key of a step's path, and says whether the step can go on.
// It goes on after a missing key as if that were there, so that one mistake is reported once.
func (d *draft) checkKey(s *step, parent *yaml.Node, path manifest.Path, i int) bool {
	op, key := s.operation.text("op"), path[i]
	child, isList := manifest.Path{key}.In(parent), parent.Kind == yaml.SequenceNode
	isLast := i == len(path)-1
	mustExist := !isLast || op != "add"
	parentPath, childPath := path[:i].Pointer(), path[:i+1].Pointer()
	switch {
	case d.isUnknown(parent), child == nil && d.hasUnknownKey(parent):
		return false
	case parent.Kind == yaml.ScalarNode:
		d.fail(s, stepProblem{cause: parentPath + " is neither an object nor a list", next: "correct the path"})
		return false
	case isList && child == nil && (mustExist || !isListEnd(key)):
		d.fail(s, stepProblem{
			cause: parentPath + " is a list, and has no item " + key,
			next:  "add to a list at /- or /0, or replace the whole list",
		})
		return false
	case mustExist && child == nil, !isLast && manifest.IsNull(child):
		d.fail(s, stepProblem{cause: "it has no " + childPath, missing: path[:i+1], siblings: keysOf(parent)})
		return op != "remove" && !isList
	case mustExist && d.dropped[child]:
		d.fail(s, stepProblem{
			cause: childPath + " is empty, and Cluster API drops it when it stores the template",
			next:  "add the empty value with an earlier operation", isWarning: true,
		})
		delete(d.dropped, child)
	}
	return true
}

// descend returns the value of a key, and creates it if it is missing.
func (d *draft) descend(s *step, parent *yaml.Node, key, nextKey string) *yaml.Node {
	child := manifest.Path{key}.In(parent)
	if manifest.IsNull(child) {
		child = manifest.Map()
		if isListEnd(nextKey) {
			child = manifest.List()
		}
		manifest.Set(parent, key, child)
		d.writer[child] = s
	}
	return child
}

func (d *draft) change(s *step, parent *yaml.Node, key string) {
	op, value := s.operation.text("op"), manifest.Expand(s.value)
	d.writer[value] = s
	switch isList := parent.Kind == yaml.SequenceNode; {
	case isList && op == "add" && key == "-":
		parent.Content = append(parent.Content, value)
	case isList && op == "add":
		parent.Content = slices.Insert(parent.Content, 0, value)
	case isList: // checkOperation reports it
	case op == "remove":
		manifest.Delete(parent, key)
	default:
		manifest.Set(parent, key, value)
	}
}

// fail records that a step cannot be applied, unless an unknown change may have made its path exist.
func (d *draft) fail(s *step, problem stepProblem) {
	if !d.hasProblem(s) && !d.hasUnknownChanges {
		problem.step, problem.field = s, "path"
		problem.cannotApply = true
		d.problems = append(d.problems, problem)
	}
}

func (d *draft) hasProblem(s *step) bool {
	return slices.ContainsFunc(d.problems, func(problem stepProblem) bool { return problem.step == s })
}

// isListEnd reports whether a key is one of the two places at which a ClusterClass may add to a list.
func isListEnd(key string) bool {
	index, err := strconv.Atoi(key)
	return key == "-" || err == nil && index == 0
}

// isIgnoredByController reports whether a path lies outside the two parts of a template that the controller uses.
func isIgnoredByController(path manifest.Path) bool {
	leadsTo := func(used ...string) bool {
		shared := min(len(path), len(used))
		return slices.Equal(path[:shared], used[:shared])
	}
	return len(path) > 1 && !leadsTo("spec", "template", "spec") && !leadsTo("spec", "template", "metadata")
}
