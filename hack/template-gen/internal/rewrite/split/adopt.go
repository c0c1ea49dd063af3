package split

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Adoption is a split of a project's hand-written templates that is checked, and not yet written.
type Adoption struct {
	Splits  []Placed // one for each directory of templates
	Unsplit []Unsplit
	Config  string

	edited *change.Edited
}

// Placed is a split with the directory that it goes into.
type Placed struct {
	*Result
	Dir string

	joinsOthers bool // the directory has overlays already
}

// AdoptRequest says what to adopt.
type AdoptRequest struct {
	Files   []string
	Out     string // "" to choose a directory
	Flat    bool   // the layout has a base of its own, so it cannot join overlays that exist
	Build   pipeline.Options
	Planner func(context.Context, []Input, Existing) (*Result, error)
}

// HandWritten lists the YAML files that a project keeps by hand.
func HandWritten(p *plan.Plan) []string { return keptBy(p, p.Targets) }

func keptBy(p *plan.Plan, targets []*plan.Target) []string {
	files := p.Kept(targets)
	for _, t := range targets {
		if t.IsKept() {
			files = append(files, t.Output)
		}
	}
	return slice.Filter(slice.Unique(files), manifest.IsYAMLName)
}

// Adopt splits templates, makes targets of them, and builds those as generate will.
func Adopt(ctx context.Context, p *plan.Plan, request AdoptRequest) (*Adoption, error) {
	if request.Out != "" && !filepath.IsLocal(request.Out) {
		return nil, finding.In(request.Out, "this directory is outside the project").Then("choose an --out within it")
	}
	a := &Adoption{Config: p.Config.File}
	inputs, err := a.read(p, request.Files)
	if err != nil {
		return nil, err
	}
	if err := a.split(ctx, p, inputs, request); err != nil {
		return nil, err
	}
	files, err := a.sources(ctx, p, request.Build)
	if err != nil {
		return nil, err
	}
	outputs, err := a.generate(ctx, p, files, request.Build)
	if err != nil {
		return nil, err
	}
	maps.Copy(files, outputs)
	changes := slice.Map(slices.Sorted(maps.Keys(files)), func(name string) edit.Change {
		changed := edit.Change{Name: name, New: files[name]}
		if file, err := p.Tree.Read(name); err == nil {
			changed.Old = file.Data
		}
		return changed
	})
	project := change.NewProject(p, request.Build)
	a.edited, err = project.WithNewTargets(changes)
	if err != nil {
		return nil, err
	}
	return a, a.checkReaders(ctx, project, outputs)
}

// read returns the files that a target may write.
func (a *Adoption) read(p *plan.Plan, names []string) ([]Input, error) {
	var inputs []Input
	for _, name := range names {
		if p.Producer(name) != nil {
			return nil, finding.In(name, "this file is generated already").Then("name only hand-written templates")
		}
		if err := output.CheckName(name); err != nil {
			return nil, finding.In(name, "this file cannot be generated: %v", err).
				Then("name only templates within the project")
		}
		file, err := p.Tree.Read(name)
		if err != nil {
			return nil, finding.In(name, "cannot be read: %s", finding.Reason(err)).Then("check the path")
		}
		if entry, err := p.Tree.Stat(name); err == nil && entry.Path != name {
			cause := finding.In(name, "this path goes through a symbolic link, and so is never written").
				Then("replace the link with a copy")
			a.Unsplit = append(a.Unsplit, Unsplit{name, []*finding.Finding{cause}})
			continue
		}
		inputs = append(inputs, Input{name, file.Data})
	}
	return inputs, nil
}

// Flavors lists those of all the splits.
func (a *Adoption) Flavors() []*Flavor {
	return slice.FlatMap(a.Splits, func(s Placed) []*Flavor { return s.Flavors })
}

// Write writes the sources, the config and the templates, all or none.
func (a *Adoption) Write(ctx context.Context) error { return a.edited.Write(ctx) }

// split splits the templates of each directory on their own, since two directories may have the same flavors.
func (a *Adoption) split(ctx context.Context, p *plan.Plan, inputs []Input, request AdoptRequest) error {
	sets := slice.GroupBy(inputs, func(input Input) string { return path.Dir(input.File) })
	var errs []error
	for _, set := range sets {
		out, existing := request.placeFor(p, set, len(sets))
		result, err := request.Planner(ctx, set, existing)
		if err != nil {
			errs = append(errs, err)
			for _, input := range set {
				isInInput := func(f *finding.Finding) bool { return f.Pos.File == input.File }
				causes := slice.Filter(finding.All(err), isInInput)
				a.Unsplit = append(a.Unsplit, Unsplit{input.File, causes})
			}
			continue
		}
		for _, own := range result.Directories() {
			dir := path.Join(out, own.Dir)
			if err := own.checkFree(p.Tree.Abs(dir)); err != nil {
				return finding.In(dir, "this directory is in use, and split does not overwrite files").
					Then("move it away, or choose another --out")
			}
		}
		a.Splits = append(a.Splits, Placed{result, out, existing != nil})
		a.Unsplit = append(a.Unsplit, result.Unsplit...)
	}
	if len(a.Splits) == 0 {
		return cmp.Or(errors.Join(errs...), causesOf(a.Unsplit))
	}
	return ctx.Err()
}
