package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/preview"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// patchedTemplates applies the ClusterClass of each Cluster in a filled-in template, and returns the class's templates.
func (t *templates) patchedTemplates(job processor.Job, filled []byte) ([]byte, error) {
	first, err := preview.NewFile(job.Template.Name, job.Template.Data, filled)
	if err != nil {
		return nil, err
	}
	files := []*preview.File{first}
	for _, typed := range t.args[1:] {
		other, err := t.job(typed)
		if err != nil {
			return nil, err
		}
		other.Namespace = first.ClassNamespace()
		file, err := t.filledFile(other)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	loader := crd.Loader{Config: t.project.Config, Files: t.project.Tree, NoExec: t.flags.Bool("no-exec")}
	schemas, err := loader.Load(t.ctx)
	if err != nil {
		return nil, err
	}
	search := func(class capi.ClassRef) ([]*preview.File, error) { return t.filesWithClass(job, class) }
	patched, warnings, err := preview.Templates(files, server.New(schemas), search)
	t.log.Findings(warnings)
	return patched, err
}

func (t *templates) filledFile(job processor.Job) (*preview.File, error) {
	filled, err := job.Render(t.ctx)
	if err != nil {
		return nil, err
	}
	return preview.NewFile(job.Template.Name, job.Template.Data, filled)
}

// filesWithClass looks for a class where clusterctl does, and then in the project's templates. It returns
// the files that it can fill in, together with the first error, which matters only if none of them has the class.
func (t *templates) filesWithClass(job processor.Job, class capi.ClassRef) (files []*preview.File, err error) {
	beside, err := t.classBeside(job.Template, class.Name)
	candidates := []processor.Template{beside}
	if errors.Is(err, fs.ErrNotExist) {
		candidates, err = t.projectTemplatesWith(job.Template.Name, class.Name)
	} else if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		file, fillErr := t.filledFile(classJob(job, candidate, class))
		if fillErr == nil {
			files = append(files, file)
		}
		err = cmp.Or(err, fillErr)
	}
	return files, err
}

// projectTemplatesWith returns the targets, kept files and clusterclass* files beside a template that hold
// a class. Those whose class has a variable in its name count only if no class has exactly that name.
func (t *templates) projectTemplatesWith(template, class string) ([]processor.Template, error) {
	if t.broken != nil {
		return nil, t.broken
	}
	results, err := t.builder().Run(t.ctx, t.project.Targets)
	var all, exact, possible []processor.Template
	for _, result := range results {
		all = append(all, processor.Template{Name: result.Target.Output, Data: result.Data})
	}
	handWritten := slices.Concat(t.project.Kept(t.project.Targets), project.ClassFilesBeside(t.project, template))
	for _, name := range handWritten {
		isListed := slices.ContainsFunc(all, func(other processor.Template) bool { return other.Name == name })
		if file, err := t.project.Tree.Read(name); err == nil && !isListed {
			all = append(all, processor.Template{Name: name, Data: file.Data})
		}
	}
	for _, candidate := range all {
		if !bytes.Contains(candidate.Data, []byte(capi.ClusterClass.Name)) {
			continue
		}
		objects, _ := manifest.Parse(candidate.Name, candidate.Data) // lint reports a template that does not parse
		for _, o := range slice.Filter(objects, capi.ClusterClass.Is) {
			if o.ID.Name == class {
				exact = append(exact, candidate)
			} else if placeholder.ShapeOf(o.ID.Name).Fits(class) {
				possible = append(possible, candidate)
			}
		}
	}
	if len(exact) > 0 {
		return exact, err
	}
	return possible, err
}
