package cli

import (
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/e2e"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func varsCommand() *command {
	return &command{
		name:    "vars",
		args:    "FILE… | GROUP…",
		summary: "List the required and the optional variables of templates",
		details: "A FILE may be - for stdin, or a source directory, which is built first.\n" +
			"A GROUP stands for its templates.\n" +
			"For an e2e config, it adds the variables that its templates require and that it does not set.\n" +
			"--format markdown gives a column for each flavor. " +
			"--format env gives a file to fill in for render --values.",
		examples: []string{
			"template-gen vars templates/cluster-template.yaml --cluster demo",
			"template-gen vars templates --format markdown",
			"template-gen vars kustomize/v1beta2/default --format env > demo.env",
		},
		flags:       templateFlags(),
		formats:     append(slices.Clone(allFormats), report.Env),
		builds:      true,
		onlyReports: true,
		run:         listVars,
	}
}

func listVars(c *call) error {
	if err := c.wantArgs(1, -1); err != nil {
		return err
	}
	templates, err := c.templates(c.flags.IsSet("cluster")) // for the machine counts
	if err != nil {
		return err
	}
	var lists []report.VariableList
	var failures error
	add := func(job processor.Job, err error) {
		list := report.VariableList{File: job.Template.Name}
		if err == nil {
			list.Variables, err = templates.variablesOf(job)
		}
		lists = append(lists, list)
		failures = errors.Join(failures, err)
	}
	for _, typed := range c.args {
		if !templates.isGroup(typed) {
			add(templates.job(typed))
			continue
		}
		members, err := templates.membersOf(typed)
		failures = errors.Join(failures, err)
		for _, target := range members {
			job, err := templates.newJob(pipeline.Processing(target))
			if err == nil {
				job.Template, err = templates.unprocessed(target)
			}
			add(job, err)
		}
	}
	if failures != nil {
		return finding.Merged(failures)
	}
	c.out.Variables(lists)
	return nil
}

// variablesOf an e2e config include what its templates need.
func (t *templates) variablesOf(job processor.Job) ([]vars.Variable, error) {
	variables, err := job.Variables(t.ctx)
	if err != nil {
		return nil, err
	}
	vars.MarkSecrets(variables, string(job.Template.Data))
	if !e2e.Is(job.Template.Data) {
		return variables, nil
	}
	suite, err := e2e.Parse(job.Template.Name, job.Template.Data)
	if err != nil {
		return nil, err
	}
	variables, warnings := suite.WithUnset(t.builder().Files(t.ctx), variables)
	t.log.Findings(warnings)
	return variables, nil
}

// isGroup reports whether an argument names a group, in any profile. A file or an overlay of the same name wins.
func (t *templates) isGroup(typed string) bool {
	isOfGroup := func(entry config.Entry) bool { return entry.Group == typed && typed != "" }
	if !slices.ContainsFunc(t.project.Config.Targets, isOfGroup) || t.broken != nil || isStdin(typed) {
		return false
	}
	name := t.name(typed)
	return !t.project.Tree.IsFile(name) && !source.IsBuildable(t.project.Tree, name)
}

// membersOf returns the templates of a group, with the hand-written ones.
func (t *templates) membersOf(group string) ([]*plan.Target, error) {
	p, err := plan.New(t.project.Config, t.project.Tree) // an entry that matches nothing must not go unnoticed
	if err != nil {
		return nil, err
	}
	if !p.IsGroup(group) {
		return nil, p.NoMatch(plan.Selector{Text: group})
	}
	members := slice.Filter(p.WithKept(p.Matching([]plan.Selector{{Text: group}})), func(target *plan.Target) bool {
		return target.IsKustomized() || target.Entry.Processor != "" || manifest.IsYAMLName(target.Output)
	})
	if len(members) == 0 {
		return nil, finding.New("the group %s has no templates", group).
			Then("run `template-gen list` to see the groups")
	}
	return members, nil
}
