package cli

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// withClasses puts the ClusterClasses that a rendered template needs before it, as
// `clusterctl generate cluster` does. It takes them from the files next to the template.
func (t *templates) withClasses(job processor.Job, filled []byte) ([]byte, error) {
	documents, _ := manifest.Decode("", filled) // a text that is not YAML names no class
	objects := manifest.Objects(documents)
	var classes [][]byte
	added := map[manifest.ID]bool{}
	for _, object := range objects {
		class := capi.ClassOf(object)
		if class.Namespace == object.ID.Namespace {
			class.Namespace = ""
		}
		id := manifest.ID{Name: class.Name, Namespace: class.Namespace}
		isClass := func(o manifest.Object) bool { return capi.ClusterClass.Is(o) && o.ID.Name == class.Name }
		if class.Name == "" || added[id] || slices.ContainsFunc(objects, isClass) {
			continue
		}
		added[id] = true
		template, err := t.classBeside(job.Template, class.Name)
		if errors.Is(err, fs.ErrNotExist) {
			t.warnOfMissingClass(job.Template, object.ID, class.Name)
			continue
		} else if err != nil {
			return nil, err
		}
		rendered, err := classJob(job, template, class).Render(t.ctx)
		if err != nil {
			return nil, err
		}
		classes = append(classes, rendered)
	}
	return manifest.Join(append(classes, filled)...), nil
}

// classJob fills in a class's file with the same processor and values as the Cluster's template.
func classJob(job processor.Job, template processor.Template, class capi.ClassRef) processor.Job {
	job.Template, job.Namespace = template, class.Namespace
	return job
}

// classBeside returns the file of a ClusterClass next to a template, or fs.ErrNotExist.
// It builds a generated class if the template was built too, or if the class is not on disk.
func (t *templates) classBeside(template processor.Template, class string) (processor.Template, error) {
	if isStdin(template.Name) || strings.ContainsAny(class, `/\`) {
		return processor.Template{}, fs.ErrNotExist
	}
	name := path.Join(path.Dir(template.Name), capi.ClassFile(class))
	osPath := filepath.FromSlash(name)
	if !filepath.IsAbs(osPath) {
		osPath = t.project.Tree.Abs(name)
	}
	data, err := tree.ReadPath(osPath)
	if target := t.project.Producer(name); target != nil && (template.Sources != nil || err != nil) {
		result := t.builder().Result(t.ctx, target)
		data, err = result.Data, finding.Join(result.Errors)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = finding.In(name, "cannot read the ClusterClass: %s", finding.Reason(err)).
			Then("check that it is a readable file")
	}
	return processor.Template{Name: name, Data: data}, err
}

func (t *templates) warnOfMissingClass(template processor.Template, cluster manifest.ID, class string) {
	warning := finding.In(template.Name, "%s uses a ClusterClass whose file is not next to the template", cluster).
		Then("add %s; without it, clusterctl needs the class to be in the management cluster", capi.ClassFile(class))
	t.log.Findings([]*finding.Finding{warning.AsWarning()})
}
