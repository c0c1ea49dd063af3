package cli

import (
	"errors"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

func varsCommand() *command {
	return &command{
		name:    "vars",
		args:    "FILE…",
		summary: "List the required and the optional variables of templates",
		details: "A FILE may be - for stdin, or a source directory, which is built first.\n" +
			"For an e2e config, it adds the variables that its templates require and that it does not set.\n" +
			"--format markdown gives a column for each flavor. --format env gives a file to fill in for render --values.",
		examples: []string{
			"template-gen vars templates/cluster-template.yaml --cluster demo",
			"template-gen vars templates/cluster-template*.yaml --format markdown",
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
	for _, typed := range c.args {
		job, err := templates.job(typed)
		list := report.VariableList{File: job.Template.Name}
		if err == nil {
			list.Variables, err = job.Variables(c.ctx)
			vars.MarkSecrets(list.Variables, string(job.Template.Data))
		}
		if err == nil {
			list.Variables, err = templates.withE2EVariables(job.Template, list.Variables)
		}
		lists, failures = append(lists, list), errors.Join(failures, err)
	}
	if failures != nil {
		return finding.Join(finding.Merge(finding.All(failures)))
	}
	c.out.Variables(lists)
	return nil
}
