// Package preview is `render --topology`: it finds the ClusterClass of each Cluster in
// filled-in templates, and prints the class's templates with the patches applied.
package preview

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// File is a template whose variables have been filled in.
type File struct {
	name            string
	written, filled []manifest.Object
}

// NewFile parses a filled-in template. The text as it was written supplies the line numbers.
func NewFile(name string, written, filled []byte) (file *File, err error) {
	file = &File{name: name}
	file.written, _ = manifest.Parse(name, written) // it need not be YAML yet
	file.filled, err = manifest.Parse(name, filled)
	return file, err
}

func (f *File) ofKind(kind capi.Kind) []manifest.Object { return slice.Filter(f.filled, kind.Is) }

// ClassNamespace returns the namespace in which the file's Clusters look for their classes, or "" if they name none.
func (f *File) ClassNamespace() (namespace string) {
	for _, cluster := range f.ofKind(capi.Cluster) {
		namespace = cmp.Or(namespace, capi.ClassOf(cluster).Namespace)
	}
	return namespace
}

// Search returns the files that may hold a class.
type Search func(capi.ClassRef) ([]*File, error)

// Templates returns the patched templates of each Cluster in files as YAML, and the warnings.
// It calls search for a class that is in none of the files.
func Templates(files []*File, api *server.Server, search Search) ([]byte, []*finding.Finding, error) {
	r := &renderer{files: files, api: api, search: search}
	for _, file := range files {
		for _, cluster := range file.ofKind(capi.Cluster) {
			if err := r.addCluster(file, cluster); err != nil {
				return nil, nil, err
			}
		}
	}
	if len(r.errors) == 0 && len(r.documents) == 0 {
		r.errors = append(r.errors, finding.In(files[0].name, "the template has no Cluster that uses a ClusterClass").
			Then("pass a template whose Cluster has spec.topology; the class's file may follow it"))
	}
	if len(r.errors) > 0 {
		return nil, finding.Merge(r.warnings), finding.Join(finding.Merge(r.errors))
	}
	text, err := manifest.Encode(r.documents...)
	return text, finding.Merge(r.warnings), err
}

type renderer struct {
	files  []*File
	api    *server.Server
	search Search

	documents        []*yaml.Node
	warnings, errors []*finding.Finding
}

func (r *renderer) addCluster(file *File, cluster manifest.Object) error {
	if capi.ClassOf(cluster).Name == "" {
		return nil
	}
	class, err := r.findClass(file, cluster)
	if err != nil {
		return err
	}
	files := append([]*File{class.file}, r.files...)
	objects := slice.FlatMap(files, func(each *File) []manifest.Object { return each.filled })
	posOf := func(at topology.Place) (pos finding.Pos) {
		for _, file := range files {
			pos = cmp.Or(pos, file.posOf(at))
		}
		return pos
	}
	env := topology.Environment{Server: r.api.With(objects), Objects: objects, PosOf: posOf}
	patched, result := topology.NewClass(class.Object, env).Patch(cluster)
	r.addProblems(result, class.file)
	for _, template := range patched {
		stripStyles(template.Node)
		template.Node.HeadComment = fmt.Sprintf("%s of the Cluster %q", template.Role, cluster.ID.Name)
		r.documents = append(r.documents, template.Node)
	}
	return nil
}

func (r *renderer) addProblems(result topology.Result, classFile *File) {
	for _, problem := range result.Problems {
		found := problem.Finding
		if found.Pos.Line == 0 {
			found.Noting(finding.Pos{}, "this is at %s in the %s", problem.Path, problem.Object.ID)
		}
		if problem.IsRefused() {
			r.errors = append(r.errors, found)
		} else {
			r.warnings = append(r.warnings, found.AsWarning())
		}
	}
	for _, unchecked := range result.Unchecked {
		skipped := finding.In(classFile.name, "skipped %s, because %s", unchecked.What, unchecked.Why)
		r.warnings = append(r.warnings, skipped.AsWarning())
	}
}

type classInFile struct {
	manifest.Object
	file *File
}

// classesFor returns the classes in some files that a Cluster may mean. own is the Cluster's file.
func classesFor(cluster manifest.Object, own *File, files []*File) (found []classInFile) {
	wanted := capi.ClassOf(cluster)
	namespace := cmp.Or(wanted.Namespace, cluster.ID.Namespace)
	for _, file := range files {
		for _, class := range file.ofKind(capi.ClusterClass) {
			// Beside the Cluster, a class without a namespace goes where the Cluster goes.
			actual := class.ID.Namespace
			if actual == "" && file == own {
				actual = cmp.Or(cluster.ID.Namespace, namespace)
			}
			if class.ID.Name == wanted.Name && (actual == namespace || actual == "" || namespace == "") {
				found = append(found, classInFile{class, file})
			}
		}
	}
	return found
}

// findClass looks in the Cluster's own file, then in the other given files, and then asks search.
func (r *renderer) findClass(own *File, cluster manifest.Object) (classInFile, error) {
	wanted := capi.ClassOf(cluster)
	classes := classesFor(cluster, own, []*File{own})
	if classes == nil {
		classes = classesFor(cluster, own, r.files)
	}
	if classes == nil {
		files, err := r.search(wanted)
		classes = classesFor(cluster, own, files)
		if classes == nil && err != nil {
			return classInFile{}, err
		}
	}
	pos := own.posOf(topology.Place{Object: cluster, Path: wanted.Path})
	name := manifest.ID{Kind: capi.ClusterClass.Name, Name: wanted.Name, Namespace: wanted.Namespace}
	if len(classes) == 0 {
		return classInFile{}, finding.At(pos, "cannot find the %s", name).
			Then("name the class's file after this one on the command line")
	}
	for _, other := range classes {
		if other.file != classes[0].file {
			return classInFile{}, finding.At(pos, "several files have the %s", name).
				Noting(finding.Pos{File: classes[0].file.name}, "one is here").
				Noting(finding.Pos{File: other.file.name}, "another is here").
				Then("name the right file after this one on the command line")
		}
	}
	return classes[0], nil
}

// posOf finds a place in the file as it was written. It returns the zero Pos for an object of another file.
func (f *File) posOf(at topology.Place) finding.Pos {
	index := slices.IndexFunc(f.filled, func(o manifest.Object) bool { return o.Node == at.Object.Node })
	if index < 0 {
		return finding.Pos{}
	}
	if len(f.written) != len(f.filled) || f.written[index].ID.Kind != at.Object.ID.Kind {
		return finding.Pos{File: f.name}
	}
	return manifest.PosOf(f.name, at.Path.In(f.written[index].Node))
}

// stripStyles drops comments and styles in place, so that patched and unpatched values look alike.
func stripStyles(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		*node = *plainScalar(manifest.ScalarOf(node))
		return
	}
	*node = yaml.Node{Kind: node.Kind, Content: node.Content}
	for _, child := range node.Content {
		stripStyles(child)
	}
}

func plainScalar(scalar manifest.Scalar) *yaml.Node {
	switch scalar.Type {
	case "string":
		node := manifest.String(scalar.Value)
		bare := &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.Value, Line: 1}
		if manifest.ScalarOf(bare) != scalar { // such as yes
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	case "boolean", "number":
		return &yaml.Node{Kind: yaml.ScalarNode, Value: scalar.Value}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
}
