package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// patchedTemplates applies the ClusterClass of each Cluster in a filled-in template, and returns the class's templates.
func (t *templates) patchedTemplates(job processor.Job, filled []byte) ([]byte, error) {
	first, err := topology.NewFile(job.Template.Name, job.Template.Data, filled)
	if err != nil {
		return nil, err
	}
	files := []*topology.File{first}
	for _, typed := range t.args[1:] {
		other, err := t.job(typed)
		if err != nil {
			return nil, err
		}
		file, err := t.filledFile(other)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	schemas, err := crd.Loader{Config: t.project.Config, Files: t.project.Tree, NoExec: t.flags.Bool("no-exec")}.Load(t.ctx)
	if err != nil {
		return nil, err
	}
	patched, warnings, err := topology.Render(files, server.New(schemas), func(class string) ([]*topology.File, error) { return t.filesWithClass(job, class) })
	t.log.Findings(warnings)
	return patched, err
}

func (t *templates) filledFile(job processor.Job) (*topology.File, error) {
	filled, err := job.Render(t.ctx)
	if err != nil {
		return nil, err
	}
	return topology.NewFile(job.Template.Name, job.Template.Data, filled)
}

// filesWithClass looks for a class where clusterctl does, and then in the project's templates. It fills them in like job.
func (t *templates) filesWithClass(job processor.Job, class string) (files []*topology.File, err error) {
	candidates, err := t.besideAsClusterctl(job.Template.Name, class)
	if len(candidates) == 0 && err == nil {
		candidates, err = t.projectTemplatesWith(job.Template.Name, class)
	}
	for _, job.Template = range candidates {
		file, fillErr := t.filledFile(job)
		if fillErr == nil {
			files = append(files, file)
		}
		err = cmp.Or(err, fillErr)
	}
	return files, err
}

func (t *templates) besideAsClusterctl(template, class string) ([]processor.Template, error) {
	if strings.ContainsAny(class, `/\`) {
		return nil, nil
	}
	name := path.Join(path.Dir(template), vars.ClassFile(class))
	file := filepath.FromSlash(name)
	if !filepath.IsAbs(file) {
		file = filepath.Join(t.project.Tree.Root(), file)
	}
	data, err := tree.ReadPath(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, finding.In(name, "cannot read the ClusterClass: %s", finding.Reason(err))
	}
	return []processor.Template{{Name: name, Data: data}}, nil
}

// projectTemplatesWith returns the targets, kept files and clusterclass* files beside a template that hold
// a class. Those whose class has a variable in its name count only if no class has exactly that name.
func (t *templates) projectTemplatesWith(template, class string) ([]processor.Template, error) {
	if t.broken != nil {
		return nil, t.broken
	}
	results, err := t.runner(t.project).Run(t.ctx, t.project.Targets)
	var all, exact, possible []processor.Template
	for _, result := range results {
		all = append(all, processor.Template{Name: result.Target.Output, Data: result.Data})
	}
	for _, name := range slices.Concat(t.project.Kept(t.project.Targets), lint.ClassFilesBeside(t.project, template)) {
		isListed := slices.ContainsFunc(all, func(other processor.Template) bool { return other.Name == name })
		if file, err := t.project.Tree.Read(name); err == nil && !isListed {
			all = append(all, processor.Template{Name: name, Data: file.Data})
		}
	}
	for _, candidate := range all {
		if !bytes.Contains(candidate.Data, []byte("ClusterClass")) {
			continue
		}
		objects, _ := manifest.Parse(candidate.Name, candidate.Data) // lint reports a template that does not parse
		for _, o := range slices.DeleteFunc(objects, func(o manifest.Object) bool { return o.ID.Kind != "ClusterClass" }) {
			if shape, _ := vars.ShapeOf(o.ID.Name); o.ID.Name == class {
				exact = append(exact, candidate)
			} else if shape.Fits(class) {
				possible = append(possible, candidate)
			}
		}
	}
	if len(exact) > 0 {
		return exact, err
	}
	return possible, err
}
