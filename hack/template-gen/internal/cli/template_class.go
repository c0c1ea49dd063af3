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
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// withClasses puts the ClusterClasses that a rendered template needs before it, as
// `clusterctl generate cluster` does. It takes them from the files next to the template.
func (t *templates) withClasses(job processor.Job, filled []byte) ([]byte, error) {
	documents, _ := manifest.Decode("", filled) // a text that is not YAML names no class
	objects := manifest.Objects(documents)
	var stream []byte
	added := map[[2]string]bool{}
	for _, object := range objects {
		name, namespace := vars.ClassOf(object)
		if name == nil || added[[2]string{name.Value, namespace}] || slices.ContainsFunc(objects, func(other manifest.Object) bool {
			return other.ID.Kind == "ClusterClass" && other.ID.Name == name.Value
		}) {
			continue
		}
		added[[2]string{name.Value, namespace}] = true
		class, err := t.renderClass(job, name.Value, namespace)
		switch {
		case err == nil:
			stream = pipeline.Separate(append(stream, class...))
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		default:
			t.log.Findings([]*finding.Finding{finding.In(job.Template.Name, "%s uses a ClusterClass whose file is not next to the template", object.ID).
				Then("add %s; without it, clusterctl needs the class to be in the management cluster", vars.ClassFile(name.Value)).AsWarning()})
		}
	}
	return append(stream, filled...), nil
}

func (t *templates) renderClass(job processor.Job, name, namespace string) ([]byte, error) {
	var err error
	if job.Template, err = t.classBeside(job.Template, name); err != nil {
		return nil, err
	}
	filled, err := job.Render(t.ctx)
	if err != nil || job.Cluster == nil || namespace == "" || namespace == job.Cluster[vars.Namespace] {
		return filled, err
	}
	// The class goes to its own namespace, while ${NAMESPACE} in it stays the cluster's.
	// So it is moved in a second pass, in which there is nothing left to fill in.
	job.Template.Data, job.Cluster = []byte(strings.ReplaceAll(string(filled), "$", "$$")), vars.Cluster{vars.Namespace: namespace}
	if job.Processor, err = (processor.Catalog{Config: t.project.Config}).Get(processor.Choice{Name: processor.Default}); err != nil {
		return nil, err
	}
	return job.Render(t.ctx)
}

// classBeside returns the file of a ClusterClass next to a template, or fs.ErrNotExist.
// It builds a generated class if the template was built too, or if the class is not on disk.
func (t *templates) classBeside(template processor.Template, class string) (processor.Template, error) {
	if template.Name == "-" || strings.ContainsAny(class, `/\`) {
		return processor.Template{}, fs.ErrNotExist
	}
	name := path.Join(path.Dir(template.Name), vars.ClassFile(class))
	osPath := filepath.FromSlash(name)
	if !filepath.IsAbs(osPath) {
		osPath = t.project.Tree.Abs(name)
	}
	data, err := tree.ReadPath(osPath)
	if target := t.project.Producer(name); target != nil && (template.Sources != nil || err != nil) {
		result := t.runner(t.project).Result(t.ctx, target)
		data, err = result.Data, finding.Join(result.Errors)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		err = finding.In(name, "cannot be read: %s", finding.Reason(err)).Then("check that it is a readable file")
	}
	return processor.Template{Name: name, Data: data}, err
}
