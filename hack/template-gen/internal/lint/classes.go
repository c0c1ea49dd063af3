package lint

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
)

// classesFor returns the ClusterClasses that a Cluster's topology may mean, the
// likeliest first. There are none if its class is not in the project.
func (p *project) classesFor(t *template, cluster *object) []*object {
	topology := manifest.Get(cluster.Node, "spec", "topology")
	name := cmp.Or(manifest.Text(topology, "classRef", "name"), manifest.Text(topology, "class"))
	if name == "" {
		return nil
	}
	if own := named(name, classesIn(t)); len(own) > 0 {
		return own
	}
	all := slices.Concat(p.classesBeside(t), p.classes())
	classes := named(name, all)
	if len(classes) == 0 {
		return nil
	}
	// A variable in either name may stand for another class as well.
	return append(classes, slices.DeleteFunc(all, func(class *object) bool { return !mayBeAmong(name, []string{class.ID.Name}) })...)
}

func named(name string, objects []*object) []*object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return !sameName(o.ID.Name, name) })
}

func classesIn(t *template) []*object {
	return slices.DeleteFunc(slices.Clone(t.objects), func(o *object) bool { return !o.isCore("ClusterClass") })
}

var classKind = []byte("ClusterClass")

// classesBeside reads the files in which clusterctl looks for a template's class.
func (p *project) classesBeside(t *template) (classes []*object) {
	dir := path.Dir(t.name)
	for _, name := range source.YAMLFiles(p.plan.Tree, dir) {
		if file := path.Join(dir, name); strings.HasPrefix(name, "clusterclass") && p.plan.Producer(file) == nil {
			if beside, err := p.plainFile(file); err == nil {
				classes = append(classes, classesIn(beside)...)
			}
		}
	}
	return classes
}

// findClasses returns the classes of all targets and kept files, whatever is selected.
// One that does not build is its own lint's concern.
func (p *project) findClasses() (classes []*object) {
	for _, t := range p.given {
		classes = append(classes, classesIn(t)...)
	}
	results, _ := pipeline.Each(p.ctx, p.runner.Jobs(), p.plan.Targets, func(t *plan.Target) *pipeline.Result { return p.runner.Result(p.ctx, t) })
	for _, result := range results {
		if bytes.Contains(result.Data, classKind) {
			if t, _ := p.built(result.Target); t != nil {
				classes = append(classes, classesIn(t)...)
			}
		}
	}
	for _, name := range p.plan.Kept(p.plan.Targets) {
		if t, err := p.plainFile(name); err == nil {
			classes = append(classes, classesIn(t)...)
		}
	}
	return classes
}
