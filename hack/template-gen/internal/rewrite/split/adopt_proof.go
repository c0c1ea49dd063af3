package split

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// generate builds the templates with the edited config, and compares each with the one that it replaces.
func (a *Adoption) generate(
	ctx context.Context, p *plan.Plan, files map[string][]byte, options pipeline.Options,
) (map[string][]byte, error) {
	after, err := change.Replanned(p, files)
	if err != nil {
		return nil, err
	}
	flavors := a.Flavors()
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
		f.LostComments = f.Template.innerComments()
	}
	return outputs, nil
}

// checkOutputs fails unless the edit gives the project an output for each template, and no other.
func checkOutputs(before, after *plan.Plan, flavors []*Flavor) error {
	wanted := append(before.Outputs(), slice.Map(flavors, func(f *Flavor) string { return f.Template.File })...)
	for _, name := range slices.Concat(wanted, after.Outputs()) {
		if !slices.Contains(wanted, name) || after.Producer(name) == nil {
			const cause = "the new directories would change whether %s generates this file"
			return finding.In(name, cause, before.Config.File).
				Then("choose an --out that does not exist yet, and that no entry's glob matches")
		}
	}
	return nil
}

// checkOutput compares a finished output with the template, so that it covers replace and header too.
func (t *Template) checkOutput(output []byte) error {
	isLeft := func(standIn string) bool { return bytes.Contains(output, []byte(standIn)) }
	hasStandIn := slices.ContainsFunc(slices.Collect(maps.Keys(t.Replace)), isLeft)
	if t.hasObjectsOf(output) && bytes.HasPrefix(output, []byte(t.Header)) && !hasStandIn {
		return nil
	}
	return finding.In(t.File, "the new entry would not generate this template as it is").
		Then("name the other templates after --adopt, so that this one stays hand-written")
}

func (t *Template) hasObjectsOf(text []byte) bool {
	other, err := ReadTemplate(t.File, t.withOwnBlocks(text))
	return err == nil && patch.Mismatch(t.Objects, patch.Manifests(t.Objects), patch.Manifests(other.Objects)) == nil
}

// checkReaders builds the targets that read one of the templates, which must keep their objects, and regenerates them.
func (a *Adoption) checkReaders(ctx context.Context, project change.Project, templates map[string][]byte) error {
	inputs, err := project.Inputs(ctx)
	if err != nil {
		return err
	}
	readers := slice.Filter(plan.Built(project.Targets()), func(t *plan.Target) bool {
		return slices.ContainsFunc(inputs[t], func(name string) bool { return templates[name] != nil })
	})
	pairs, err := a.edited.Build(ctx, readers)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		if bytes.Equal(pair.Old.Data, pair.New.Data) {
			continue
		}
		name := pair.Old.Target.Output
		if old, err := ReadTemplate(name, pair.Old.Data); err != nil || !old.hasObjectsOf(pair.New.Data) {
			const cause = "this is built from a hand-written template, and would change once that is generated"
			return finding.In(name, cause).
				Then("name the other templates after --adopt; `template-gen deps` shows which one it reads")
		}
	}
	return a.edited.Regenerate(ctx, readers)
}

// innerComments counts the different lines of comment below the header.
func (t *Template) innerComments() int {
	comments := slice.FlatMap(t.Objects, func(o patch.Object) []patch.Comment { return o.Comments })
	lines := slice.Map(append(comments, t.LooseComments...), func(c patch.Comment) string { return c.Text })
	return slice.Count(slice.Unique(lines), func(line string) bool { return !strings.Contains(t.Header, line) })
}
