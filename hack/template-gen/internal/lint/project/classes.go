package project

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Classes returns the ClusterClasses that a Cluster's topology may mean, the
// likeliest first. There are none if its class is not in the project.
func (o *Object) Classes() []*Object {
	t, wanted := o.Template, capi.ClassOf(o.Manifest())
	isInReach := func(class *Object) bool { return isInNamespace(class, wanted.Namespace, o.ID.Namespace) }
	isNamed := func(class *Object) bool { return placeholder.Same(class.ID.Name, wanted.Name) }
	if own := slice.Filter(slice.Filter(classesIn(t), isInReach), isNamed); len(own) > 0 {
		return own
	}
	all := slice.Filter(slices.Concat(t.Project.classesBeside(t), t.Project.classes()), isInReach)
	named := slice.Filter(all, isNamed)
	classFile := path.Join(path.Dir(t.Name), capi.ClassFile(wanted.Name))
	isReadByClusterctl := func(class *Object) bool { return class.Template.Name == classFile }
	if chosen := slice.Filter(named, isReadByClusterctl); len(chosen) > 0 {
		return chosen
	}
	if len(named) == 0 || !placeholder.Has(wanted.Name) {
		return named
	}
	// The variable may stand for another class as well.
	mayBeNamed := func(class *Object) bool { return !isNamed(class) && MayBeNamed(wanted.Name, class.ID.Name) }
	return append(named, slice.Filter(all, mayBeNamed)...)
}

// ReadClass reads a ClusterClass in order to run it for subject, which is the class itself or a Cluster.
func (o *Object) ReadClass(subject *Object) *topology.Class {
	env := topology.Environment{Server: o.Template.Server, Objects: o.Template.Manifests(), Open: placeholder.Unfilled}
	env.PosOf = func(at topology.Place) finding.Pos {
		object := o.ObjectAt(at.Object, subject)
		if at.Offset > 0 || at.Word != "" {
			return object.PosWithin(at.Path, at.Offset, at.Word)
		}
		return object.Pos(at.Path)
	}
	return topology.NewClass(o.Manifest(), env)
}

// ObjectAt finds an object that a run of the class refers to: in the class's template, or else it is the subject.
func (o *Object) ObjectAt(wanted manifest.Object, subject *Object) *Object {
	isWanted := func(beside *Object) bool { return beside.Node == wanted.Node }
	return cmp.Or(slice.Find(o.Template.Objects, isWanted), subject)
}

// isInNamespace reports whether a class is where a Cluster looks for it: in the namespace that
// the Cluster asks for, or else in its own. An object without a namespace goes wherever it is applied.
func isInNamespace(class *Object, asked, ofCluster string) bool {
	target := placeholder.For(vars.Namespace) // clusterctl moves the Cluster there
	if byDefault := vars.DefaultOf(manifest.String(asked)); byDefault != nil && manifest.Text(byDefault) == "" {
		asked = ""
	}
	if asked != "" && !placeholder.Same(asked, ofCluster) && !placeholder.Same(asked, target) {
		return placeholder.Same(class.ID.Namespace, asked)
	}
	return class.ID.Namespace == "" || ofCluster == "" || MayBeNamed(ofCluster, class.ID.Namespace)
}

func classesIn(t *Template) []*Object {
	return slice.Filter(t.Objects, func(o *Object) bool { return o.Is(capi.ClusterClass) && !o.HasGap() })
}

var classKind = []byte(capi.ClusterClass.Name)

// ClassFilesBeside lists the clusterclass* files in a template's directory that no target writes.
func ClassFilesBeside(p *plan.Plan, template string) (files []string) {
	dir := path.Dir(template)
	for _, name := range source.YAMLFiles(p.Tree, dir) {
		if file := path.Join(dir, name); strings.HasPrefix(name, "clusterclass") && p.Producer(file) == nil {
			files = append(files, file)
		}
	}
	return files
}

func (p *Project) classesBeside(t *Template) (classes []*Object) {
	for _, file := range ClassFilesBeside(p.Plan, t.Name) {
		if beside, err := p.plainFile(file); err == nil {
			classes = append(classes, classesIn(beside)...)
		}
	}
	return classes
}

// findClasses returns the classes of all targets and kept files, whatever is selected.
// A target that does not build is skipped here, and reported when it is linted itself.
func (p *Project) findClasses() (classes []*Object) {
	classes = slice.FlatMap(p.given, classesIn)
	build := func(target *plan.Target) *pipeline.Result { return p.Runner.Result(p.Ctx, target) }
	for _, result := range inParallel(p, p.Plan.Targets, build) {
		if bytes.Contains(result.Data, classKind) {
			if t, _ := p.built(result.Target); t != nil {
				classes = append(classes, classesIn(t)...)
			}
		}
	}
	for _, name := range p.AllKept() {
		if t, err := p.plainFile(name); err == nil {
			classes = append(classes, classesIn(t)...)
		}
	}
	return classes
}
