package split

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Adoption is a split of a project's hand-written templates that is checked, and not yet written.
type Adoption struct {
	Splits  []Placed // one for each directory of templates
	Unsplit []Unsplit
	Config  string
	Losses  []Loss

	edited *change.Edited
}

// Placed is a split with the directory that it goes into.
type Placed struct {
	*Result
	Dir string
}

// Loss is the comments that a template no longer has once it is generated. The sources have them.
type Loss struct {
	File     string
	Comments int // lines
}

// AdoptRequest says what to adopt.
type AdoptRequest struct {
	Files   []string
	Out     string // "" to choose a directory
	Build   pipeline.Options
	Planner func(context.Context, []Input) (*Result, error)
}

// HandWritten lists the YAML files that a project keeps by hand.
func HandWritten(p *plan.Plan) []string {
	files := p.Kept(p.Targets)
	for _, t := range p.Targets {
		if t.IsKept() {
			files = append(files, t.Output)
		}
	}
	slices.Sort(files)
	return filtered(slices.Compact(files), manifest.IsYAMLName)
}

// Adopt splits templates, makes targets of them, and builds those as generate will.
func Adopt(ctx context.Context, p *plan.Plan, request AdoptRequest) (*Adoption, error) {
	a := &Adoption{Config: p.Config.File}
	old := map[string][]byte{}
	var inputs []Input
	for _, name := range append([]string{p.Config.File}, request.Files...) {
		if p.Producer(name) != nil {
			return nil, finding.In(name, "this file is generated already").Then("name only hand-written templates")
		}
		file, err := p.Tree.Read(name)
		if err != nil {
			return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).Then("check the path")
		}
		old[name], inputs = file.Data, append(inputs, Input{name, file.Data})
	}
	if err := a.split(ctx, p, inputs[1:], request); err != nil {
		return nil, err
	}
	files, err := a.sources(p)
	if err != nil {
		return nil, err
	}
	outputs, err := a.generate(ctx, p, files, request.Build)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, outputs)
	changes := mapped(slices.Sorted(maps.Keys(files)), func(name string) edit.Change {
		return edit.Change{Name: name, Old: old[name], New: files[name]}
	})
	a.edited, err = change.NewProject(p, request.Build).With(changes)
	return a, err
}

// Write writes the sources, the config and the templates, all or none.
func (a *Adoption) Write(ctx context.Context) error { return a.edited.Write(ctx) }

// split splits the templates of each directory on their own, since two directories may have the same flavors.
func (a *Adoption) split(ctx context.Context, p *plan.Plan, inputs []Input, request AdoptRequest) error {
	sets := grouped(inputs, func(input Input) string { return path.Dir(input.File) })
	var errs []error
	for _, set := range sets {
		result, err := request.Planner(ctx, set)
		if err != nil {
			errs = append(errs, err)
			for _, input := range set {
				causes := filtered(finding.All(err), func(f *finding.Finding) bool { return f.Pos.File == input.File })
				a.Unsplit = append(a.Unsplit, Unsplit{input.File, causes})
			}
			continue
		}
		dir := path.Dir(set[0].File)
		out := path.Join(request.Out, dir)
		switch {
		case request.Out == "":
			out = freeDirFor(p, dir)
		case len(sets) == 1:
			out = request.Out
		}
		for _, own := range result.Directories() {
			if err := own.checkFree(p.Tree.Abs(path.Join(out, own.Dir))); err != nil {
				return finding.In(path.Join(out, own.Dir), "this directory is in use, and split does not overwrite files").
					Then("move it away, or choose another --out")
			}
		}
		a.Splits, a.Unsplit = append(a.Splits, Placed{result, out}), append(a.Unsplit, result.Unsplit...)
	}
	if len(a.Splits) == 0 {
		return errors.Join(errs...)
	}
	return ctx.Err()
}

// freeDirFor chooses where the sources of a directory of templates go. It takes a directory that does
// not exist, since an entry may build all that is in one that does.
func freeDirFor(p *plan.Plan, templates string) string {
	dir := path.Join(templates, "kustomize")
	if templates == "templates" && !p.Tree.IsDir("kustomize") {
		return "kustomize" // where a project without a config has them
	}
	for p.Tree.IsDir(dir) {
		dir += "-split"
	}
	return dir
}

// sources returns the new directories' files and the edited config.
func (a *Adoption) sources(p *plan.Plan) (map[string][]byte, error) {
	files := map[string][]byte{}
	var configEdit configedit.Edit
	for _, s := range a.Splits {
		for name, data := range s.paths() {
			files[path.Join(s.Dir, name)] = data
		}
		entries := s.Entries(s.Dir, func(template string) string { return configedit.KeptGroup(p, template) })
		configEdit.Targets = append(configEdit.Targets, entries...)
		configEdit.Unkeep = append(configEdit.Unkeep, mapped(s.Flavors, func(f *Flavor) string { return f.Template.File })...)
	}
	var err error
	files[p.Config.File], err = configEdit.Apply(p)
	return files, err
}

// generate builds the templates with the edited config, and compares each with the one that it replaces.
func (a *Adoption) generate(ctx context.Context, p *plan.Plan, files map[string][]byte, options pipeline.Options) (map[string][]byte, error) {
	edited := p.Tree.WithEdits(files)
	cfg, err := config.Load(edited, p.Config.File)
	if err != nil {
		return nil, err
	}
	after, err := plan.New(cfg, edited)
	if err != nil {
		return nil, err
	}
	var flavors []*Flavor
	for _, s := range a.Splits {
		flavors = append(flavors, s.Flavors...)
	}
	if err := checkOutputs(p, after, flavors); err != nil {
		return nil, err
	}
	runner := pipeline.New(after, options)
	results, err := pipeline.Each(ctx, runner.Jobs(), flavors, func(f *Flavor) *pipeline.Result {
		return runner.Result(ctx, after.Producer(f.Template.File))
	})
	if err != nil {
		return nil, err
	}
	if _, err := pipeline.Problems(results); err != nil {
		return nil, err
	}
	outputs := map[string][]byte{}
	for i, f := range flavors {
		if err := f.Template.checkOutput(results[i].Data); err != nil {
			return nil, err
		}
		outputs[f.Template.File] = results[i].Data
		if lost := f.Template.innerComments(); lost > 0 {
			a.Losses = append(a.Losses, Loss{f.Template.File, lost})
		}
	}
	return outputs, nil
}

// checkOutputs fails unless the edit gives the project an output for each template, and no other.
func checkOutputs(before, after *plan.Plan, flavors []*Flavor) error {
	wanted := append(before.Outputs(), mapped(flavors, func(f *Flavor) string { return f.Template.File })...)
	for _, name := range slices.Concat(wanted, after.Outputs()) {
		if !slices.Contains(wanted, name) || after.Producer(name) == nil {
			return finding.In(name, "the new directories would change whether %s generates this file", before.Config.File).
				Then("choose an --out that does not exist yet, and that no entry's glob matches")
		}
	}
	return nil
}

// checkOutput compares a finished output with the template, so that it covers replace and header too.
func (t *Template) checkOutput(output []byte) error {
	generated, err := ReadTemplate(t.File, output)
	if err == nil && maps.Equal(generated.Replace, t.Replace) && bytes.HasPrefix(output, []byte(t.Header)) {
		isRestored := all(slices.Collect(maps.Keys(t.Replace)), func(standIn string) bool { return !bytes.Contains(output, []byte(standIn)) })
		objectsOf := func(t *Template) []manifest.Object { return patch.Manifests(t.Objects) }
		if isRestored && len(diff.Objects(objectsOf(t), objectsOf(generated), diff.Options{}).Changes) == 0 {
			return nil
		}
	}
	return finding.In(t.File, "the new entry would not generate this template as it is").
		Then("name the other templates after --adopt, so that this one stays hand-written")
}

// innerComments counts the different lines of comment below the header.
func (t *Template) innerComments() int {
	comments := slices.Clone(t.LooseComments)
	for _, o := range t.Objects {
		comments = append(comments, o.Comments...)
	}
	inner := filtered(comments, func(c patch.Comment) bool { return !strings.Contains(t.Header, c.Text) })
	return len(grouped(inner, func(c patch.Comment) string { return c.Text }))
}
